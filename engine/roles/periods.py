"""Roles within a period. Someone who attacks on Monday and apologises on Friday has changed role."""

import pandas as pd

from engine.roles.analysis import Analysis
from engine.roles.definitions import ROLES, TARGET
from engine.roles.profiles import nearest_roles
from engine.roles.traits import person_traits


def roles_by_period(analysis: Analysis, periods: pd.Series) -> pd.DataFrame:
    """A `role` for each `period` and `person`. `periods` holds one for each message that is to count.

    Whoever also wrote outside a period is matched to the profiles on that period's messages alone. A
    target, and anyone whom a worker reassigned, keeps one role throughout.
    """
    rows = analysis.messages.loc[periods.index, ["person", "thread", "attack", "cued", "at"]]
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
        roles = roles.mask(afresh, nearest_roles(traits))
    return pairs[["period", "person"]].assign(role=roles)


def role_counts(analysis: Analysis, periods: pd.Series) -> pd.DataFrame:
    """`people` and their `share` for each `period` and `role`, in order."""
    counts = (
        roles_by_period(analysis, periods).groupby(["period", "role"]).size().rename("people").reset_index()
    )
    counts["share"] = counts.people / counts.groupby("period").people.transform("sum")
    order = counts.role.map({role: rank for rank, role in enumerate(ROLES)})
    return (
        counts.assign(order=order).sort_values(["period", "order"], ignore_index=True).drop(columns="order")
    )
