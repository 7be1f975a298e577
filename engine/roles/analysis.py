"""From a scenario's scored threads to everybody's role."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property

import numpy as np
import pandas as pd

from engine.phrases import N_, Phrase
from engine.roles.assignment import MIN_PEOPLE, assign_roles, cluster_people
from engine.roles.definitions import SIDE_OF, TARGET
from engine.roles.features import participant_features, profile_table
from engine.roles.messages import People, message_table
from engine.roles.profiles import role_profiles
from engine.roles.signals import ReadThread
from engine.roles.traits import message_traits, person_traits


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """`people`, `profiles`, `traits` and `features` are indexed by person; `shown` lines up with `messages`.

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
        """Whether most of `people` are really comments, because the files name no authors."""
        return bool(self.people.author.isna().mean() > 0.5)

    @property
    def mix(self) -> pd.DataFrame:
        """The `people` in each `role`."""
        return self.people.role.value_counts().rename("people").reset_index()

    @cached_property
    def message_roles(self) -> pd.Series:
        return self.messages.person.map(self.people.role)

    def reassigned(self, roles: Mapping[str, str]) -> "Analysis":
        role = pd.Series(roles, dtype=object).reindex(self.people.index).fillna(self.people.suggested)
        return replace(self, people=self.people.assign(role=role, side=role.map(SIDE_OF)))

    def telling(self) -> pd.Series:
        """How well each message shows its author's role."""
        roles = self.message_roles
        strength = 0.1 * (1 - self.shown.max(axis=1))
        for role, profile in role_profiles().items():
            if profile:
                strength = strength.mask(roles == role, self.shown[next(iter(profile))] + self.shown.attack)
        return strength

    def evidence(self, limit: int = 3) -> pd.DataFrame:
        """Each person's most telling messages, the best first."""
        telling = self.telling().sort_values(ascending=False, kind="stable")
        ranked = self.messages.loc[telling.index, ["person", "thread", "id"]]
        keep = ranked.groupby("person", sort=False).cumcount()
        return ranked[(keep == 0) | ((keep < limit) & (telling > 0.2))]


def analyse(
    threads: Sequence[ReadThread], people: People, *, targets: Collection[str] = (), seed: int = 0
) -> Analysis:
    """`targets` are the people whom a worker named as such. At least one thread must hold a message."""
    table = message_table(threads, people, targets)
    rows = table.rows
    shown = message_traits(rows)
    profiles = profile_table(threads, people)
    traits = person_traits(rows, shown, profiles, table.targets)
    profiles = profiles.reindex(traits.index)
    features = participant_features(rows, profiles, traits)

    others = ~traits.index.isin(table.targets)
    clusters = cluster_people(features[others], seed)
    roles = assign_roles(traits[others], clusters).reindex(traits.index)
    role = roles.role.astype(object).fillna(TARGET)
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
        notes=_notes(rows, len(summary), clustered=clusters is not None),
    )


def _notes(rows: pd.DataFrame, people: int, *, clustered: bool) -> tuple[Phrase, ...]:
    notes = []
    if count := int(rows.author.isna().sum()):
        template = N_(
            "Comments without an author: {count}. Each is counted on its own, in place of a person."
        )
        notes.append(Phrase(template, {"count": count}))
    if people == 1:
        notes.append(Phrase(N_("There is only one participant, so there are no roles to compare.")))
    elif not clustered:
        template = (
            N_("Too few participants to cluster, so each was matched to the role profiles directly.")
            if people <= MIN_PEOPLE
            else N_("Participants too alike to cluster, so each was matched to the role profiles directly.")
        )
        notes.append(Phrase(template))
    if count := int((rows.abuse.isna() & (rows.length > 0)).sum()):
        template = N_("Messages that the model could not read, where only word lists were used: {count}.")
        notes.append(Phrase(template, {"count": count}))
    if count := int(rows.time.isna().sum()):
        template = N_("Messages without a time, which the charts over time leave out: {count}.")
        notes.append(Phrase(template, {"count": count}))
    return tuple(notes)
