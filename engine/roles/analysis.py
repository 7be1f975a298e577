"""Assigns each participant a role, by clustering in a crowd, and describes the roles and who answers whom."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property

import numpy as np
import pandas as pd

from engine.assessments import BEHAVIOURS
from engine.phrases import N_, Phrase
from engine.roles.chat_roles import chat_roles
from engine.roles.clusters import MIN_PEOPLE, Clustering, assign_roles, fit_clusters
from engine.roles.conduct import CLEAR
from engine.roles.definitions import SIDE_OF, TARGET
from engine.roles.features import (
    TRAIT_NAMES,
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


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Holds a scenario's messages and people, with their roles.

    `people`, `profiles`, `traits` and `features` are indexed by person; `shown` lines up with `messages`.
    `people.suggested` is the machine's role, and `people.role` the one in force. `people.member_of` is a person's
    cluster in `clustering`, and `people.cluster` is the same if their role came from it. Both are -1 otherwise.
    """

    messages: pd.DataFrame
    shown: pd.DataFrame
    people: pd.DataFrame
    profiles: pd.DataFrame
    traits: pd.DataFrame
    features: pd.DataFrame
    clustering: Clustering | None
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
            mark = next(trait for trait in profile if trait in self.shown)
            attack = self.shown.attack if SIDE_OF[role] == "negative" else -self.shown.attack / 2
            strength = strength.mask(roles == role, strength + self.shown[mark] + attack)
        return strength

    def evidence(self, limit: int = 3) -> pd.DataFrame:
        """Return each person's most telling messages, the best first."""
        telling = self.telling().sort_values(ascending=False, kind="stable")
        ranked = self.messages.loc[telling.index, ["person", "thread", "id"]]
        keep = ranked.groupby("person", sort=False).cumcount()
        return ranked[(keep == 0) | ((keep < limit) & (telling > 0.2))]


def analyse(
    threads: Sequence[ReadThread],
    people: People,
    *,
    clustering: Clustering | None = None,
    seed: int = 0,
) -> Analysis:
    """Give everyone a role. Some thread must hold a message.

    A crowd that is large enough is clustered, unless a `clustering` that was kept is given.
    """
    table = message_table(threads, people)
    rows = table.rows
    shown = message_traits(rows)
    profiles = profile_table(threads, people)
    traits = person_traits(rows, shown, profiles, table.targets)
    profiles = profiles.reindex(traits.index)
    features = participant_features(rows, profiles, traits)

    in_chats, is_target = chat_roles(rows, traits), traits.index.isin(table.targets)
    in_crowds = ~(is_target | traits.index.isin(in_chats.index))
    # Counting accounts keeps a merged alias or a named target from deciding whether everyone is clustered.
    accounts = rows.author.fillna(rows.person)[~rows.in_chat].nunique()
    if clustering is None and accounts >= MIN_PEOPLE:
        clustering = fit_clusters(features[in_crowds], traits[in_crowds], seed)
    roles = _crowd_roles(features[in_crowds], traits[in_crowds], clustering).reindex(traits.index)
    role = roles.role.astype(object).fillna(in_chats).mask(is_target, TARGET)
    by_person = rows.groupby("person", sort=False)
    authors = by_person.author.first()
    summary = pd.DataFrame(
        {
            "author": authors,
            "name": profiles["name"].fillna(authors),
            "aliases": _aliases(threads, people).reindex(traits.index),
            "thread": by_person.thread.first(),
            "messages": by_person.size(),
            "flagged": by_person.flagged.sum(),
            "attacks": (rows.attack > 0).groupby(rows.person, sort=False).sum(),
            "defences": by_person.defends.sum(),
            "attacked": rows.attacked.value_counts().reindex(traits.index, fill_value=0),
            **roles[["member_of", "cluster"]].fillna(-1).astype(np.int64),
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
        clustering=clustering,
        zone=table.zone,
        notes=_notes(rows, len(summary), int(in_crowds.sum()), clustering),
    )


def _aliases(threads: Sequence[ReadThread], people: People) -> pd.Series:
    """Return all the names of each person's accounts, a line for each."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for read in threads:
        for author, person in people[read.key].items():
            if author:
                names[person][read.thread.name_of(author)] = None
    return pd.Series({person: "\n".join(own) for person, own in names.items()}, dtype=object)


def _crowd_roles(features: pd.DataFrame, traits: pd.DataFrame, clustering: Clustering | None) -> pd.DataFrame:
    if clustering is None or features.empty:
        return pd.DataFrame({"role": nearest_roles(traits), "cluster": -1, "member_of": -1})
    members = clustering.predict(features)
    return assign_roles(traits, members, [one.role for one in clustering.clusters]).assign(member_of=members)


def _notes(
    rows: pd.DataFrame, people: int, in_crowds: int, clustering: Clustering | None
) -> tuple[Phrase, ...]:
    notes = []
    if count := int(rows.author.isna().sum()):
        template = N_(
            "Comments without an author: {count}. Each is counted on its own, in place of a person."
        )
        notes.append(Phrase(template, {"count": count}))
    if people == 1:
        notes.append(Phrase(N_("There is only one participant, so there are no roles to compare.")))
    elif clustering and not clustering.people / 2 <= in_crowds <= 2 * clustering.people:
        template = N_(
            "The groups were found among {then} people, and there are now {now}. Find them again under Roles."
        )
        notes.append(Phrase(template, {"then": clustering.people, "now": in_crowds}))
    elif in_crowds and not clustering:
        template = (
            N_("Too few participants to cluster, so each was matched to the role profiles directly.")
            if in_crowds < MIN_PEOPLE
            else N_("Participants too alike to cluster, so each was matched to the role profiles directly.")
        )
        notes.append(Phrase(template))
    unread = rows.abuse.isna() & (rows.length > 0) & (rows[list(BEHAVIOURS)].max(axis=1) == 0)
    if count := int(unread.sum()):
        template = N_("Messages that the model could not read, which count for no role: {count}.")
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
    # A named target may never have written.
    rows = rows[(rows.person != rows["at"]) & rows["at"].isin(analysis.people.index)]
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
_TONES = {"positive": N_("Warm words"), "negative": N_("Cold or angry words")}
_NOTABLE_GAP = 0.15


@dataclass(frozen=True)
class Difference:
    """Holds the share of a role's or a cluster's people who show something, and the share of everybody else."""

    name: str
    inside: float
    outside: float


def differences(analysis: Analysis, members: pd.Series, limit: int = 4) -> list[Difference]:
    """Return the traits in which some people differ most from everyone else. `members` marks them."""
    features = analysis.features
    shows = (analysis.traits >= CLEAR).join(features[list(_WORD_FEATURES)] > 0)
    shows = shows.assign(**{tone: features.polarity == tone for tone in _TONES})
    inside, outside = shows[members].mean(), shows[~members].mean()
    gaps = (inside - outside).abs().nlargest(limit)
    names = {**TRAIT_NAMES, **_WORD_FEATURES, **_TONES}
    return [Difference(names[key], inside[key], outside[key]) for key in gaps.index[gaps >= _NOTABLE_GAP]]


def typical_messages(analysis: Analysis, members: pd.Series) -> pd.DataFrame:
    """Return the messages of the people marked in `members`: first each one's most telling, and repeats last."""
    theirs = analysis.messages.person.map(members)
    order = analysis.telling()[theirs].sort_values(ascending=False, kind="stable")
    rows = analysis.messages.loc[order.index]
    repeats = rows.person.duplicated() | rows.text.duplicated()
    return rows.loc[repeats.sort_values(kind="stable").index]


def most_involved(people: pd.DataFrame, search: str = "") -> pd.DataFrame:
    """Return the people with `search` in any of their names: targets first, then by attacks and defences."""
    found = people.dropna(subset="name")
    if term := fold(search).strip():
        found = found.loc[[term in fold(names) for names in found.aliases]]
    involvement = found.attacks + found.attacked + found.defences
    ranked = found.assign(target=found.role == TARGET, involvement=involvement)
    return ranked.sort_values(["target", "involvement", "messages"], ascending=False)
