"""Clusters a table with each method, and scores the partitions by Gower's distance."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, silhouette_score

from engine.dek import DEK, gower
from engine.dek.elbow import MOST_TRIED, elbow
from engine.lab.clustering.methods import ClusteringMethod, Partition
from engine.lab.clustering.table import DecimalMark, MixedTable, mixed_table, read_raw_table
from engine.phrases import Phrase
from engine.progress import Progress
from engine.readers.io import file_contents


@dataclass(frozen=True, kw_only=True)
class Quality:
    """Holds a partition's cost and validity indices.

    An index that isn't defined, as for one cluster or without known classes, is NaN.
    """

    cost: float
    davies_bouldin: float
    silhouette: float
    dunn: float
    ari: float
    smallest: int
    clusters: int


def quality(table: MixedTable, labels: np.ndarray, classes: pd.Series | None = None) -> Quality:
    """Measure a partition of the table.

    `labels` leave no number out. `classes` share the table's index, and may have gaps.
    """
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
    """Return each cluster's medians and modes, encoded."""
    weights = 1 / np.maximum(np.isfinite(table.values).sum(axis=0), 1)
    levels = gower.levels_of(table.values, weights, table.encoding.widths > 0)
    return gower.centres_of(levels, weights, labels.astype(np.int64), int(labels.max()) + 1)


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


# The indices compare every row with every other.
COMPARED_ROWS = 3000


@dataclass(frozen=True)
class ElbowCurve:
    """Holds the sum of squared errors, indexed by K, and the number of `clusters` at its elbow."""

    sse: pd.Series
    clusters: int


@dataclass(frozen=True)
class ClusteringComparison:
    """Holds the results of several methods on one table.

    `runs` has a row per method and seed. `best` is each method's run of the lowest cost, by title.
    """

    table: MixedTable
    runs: pd.DataFrame
    best: dict[str, Partition]

    @property
    def medians(self) -> pd.DataFrame:
        """Return each method's median figures over its seeds."""
        return self.runs.drop(columns="seed").groupby("method", sort=False).median().reset_index()

    def centres(self, method: str) -> pd.DataFrame:
        """Return a method's best centres as text, with a row per feature and a column per cluster."""
        partition = self.best[method]
        centres = self.table.encoding.decode(centres_of(self.table, partition.labels))
        shown = centres.map(lambda cell: f"{cell:.6g}" if isinstance(cell, float) else str(cell)).T
        shown.columns = [f"{cluster} (n = {size})" for cluster, size in enumerate(partition.sizes)]
        return shown

    def labels(self) -> pd.DataFrame:
        """Return each row's cluster in every method's best run."""
        labels = {method: partition.labels for method, partition in self.best.items()}
        return pd.DataFrame(labels, index=self.table.frame.index).sort_index().rename_axis("row")


def open_table(
    path: Path,
    *,
    categorical: Sequence[str],
    ignore: Sequence[str],
    encoding: str | None,
    header: bool | None,
    decimal: DecimalMark | None,
) -> tuple[MixedTable, list[Phrase]]:
    """Read a file as a table to cluster, and return it with notes on what was decided."""
    raw = read_raw_table(file_contents(path), path.name, encoding=encoding, header=header)
    return mixed_table(raw, categorical=categorical, ignore=ignore, decimal=decimal)


def scenario_table(name: str) -> MixedTable:
    """Return a scenario's participants as a table of features, without names or text."""
    from engine.roles.features import CATEGORICAL
    from engine.roles.scenarios import participant_features

    features = participant_features(name)
    return MixedTable("The scenario", features, [column for column in CATEGORICAL if column in features])


def elbow_curve(table: MixedTable, *, seed: int, progress: Progress) -> ElbowCurve:
    """Run DEK on a sample of the table for each K, and find the elbow."""
    sample = table.sample(COMPARED_ROWS, seed)
    most, sse = min(MOST_TRIED, sample.different_rows), {}
    for clusters in range(1, most + 1):
        dek = DEK(n_clusters=clusters, categorical=sample.categorical, random_state=seed)
        sse[clusters] = dek.fit(sample.frame).sse_
        progress(clusters, most)
    return ElbowCurve(pd.Series(sse), elbow(list(sse.values())))


def compare(
    table: MixedTable,
    methods: Sequence[ClusteringMethod],
    *,
    clusters: int,
    seeds: int,
    classes: pd.Series | None = None,
    progress: Progress,
) -> ClusteringComparison:
    """Run and measure each method on the same rows, with the seeds from 0."""
    sample = table.sample(COMPARED_ROWS, 0)
    records, partitions = [], []
    for method, seed in product(methods, range(seeds)):
        partitions.append(method.run(sample, clusters, seed))
        measured = asdict(quality(sample, partitions[-1].labels, classes))
        records.append({"method": method.title, "seed": seed, **measured, "seconds": partitions[-1].seconds})
        progress(len(records), len(methods) * seeds)
    runs = pd.DataFrame(records)
    best = runs.groupby("method", sort=False).cost.idxmin()
    return ClusteringComparison(sample, runs, {str(method): partitions[run] for method, run in best.items()})
