"""Whether a thread from a new file continues a stored one, and the two joined if so."""

import json
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import count, pairwise

from engine.threads import Marker, Message, Thread, instant

# Two unrelated chats can share a greeting or two, but hardly three lines with their authors and times.
CONVINCING_LINES = 3
CONVINCING_SHARE = 0.8


def fingerprint(message: Message) -> int:
    """Author, time and text as one 64-bit number."""
    content = json.dumps([message.author, message.time and instant(message.time), message.text])
    return int.from_bytes(blake2b(content.encode(), digest_size=8).digest(), signed=True)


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
