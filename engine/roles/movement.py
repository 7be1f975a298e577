"""How people move between roles from one phase of a scenario to the next."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from engine.roles.analysis import Analysis
from engine.roles.definitions import TARGET
from engine.roles.periods import roles_by_period
from engine.roles.timeline import message_times

MIN_RETURNING = 5


def phase_starts(times: pd.Series, events: Sequence[datetime]) -> list[datetime]:
    """When each phase begins: at the key events, or else after each third of the messages."""
    first, last = times.min(), times.max()
    cuts = {event for event in events if first < event <= last}
    return [first, *sorted(cuts or set(times.quantile([1 / 3, 2 / 3], interpolation="higher")) - {first})]


def transitions(analysis: Analysis, starts: Sequence[datetime]) -> pd.DataFrame:
    """`people` who had `role` in `phase` and `next_role` in the one after; empty when too few return."""
    times = message_times(analysis)
    phases = np.searchsorted(pd.DatetimeIndex(starts).as_unit("us"), times, side="right") - 1
    roles = roles_by_period(analysis, pd.Series(phases, index=times.index)).rename(
        columns={"period": "phase"}
    )
    roles = roles[roles.role != TARGET]
    pairs = roles.merge(roles.assign(phase=roles.phase - 1).rename(columns={"role": "next_role"}))
    if pairs.person.nunique() < MIN_RETURNING:
        pairs = pairs.iloc[:0]
    return pairs.groupby(["phase", "role", "next_role"]).size().rename("people").reset_index()
