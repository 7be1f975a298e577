"""Works out which lines of two exports are the same lines.

Two lines are the same if their words, author and time are. Exports of one chat still differ: a second phone
has other names for people and another clock, and some apps leave out the seconds. Such a difference is
accepted only when it explains several lines at once. A line is never paired twice, so a repeated insult
counts as often as it was written.
"""

import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from engine.threads import Marker, Message, Thread, instant

# By the position of an incoming message, the position of the same message among the stored ones.
Pairs = dict[int, int]

_HOUR = 3_600
# One phone shows when a message was sent, and another when it arrived.
_DELIVERY_SECONDS = 120
# Another name or clock must explain this many different lines, and another order of days or rows more.
_LINES_TO_BELIEVE = 3
_LINES_TO_BELIEVE_ORDER = 5
# Words that are repeated more often say little about the clock, and would take long to compare.
_MOST_REPEATS = 5
_DISTINCTIVE_BYTES = 12
# From this many lines on, `SequenceMatcher` ignores frequent ones, and can miss a long run that has some.
_LONG = 200


def wording(text: str) -> str:
    """Return a text without the differences in spacing and Unicode form that exporters bring in."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def is_distinctive(words: str) -> bool:
    """Tell words that two chats would hardly share by chance from small talk such as "good night"."""
    return len(words.encode()) >= _DISTINCTIVE_BYTES and len(set(words)) > 3


def has_clock(time: datetime | None) -> bool:
    """Tell whether a time has a time of day. A date alone is read as midnight."""
    return time is not None and any((time.hour, time.minute, time.second))


def is_close(first: datetime | None, second: datetime | None) -> bool:
    """Tell whether two exports could give these times for one line that stands between the same lines."""
    if first is None or second is None:
        return True
    if not (has_clock(first) and has_clock(second)) and first.date() == second.date():
        return True
    return abs(instant(first) - instant(second)) <= _DELIVERY_SECONDS or _is_swapped(first, second)


def _is_swapped(first: datetime, second: datetime) -> bool:
    """Tell whether two times differ only in which number is the day and which the month."""
    same_rest = (first.year, first.hour, first.minute) == (second.year, second.hour, second.minute)
    return same_rest and (first.month, first.day) == (second.day, second.month)


@dataclass(frozen=True, kw_only=True)
class Alignment:
    """Says which `incoming` messages are among the `stored` ones, with both in the order of the conversation.

    `authors` gives the stored name of each incoming author who has another one there, and `shift` is what
    brings an incoming time to the stored clock. `doubles` are stored authors whom the incoming lines show to be
    another stored author, each with that one.
    """

    stored: Sequence[Message]
    incoming: Sequence[Message]
    pairs: Mapping[int, int] = field(default_factory=dict)
    authors: Mapping[str, str] = field(default_factory=dict)
    shift: timedelta = timedelta()
    doubles: Mapping[str, str] = field(default_factory=dict)

    def author(self, incoming: str | None) -> str | None:
        """Return an incoming author as the stored thread knows them."""
        return incoming and self.authors.get(incoming, incoming)

    def time(self, incoming: datetime | None) -> datetime | None:
        """Return an incoming time on the stored thread's clock."""
        if incoming is None or not self.shift:
            return incoming
        zone = self._stored_time.tzinfo
        shifted = incoming.replace(tzinfo=None) - (incoming.utcoffset() or timedelta()) + self.shift
        return (shifted + (self._stored_time.utcoffset() or timedelta())).replace(tzinfo=zone)

    @cached_property
    def _stored_time(self) -> datetime:
        return next(message.time for message in self.stored if message.time)

    @cached_property
    def conflicts(self) -> int:
        """How many lines stand where the other side has a different line."""
        gaps = _gaps(self.pairs, len(self.stored), len(self.incoming))
        return sum(min(len(stored), len(incoming)) for stored, incoming in gaps)

    @property
    def is_whole(self) -> bool:
        """Whether one side has every line of the other."""
        return len(self.pairs) == min(len(self.stored), len(self.incoming))

    def shared(self) -> Iterator[tuple[Message, Message]]:
        """Yield each line that both sides have, as it is stored and as it came."""
        return ((self.stored[stored], self.incoming[incoming]) for incoming, stored in self.pairs.items())


def align(
    stored: Thread,
    incoming: Thread,
    *,
    aliases: Mapping[str, str] | None = None,
    same_file: bool = False,
    same_post: bool = False,
    confirmed: bool = False,
) -> Alignment:
    """Pair the messages that two threads have in common.

    `aliases` are the other names that earlier exports had for the stored authors. With `same_file`, one file
    is being read again, so a date that differs is a correction. With `same_post`, the platform says that the
    threads are one, so its ids identify messages whose times are estimates. If a worker has `confirmed`
    that they are one, a single line at the same minute is enough to recognise a renamed author.
    """
    ours, theirs = _in_order(stored.messages, incoming.messages)
    present, known = _authors((*theirs, *incoming.markers)), _authors((*ours, *stored.markers))
    names = {old: new for old, new in (aliases or {}).items() if old not in known and new not in present}
    plain = Alignment(stored=ours, incoming=theirs, authors={a: b for a, b in names.items() if a in present})
    found = _best_alignment(plain, _MatchRules(same_file, same_post, confirmed))
    return _with_senders(found, stored, incoming) if known != present and _is_believable(found) else found


def _best_alignment(plain: Alignment, options: "_MatchRules") -> Alignment:
    """Pair the lines as they are, and then try another clock, other names and the other day order."""
    exact = _paired(plain, options)
    if exact.is_whole:
        return exact
    if shift := _likely_shift(plain.stored, plain.incoming):
        shifted = _with_renames(_paired(replace(plain, shift=shift), options), options)
        if len(shifted.pairs) > len(exact.pairs) and _is_believable(shifted, several_authors=True):
            return shifted
    found = _with_renames(exact, options)
    if found.is_whole:
        return found
    if not found.pairs:
        redated = _paired(plain, options._replace(either_day_order=True))
        if _is_believable(redated, _LINES_TO_BELIEVE_ORDER):
            return redated
    if all(one.time for one in (*plain.stored, *plain.incoming)):
        return found
    resorted = _paired(plain, options._replace(any_order=True))
    if resorted.is_whole and _is_believable(resorted, _LINES_TO_BELIEVE_ORDER):
        return resorted
    if found.conflicts * 2 > len(found.pairs) and not (options.same_file or options.same_post):
        # Without times, a few equal lines among many different ones were simply said twice.
        timed = {b: a for b, a in found.pairs.items() if found.stored[a].time and found.incoming[b].time}
        return replace(found, pairs=timed)
    return found


def _with_senders(alignment: Alignment, stored: Thread, incoming: Thread) -> Alignment:
    """Recognise also the renamed authors who sent only pictures or stickers where the two threads overlap."""
    ours = _authors((*stored.messages, *stored.markers))
    theirs = {alignment.author(author) for author in _authors((*incoming.messages, *incoming.markers))}
    ids = {other.id: own.id for own, other in alignment.shared()}
    senders = defaultdict[Hashable, set[str]](set)
    for marker in stored.markers:
        if marker.time and marker.author and marker.author not in theirs:
            senders[marker.after, instant(marker.time) // 60].add(marker.author)
    authors = dict(alignment.authors)
    for marker in incoming.markers:
        time = alignment.time(marker.time)
        if time and marker.author and authors.get(marker.author, marker.author) not in ours:
            found = senders[ids.get(marker.after or ""), instant(time) // 60] - set(authors.values())
            if len(found) == 1:
                authors[marker.author] = found.pop()
    return replace(alignment, authors=authors)


def _authors(lines: Iterable[Message | Marker]) -> set[str | None]:
    return {line.author for line in lines}


def _in_order(
    stored: Sequence[Message], incoming: Sequence[Message]
) -> tuple[Sequence[Message], Sequence[Message]]:
    """Undo the sorting of a sheet: newest first, or by another column where the stored thread runs by time."""
    stored, incoming = _oldest_first(stored), _oldest_first(incoming)
    times = _instants(incoming)
    is_tree = any(message.reply_to for message in incoming)
    if times and not is_tree and not _runs_by_time(times) and _runs_by_time(_instants(stored)):
        incoming = [incoming[position] for position in sorted(range(len(times)), key=times.__getitem__)]
    return stored, incoming


def _runs_by_time(times: Sequence[float]) -> bool:
    """Tell whether there are times and their minutes never go back. Only some lines may have seconds."""
    return bool(times) and all(a // 60 <= b // 60 for a, b in pairwise(times))


def _oldest_first(messages: Sequence[Message]) -> Sequence[Message]:
    times = _instants(messages)
    is_backward = times and times[0] > times[-1] and all(a >= b for a, b in pairwise(times))
    return messages[::-1] if is_backward else messages


def _instants(messages: Sequence[Message]) -> list[float]:
    """Return each message's time, or nothing unless every message has one that is no estimate."""
    times = [instant(message.time) for message in messages if message.time and not message.time_guessed]
    return times if len(times) == len(messages) else []


def _likely_shift(stored: Sequence[Message], incoming: Sequence[Message]) -> timedelta:
    """Return the difference between the clocks that most lines agree on. A whole day is no such difference."""
    ours, theirs = _minutes_by_wording(stored), _minutes_by_wording(incoming)
    votes = Counter(
        difference
        for words, minutes in theirs.items()
        if len(minutes) <= _MOST_REPEATS and len(ours.get(words, ())) <= _MOST_REPEATS
        for difference in {own - other for own in ours.get(words, ()) for other in minutes}
        if abs(difference) < 23 * 60
    )
    best = max(votes, key=lambda difference: (votes[difference], -abs(difference)), default=0)
    unshifted = votes[0] >= _LINES_TO_BELIEVE and votes[0] * 10 >= votes[best]
    return timedelta(minutes=0 if unshifted else best)


def _minutes_by_wording(messages: Iterable[Message]) -> dict[str, list[int]]:
    minutes = defaultdict(list)
    for message in messages:
        if message.time:
            minutes[wording(message.text)].append(int(instant(message.time) // 60))
    return minutes


def _is_believable(
    alignment: Alignment, lines: int = _LINES_TO_BELIEVE, *, several_authors: bool = False
) -> bool:
    """Tell whether an alignment explains too much to be chance.

    One person can paste a few lines again an hour later, so from one author it takes twice as many.
    """
    telling = [
        (wording(ours.text), ours.author)
        for ours, theirs in alignment.shared()
        if (has_clock(ours.time) and has_clock(theirs.time)) or is_distinctive(ours.text)
    ]
    if several_authors and len({author for _, author in telling}) < 2:
        lines *= 2
    return len({words for words, _ in telling}) >= lines and alignment.conflicts <= len(alignment.pairs)


class _MatchRules(NamedTuple):
    same_file: bool
    same_post: bool
    confirmed: bool
    either_day_order: bool = False
    any_order: bool = False


def _with_renames(named: Alignment, options: _MatchRules) -> Alignment:
    """Recognise the authors who have another name, by the lines that agree in all but their author."""
    if named.is_whole:
        return named
    blind = replace(named, pairs=_Pairing(named, options, by_author=False).run())
    believable = _is_believable(blind, 1 if options.confirmed and not named.shift else _LINES_TO_BELIEVE)
    if believable and (renames := _renames(named, blind)):
        named = _paired(replace(named, authors={**named.authors, **renames}), options)
    # What is left pairs only where one side doesn't say who wrote it, or has two names for one person.
    ours, theirs = _authors(named.stored), {named.author(author) for author in _authors(named.incoming)}
    pairs, doubles = dict(named.pairs), defaultdict[str, set[str]](set)
    for position, place in _Pairing(named, options, by_author=False).run(named.pairs).items():
        own, other = named.stored[place].author, named.author(named.incoming[position].author)
        if own is None or other is None or (believable and (own not in theirs or other not in ours)):
            pairs[position] = place
            if own and other and own not in theirs and other in ours:
                doubles[own].add(other)
    return replace(
        named,
        pairs=dict(sorted(pairs.items())),
        doubles={own: others.pop() for own, others in doubles.items() if len(others) == 1},
    )


def _renames(named: Alignment, blind: Alignment) -> dict[str, str]:
    """Match incoming and stored authors one to one, by how many of their lines are the same."""
    votes = Counter(
        (theirs.author, ours.author) for ours, theirs in blind.shared() if theirs.author and ours.author
    )
    own_lines = Counter(theirs.author for _, theirs in named.shared())
    votes |= Counter(
        {(author, named.author(author) or author): n for author, n in own_lines.items() if author}
    )
    matched: dict[str, str] = {}
    taken: set[str] = set()
    for theirs, ours in sorted(votes, key=lambda pair: (-votes[pair], named.author(pair[0]) != pair[1])):
        if theirs not in matched and ours not in taken:
            matched[theirs] = ours
            taken.add(ours)
    # Two people who both write in one export are never one person.
    unmatched = _authors(named.incoming) - matched.keys()
    while clashing := {theirs for theirs, ours in matched.items() if ours in unmatched}:
        matched = {theirs: ours for theirs, ours in matched.items() if theirs not in clashing}
        unmatched |= clashing
    return {theirs: ours for theirs, ours in matched.items() if theirs != ours}


def _paired(alignment: Alignment, options: _MatchRules) -> Alignment:
    return replace(alignment, pairs=_Pairing(alignment, options, by_author=True).run())


class _ComparedMessage(NamedTuple):
    """A message as it is compared: `said` is its author and words, and its time is on the stored clock."""

    said: tuple[str | None, str]
    time: datetime | None
    seconds: int | None
    message: Message

    @property
    def minute(self) -> int | None:
        return None if self.seconds is None else self.seconds // 60


class _Pairing:
    """Pairs lines under one assumption about names and clocks, from the surest evidence to the least sure."""

    def __init__(self, alignment: Alignment, options: _MatchRules, *, by_author: bool) -> None:
        def line(message: Message, author: str | None, time: datetime | None) -> _ComparedMessage:
            said = (author if by_author else None, wording(message.text))
            return _ComparedMessage(said, time, None if time is None else int(instant(time)), message)

        self._ours = [line(one, one.author, one.time) for one in alignment.stored]
        self._theirs = [
            line(one, alignment.author(one.author), alignment.time(one.time)) for one in alignment.incoming
        ]
        self._options = options
        self._pairs: Pairs = {}

    def run(self, given: Mapping[int, int] | None = None) -> Pairs:
        self._pairs = dict(given or {})
        self._pair_by(lambda line: line.minute, _is_same_moment, unique=True)
        self._pair_by(lambda line: line.seconds)
        self._pair_by(lambda line: line.minute, _is_same_moment)
        self._pair_by(lambda line: line.time and (line.time.hour, line.time.minute), self._is_redated)
        if self._options.same_post:
            self._pair_by(lambda line: line.message.id, _has_no_sure_time)
        if self._options.any_order:
            self._pair_by(lambda line: True, lambda ours, theirs: not (ours.time and theirs.time))
        self._pair_in_gaps()
        return dict(sorted(self._pairs.items()))

    def _pair_by(
        self,
        key: Callable[[_ComparedMessage], Hashable],
        fits: Callable[[_ComparedMessage, _ComparedMessage], bool] = lambda ours, theirs: True,
        *,
        unique: bool = False,
    ) -> None:
        """Pair the free lines that say the same and have the same key, in order."""
        if len(self._pairs) == min(len(self._ours), len(self._theirs)):
            return
        ours = _grouped(self._ours, set(self._pairs.values()), key)
        theirs = _grouped(self._theirs, set(self._pairs), key)
        for group in theirs.keys() & ours.keys():
            places, positions = ours[group], theirs[group]
            if unique and len(places) + len(positions) > 2:
                continue
            for position in positions:
                fitting = (place for place in places if fits(self._ours[place], self._theirs[position]))
                if (place := next(fitting, None)) is not None:
                    places.remove(place)
                    self._pairs[position] = place

    def _is_redated(self, ours: _ComparedMessage, theirs: _ComparedMessage) -> bool:
        """Tell whether two lines at one time of day differ only in how their dates were read."""
        if ours.time is None or theirs.time is None or self._options.same_file:
            return self._options.same_file
        guessed = ours.message.time_guessed or theirs.message.time_guessed
        if guessed and (ours.time.month, ours.time.day) == (theirs.time.month, theirs.time.day):
            return True
        return (guessed or self._options.either_day_order) and _is_swapped(ours.time, theirs.time)

    def _pair_in_gaps(self) -> None:
        """Pair by their order the lines that stand between the same lines, if their times allow it."""
        anchored = bool(self._pairs)
        if not anchored and all(has_clock(line.time) for line in (*self._ours, *self._theirs)):
            return
        for places, positions in list(_gaps(self._pairs, len(self._ours), len(self._theirs))):
            ours, theirs = [self._ours[n] for n in places], [self._theirs[n] for n in positions]
            for run in _common_runs([line.said for line in ours], [line.said for line in theirs]):
                # Summer time begins on different days in different countries.
                summer = anchored and len({ours[a].said for a, _ in run}) >= _LINES_TO_BELIEVE
                for a, b in run:
                    if _may_be_one(ours[a], theirs[b], anchored=anchored, summer=summer):
                        self._pairs[positions[b]] = places[a]


def _grouped(
    lines: Sequence[_ComparedMessage], paired: set[int], key: Callable[[_ComparedMessage], Hashable]
) -> dict[Hashable, list[int]]:
    """Group the free lines by what they say and by a key, unless that is None.

    Lines before all the paired ones stay apart from lines after them. Otherwise a word that is repeated within
    the minute in which one export ends and the next begins would be taken for its first use.
    """
    first, last = min(paired, default=0), max(paired, default=len(lines))
    groups = defaultdict[Hashable, list[int]](list)
    for position, line in enumerate(lines):
        if position not in paired and (value := key(line)) is not None:
            groups[line.said, value, position < first, position > last].append(position)
    return groups


def _has_no_sure_time(ours: _ComparedMessage, theirs: _ComparedMessage) -> bool:
    return any(line.time is None or line.message.time_guessed for line in (ours, theirs))


def _is_same_moment(ours: _ComparedMessage, theirs: _ComparedMessage) -> bool:
    """Tell whether two lines of one minute agree in their seconds, where both have any."""
    seconds = {(ours.seconds or 0) % 60, (theirs.seconds or 0) % 60}
    return len(seconds) == 1 or 0 in seconds


def _may_be_one(ours: _ComparedMessage, theirs: _ComparedMessage, *, anchored: bool, summer: bool) -> bool:
    if ours.time is None or theirs.time is None:
        return True
    if not anchored:
        dated = not (has_clock(ours.time) and has_clock(theirs.time))
        return dated and ours.time.date() == theirs.time.date()
    apart = abs(instant(ours.time) - instant(theirs.time))
    return is_close(ours.time, theirs.time) or (summer and abs(apart - _HOUR) <= _DELIVERY_SECONDS)


def _common_runs(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[list[tuple[int, int]]]:
    """Return the runs that two sequences share in the same order, each as pairs of positions."""
    # A longer export mostly begins with all of the shorter one, which needs no search.
    if all(a == b for a, b in zip(first, second, strict=False)):
        return [[(n, n) for n in range(min(len(first), len(second)))]]
    pairs: Pairs = {}
    if len(second) >= _LONG:
        # As in a patience diff, the lines that each side has once mark the way.
        ours, theirs = _only_places(first), _only_places(second)
        pairs = dict(anchors({position: ours[line] for line, position in theirs.items() if line in ours}))
    for places, positions in list(_gaps(pairs, len(first), len(second))):
        matcher = SequenceMatcher(None, [first[n] for n in places], [second[n] for n in positions])
        for a, b, size in matcher.get_matching_blocks():
            pairs |= {positions[b + n]: places[a + n] for n in range(size)}
    ordered = enumerate(sorted((a, b) for b, a in pairs.items()))
    runs = groupby(ordered, lambda each: (each[1][0] - each[0], each[1][1] - each[0]))
    return [[pair for _, pair in run] for _, run in runs]


def _only_places(lines: Sequence[Hashable]) -> dict[Hashable, int]:
    counts = Counter(lines)
    return {line: position for position, line in enumerate(lines) if counts[line] == 1}


def _gaps(pairs: Mapping[int, int], stored: int, incoming: int) -> Iterator[tuple[list[int], list[int]]]:
    """Yield the unpaired stored and incoming positions of each place where both sides have some."""
    taken = set(pairs.values())
    for (b, a), (next_b, next_a) in pairwise([(-1, -1), *anchors(pairs), (incoming, stored)]):
        if next_a - a > 1 and next_b - b > 1:
            places = [n for n in range(a + 1, next_a) if n not in taken]
            positions = [n for n in range(b + 1, next_b) if n not in pairs]
            if places and positions:
                yield places, positions


def anchors(pairs: Mapping[int, int]) -> list[tuple[int, int]]:
    """Return the most pairs that stand in the same order on both sides: a longest increasing subsequence."""
    items = sorted(pairs.items())
    tails: list[int] = []
    previous: list[int | None] = []
    for index, (_, place) in enumerate(items):
        length = bisect_left(tails, place, key=lambda tail: items[tail][1])
        previous.append(tails[length - 1] if length else None)
        tails[length : length + 1] = [index]
    chain = []
    last = tails[-1] if tails else None
    while last is not None:
        chain.append(items[last])
        last = previous[last]
    return chain[::-1]
