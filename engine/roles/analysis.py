"""Assigns each participant a role, by clustering in a crowd, and describes the roles and who answers whom."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property

import numpy as np
import pandas as pd

from engine.phrases import N_, Phrase
from engine.roles.chat_roles import chat_roles
from engine.roles.definitions import SIDE_OF, TARGET
from engine.roles.features import (
    CATEGORICAL,
    CLEAR,
    TRAIT_NAMES,
    distances,
    message_traits,
    nearest_roles,
    participant_features,
    person_traits,
    profile_table,
    role_profiles,
)
from engine.roles.messages import People, message_table
from engine.roles.signals import ReadThread
from engine.text import fold

CLUSTERS = 9
MIN_PEOPLE = 45

_MISFIT = 0.15


def cluster_people(features: pd.DataFrame, seed: int) -> pd.Series | None:
    """Return each person's cluster, or None when there are too few different people to cluster."""
    if len(features) < MIN_PEOPLE or len(features.drop_duplicates()) <= CLUSTERS:
        return None

    from engine.dek import DEK

    varying = features.loc[:, features.nunique() > 1]
    categorical = [column for column in CATEGORICAL if column in varying]
    dek = DEK(n_clusters=CLUSTERS, categorical=categorical, random_state=seed).fit(varying)
    return pd.Series(dek.labels_, index=features.index)


def assign_roles(traits: pd.DataFrame, clusters: pd.Series | None) -> pd.DataFrame:
    """Return each person's `role`, and the `cluster` that gave it, which is -1 for a person matched directly.

    A cluster also gathers people by mood and profile, so a member whom its role fits much worse than
    another is matched directly: nobody becomes a perpetrator by resembling one.
    """
    own = distances(traits)
    roles = pd.DataFrame({"role": own.idxmin(axis=1), "cluster": -1})
    if clusters is None:
        return roles
    shared = clusters.map(nearest_roles(traits.groupby(clusters).median()))
    to_shared = own.to_numpy()[np.arange(len(own)), own.columns.get_indexer(shared)]
    fits = to_shared <= own.min(axis=1) + _MISFIT
    return pd.DataFrame({"role": shared.where(fits, roles.role), "cluster": clusters.where(fits, -1)})


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Holds a scenario's messages and people, with their roles.

    `people`, `profiles`, `traits` and `features` are indexed by person; `shown` lines up with `messages`.
    `people.suggested` is the machine's role, and `people.role` the one in force.
    """

    messages: pd.DataFrame
    shown: pd.DataFrame
    people: pd.DataFrame
    profiles: pd.DataFrame
    traits: pd.DataFrame
    features: pd.DataFrame
    zone: tzinfo | None
    notes: tuple[Phrase, ...]

    @property
    def counts_comments(self) -> bool:
        """Tell whether most of `people` are really comments, because the files name no authors."""
        return bool(self.people.author.isna().mean() > 0.5)

    @property
    def is_chat(self) -> bool:
        """Tell whether every thread is a chat, so that the roles are shown in a school's words."""
        return bool(self.messages.in_chat.all())

    @property
    def mix(self) -> pd.DataFrame:
        """Return the number of `people` in each `role`."""
        return self.people.role.value_counts().rename("people").reset_index()

    @cached_property
    def message_roles(self) -> pd.Series:
        return self.messages.person.map(self.people.role)

    def reassigned(self, roles: Mapping[str, str]) -> "Analysis":
        role = pd.Series(roles, dtype=object).reindex(self.people.index).fillna(self.people.suggested)
        return replace(self, people=self.people.assign(role=role, side=role.map(SIDE_OF)))

    def telling(self) -> pd.Series:
        """Return how well each message shows its author's role."""
        roles = self.message_roles
        strength = 0.1 * (1 - self.shown.max(axis=1))
        for role, profile in role_profiles().items():
            if profile:
                strength = strength.mask(roles == role, self.shown[next(iter(profile))] + self.shown.attack)
        return strength

    def evidence(self, limit: int = 3) -> pd.DataFrame:
        """Return each person's most telling messages, the best first."""
        telling = self.telling().sort_values(ascending=False, kind="stable")
        ranked = self.messages.loc[telling.index, ["person", "thread", "id"]]
        keep = ranked.groupby("person", sort=False).cumcount()
        return ranked[(keep == 0) | ((keep < limit) & (telling > 0.2))]


def analyse(
    threads: Sequence[ReadThread], people: People, *, targets: Collection[str] = (), seed: int = 0
) -> Analysis:
    """Give everyone a role. `targets` are those whom a worker named, and some thread must hold a message."""
    table = message_table(threads, people, targets)
    rows = table.rows
    shown = message_traits(rows)
    profiles = profile_table(threads, people)
    traits = person_traits(rows, shown, profiles, table.targets)
    profiles = profiles.reindex(traits.index)
    features = participant_features(rows, profiles, traits)

    in_chats, is_target = chat_roles(rows, traits), traits.index.isin(table.targets)
    in_crowds = ~(is_target | traits.index.isin(in_chats.index))
    clusters = cluster_people(features[in_crowds], seed)
    roles = assign_roles(traits[in_crowds], clusters).reindex(traits.index)
    role = roles.role.astype(object).fillna(in_chats).mask(is_target, TARGET)
    by_person = rows.groupby("person", sort=False)
    authors = by_person.author.first()
    summary = pd.DataFrame(
        {
            "author": authors,
            "name": profiles["name"].fillna(authors),
            "thread": by_person.thread.first(),
            "messages": by_person.size(),
            "flagged": by_person.flagged.sum(),
            "attacks": (rows.attack > 0).groupby(rows.person, sort=False).sum(),
            "defences": by_person.defends.sum(),
            "attacked": rows["at"][rows.attack > 0].value_counts().reindex(traits.index, fill_value=0),
            "cluster": roles.cluster.fillna(-1).astype(np.int64),
            "suggested": role,
            "role": role,
            "side": role.map(SIDE_OF),
        }
    )
    return Analysis(
        messages=rows,
        shown=shown,
        people=summary,
        profiles=profiles,
        traits=traits,
        features=features,
        zone=table.zone,
        notes=_notes(rows, len(summary), int(in_crowds.sum()), clustered=clusters is not None),
    )


def _notes(rows: pd.DataFrame, people: int, in_crowds: int, *, clustered: bool) -> tuple[Phrase, ...]:
    notes = []
    if count := int(rows.author.isna().sum()):
        template = N_(
            "Comments without an author: {count}. Each is counted on its own, in place of a person."
        )
        notes.append(Phrase(template, {"count": count}))
    if people == 1:
        notes.append(Phrase(N_("There is only one participant, so there are no roles to compare.")))
    elif in_crowds and not clustered:
        template = (
            N_("Too few participants to cluster, so each was matched to the role profiles directly.")
            if in_crowds < MIN_PEOPLE
            else N_("Participants too alike to cluster, so each was matched to the role profiles directly.")
        )
        notes.append(Phrase(template))
    unread = rows.abuse.isna() & (rows.length > 0)
    if count := int((unread & rows.in_chat).sum()):
        template = N_("Messages in chats that the model could not read, which count for no role: {count}.")
        notes.append(Phrase(template, {"count": count}))
    if count := int((unread & ~rows.in_chat).sum()):
        template = N_("Messages that the model could not read, where only word lists were used: {count}.")
        notes.append(Phrase(template, {"count": count}))
    if count := int(rows.time.isna().sum()):
        template = N_("Messages without a time, which the charts over time leave out: {count}.")
        notes.append(Phrase(template, {"count": count}))
    return tuple(notes)


MOST_PEOPLE = 60


@dataclass(frozen=True)
class Network:
    """Describes who addresses whom. `links` go from `person` to `at`, and `connected` also counts those left out."""

    people: pd.DataFrame
    links: pd.DataFrame
    connected: int


def reply_network(analysis: Analysis) -> Network:
    """Return the network of the best-connected people, since a larger one can't be read."""
    rows = analysis.messages[["person", "at", "attack"]].dropna(subset="at")
    rows = rows[rows.person != rows["at"]]
    links = (
        (rows.attack > 0).groupby([rows.person, rows["at"]]).agg(messages="size", attacks="sum").reset_index()
    )
    degree = pd.concat([links.person, links["at"]]).value_counts()
    kept = degree.index[:MOST_PEOPLE]
    links = links[links.person.isin(kept) & links["at"].isin(kept)]
    kept = kept[kept.isin(links.person) | kept.isin(links["at"])]
    return Network(analysis.people.loc[kept].assign(links=degree), links, len(degree))


_WORD_FEATURES = {
    "race_words": N_("Words about race"),
    "gender_words": N_("Words about gender"),
    "appearance_words": N_("Words about looks"),
    "addresses_others": N_("Answering or naming others"),
}
_NOTABLE_GAP = 0.15


@dataclass(frozen=True)
class Difference:
    """Holds the share of a role's people who show something, and the share of everybody else."""

    name: str
    inside: float
    outside: float


def differences(analysis: Analysis, role: str, limit: int = 3) -> list[Difference]:
    """Return the traits in which a role's people differ most from everyone else."""
    shows = (analysis.traits >= CLEAR).join(analysis.features[list(_WORD_FEATURES)] > 0)
    members = analysis.people.role == role
    inside, outside = shows[members].mean(), shows[~members].mean()
    gaps = (inside - outside).abs().nlargest(limit)
    names = {**TRAIT_NAMES, **_WORD_FEATURES}
    return [Difference(names[key], inside[key], outside[key]) for key in gaps.index[gaps >= _NOTABLE_GAP]]


def typical_messages(analysis: Analysis, role: str) -> pd.DataFrame:
    """Return the role's messages: first each member's most telling one, and repeated wording last."""
    order = analysis.telling()[analysis.message_roles == role].sort_values(ascending=False, kind="stable")
    rows = analysis.messages.loc[order.index]
    repeats = rows.person.duplicated() | rows.text.duplicated()
    return rows.loc[repeats.sort_values(kind="stable").index]


def most_involved(people: pd.DataFrame, search: str = "") -> pd.DataFrame:
    """Return the people whose name holds `search`: targets first, then by attacks and defences."""
    found = people.dropna(subset="name")
    if term := fold(search).strip():
        found = found.loc[[term in fold(name) for name in found["name"]]]
    involvement = found.attacks + found.attacked + found.defences
    ranked = found.assign(target=found.role == TARGET, involvement=involvement)
    return ranked.sort_values(["target", "involvement", "messages"], ascending=False)


def clusters_in(analysis: Analysis, role: str) -> pd.Series:
    """Count how many of the role's people each cluster gave it."""
    clusters = analysis.people.cluster[analysis.people.role == role]
    return clusters[clusters >= 0].value_counts()
