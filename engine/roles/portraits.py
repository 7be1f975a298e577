"""What sets each role's people apart in a scenario, and what they typically write."""

from dataclasses import dataclass

import pandas as pd

from engine.phrases import N_
from engine.roles.analysis import Analysis
from engine.roles.definitions import TARGET
from engine.roles.traits import CLEAR, TRAIT_NAMES
from engine.text import fold

_WORD_FEATURES = {
    "race_words": N_("Words about race"),
    "gender_words": N_("Words about gender"),
    "appearance_words": N_("Words about looks"),
    "addresses_others": N_("Answering or naming others"),
}
_NOTABLE_GAP = 0.15


@dataclass(frozen=True)
class Difference:
    """The share of a role's people who show something, and the share of everybody else."""

    name: str
    inside: float
    outside: float


def differences(analysis: Analysis, role: str, limit: int = 3) -> list[Difference]:
    shows = (analysis.traits >= CLEAR).join(analysis.features[list(_WORD_FEATURES)] > 0)
    members = analysis.people.role == role
    inside, outside = shows[members].mean(), shows[~members].mean()
    gaps = (inside - outside).abs().nlargest(limit)
    names = {**TRAIT_NAMES, **_WORD_FEATURES}
    return [Difference(names[key], inside[key], outside[key]) for key in gaps.index[gaps >= _NOTABLE_GAP]]


def typical_messages(analysis: Analysis, role: str) -> pd.DataFrame:
    """The role's messages: first each member's most telling one, and repeated wording last."""
    order = analysis.telling()[analysis.message_roles == role].sort_values(ascending=False, kind="stable")
    rows = analysis.messages.loc[order.index]
    repeats = rows.person.duplicated() | rows.text.duplicated()
    return rows.loc[repeats.sort_values(kind="stable").index]


def most_involved(people: pd.DataFrame, search: str = "") -> pd.DataFrame:
    """The people whose name holds `search`: targets first, then by attacks and defences."""
    found = people.dropna(subset="name")
    if term := fold(search).strip():
        found = found.loc[[term in fold(name) for name in found["name"]]]
    involvement = found.attacks + found.attacked + found.defences
    ranked = found.assign(target=found.role == TARGET, involvement=involvement)
    return ranked.sort_values(["target", "involvement", "messages"], ascending=False)


def clusters_in(analysis: Analysis, role: str) -> pd.Series:
    """How many of the role's people each cluster gave it."""
    clusters = analysis.people.cluster[analysis.people.role == role]
    return clusters[clusters >= 0].value_counts()
