"""Clusters a researcher's table or a scenario's participants, and compares the methods on them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path

import pandas as pd

from engine.clustering import DEK
from engine.clustering.columns import mixed_table
from engine.clustering.elbow import MOST_TRIED, elbow
from engine.clustering.indices import centres_of, quality
from engine.clustering.methods import Method, Partition
from engine.clustering.mixed import MixedTable
from engine.clustering.numerals import Decimal
from engine.clustering.sheets import read_sheet
from engine.phrases import Phrase
from engine.services.reading import file_contents

# The indices compare every row with every other.
COMPARED_ROWS = 3000

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class ElbowCurve:
    """`sse` is indexed by K."""

    sse: pd.Series
    clusters: int


@dataclass(frozen=True)
class Comparison:
    """`runs` has a row per method and seed. `best` is each method's run of the lowest cost, by title."""

    table: MixedTable
    runs: pd.DataFrame
    best: dict[str, Partition]

    @property
    def medians(self) -> pd.DataFrame:
        return self.runs.drop(columns="seed").groupby("method", sort=False).median().reset_index()

    def centres(self, method: str) -> pd.DataFrame:
        """Text, with a row per column of the table and a column per cluster."""
        partition = self.best[method]
        centres = self.table.encoding.decode(centres_of(self.table, partition.labels))
        shown = centres.map(lambda cell: f"{cell:.6g}" if isinstance(cell, float) else str(cell)).T
        shown.columns = [f"{cluster} (n = {size})" for cluster, size in enumerate(partition.sizes)]
        return shown

    def labels(self) -> pd.DataFrame:
        labels = {method: partition.labels for method, partition in self.best.items()}
        return pd.DataFrame(labels, index=self.table.frame.index).sort_index().rename_axis("row")


def open_table(
    path: Path,
    *,
    categorical: Sequence[str],
    ignore: Sequence[str],
    encoding: str | None,
    header: bool | None,
    decimal: Decimal | None,
) -> tuple[MixedTable, list[Phrase]]:
    sheet = read_sheet(file_contents(path), path.name, encoding=encoding, header=header)
    return mixed_table(sheet, categorical=categorical, ignore=ignore, decimal=decimal)


def scenario_table(name: str) -> MixedTable:
    """The participants' features, without names or text."""
    from engine.roles.features import CATEGORICAL
    from engine.services.roles import participant_features

    features = participant_features(name)
    return MixedTable("The scenario", features, [column for column in CATEGORICAL if column in features])


def elbow_curve(table: MixedTable, *, seed: int, progress: Progress) -> ElbowCurve:
    sample = table.sample(COMPARED_ROWS, seed)
    most, sse = min(MOST_TRIED, sample.different_rows), {}
    for clusters in range(1, most + 1):
        dek = DEK(n_clusters=clusters, categorical=sample.categorical, random_state=seed)
        sse[clusters] = dek.fit(sample.frame).sse_
        progress(clusters, most)
    return ElbowCurve(pd.Series(sse), elbow(list(sse.values())))


def compare(
    table: MixedTable,
    methods: Sequence[Method],
    *,
    clusters: int,
    seeds: int,
    classes: pd.Series | None = None,
    progress: Progress,
) -> Comparison:
    """Every method gets the same rows, and the seeds from 0."""
    sample = table.sample(COMPARED_ROWS, 0)
    records, partitions = [], []
    for method, seed in product(methods, range(seeds)):
        partitions.append(method.run(sample, clusters, seed))
        measured = asdict(quality(sample, partitions[-1].labels, classes))
        records.append({"method": method.title, "seed": seed, **measured, "seconds": partitions[-1].seconds})
        progress(len(records), len(methods) * seeds)
    runs = pd.DataFrame(records)
    best = runs.groupby("method", sort=False).cost.idxmin()
    return Comparison(sample, runs, {str(method): partitions[run] for method, run in best.items()})
