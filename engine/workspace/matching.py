"""Finds the stored case that a thread continues, by its messages and never by a file's name."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sqlalchemy import Connection, func, select

from engine.threads import Message, Thread
from engine.workspace.cases import fingerprint, load_messages
from engine.workspace.schema import among, cases, messages, sources, twins

# Two unrelated chats can share a greeting or two, but hardly three lines with their authors and times.
CONVINCING_LINES = 3
CONVINCING_SHARE = 0.8


def pair_messages(stored: Sequence[Message], incoming: Sequence[Message]) -> dict[int, int]:
    """The position among `stored` of each incoming message that is already there, by its own position."""
    keys: list[Callable[[Message], Hashable]] = [
        # The date is left out, since a longer export can change the guess of year or day order.
        lambda message: (message.id, message.author, message.text, message.time and message.time.time()),
        fingerprint,
    ]
    pairs: dict[int, int] = {}
    for key in keys:
        taken = set(pairs.values())
        free = defaultdict[Hashable, deque[int]](deque)
        for position, message in enumerate(stored):
            if position not in taken:
                free[key(message)].append(position)
        for position, message in enumerate(incoming):
            if position not in pairs and (equal := free.get(key(message))):
                pairs[position] = equal.popleft()
    return dict(sorted(pairs.items()))


@dataclass(frozen=True, slots=True, kw_only=True)
class Overlap:
    """`diverges` says that at some point each side has lines that the other lacks."""

    shared: int
    shorter: int
    same_id: bool
    diverges: bool

    @classmethod
    def of(cls, stored: Sequence[Message], incoming: Sequence[Message], *, same_id: bool) -> "Overlap":
        pairs = pair_messages(stored, incoming)
        ours, theirs = [-1, *sorted(pairs.values()), len(stored)], [-1, *pairs, len(incoming)]
        gaps = zip(pairwise(ours), pairwise(theirs), strict=True)
        return cls(
            shared=len(pairs),
            shorter=min(len(stored), len(incoming)),
            same_id=same_id,
            diverges=any(b - a > 1 and d - c > 1 for (a, b), (c, d) in gaps),
        )

    @property
    def clear(self) -> bool:
        if self.same_id and self.shared == self.shorter > 0:
            return True
        nearly_all = self.same_id and self.shared >= CONVINCING_SHARE * self.shorter
        return self.shared >= CONVINCING_LINES and (nearly_all or not self.diverges)

    @property
    def worth_asking(self) -> bool:
        return self.shared >= (1 if self.same_id else 2)


_CANDIDATES = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    """A stored case like the thread. Unless that is `clear`, a worker is asked."""

    case_id: str
    clear: bool
    shared: int = 0


def find_match(
    db: Connection, thread: Thread, *, hash: str, platform_wide: bool, taken: Collection[str] = ()
) -> Match | None:
    """`hash` is that of the thread's file, and `taken` are the cases that its other threads extend."""
    same_id = db.execute(
        select(cases.c.id, cases.c.platform, cases.c.platform_wide, cases.c.message_count, sources.c.hash)
        .join(sources)
        .where(sources.c.thread_id == thread.id)
    ).all()
    for case in same_id:
        same_post = platform_wide and case.platform_wide and case.platform == thread.platform
        same_empty_thread = case.hash == hash and case.message_count == len(thread.messages) == 0
        if same_post or same_empty_thread:
            return Match(case_id=case.id, clear=True)

    namesakes = {case.id for case in same_id}
    best: tuple[tuple[bool, bool, int, int], Match] | None = None
    for case_id in sorted(namesakes.union(_sharing_lines(db, thread, platform_wide))):
        if case_id in taken:
            continue
        stored = load_messages(db, case_id)
        overlap = Overlap.of(stored, thread.messages, same_id=case_id in namesakes)
        rank = (overlap.clear, overlap.same_id, overlap.shared, -len(stored))
        if overlap.worth_asking and (best is None or rank > best[0]):
            best = rank, Match(case_id=case_id, clear=overlap.clear, shared=overlap.shared)
    return best[1] if best else None


def cases_holding(db: Connection, threads: Iterable[Thread]) -> set[str]:
    """The cases that the threads were exported from, or else those that have their lines."""
    lines = [(thread, {fingerprint(message) for message in thread.messages}) for thread in threads]
    found = set(db.scalars(select(cases.c.id).where(among(cases.c.id, (thread.id for thread, _ in lines)))))
    every_line = among(messages.c.fingerprint, (line for _, own in lines for line in own))
    stored = set(db.scalars(select(messages.c.fingerprint).where(every_line)))
    matches = [
        find_match(db, thread, hash="", platform_wide=False)
        for thread, own in lines
        if thread.id not in found and own & stored
    ]
    return found | {match.case_id for match in matches if match and match.clear}


def ask_about(db: Connection, case_id: str, match: Match) -> None:
    db.execute(twins.insert(), {"case_id": case_id, "earlier_id": match.case_id, "shared": match.shared})


def open_question(db: Connection, case_id: str) -> Match | None:
    row = db.execute(twins.select().where(twins.c.case_id == case_id)).first()
    return Match(case_id=row.earlier_id, clear=False, shared=row.shared) if row else None


def close_question(db: Connection, case_id: str) -> None:
    db.execute(twins.delete().where(twins.c.case_id == case_id))


def _sharing_lines(db: Connection, thread: Thread, platform_wide: bool) -> list[str]:
    shared = func.count(messages.c.fingerprint.distinct())
    query = (
        select(messages.c.case_id)
        .where(among(messages.c.fingerprint, map(fingerprint, thread.messages)))
        .group_by(messages.c.case_id)
        .order_by(shared.desc())
        .limit(_CANDIDATES)
    )
    if platform_wide:
        # Two posts with different ids on one platform are different posts, whatever they say.
        query = query.join(cases).where(~(cases.c.platform_wide & (cases.c.platform == thread.platform)))
    return list(db.scalars(query))
