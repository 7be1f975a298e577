"""The DEK paper's Table 3 again at K = 9, with K-prototypes, ARI and the smallest cluster added."""

import argparse
from pathlib import Path

from tqdm import tqdm

from benchmarks import uci
from benchmarks.k_prototypes import K_PROTOTYPES
from benchmarks.results import publish
from engine.lab.clustering.compare import compare
from engine.lab.clustering.methods import METHODS

CLUSTERS = 9


def main() -> None:
    """Compare the clustering methods on the UCI tables over several seeds, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=uci.DATA, help="the folder that holds uci/")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--slow-seeds", type=int, default=5, help="for DEK as printed and K-prototypes")
    arguments = parser.parse_args()
    medians: dict[str, dict[str, object]] = {}
    for name in tqdm(uci.SETS):
        table, classes = uci.load(name, arguments.data)
        medians[name] = {}
        for method in (*METHODS.values(), K_PROTOTYPES):
            seeds = arguments.slow_seeds if method.slow else arguments.seeds
            comparison = compare(
                table, [method], clusters=CLUSTERS, seeds=seeds, classes=classes, progress=lambda *_: None
            )
            figures = comparison.medians.drop(columns=["method", "seconds"]).iloc[0].round(3).to_dict()
            worst = round(comparison.runs.cost.max(), 3)
            medians[name][method.title] = {"seeds": seeds, **figures, "worst_cost": worst}
    publish("clustering_quality", {"clusters": CLUSTERS, "medians": medians})


if __name__ == "__main__":
    main()
