"""How good a partition is. Everything is measured by Gower's distance, whatever the method used."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, silhouette_score

from engine.clustering import gower, medians
from engine.clustering.mixed import MixedTable


@dataclass(frozen=True, kw_only=True)
class Quality:
    """An index that isn't defined, as for one cluster or without known classes, is NaN."""

    cost: float
    davies_bouldin: float
    silhouette: float
    dunn: float
    ari: float
    smallest: int
    clusters: int


def quality(table: MixedTable, labels: np.ndarray, classes: pd.Series | None = None) -> Quality:
    """`labels` leave no number out. `classes` share the table's index, and may have gaps."""
    sizes = np.bincount(labels)
    centres = centres_of(table, labels)
    own = gower.own_distances(table.values, centres, labels)
    split = 1 < len(sizes) < len(labels)
    return Quality(
        cost=float(own.sum()),
        davies_bouldin=_davies_bouldin(centres, np.bincount(labels, own) / sizes) if split else np.nan,
        silhouette=silhouette_score(table.pairwise, labels, metric="precomputed") if split else np.nan,
        dunn=_dunn(table.pairwise, labels) if split else np.nan,
        ari=np.nan if classes is None else _ari(classes.loc[table.frame.index], labels),
        smallest=int(sizes.min()),
        clusters=len(sizes),
    )


def centres_of(table: MixedTable, labels: np.ndarray) -> np.ndarray:
    """Each cluster's medians and modes, encoded."""
    weights = 1 / np.maximum(np.isfinite(table.values).sum(axis=0), 1)
    levels = medians.levels_of(table.values, weights, table.encoding.widths > 0)
    return medians.centres_of(levels, weights, labels.astype(np.int64), int(labels.max()) + 1)


def _davies_bouldin(centres: np.ndarray, spreads: np.ndarray) -> float:
    """The mean over clusters of the worst ratio of two clusters' spreads to their centres' distance."""
    apart = gower.pairwise(np.ascontiguousarray(centres.T))
    np.fill_diagonal(apart, np.inf)
    return float(((spreads[:, None] + spreads) / apart).max(axis=1).mean()) if apart.all() else np.inf


def _dunn(pairwise: np.ndarray, labels: np.ndarray) -> float:
    """The least distance between two clusters over the greatest within one."""
    together = labels[:, None] == labels
    widest = pairwise.max(where=together, initial=0)
    return float(pairwise.min(where=~together, initial=np.inf) / widest) if widest else np.inf


def _ari(classes: pd.Series, labels: np.ndarray) -> float:
    codes, _ = pd.factorize(classes)
    return adjusted_rand_score(codes[codes >= 0], labels[codes >= 0]) if codes.max() >= 0 else np.nan
