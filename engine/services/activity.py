"""Abuse over time: a case's messages counted in a few dozen equal steps."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

MOST_STEPS = 40

_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)
_WIDTHS = [timedelta(minutes=n) for n in _MINUTES] + [timedelta(days=n) for n in (1, 2, 3, 7, 14, 28)]
_DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """`position` is that of its first worrying message, or else of its first message."""

    label: str
    worrying: int
    other: int
    position: int | None


def steps(times: Sequence[datetime | None], worrying: Collection[int]) -> list[Step]:
    """By time where most messages have one, and otherwise by their order."""
    known = [time for time in times if time]
    indexes, labels = _by_time(times, known) if len(known) * 2 > len(times) else _by_order(len(times))
    totals = Counter(indexes)
    bad = Counter(indexes[position] for position in worrying)
    first = {index: position for position, index in reversed(list(enumerate(indexes)))}
    first |= {indexes[position]: position for position in sorted(worrying, reverse=True)}
    return [
        Step(label=label, worrying=bad[index], other=totals[index] - bad[index], position=first.get(index))
        for index, label in enumerate(labels)
    ]


def _by_time(times: Sequence[datetime | None], known: Sequence[datetime]) -> tuple[list[int], list[str]]:
    earliest, latest = min(known), max(known)
    least = (latest - earliest) / MOST_STEPS
    width = _WIDTHS[bisect_left(_WIDTHS, least)] if least <= _WIDTHS[-1] else _DAY * (least.days + 1)
    midnight = earliest.replace(hour=0, minute=0, second=0)
    start = midnight + (earliest - midnight) // width * width
    indexes, index = [], 0
    for time in times:
        # A message without a time counts with the one before it.
        index = (time - start) // width if time else index
        indexes.append(index)
    pattern = "%Y-%m-%d" if width >= _DAY else "%H:%M" if earliest.date() == latest.date() else "%m-%d %H:%M"
    return indexes, [f"{start + width * n:{pattern}}" for n in range(max(indexes) + 1)]


def _by_order(count: int) -> tuple[list[int], list[str]]:
    width = count // MOST_STEPS + 1
    return [position // width for position in range(count)], [f"#{n + 1}" for n in range(0, count, width)]
