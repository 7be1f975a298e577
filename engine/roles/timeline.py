"""Follows roles over time: counts by time step, surges, and movement between phases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from engine.assessments import shown_role
from engine.phrases import N_
from engine.roles.analysis import Analysis
from engine.roles.definitions import ROLES, TARGET
from engine.roles.features import own_roles, person_traits

_JUDGED_BY = [
    "person",
    "thread",
    "in_chat",
    "doubtful",
    "defends",
    "stance",
    "attack",
    "cued",
    "ruled",
    "at",
    "at_target",
]


def roles_by_period(analysis: Analysis, periods: pd.Series) -> pd.DataFrame:
    """Return a `role` for each `period` and `person`. `periods` holds one for each message that is to count.

    Whoever also wrote outside a period is matched to the profiles on that period's messages alone. A
    target, and anyone whom a worker reassigned, keeps one role throughout.
    """
    rows = analysis.messages.loc[periods.index, _JUDGED_BY]
    grouped = rows.groupby([periods.rename("period"), rows.person], sort=False)
    pairs = grouped.size().rename("messages").reset_index()
    overall = analysis.people.loc[pairs.person, ["messages", "role", "suggested"]].reset_index(drop=True)
    afresh = (
        (pairs.messages < overall.messages) & (overall.role == overall.suggested) & (overall.role != TARGET)
    )
    roles = overall.role
    if afresh.any():
        rows = rows.assign(person=grouped.ngroup())
        rows = rows[afresh.to_numpy()[rows.person]]
        persons = pairs.person[afresh]
        targets = analysis.people.index[analysis.people.role == TARGET]
        profiles = analysis.profiles.loc[persons].set_axis(persons.index)
        traits = person_traits(rows, analysis.shown.loc[rows.index], profiles, targets)
        traits["persistence"] = persons.map(analysis.traits.persistence) * (traits.attack > 0)
        roles = roles.mask(afresh, own_roles(rows, traits))
    return pairs[["period", "person"]].assign(role=roles)


def role_counts(analysis: Analysis, periods: pd.Series) -> pd.DataFrame:
    """Count the `people` and their `share` for each `period` and `role`, in order."""
    counts = (
        roles_by_period(analysis, periods).groupby(["period", "role"]).size().rename("people").reset_index()
    )
    counts["share"] = counts.people / counts.groupby("period").people.transform("sum")
    order = counts.role.map({role: rank for rank, role in enumerate(ROLES)})
    return (
        counts.assign(order=order).sort_values(["period", "order"], ignore_index=True).drop(columns="order")
    )


def shown_roles(analysis: Analysis, counts: pd.DataFrame) -> pd.DataFrame:
    """Add up the rows of a table of roles that share a word on screen, as some do in a chat."""
    if not analysis.is_chat:
        return counts
    shown = {role: shown_role(role, in_chat=True) for role in ROLES}
    roles = {column: counts[column].map(shown) for column in ("role", "next_role") if column in counts}
    keys = [column for column in counts if column not in ("people", "share")]
    return counts.assign(**roles).groupby(keys, sort=False, as_index=False).sum()


@dataclass(frozen=True)
class Step:
    """Describes one length of time by which the timeline can be divided."""

    name: str
    length: pd.Timedelta


STEPS: Mapping[str, Step] = {
    "minute": Step(N_("1 minute"), pd.Timedelta(minutes=1)),
    "5 minutes": Step(N_("5 minutes"), pd.Timedelta(minutes=5)),
    "15 minutes": Step(N_("15 minutes"), pd.Timedelta(minutes=15)),
    "hour": Step(N_("1 hour"), pd.Timedelta(hours=1)),
    "3 hours": Step(N_("3 hours"), pd.Timedelta(hours=3)),
    "6 hours": Step(N_("6 hours"), pd.Timedelta(hours=6)),
    "12 hours": Step(N_("12 hours"), pd.Timedelta(hours=12)),
    "day": Step(N_("1 day"), pd.Timedelta(days=1)),
    "week": Step(N_("1 week"), pd.Timedelta(weeks=1)),
    "4 weeks": Step(N_("4 weeks"), pd.Timedelta(weeks=4)),
    "52 weeks": Step(N_("52 weeks"), pd.Timedelta(weeks=52)),
}

Window = tuple[datetime, datetime]

# A Monday.
ORIGIN = pd.Timestamp("2001-01-01")
_MOST_STEPS = 400
_MOST_COLUMNS = 20
_HAIRLINE = 50
_SURGE_MEMORY = 6


@dataclass(frozen=True, kw_only=True)
class Surge:
    """Describes a run of steps with far more people than the steps before it. `people` is its peak."""

    start: datetime
    end: datetime
    people: int
    usual: int


def message_times(analysis: Analysis) -> pd.Series:
    """Return the time of each message that has one."""
    return analysis.messages.time.dropna()


def possible_steps(times: pd.Series) -> list[str]:
    """Return the steps that don't cut these times into too many parts, or else the longest step."""
    span = times.max() - times.min()
    return [key for key, step in STEPS.items() if span / step.length <= _MOST_STEPS] or [list(STEPS)[-1]]


def sensible_step(times: pd.Series, *, most: int = 48, messages_a_step: int = 8) -> str:
    """Return the finest step that leaves few enough steps with activity, each with enough in it to show a share."""
    wanted = min(most, max(len(times) / messages_a_step, 4))
    possible = possible_steps(times)
    return next((key for key in possible if step_starts(times, key).nunique() <= wanted), possible[-1])


def column_step(times: pd.Series) -> str:
    """Return the step for a slide, which has a column for each step.

    From three days on it is a day or more, since nights would only put gaps between the columns, and from two weeks
    on it is a week or more.
    """
    span, week = times.max() - times.min(), STEPS["week"].length
    if span >= 2 * week:
        steps, most = [key for key, step in STEPS.items() if step.length >= week], _MOST_COLUMNS
    else:
        shortest = STEPS["day" if span >= 3 * STEPS["day"].length else "minute"].length
        steps = [key for key, step in STEPS.items() if step.length >= shortest]
        most = min(max(len(times) // 10, 4), 14)
    return next((key for key in steps if span / STEPS[key].length <= most - 1), steps[-1])


def column_starts(times: pd.Series, step: str) -> pd.Series:
    """Return the start of every step from the first time to the last, without silent ones if there are too many."""
    active = step_starts(times, step).drop_duplicates().sort_values()
    if (active.max() - active.min()) / STEPS[step].length > _MOST_COLUMNS:
        return active
    return pd.Series(pd.date_range(active.min(), active.max(), freq=STEPS[step].length))


def since_threads_began(analysis: Analysis) -> pd.Series:
    """Return the messages' times as if every thread had begun at `ORIGIN`."""
    times = message_times(analysis)
    return ORIGIN + (times - times.groupby(analysis.messages.thread).transform("min"))


def are_far_apart(times: pd.Series, aligned: pd.Series) -> bool:
    """Tell whether threads are so short beside the time between them that a calendar draws them as hairlines."""
    return bool(times.max() - times.min() > _HAIRLINE * (aligned.quantile(0.9) - ORIGIN))


def step_starts(times: pd.Series, step: str) -> pd.Series:
    """Return the start of the step in which each time falls. Weeks start on Monday."""
    return ORIGIN + (times - ORIGIN).dt.floor(STEPS[step].length)


def step_label(starts: pd.Series, step: str) -> pd.Series:
    """Write dates in figures, which read the same in every language."""
    if STEPS[step].length >= pd.Timedelta(days=1):
        return starts.dt.strftime("%Y-%m-%d")
    return starts.dt.strftime("%m-%d %H:%M" if starts.dt.year.nunique() == 1 else "%Y-%m-%d %H:%M")


def elapsed_label(starts: pd.Series) -> pd.Series:
    """Write times of `since_threads_began` as hours and minutes, such as +36:05."""
    minutes = (starts - ORIGIN) // pd.Timedelta(minutes=1)
    return minutes.map(lambda count: f"+{count // 60}:{count % 60:02}")


def timeline(analysis: Analysis, times: pd.Series, step: str) -> pd.DataFrame:
    """Count the `people` and their `share` for each `time` step and `role`, over the messages of `times`."""
    return role_counts(analysis, step_starts(times, step)).rename(columns={"period": "time"})


def surges(counts: pd.DataFrame, step: str) -> list[Surge]:
    """Find the steps of a `timeline` with twice the recent mean, and three Poisson deviations above it.

    Silent steps stay out of that mean, or every morning would be a surge.
    """
    length = STEPS[step].length
    active = counts.groupby("time").people.sum()
    usual = active.shift().rolling(_SURGE_MEMORY, min_periods=1).mean().fillna(active.median()).asfreq(length)
    people = active.asfreq(length, fill_value=0)
    surging = (
        (people >= 2 * usual) & (people >= usual + 3 * (usual + 1) ** 0.5) & (people >= people.max() / 4)
    )
    runs = people[surging].groupby((~surging).cumsum())
    return [
        Surge(
            start=run.index[0],
            end=run.index[-1] + length,
            people=int(run.max()),
            usual=round(usual[run.index[0]]),
        )
        for _, run in runs
    ]


@dataclass(frozen=True)
class EqualSpans:
    """Holds the `length` of two spans that meet at a `moment`, and whether each message in them is `after` it."""

    moment: datetime
    length: pd.Timedelta
    after: pd.Series


def equal_spans(times: pd.Series, moment: datetime) -> EqualSpans | None:
    """Return the longest equal spans around a moment that the times cover, or None if it isn't between them."""
    if not times.min() < moment <= times.max():
        return None
    # An event at the very last message still has that message after it.
    length = max(min(moment - times.min(), times.max() - moment), pd.Timedelta(minutes=1))
    return EqualSpans(moment, length, times[(times - moment).abs() <= length] >= moment)


def before_and_after(analysis: Analysis, spans: EqualSpans) -> pd.DataFrame:
    """Count the roles by whether they are `after` a moment. Someone active in both spans counts in both."""
    return role_counts(analysis, spans.after).rename(columns={"period": "after"})


MIN_RETURNING = 5


def phase_starts(times: pd.Series, events: Sequence[datetime]) -> list[datetime]:
    """Return when each phase begins: at the key events, or else after each third of the messages."""
    first, last = times.min(), times.max()
    cuts = {event for event in events if first < event <= last}
    return [first, *sorted(cuts or set(times.quantile([1 / 3, 2 / 3], interpolation="higher")) - {first})]


def transitions(analysis: Analysis, starts: Sequence[datetime]) -> pd.DataFrame:
    """Count the `people` who had `role` in `phase` and `next_role` in the one after.

    The table is empty when too few return.
    """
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
