"""How people move between roles from one phase of a scenario to the next."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from engine.roles.analysis import Analysis
from engine.roles.definitions import TARGET
from engine.roles.profiles import nearest_roles
from engine.roles.traits import person_traits

MIN_RETURNING = 5


def phase_starts(times: pd.Series, events: Sequence[datetime]) -> list[datetime]:
    """When each phase begins: at the key events, or else after each third of the messages."""
    first, last = times.min(), times.max()
    cuts = {event for event in events if first < event <= last}
    return [first, *sorted(cuts or set(times.quantile([1 / 3, 2 / 3], interpolation="higher")) - {first})]


def transitions(analysis: Analysis, starts: Sequence[datetime]) -> pd.DataFrame:
    """`people` who had `role` in `phase` and `next_role` in the one after; empty when too few return.

    A role within a phase comes from that phase's messages alone, matched to the profiles directly.
    """
    targets = analysis.people.index[analysis.people.role == TARGET]
    rows = analysis.messages[["person", "thread", "time", "attack", "cued", "at"]].dropna(subset="time")
    rows = rows[rows.person.duplicated(keep=False) & ~rows.person.isin(targets)]
    phases = np.searchsorted(pd.DatetimeIndex(starts).as_unit("us"), rows.time, side="right") - 1
    roles = {
        phase: nearest_roles(person_traits(part, analysis.shown.loc[part.index], analysis.profiles, targets))
        for phase, part in rows.groupby(phases)
    }
    pairs = [
        pd.DataFrame({"phase": phase, "role": roles[phase], "next_role": roles[phase + 1]}).dropna()
        for phase in roles
        if phase + 1 in roles
    ]
    if not pairs or pd.concat(pairs).index.nunique() < MIN_RETURNING:
        return pd.DataFrame(columns=["phase", "role", "next_role", "people"])
    return pd.concat(pairs).value_counts(sort=False).rename("people").reset_index()
