"""Clusters a crowd's people with DEK, and gives each the role of their cluster.

The clusters are plain data, so that a scenario can keep them. A person's role then depends on their own
features alone, and an edit to one person moves nobody else.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from engine.roles.features import CATEGORICAL, distances, nearest_roles, role_profiles

MIN_PEOPLE = 45
# With no more different people than the paper has roles, there is nothing for clustering to find.
_FEWEST_DIFFERENT = 9
# The elbow needs only the curve's shape, so its dozen fits get a sample and a short search.
_ELBOW_SAMPLE = 600
# Whoever shows the mark of a role this strongly keeps the role in any cluster.
_UNMISTAKABLE = 0.6


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """Holds a cluster's `centre` by feature, the `role` nearest its members, and the `name` that an analyst gave it.

    It was found `among` the "attackers" or the "others".
    """

    among: str
    centre: Mapping[str, float | str]
    role: str
    name: str = ""


@dataclass(frozen=True, kw_only=True)
class Clustering:
    """Holds the `clusters` that were fitted to that many `people`.

    `ranges` has, for the attackers and the others, each numeric feature's extremes, which scale Gower's distance.
    """

    clusters: Sequence[Cluster]
    ranges: Mapping[str, Mapping[str, Sequence[float]]]
    people: int

    def predict(self, features: pd.DataFrame) -> pd.Series:
        """Return the number of each person's nearest cluster, or -1 if people like them weren't clustered."""
        from engine.dek import nearest_centres

        members = pd.Series(-1, features.index)
        for among, own in _attackers_and_others(features):
            numbers = np.flatnonzero([cluster.among == among for cluster in self.clusters])
            if numbers.size:
                centres = pd.DataFrame([self.clusters[number].centre for number in numbers.tolist()])
                members[own.index] = numbers[
                    nearest_centres(own[centres.columns], centres, self.ranges[among])
                ]
        return members

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Clustering":
        clusters = [Cluster(**one) for one in record["clusters"]]
        return cls(clusters=clusters, ranges=record["ranges"], people=record["people"])


def fit_clusters(features: pd.DataFrame, traits: pd.DataFrame, seed: int) -> Clustering | None:
    """Cluster people, or return None if they are too alike.

    Those who attack are clustered apart from the others, each with K from the elbow. Taken together they differ
    so much that the elbow finds that one split and stops.
    """
    clusters, ranges = list[Cluster](), {}
    for among, own in _attackers_and_others(features):
        varying = own.loc[:, own.nunique() > 1]
        if varying.empty or len(varying.drop_duplicates()) <= _FEWEST_DIFFERENT:
            continue
        centres, members = _dek(varying, seed)
        roles = cluster_roles(traits.loc[own.index], members)
        clusters += (
            Cluster(among=among, centre=centre, role=role)
            for centre, role in zip(centres, roles, strict=True)
        )
        numbers = varying.drop(columns=list(CATEGORICAL), errors="ignore")
        ranges[among] = {name: [float(one.min()), float(one.max())] for name, one in numbers.items()}
    return Clustering(clusters=clusters, ranges=ranges, people=len(features)) if clusters else None


def _attackers_and_others(features: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    return iter(features.groupby(np.where(features.attack > 0, "attackers", "others")))


def _dek(table: pd.DataFrame, seed: int) -> tuple[list[dict[str, float | str]], pd.Series]:
    """Return the centres, and each row's cluster."""
    from engine.dek import DEK

    new_dek = partial(DEK, categorical=[name for name in CATEGORICAL if name in table], random_state=seed)
    sample = table.sample(min(len(table), _ELBOW_SAMPLE), random_state=seed)
    elbow = new_dek(n_clusters="elbow", population=4, patience=2).fit(sample)
    dek = new_dek(n_clusters=elbow.n_clusters_).fit(table)
    return dek.cluster_centers_.to_dict("records"), pd.Series(dek.labels_, table.index)


def cluster_roles(traits: pd.DataFrame, members: pd.Series) -> pd.Series:
    """Return the role whose profile is nearest the median traits of each cluster's members."""
    return nearest_roles(traits.groupby(members).median())


def assign_roles(traits: pd.DataFrame, members: pd.Series, roles: Sequence[str]) -> pd.DataFrame:
    """Return each person's `role`, and the `cluster` that gave it, which is -1 for a person matched directly.

    `members` has each person's cluster, and `roles` each cluster's role. A cluster settles the unclear cases: nobody
    takes a role from it that they can't have, or loses one whose mark they plainly show. A cluster that shows
    nothing in particular says nothing against a member who does.
    """
    apart = distances(traits)
    own = apart.idxmin(axis=1)
    shared = members.map(dict(enumerate(roles))).fillna(own)
    marks = {role: next(iter(profile)) for role, profile in role_profiles().items()}
    is_unclear = _pick(traits, own.map(marks)) < _UNMISTAKABLE
    fits = is_unclear & np.isfinite(_pick(apart, shared)) & (shared != "conforming_bystander")
    takes = (own == shared) | fits
    return pd.DataFrame({"role": shared.where(takes, own), "cluster": members.where(takes, -1)})


def _pick(table: pd.DataFrame, columns: pd.Series) -> np.ndarray:
    """Each row's value in its own column."""
    return table.to_numpy()[np.arange(len(table)), table.columns.get_indexer(columns)]
