"""Clusters participants with DEK and names each cluster after the nearest role profile."""

import numpy as np
import pandas as pd

from engine.roles.features import CATEGORICAL
from engine.roles.profiles import distances, nearest_roles

CLUSTERS = 9
MIN_PEOPLE = 45

_MISFIT = 0.15


def cluster_people(features: pd.DataFrame, seed: int) -> pd.Series | None:
    """Each person's cluster, or None when there are too few different people to cluster."""
    if len(features) < MIN_PEOPLE or len(features.drop_duplicates()) <= CLUSTERS:
        return None

    from engine.clustering import DEK

    varying = features.loc[:, features.nunique() > 1]
    categorical = [column for column in CATEGORICAL if column in varying]
    dek = DEK(n_clusters=CLUSTERS, categorical=categorical, random_state=seed).fit(varying)
    return pd.Series(dek.labels_, index=features.index)


def assign_roles(traits: pd.DataFrame, clusters: pd.Series | None) -> pd.DataFrame:
    """Each person's `role`, and the `cluster` that gave it, which is -1 for a person matched directly.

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
