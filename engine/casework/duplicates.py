"""Joins two copies of one conversation, so that every line of either is there exactly once."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count, pairwise

from engine.threads import EVENTS, Marker, Message, Thread, instant, is_crowd
from engine.workspace.alignment import Alignment, anchors, has_clock, is_close


@dataclass(frozen=True, kw_only=True)
class Joined:
    """A stored thread with an incoming one's lines.

    `ids` gives the id that each incoming message has in it, and `redated` counts the dates that were corrected.
    """

    thread: Thread
    ids: Mapping[str, str]
    new_ids: frozenset[str]
    new_markers: Sequence[Marker]
    redated: int

    @property
    def recent_markers(self) -> list[Marker]:
        """The new markers, without events amid the earlier lines. An earlier release kept none, so those may be old."""
        last_known = [one.id for one in self.thread.messages if one.id not in self.new_ids][-1:]
        recent = {*self.new_ids, *last_known}
        return [one for one in self.new_markers if one.kind not in EVENTS or one.after in recent]


def join(stored: Thread, incoming: Thread, alignment: Alignment, *, same_file: bool = False) -> Joined:
    """Add the incoming thread's new lines to the stored one, under the stored names and on the stored clock.

    Stored messages keep their ids and words, and an edited message joins beside its first wording. They take
    what the incoming copy knows better: labels, a missing author or time, and a date that was misread.
    """
    ids = _assign_ids(alignment)
    arrived = [
        replace(
            one,
            id=ids[one.id],
            author=alignment.author(one.author),
            time=alignment.time(one.time),
            reply_to=one.reply_to and ids.get(one.reply_to, one.reply_to),
        )
        for one in alignment.incoming
    ]
    kept = list(alignment.stored)
    for position, place in alignment.pairs.items():
        kept[place] = _completed(kept[place], arrived[position], same_file)
    new = {position: one for position, one in enumerate(arrived) if position not in alignment.pairs}
    opens = is_crowd(incoming) and 0 in new and alignment.incoming[0].id == incoming.id
    messages = [new.pop(0)] if opens else []
    messages += _interleaved(kept, new, alignment.pairs)
    markers, new_markers = _join_markers(stored.markers, incoming.markers, alignment, ids, same_file)
    profiles = {alignment.authors.get(author, author): one for author, one in incoming.profiles.items()}
    renamed = set(alignment.authors.values())
    thread = replace(
        stored,
        messages=tuple(messages),
        title=stored.title or incoming.title,
        severity=incoming.severity or stored.severity,
        profiles={author: one for author, one in profiles.items() if author not in renamed}
        | {**stored.profiles},
        markers=(
            *_after_their_start(markers, [one.id for one in kept], messages),
            *_after_their_start(new_markers, [one.id for one in arrived], messages),
        ),
    )
    return Joined(
        thread=thread,
        ids=ids,
        new_ids=frozenset(ids.values()) - {one.id for one in stored.messages},
        new_markers=new_markers,
        redated=sum(
            _is_other_day(old.time, now.time) for old, now in zip(alignment.stored, kept, strict=True)
        ),
    )


def _assign_ids(alignment: Alignment) -> dict[str, str]:
    taken = {message.id for message in alignment.stored}
    reserved = taken | {message.id for message in alignment.incoming}
    ids = {}
    for position, message in enumerate(alignment.incoming):
        if position in alignment.pairs:
            ids[message.id] = alignment.stored[alignment.pairs[position]].id
        elif message.id in taken:
            ids[message.id] = next(new for n in count(2) if (new := f"{message.id}~{n}") not in reserved)
        else:
            ids[message.id] = message.id
    return ids


def _completed(stored: Message, incoming: Message, same_file: bool) -> Message:
    """Return a stored message with what its incoming copy adds or corrects."""
    if stored == incoming:
        return stored
    missing = [name for name in ("author", "reply_to", "likes", "reposts") if getattr(stored, name) is None]
    changes = {name: getattr(incoming, name) for name in missing}
    if incoming.abusive is not None:
        changes["abusive"] = incoming.abusive
    if _has_better_time(stored, incoming, same_file):
        changes |= {"time": incoming.time, "time_guessed": incoming.time_guessed}
    return replace(stored, **changes)


def _has_better_time(stored: Message, incoming: Message, same_file: bool) -> bool:
    if stored.time is None or incoming.time is None:
        return incoming.time is not None
    if incoming.time_guessed:
        return stored.time_guessed and same_file
    gains_clock = has_clock(incoming.time) and not has_clock(stored.time)
    return stored.time_guessed or gains_clock or _is_other_day(stored.time, incoming.time)


def _is_other_day(first: datetime | None, second: datetime | None) -> bool:
    return bool(
        first and second and abs(instant(first) - instant(second)) >= timedelta(days=1).total_seconds()
    )


def _interleaved(
    kept: Sequence[Message], new: Mapping[int, Message], pairs: Mapping[int, int]
) -> list[Message]:
    """Put each new line between the known lines around it: by its time, or else last."""
    known = [(-1, -1), *anchors(pairs)]
    times = _latest_times(kept)
    before = defaultdict[int, list[Message]](list)
    place = 0
    for position, message in new.items():
        following = bisect_left(known, (position,))
        limit = known[following][1] if following < len(known) else len(kept)
        place = max(place, known[following - 1][1] + 1)
        place = bisect_right(times, instant(message.time), place, limit) if message.time else limit
        before[place].append(message)
    return [one for index in range(len(kept) + 1) for one in (*before[index], *kept[index : index + 1])]


def _latest_times(messages: Sequence[Message]) -> list[float]:
    """Return the latest time so far at each message, which is sorted even where the messages are not."""
    times, latest = [], float("-inf")
    for message in messages:
        latest = max(latest, instant(message.time)) if message.time else latest
        times.append(latest)
    return times


def _join_markers(
    stored: Sequence[Marker],
    incoming: Sequence[Marker],
    alignment: Alignment,
    ids: Mapping[str, str],
    same_file: bool,
) -> tuple[list[Marker], list[Marker]]:
    """Return the stored markers with their dates corrected, and the incoming ones that are new."""
    kept = list(stored)
    free = dict(enumerate(stored))
    new = [
        replace(
            one,
            author=alignment.author(one.author),
            subject=alignment.author(one.subject),
            time=alignment.time(one.time),
            after=one.after and ids.get(one.after),
        )
        for one in incoming
    ]

    def pair_by(key: Callable[[Marker], Hashable], fits: Callable[[Marker, Marker], bool]) -> list[Marker]:
        places = defaultdict[Hashable, list[int]](list)
        for place, marker in free.items():
            places[key(marker)].append(place)
        left = []
        for marker in new:
            found = next((n for n in places[key(marker)] if n in free and fits(free[n], marker)), None)
            if found is None:
                left.append(marker)
            elif _is_other_day(free.pop(found).time, marker.time):
                kept[found] = replace(kept[found], time=marker.time)
        return left

    def what(marker: Marker) -> tuple[str | None, ...]:
        # Some phones call a sticker media.
        kind = "media" if marker.kind == "sticker" else marker.kind
        people = (one and alignment.doubles.get(one, one) for one in (marker.author, marker.subject))
        return kind, *people, marker.label if kind in ("renamed", "reaction") else None

    def is_one_time(ours: Marker, theirs: Marker) -> bool:
        if is_close(ours.time, theirs.time) or not (ours.time and theirs.time):
            return True
        other_year = ours.time.timetuple()[1:5] == theirs.time.timetuple()[1:5]
        return other_year or (same_file and ours.time.time() == theirs.time.time())

    last = max(alignment.pairs, default=-1)
    beyond = {ids[one.id] for one in alignment.incoming[last + 1 :]}
    new = pair_by(lambda one: (*what(one), one.after, _minute(one)), lambda ours, theirs: True)
    new = pair_by(lambda one: (*what(one), one.after), is_one_time)
    # An export that starts later, or lacks a line, puts a marker after another message, but at the same time.
    new = pair_by(
        lambda one: (*what(one), _minute(one)),
        lambda ours, theirs: ours.time is not None and theirs.after not in beyond,
    )
    return kept, new


def _after_their_start(
    markers: Sequence[Marker], ids: Sequence[str], joined: Sequence[Message]
) -> list[Marker]:
    """Keep the markers that opened an export before its first message, now that others may come earlier."""
    before = next((first.id for first, second in pairwise(joined) if second.id in ids[:1]), None)
    return [replace(one, after=before) if before and one.after is None else one for one in markers]


def _minute(marker: Marker) -> float | None:
    return instant(marker.time) // 60 if marker.time else None
