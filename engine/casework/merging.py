"""Lets a worker merge two cases, keep them apart, undo a merge and split a case. None of these loses a line."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row

from engine.assessments import Assessment
from engine.casework import importing
from engine.casework.duplicates import join
from engine.errors import InputError
from engine.phrases import N_
from engine.text.mentions import CodeNames
from engine.threads import Thread
from engine.workspace import arrivals, audit, cases, matching, merges, schema, standings
from engine.workspace.alignment import Alignment, align
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.matching import Question
from engine.workspace.merges import Merge, Renaming, Snapshot
from engine.workspace.models import inbox_folder
from engine.workspace.pupil_notes import load_typed
from engine.workspace.scenarios import forget_scenarios
from engine.workspace.schema import FINISHED, WAITING, Status

_MOST_OPEN_FIRST: tuple[Status, ...] = ("escalated", "reviewing", "new", *FINISHED)


def questions_about(case_ids: Collection[str]) -> list[Question]:
    """Return the unanswered questions on whether any of these cases repeats another."""
    with reading() as db:
        return matching.open_questions(db, case_ids)


def current_ids(case_ids: Collection[str]) -> list[str]:
    """Return the cases that hold these ones now: themselves, or those that they were merged into."""
    with reading() as db:
        return merges.current_ids(db, case_ids)


def keep_apart(case_id: str, other_id: str, *, who: str) -> None:
    """Record that two cases are different conversations, so that nobody is asked again."""
    with writing() as db:
        _two_cases(db, case_id, other_id)
        if matching.answer_about(db, case_id, other_id) is None:
            matching.tell_apart(db, case_id, other_id, "apart")
            _log_in_both(db, "kept_apart", case_id, other_id, who)


def merge_cases(case_id: str, other_id: str, *, who: str) -> str:
    """Make two cases one, with the lines and people's work of both, and return the id of the earlier, which stays.

    It gets the more open of the two statuses.
    """
    with changing_evidence():
        with reading() as db:
            earlier, later = _two_cases(db, case_id, other_id)
            stored = cases.load_thread(db, earlier.id)
            incoming = replace(cases.load_thread(db, later.id), id=later.thread_id)
            alignment = align(stored, incoming, aliases=merges.aliases(db, earlier.id), confirmed=True)
        joined = join(stored, incoming, alignment)
        (assessment,) = _assess([joined.thread])
        with writing() as db:
            own, other = merges.work_on(db, earlier.id), merges.work_on(db, later.id)
            subjects, people = merges.event_subjects(db, later.id), cases.person_keys(db, later.id)
            accounts = merges.accounts_of(db, people.values())
            everyone = [*people.values(), *cases.person_keys(db, earlier.id).values()]
            typed = merges.typed_on(db, everyone)
            accounts += importing.link_doubles(db, earlier.id, alignment)
            authors = {author: alignment.authors.get(author, author) for author in people}
            _combine_targets(db, earlier.id, later.id, authors)
            merges.copy_work(db, other, earlier.id, Renaming(joined.ids, authors))
            merges.copy_uses(db, later.id, earlier.id)
            merges.move_events(
                db, earlier.id, {id: joined.ids.get(one or "") for id, one in subjects.items()}
            )
            action_ids = merges.action_ids(db, later.id)
            merges.move_actions(db, earlier.id, action_ids)
            matching.pass_questions_on(db, later.id, earlier.id)
            _combine_statuses(db, earlier.id, later.id)
            shared = {ours.id for ours, _ in alignment.shared()}
            if any(score.is_worrying and score.id not in shared for score in assessment.messages):
                # Neither case's grade was given with all of the abuse in view.
                cases.update_case(db, earlier.id, new_abuse_at=datetime.now(UTC))
            db.execute(schema.cases.delete().filter_by(id=later.id))
            audit.append_event(db, earlier.id, "merged", who=who, value=later.id)
            importing.log_adjustments(db, earlier.id, alignment, joined)
            importing.store(db, earlier.id, joined.thread, assessment)
            _carry_people_over(db, earlier.id, {authors[author]: key for author, key in people.items()})
            if later.status == "new" and earlier.status != "new":
                arrivals.announce(db, earlier.id, joined.new_ids)
                arrivals.announce_removal(db, earlier.id, joined.recent_markers)
            snapshot = Snapshot(
                before=stored,
                incoming=incoming,
                ids=joined.ids,
                own=own,
                other=other,
                merged=merges.work_on(db, earlier.id),
                events=subjects,
                accounts=accounts,
                actions=action_ids,
                last_event=merges.last_event(db),
                typed=typed,
                typed_after=merges.typed_on(db, [*everyone, *cases.person_keys(db, earlier.id).values()]),
            )
            merges.record(db, earlier.id, snapshot, aliases=alignment.authors, other_id=later.id)
    forget_scenarios()
    return str(earlier.id)


def _two_cases(db: Connection, case_id: str, other_id: str) -> list[Row[Any]]:
    """Return two cases' rows, the earlier first."""
    if case_id == other_id:
        raise InputError(N_("Give two different cases."))
    return sorted((cases.case_row(db, one) for one in (other_id, case_id)), key=lambda row: row.first_seen)


def _assess(threads: Sequence[Thread]) -> list[Assessment]:
    from engine.scoring import pipeline

    return list(pipeline.assess(threads, model=inbox_folder(), detail="attention"))


def _combine_statuses(db: Connection, case_id: str, other_id: str) -> None:
    both = kept, other = cases.case_row(db, case_id), cases.case_row(db, other_id)
    waiting = [one.waiting_since for one in both if one.status in WAITING]
    closed = max(both, key=lambda one: (bool(one.bullying_kind), bool(one.outcome)))
    cases.update_case(
        db,
        case_id,
        status=min(kept.status, other.status, key=_MOST_OPEN_FIRST.index),
        waiting_since=min(waiting, default=kept.waiting_since),
        danger_since=min(filter(None, (kept.danger_since, other.danger_since)), default=None),
        own_title=kept.own_title or other.own_title,
        held=kept.held or other.held,
        demo=kept.demo and other.demo,
        assignee=kept.assignee or other.assignee,
        scenario=kept.scenario or other.scenario,
        group=kept.group or other.group,
        review_on=min(filter(None, (kept.review_on, other.review_on)), default=None),
        outcome=closed.outcome,
        bullying_kind=closed.bullying_kind,
    )


def _combine_targets(db: Connection, case_id: str, other_id: str, authors: Mapping[str, str]) -> None:
    """Give a case's named target the other's code names too. A case has one target, so two are refused."""
    ours, theirs = cases.load_target(db, case_id), cases.load_target(db, other_id)
    if not (ours and theirs):
        return
    is_linked = cases.person_keys(db, case_id)[ours.author] == cases.person_keys(db, other_id)[theirs.author]
    if not (is_linked or authors[theirs.author] == ours.author):
        raise InputError(
            N_(
                "These cases name different targets. In one of them, change the target or go back to the model's."
            )
        )
    code_names = tuple(dict.fromkeys([*ours.code_names, *theirs.code_names]))
    cases.save_target(db, case_id, replace(ours, code_names=code_names))


def _carry_people_over(db: Connection, case_id: str, people: Mapping[str, str]) -> None:
    """Make each author of a merged case the person who they were before, whose other cases then stay linked."""
    touched: set[str] = set()
    for author, person in people.items():
        has_more = cases.appearances_of(db, person) or any(load_typed(db, person))
        own = cases.person_keys(db, case_id).get(author) if has_more else None
        if own and own != person:
            touched.update(cases.merge_people(db, person, own))
    for one in touched:
        standings.refresh(db, one)


def _log_in_both(db: Connection, kind: audit.Kind, case_id: str, other_id: str, who: str) -> None:
    audit.append_event(db, case_id, kind, who=who, value=other_id)
    audit.append_event(db, other_id, kind, who=who, value=case_id)


def undoable_merges(case_id: str) -> list[Merge]:
    """Return the merges into a case that can be undone now, the latest first."""
    with reading() as db:
        cases.case_row(db, case_id)
        return _undoable(merges.merges_into(db, case_id))


def _undoable(history: Sequence[Merge]) -> list[Merge]:
    """Return the merges back to the last one of two cases, whose work is mixed with that of any before it."""
    found = []
    for merge in reversed(history):
        if not merge.same_file:
            found.append(merge)
        if merge.other_id:
            break
    return found


@dataclass
class _Side:
    """One of the two cases that come out of a merged one. `ids` leads from the merged case's message ids to its."""

    thread: Thread
    ids: dict[str, str]
    aliases: dict[str, str] = field(default_factory=dict)
    joined_again: list[tuple[Merge, Snapshot, Mapping[str, str]]] = field(default_factory=list)

    def align(self, merge: Merge, snapshot: Snapshot) -> Alignment:
        options = {"same_file": merge.same_file, "same_post": snapshot.same_post}
        return align(self.thread, snapshot.incoming, aliases=self.aliases, **options)

    def renaming(self, aliases: Mapping[str, str]) -> Renaming:
        authors = {aliases.get(author, author): author for author in cases.authors_of(self.thread)}
        return Renaming(self.ids, authors)


def undo_merge(case_id: str, merge_id: int | None = None, *, who: str) -> str:
    """Take a merge out of a case, by default the latest, and return the id of the case that it becomes.

    A case that was merged comes back with its id and people's work. Each export that was added since goes to
    the side that it shares more lines with.
    """
    with changing_evidence():
        with reading() as db:
            cases.case_row(db, case_id)
            history = merges.merges_into(db, case_id)
            merge = next((one for one in _undoable(history) if merge_id in (None, one.id)), None)
            if merge is None:
                raise InputError(N_("Case {id} has no such merge to undo."), id=case_id)
            snapshot = merges.load_snapshot(db, merge.id)
            later = [(one, merges.load_snapshot(db, one.id)) for one in history if one.id > merge.id]
        own = _Side(snapshot.before, {one.id: one.id for one in snapshot.before.messages})
        own.aliases = {a: b for one in history if one.id < merge.id for a, b in one.aliases.items()}
        other = _Side(snapshot.incoming, {merged: id for id, merged in snapshot.ids.items()})
        for each in later:
            _join_again(own, other, *each)
        assessments = _assess([own.thread, other.thread])
        with writing() as db:
            other_id = _reopen(db, case_id, merge, snapshot)
            merges.restore_accounts(db, snapshot.accounts)
            merges.restore_typed(db, snapshot)
            if not later:
                merges.restore_status(db, snapshot)
            merges.divide_work(db, snapshot, own.renaming({}), other_id, other.renaming(merge.aliases))
            merges.move_events(db, other_id, snapshot.events)
            merges.move_actions(db, other_id, snapshot.actions)
            _divide_events(db, case_id, own.ids, other_id, other.ids)
            merges.copy_uses(db, case_id, other_id)
            merges.forget(db, [merge.id])
            for side, id, assessment in zip((own, other), (case_id, other_id), assessments, strict=True):
                _record_again(db, id, side)
                importing.store(db, id, side.thread, assessment)
            matching.tell_apart(db, case_id, other_id, "apart")
            _log_in_both(db, "unmerged", case_id, other_id, who)
    forget_scenarios()
    return other_id


def _join_again(own: _Side, other: _Side, merge: Merge, snapshot: Snapshot) -> None:
    """Join a later export to the side that has more of its lines, and of equals the one that has fewer others."""
    side, alignment = max(
        ((side, side.align(merge, snapshot)) for side in (own, other)),
        key=lambda each: (len(each[1].pairs), -each[1].conflicts),
    )
    joined = join(side.thread, snapshot.incoming, alignment, same_file=merge.same_file)
    side.joined_again.append(
        (merge, replace(snapshot, before=side.thread, ids=joined.ids), alignment.authors)
    )
    side.ids |= {snapshot.ids[id]: new for id, new in joined.ids.items()}
    side.aliases |= alignment.authors
    side.thread = joined.thread


def _record_again(db: Connection, case_id: str, side: _Side) -> None:
    """Move the later exports' files and records to their side."""
    now = merges.work_on(db, case_id)
    for merge, snapshot, aliases in side.joined_again:
        merges.move_sources(db, snapshot.other, case_id)
        rows = {
            name: [row | {"case_id": case_id} for row in each] for name, each in snapshot.other.rows.items()
        }
        # With no work on record, whatever the case has counts as done since, and is divided by its subject.
        empty = merges.CaseRecords(case=now.case)
        brought = merges.CaseRecords(case=now.case, rows=rows)
        merges.rewrite(
            db, merge.id, case_id, replace(snapshot, own=empty, other=brought, merged=brought), aliases
        )


def _reopen(db: Connection, case_id: str, merge: Merge, snapshot: Snapshot) -> str:
    """Bring back the case that was merged, or make one for a file's thread."""
    if merge.other_id:
        merges.restore_case(db, snapshot.other)
        return merge.other_id
    thread, case = snapshot.incoming, cases.case_row(db, case_id)
    file = thread.source.hash if thread.source else cases.new_key()
    other_id = cases.create_case(db, thread, scope=file, platform_wide=snapshot.platform_wide, demo=False)
    cases.update_case(db, other_id, held=case.held, group=case.group)
    return other_id


def _divide_events(
    db: Connection, case_id: str, own: Mapping[str, str], other_id: str, other: Mapping[str, str]
) -> None:
    """Send each log entry about a message to the case that has the message. All others stay."""
    about = {id: subject for id, subject in merges.event_subjects(db, case_id).items() if subject}
    merges.move_events(db, case_id, {id: own[one] for id, one in about.items() if own.get(one, one) != one})
    leaving = other.keys() - own.keys()
    merges.move_events(db, other_id, {id: other[one] for id, one in about.items() if one in leaving})


def split_case(case_id: str, message_ids: Collection[str], *, who: str) -> str:
    """Move some of a case's messages to a new case, and return that one's id.

    The stickers and media after a message go with it, and so do workers' corrections of it. Notes, decisions and
    the grade stay. Adding the same export again leaves the lines where they are.
    """
    chosen = set(message_ids)
    with changing_evidence():
        with reading() as db:
            case, whole = cases.case_row(db, case_id), cases.load_thread(db, case_id)
        ids = {message.id for message in whole.messages}
        if unknown := chosen - ids:
            raise InputError(N_("Case {id} has no message {message}."), id=case_id, message=min(unknown))
        if not chosen or chosen == ids:
            raise InputError(N_("Choose some of the messages, but not all, for the new case."))
        going = replace(_part(whole, chosen), id=case.thread_id, title=None, severity=None)
        staying = _part(whole, {*(ids - chosen), None}, also=whole.profiles.keys() - cases.authors_of(going))
        sides = [_Side(part, {one.id: one.id for one in part.messages}) for part in (staying, going)]
        assessments = _assess([staying, going])
        with writing() as db:
            case = cases.case_row(db, case_id)
            new_id = cases.create_case(
                db, going, scope=case.scope, platform_wide=case.platform_wide, demo=case.demo
            )
            cases.update_case(
                db, new_id, scope=case.scope, held=case.held, assignee=case.assignee, group=case.group
            )
            merges.split_work(db, case_id, sides[0].renaming({}), new_id, sides[1].renaming({}))
            _share_target(db, case_id, new_id, going)
            _divide_events(db, case_id, sides[0].ids, new_id, sides[1].ids)
            merges.copy_uses(db, case_id, new_id)
            # The records of its merges hold lines that are no longer this case's.
            merges.forget(db, [merge.id for merge in merges.merges_into(db, case_id)])
            for side, id, assessment in zip(sides, (case_id, new_id), assessments, strict=True):
                importing.store(db, id, side.thread, assessment)
            for relative in (*matching.split_from(db, case_id), case_id):
                matching.tell_apart(db, new_id, relative, "split")
            _log_in_both(db, "split", case_id, new_id, who)
    forget_scenarios()
    return new_id


def _share_target(db: Connection, case_id: str, new_id: str, going: Thread) -> None:
    """Give a case's named target to the lines that leave it, if any of them has one of the code names."""
    if target := cases.load_target(db, case_id):
        code_names = CodeNames(target.code_names)
        if any(code_names.spans(message.text) for message in going.messages):
            cases.save_target(db, new_id, target)


def _part(thread: Thread, ids: Collection[str | None], also: Collection[str] = ()) -> Thread:
    """Return some of a thread's messages, with their markers and the profiles of their authors and `also`."""
    part = replace(
        thread,
        messages=tuple(one for one in thread.messages if one.id in ids),
        markers=tuple(one for one in thread.markers if one.after in ids),
        profiles={},
    )
    authors = {*cases.authors_of(part), *also}
    return replace(
        part, profiles={author: one for author, one in thread.profiles.items() if author in authors}
    )
