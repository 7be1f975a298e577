"""Joins two copies of one conversation, and moves people's work from one case to the other."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from sqlalchemy import Connection

from engine.casework import retention
from engine.threads import Marker, Message, Thread, instant
from engine.workspace.cases import case_row, update_case
from engine.workspace.matching import pair_messages
from engine.workspace.scenarios import role_marks
from engine.workspace.schema import cases, events, job_cases, overrules, ratings, sources, trainings


def join(stored: Thread, incoming: Thread) -> tuple[Thread, Mapping[str, str]]:
    """The stored thread with the incoming one's new lines, and the id that each incoming message has there.

    Stored messages keep their ids, words and order. An edited message joins beside its first wording.
    """
    pairs = pair_messages(stored.messages, incoming.messages)
    ids = _assign_ids(stored.messages, incoming.messages, pairs)
    kept = list(stored.messages)
    before = defaultdict[int, list[Message]](list)
    anchors = list(pairs)
    times = _latest_times(stored.messages)
    place = 0
    for position, message in enumerate(incoming.messages):
        if position in pairs:
            place = pairs[position] + 1
            if kept[place - 1].time_guessed and not message.time_guessed:
                kept[place - 1] = replace(kept[place - 1], time=message.time, time_guessed=False)
            continue
        # A new line goes between the known lines around it: by its time, or else last.
        following = bisect_left(anchors, position)
        limit = max(place, pairs[anchors[following]] if following < len(anchors) else len(kept))
        place = bisect_right(times, instant(message.time), place, limit) if message.time else limit
        reply_to = message.reply_to and ids.get(message.reply_to, message.reply_to)
        is_opening_post = message.id == incoming.id
        before[0 if is_opening_post else place].append(
            replace(message, id=ids[message.id], reply_to=reply_to)
        )
    messages = [
        message for index in range(len(kept) + 1) for message in before[index] + kept[index : index + 1]
    ]
    joined = replace(
        stored,
        messages=tuple(messages),
        title=stored.title or incoming.title,
        severity=stored.severity or incoming.severity,
        profiles={**incoming.profiles, **stored.profiles},
        markers=_join_markers(stored.markers, incoming.markers, ids),
    )
    return joined, ids


def new_ids(stored: Thread, joined: Thread) -> frozenset[str]:
    return frozenset(each.id for each in joined.messages) - {each.id for each in stored.messages}


def _assign_ids(
    stored: Sequence[Message], incoming: Sequence[Message], pairs: Mapping[int, int]
) -> dict[str, str]:
    taken = {message.id for message in stored}
    reserved = taken | {message.id for message in incoming}
    ids = {}
    for position, message in enumerate(incoming):
        if position in pairs:
            ids[message.id] = stored[pairs[position]].id
        elif message.id in taken:
            ids[message.id] = next(new for n in count(2) if (new := f"{message.id}~{n}") not in reserved)
        else:
            ids[message.id] = message.id
    return ids


def _latest_times(messages: Sequence[Message]) -> list[float]:
    """The latest time so far at each message, which is sorted even where the messages are not."""
    times, latest = [], float("-inf")
    for message in messages:
        latest = max(latest, instant(message.time)) if message.time else latest
        times.append(latest)
    return times


def _join_markers(
    stored: Sequence[Marker], incoming: Sequence[Marker], ids: Mapping[str, str]
) -> tuple[Marker, ...]:
    def keys(marker: Marker) -> list[Hashable]:
        # An export that starts later puts its first markers after no message, but at the same time.
        by_place = (marker.kind, marker.author, marker.after, marker.time and marker.time.time())
        return [by_place, (marker.kind, marker.author, marker.time)] if marker.time else [by_place]

    known = Counter(key for marker in stored for key in keys(marker))
    markers = list(stored)
    for marker in incoming:
        placed = replace(marker, after=marker.after and ids.get(marker.after))
        if all(known[key] <= 0 for key in keys(placed)):
            markers.append(placed)
        known.subtract(keys(placed))
    return tuple(markers)


def absorb(db: Connection, case_id: str, into: str, ids: Mapping[str, str]) -> None:
    """`ids` gives each message's id in the case that stays. Where both have a verdict, that one's holds."""
    case, kept = case_row(db, case_id), case_row(db, into)
    for table in (events, overrules, role_marks):
        for row in db.execute(table.select().where(table.c.case_id == case_id)).all():
            this = (
                table.update()
                .prefix_with("OR IGNORE")
                .filter_by(case_id=case_id, kind=row.kind, subject=row.subject)
            )
            subject = row.subject if row.kind == "author" else ids.get(row.subject, row.subject)
            db.execute(this.values(case_id=into, subject=subject))
    for table in (sources, ratings, trainings, job_cases):
        db.execute(table.update().prefix_with("OR IGNORE").filter_by(case_id=case_id).values(case_id=into))
    update_case(
        db,
        into,
        status="escalated" if case.status == "escalated" else kept.status,
        held=kept.held or case.held,
        assignee=kept.assignee or case.assignee,
        scenario=kept.scenario or case.scenario,
    )
    db.execute(cases.delete().where(cases.c.id == case_id))
    retention.forget_leftovers(db)
