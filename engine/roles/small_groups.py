"""Counts people for an audience, so that no group of under five has a size that can be read or worked out.

A scenario has one `Headcount`, and every chart of its people is drawn from that alone. Whatever is charted over time
counts messages, since people counted by week could be subtracted from people counted in all.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from engine.roles.definitions import SIDE_OF, SIDES

SMALLEST_GROUP = 5


@dataclass(frozen=True)
class Bounds:
    """Holds what an audience is told of a count: that it is at least `low` and at most `high`."""

    low: int
    high: int

    def __add__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.low + other.low, self.high + other.high)

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


def exactly(count: int) -> Bounds:
    """Return the bounds of a count that isn't hidden."""
    return Bounds(int(count), int(count))


FEW = Bounds(1, SMALLEST_GROUP - 1)
_JUST_ENOUGH = Bounds(SMALLEST_GROUP, 2 * SMALLEST_GROUP - 1)


def hidden_in_total(sizes: Mapping[str, int]) -> dict[str, Bounds] | None:
    """Return bounds for groups whose total is known, or None if that total would narrow down a small group.

    The total less the other groups would give the small ones away. So the largest group becomes a range, just wide
    enough that each small group could have any size from one to four.
    """
    bounds = _with_few(sizes)
    small = [size for group, size in sizes.items() if bounds[group] == FEW]
    if not small:
        return bounds
    largest = max(sizes, key=sizes.__getitem__)
    together = sizes[largest] + sum(small)
    most = together - len(small) * FEW.low
    if bounds[largest] == FEW or most - (FEW.high - FEW.low) < SMALLEST_GROUP:
        return None
    return bounds | {largest: Bounds(max(together - len(small) * FEW.high, SMALLEST_GROUP), most)}


def _with_few(sizes: Mapping[str, int]) -> dict[str, Bounds]:
    return {group: FEW if 0 < size < SMALLEST_GROUP else exactly(size) for group, size in sizes.items()}


@dataclass(frozen=True)
class Headcount:
    """Holds all that an audience is told of how many people a scenario has.

    In `roles`, a side that can't be divided stands for its roles. It is empty if no side can be.
    """

    total: Bounds
    sides: Mapping[str, Bounds]
    roles: Mapping[str, Bounds]


def by_side(people: Mapping[str, int]) -> dict[str, int]:
    """Add up the people of each role by side."""
    sides = Counter[str](dict.fromkeys(SIDES, 0))
    for role, size in people.items():
        sides[SIDE_OF[role]] += size
    return dict(sides)


def headcount(people: Mapping[str, int]) -> Headcount:
    """Return what an audience is told of the number of people in each role."""
    sizes = by_side(people)
    sides = hidden_in_total(sizes)
    if sides is None:
        # No side has even ten people, and the total itself has to go.
        sides = {
            side: _JUST_ENOUGH if size.low > FEW.high else size for side, size in _with_few(sizes).items()
        }
        return Headcount(sum(sides.values(), exactly(0)), sides, {})
    roles: dict[str, Bounds] = {}
    # The roles of a side would add up to its exact size.
    if FEW not in sides.values():
        for side in filter(sizes.__getitem__, SIDES):
            own = {role: people[role] for role in SIDE_OF if people.get(role) and SIDE_OF[role] == side}
            roles |= hidden_in_total(own) or {side: sides[side]}
    return Headcount(exactly(sum(sizes.values())), sides, roles if roles.keys() - SIDES.keys() else {})
