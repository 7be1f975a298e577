"""Splits into training, validation and test parts. Threads are never split within."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.threads import Thread

Item = TypeVar("Item")


@dataclass(frozen=True)
class Split(Generic[Item]):
    train: Sequence[Item]
    validation: Sequence[Item]
    test: Sequence[Item]


def thread_folds(threads: Sequence[Thread], *, folds: int = 5, seed: int = 0) -> list[Split[Thread]]:
    """Each fold is the test part once, with severities in proportion; five give the HSAN paper's 7:1:2."""
    from sklearn.model_selection import StratifiedKFold

    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    splits = []
    for rest, test in splitter.split(threads, [thread.severity for thread in threads]):
        train, validation = hold_out([threads[index] for index in rest], every=8, seed=seed)
        splits.append(Split(train, validation, [threads[index] for index in test]))
    return splits


def hold_out(threads: Sequence[Thread], *, every: int, seed: int = 0) -> tuple[list[Thread], list[Thread]]:
    """The kept threads, and one in `every` of each severity that has more than one."""
    return hold_out_by(
        threads, lambda thread: thread.id, lambda same: same[0].severity, every=every, seed=seed
    )


def hold_out_by(
    items: Iterable[Item],
    key: Callable[[Item], str],
    stratum: Callable[[Sequence[Item]], object],
    *,
    every: int,
    seed: int,
) -> tuple[list[Item], list[Item]]:
    """Items with one key stay together. Holds out one such group in `every` of each stratum that has several."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    strata: dict[object, list[str]] = {}
    for name, group in groups.items():
        strata.setdefault(stratum(group), []).append(name)
    kept: list[Item] = []
    held: list[Item] = []
    for names in strata.values():
        names.sort(key=lambda name: _fraction(f"{seed}/{name}"))
        count = max(round(len(names) / every), 1) if len(names) > 1 else 0
        held += (item for name in names[:count] for item in groups[name])
        kept += (item for name in names[count:] for item in groups[name])
    return kept, held


def split_by_key(
    items: Iterable[Item], key: Callable[[Item], str], *, validation: float, test: float
) -> Split[Item]:
    """Items with one key stay together, and keep their part when the set grows."""
    parts: tuple[list[Item], list[Item], list[Item]] = ([], [], [])
    for item in items:
        fraction = _fraction(key(item))
        parts[2 if fraction < test else 1 if fraction < test + validation else 0].append(item)
    return Split(*parts)


def _fraction(key: str) -> float:
    return int.from_bytes(hashlib.sha256(key.encode(errors="replace")).digest()[:4]) / 2**32
