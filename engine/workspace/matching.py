"""Finds the stored case that a thread continues, by its messages and never by a file's name.

There is one rule: join on strong evidence, ask a worker when it is partial, and otherwise keep the two apart.
Evidence is strong when the two share a stretch of conversation between several people, and hardly disagree.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import Column, ColumnElement, Connection, Row, func, select

from engine.phrases import N_, Phrase
from engine.threads import Message, Thread, instant, is_crowd
from engine.workspace import labelling, merges
from engine.workspace.alignment import Alignment, align, has_clock, is_distinctive, wording
from engine.workspace.cases import NAMES_ONLY, case_row, fingerprint, load_thread, loose_fingerprint
from engine.workspace.schema import among, cases, messages, sources, twins

# Evidence is counted in lines that agree in words, author and minute. Unrelated chats hardly share three.
_LINES_TO_JOIN = 3.0
_LINES_TO_ASK = 1.0
# Lines that stand where the other side has different ones, for each line that is shared.
_MOST_CONFLICTS_TO_JOIN = 0.25
_MOST_CONFLICTS_TO_ASK = 4.0
_CANDIDATES = 5
# A reader makes such an id from the first line where the source gives none, so it proves nothing more.
_DERIVED_ID = re.compile(r"t[0-9a-f]{16}")

Verdict = Literal["same", "doubtful", "different"]
# How a worker told two cases apart: as different conversations, or by dividing one case's lines between them.
Answer = Literal["apart", "split"]


@dataclass(frozen=True, kw_only=True)
class Match:
    """A stored case that shares something with a thread.

    `same_file` says that the case was read from the very same file, and `same_post` that the platform gives
    both one id.
    """

    stored: Thread
    alignment: Alignment
    verdict: Verdict
    same_file: bool = False
    same_post: bool = False

    @property
    def case_id(self) -> str:
        return self.stored.id


def find_matches(
    db: Connection, thread: Thread, *, hash: str, platform_wide: bool, taken: Collection[str] = ()
) -> list[Match]:
    """Return the cases that are or may be the same conversation as a thread, the likeliest first.

    `hash` is that of the thread's file, and `taken` are the cases that the file's other threads extend.
    """
    known = db.execute(select(sources.c.case_id, sources.c.hash).filter_by(thread_id=thread.id)).all()
    same_id, same_file = {row.case_id for row in known}, {row.case_id for row in known if row.hash == hash}

    def matches(case_ids: set[str]) -> list[Match]:
        weighed = (match(case_id) for case_id in sorted(case_ids) if case_id not in taken)
        return sorted((one for one in weighed if one.verdict != "different"), key=_rank, reverse=True)

    def match(case_id: str) -> Match:
        case = case_row(db, case_id)
        one_platform = platform_wide and case.platform_wide and case.platform == thread.platform
        same_post = one_platform and case_id in same_id
        stored, again = load_thread(db, case_id), case_id in same_file
        aliases = merges.aliases(db, case_id)
        alignment = align(stored, thread, aliases=aliases, same_file=again, same_post=same_post)
        if again and (alignment.pairs or not thread.messages):
            verdict: Verdict = "same"
        elif same_post:
            verdict = "doubtful" if _may_be_two_chats(thread, alignment) else "same"
        else:
            other_title = bool(stored.title and thread.title and stored.title != thread.title)
            named_apart = one_platform or other_title
            verdict = weigh(alignment, thread.id if case_id in same_id else None, named_apart=named_apart)
        return Match(
            stored=stored, alignment=alignment, verdict=verdict, same_file=again, same_post=same_post
        )

    read_before = matches(same_file)
    if read_before and read_before[0].verdict == "same":
        return read_before
    return matches(same_id | _sharing_lines(db, thread, platform_wide))


def _rank(match: Match) -> tuple[bool, int, int]:
    alignment = match.alignment
    return match.verdict == "same", len(alignment.pairs), -len(alignment.stored)


def weigh(alignment: Alignment, shared_id: str | None, *, named_apart: bool) -> Verdict:
    """Say whether two aligned threads are one conversation.

    `shared_id` is their thread id if they have the same one. They are `named_apart` if their titles or their
    ids on one platform differ.
    """
    by_author = _evidence(alignment)
    evidence, shared = sum(by_author.values()), len(alignment.pairs)
    # What one person wrote may have been sent to several children at once. Only an answer tells the chat.
    answered = evidence - max(by_author.values(), default=0) >= 1 or set(by_author) == {None}
    if named_apart and not answered and len(by_author) < 2:
        return "different"
    unchanged = not (alignment.shift or alignment.authors or named_apart)
    if alignment.is_whole and unchanged and shared:
        identical = len(alignment.stored) == len(alignment.incoming)
        given_id = shared_id is not None and not _DERIVED_ID.fullmatch(shared_id)
        if (identical and shared_id) or (given_id and evidence >= 1):
            return "same"
        if answered and evidence >= _LINES_TO_JOIN / 2:
            return "same"
    alone = not named_apart and len({one.author for one in (*alignment.stored, *alignment.incoming)}) == 1
    agreeing = alignment.conflicts <= shared * _MOST_CONFLICTS_TO_JOIN
    if evidence >= _LINES_TO_JOIN and agreeing and (answered or alone):
        return "same"
    overlapping = shared >= 2 and evidence >= _LINES_TO_ASK
    if overlapping and alignment.conflicts <= shared * _MOST_CONFLICTS_TO_ASK:
        return "doubtful"
    if (shared >= 3 and not alignment.conflicts) or (shared_id and (evidence or _echoes(alignment))):
        return "doubtful"
    return "different"


def _evidence(alignment: Alignment) -> dict[str | None, float]:
    """Count the shared lines by author. The same words count once, however often they were written."""
    best: dict[str, tuple[float, str | None]] = {}
    for stored, incoming in alignment.shared():
        words, weight = wording(stored.text), _weight(stored, incoming, alignment)
        if weight > best.get(words, (0,))[0]:
            best[words] = weight, stored.author
    totals: dict[str | None, float] = {}
    for weight, author in best.values():
        totals[author] = totals.get(author, 0) + weight
    return totals


def _weight(stored: Message, incoming: Message, alignment: Alignment) -> float:
    """Weigh one shared line: 1 if all agrees, and half as much for each thing that has to be assumed."""
    time = alignment.time(incoming.time)
    if stored.time and time and abs(instant(stored.time) - instant(time)) > 86_400:
        return 0.5 if stored.time_guessed or incoming.time_guessed else 0
    timed = has_clock(stored.time) and has_clock(time)
    if not (timed or is_distinctive(stored.text)):
        return 0
    return 0.5 ** sum([not timed, bool(alignment.shift), stored.author != incoming.author])


def _echoes(alignment: Alignment) -> bool:
    """Tell whether someone wrote the same distinctive words on both sides, at whatever time."""
    said = {(one.author, one.text) for one in alignment.stored}
    return any((one.author, one.text) in said and is_distinctive(one.text) for one in alignment.incoming)


def _may_be_two_chats(thread: Thread, alignment: Alignment) -> bool:
    """Tell whether one id may stand for one person's chats with two others, as each of those downloads it."""
    ours = {one.author for one in alignment.stored}
    theirs = {alignment.author(one.author) for one in alignment.incoming}
    return thread.platform in NAMES_ONLY and len(ours) == len(theirs) == 2 and ours != theirs


def _sharing_lines(db: Connection, thread: Thread, platform_wide: bool) -> set[str]:
    """Return the few cases that have most of a thread's lines, exactly or in their words alone."""

    def sharing(column: Column[Any], values: Iterable[int], least: int) -> Iterable[str]:
        shared = func.count(column.distinct())
        query = select(messages.c.case_id).where(among(column, set(values))).group_by(messages.c.case_id)
        if platform_wide and is_crowd(thread):
            # Two posts with different ids on one platform are different posts, whatever they say.
            query = query.join(cases).where(~(cases.c.platform_wide & (cases.c.platform == thread.platform)))
        return db.scalars(query.having(shared >= least).order_by(shared.desc()).limit(_CANDIDATES))

    exact = sharing(messages.c.fingerprint, map(fingerprint, thread.messages), 1)
    loose = sharing(messages.c.loose_fingerprint, map(loose_fingerprint, thread.messages), 2)
    return {*exact, *loose}


def cases_holding(db: Connection, threads: Iterable[Thread]) -> set[str]:
    """Return the cases that the threads were exported from, or else those that have their lines."""
    lines = [(thread, {fingerprint(message) for message in thread.messages}) for thread in threads]
    found = set(db.scalars(select(cases.c.id).where(among(cases.c.id, (thread.id for thread, _ in lines)))))
    found |= labelling.cases_copied_as(db, (thread.id for thread, _ in lines))
    every_line = among(messages.c.fingerprint, (line for _, own in lines for line in own))
    stored = set(db.scalars(select(messages.c.fingerprint).where(every_line)))
    return found | {
        match.case_id
        for thread, own in lines
        if thread.id not in found and own & stored
        for match in find_matches(db, thread, hash="", platform_wide=False)
        if match.verdict == "same" or match.alignment.is_whole
    }


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """Asks whether a case is the same conversation as an earlier one.

    They have `shared` lines in common, if `renamed` people have other names and the clocks differ by `shift`.
    """

    case_id: str
    earlier_id: str
    shared: int
    renamed: int
    shift: timedelta

    @property
    def phrases(self) -> list[Phrase]:
        """The sentences that give the evidence."""
        counts = {
            N_("Lines that they share: {count}."): self.shared,
            N_("People who have another name in one of them: {count}."): self.renamed,
            N_("Minutes by which their clocks differ: {count}."): abs(self.shift) // timedelta(minutes=1),
        }
        phrases = [Phrase(template, {"count": count}) for template, count in counts.items() if count]
        return phrases or [Phrase(N_("They have the same thread id, but no line in common."))]


def ask_about(db: Connection, case_id: str, match: Match) -> bool:
    """Ask whether a case is the one that it matches, and return True, unless a worker has already said no."""
    if answer_about(db, case_id, match.case_id):
        return False
    alignment = match.alignment
    minutes = alignment.shift // timedelta(minutes=1)
    _put(
        db, case_id, match.case_id, shared=len(alignment.pairs), renamed=len(alignment.authors), shift=minutes
    )
    return True


def open_questions(db: Connection, case_ids: Collection[str]) -> list[Question]:
    """Return the unanswered questions about any of these cases, those with the most shared lines first."""
    about = among(twins.c.case_id, case_ids) | among(twins.c.earlier_id, case_ids)
    rows = db.execute(twins.select().where(about, twins.c.answer.is_(None)).order_by(twins.c.shared.desc()))
    return [
        Question(
            case_id=row.case_id,
            earlier_id=row.earlier_id,
            shared=row.shared,
            renamed=row.renamed,
            shift=timedelta(minutes=row.shift),
        )
        for row in rows
    ]


def answer_about(db: Connection, case_id: str, other_id: str) -> Answer | None:
    """Return how a worker told two cases apart, if one has."""
    return db.scalar(select(twins.c.answer).where(_between(case_id, other_id)))


def tell_apart(db: Connection, case_id: str, other_id: str, answer: Answer) -> None:
    """Remember that two cases are different, so that nobody is asked about them again."""
    _put(db, case_id, other_id, answer=answer)


def split_from(db: Connection, case_id: str) -> list[str]:
    """Return the cases with which a worker divided this one's lines."""
    return [other for other, row in _duplicates_of(db, case_id) if row.answer == "split"]


def pass_questions_on(db: Connection, case_id: str, heir_id: str) -> None:
    """Give the questions and answers about a case to the one that it is merged into."""
    settled = {other for other, _ in _duplicates_of(db, heir_id)} | {heir_id}
    for other, row in _duplicates_of(db, case_id):
        if other not in settled:
            _put(
                db, heir_id, other, shared=row.shared, renamed=row.renamed, shift=row.shift, answer=row.answer
            )


def _duplicates_of(db: Connection, case_id: str) -> list[tuple[str, Row[Any]]]:
    rows = db.execute(twins.select().where((twins.c.case_id == case_id) | (twins.c.earlier_id == case_id)))
    return [(row.earlier_id if row.case_id == case_id else row.case_id, row) for row in rows]


def _between(first: str, second: str) -> ColumnElement[bool]:
    return twins.c.case_id.in_([first, second]) & twins.c.earlier_id.in_([first, second])


def _put(db: Connection, first: str, second: str, **values: object) -> None:
    earlier, later = sorted((second, first), key=lambda case_id: case_row(db, case_id).first_seen)
    db.execute(twins.delete().where(_between(first, second)))
    db.execute(
        twins.insert(),
        {"case_id": later, "earlier_id": earlier, "shared": 0, "renamed": 0, "shift": 0} | values,
    )
