"""Hides groups so small that an audience could guess who is in them."""

import pandas as pd

from engine.roles.definitions import SMALL_GROUPS

SMALLEST_GROUP = 5


def suppressed(counts: pd.DataFrame) -> pd.DataFrame:
    """Within each `category`, pool every `group` of under five `people`.

    A pool that is itself too small takes in the next smallest group, since the total would give it
    away. A category that is too small as a whole is left out.
    """
    totals = counts.groupby("category", sort=False).people.transform("sum")
    counts = counts[totals >= SMALLEST_GROUP]
    small = counts.people < SMALLEST_GROUP
    pooled = counts.people.where(small, 0).groupby(counts.category).transform("sum")
    next_smallest = counts.people.mask(small).groupby(counts.category).rank(method="first") == 1
    hidden = small | (next_smallest & pooled.between(1, SMALLEST_GROUP - 1))
    groups = counts.assign(group=counts.group.mask(hidden, SMALL_GROUPS))
    return groups.groupby(["category", "group"], sort=False, as_index=False).people.sum()
