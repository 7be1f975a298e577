"""DEK's fit time beside K-prototypes' on german, and `upstander cluster` on 100,000 rows by 21 features."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks import uci
from benchmarks.k_prototypes import K_PROTOTYPES
from benchmarks.results import peak_memory_mb, publish
from engine.lab.clustering.methods import METHODS

CLUSTERS = 9
SEEDS = 3
ROWS = 100_000
# The paper's four categorical features and their numbers of options.
CATEGORIES = {"polarity": 3, "emotion": 7, "gender": 2, "verified": 2}


def participants() -> tuple[pd.DataFrame, np.ndarray]:
    """Nine overlapping groups, every row different, and a tenth of the cells empty."""
    random = np.random.default_rng(0)
    groups = random.integers(CLUSTERS, size=ROWS)
    frame = pd.DataFrame(random.normal(random.normal(size=(CLUSTERS, 17))[groups])).round(6).add_prefix("x")
    for name, options in CATEGORIES.items():
        typical = random.integers(options, size=CLUSTERS)[groups]
        frame[name] = np.where(random.random(ROWS) < 0.8, typical, random.integers(options, size=ROWS))
    return frame.mask(random.random(frame.shape) < 0.1), groups


def on_german(data: Path) -> dict[str, float]:
    """Return the median seconds of DEK and of K-prototypes on the German credit table."""
    table, _ = uci.load("german", data)
    dek, rival = (
        statistics.median(method.run(table, CLUSTERS, seed).seconds for seed in range(SEEDS))
        for method in (METHODS["dek"], K_PROTOTYPES)
    )
    return {
        "dek_seconds": round(dek, 2),
        "k_prototypes_seconds": round(rival, 2),
        "times_as_fast": round(rival / dek, 1),
    }


def on_participants() -> dict[str, float]:
    """Time the `cluster` command on a table of participants."""
    frame, groups = participants()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "participants.csv"
        frame.to_csv(path, index=False)
        options = ["-k", str(CLUSTERS), "--categorical", ",".join(CATEGORIES), "--json"]
        start = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-m", "engine.cli", "cluster", str(path), *options])
        seconds = time.perf_counter() - start
    result = json.loads(output)
    return {
        "rows": ROWS,
        "fit_seconds": round(result["seconds"], 1),
        "command_seconds": round(seconds, 1),
        "peak_memory_mb": peak_memory_mb(children=True),
        "ari": round(adjusted_rand_score(groups, result["labels"]), 3),
    }


def main() -> None:
    """Time clustering on both tables, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=uci.DATA, help="the folder that holds uci/")
    data = parser.parse_args().data
    publish("clustering_speed", {"german": on_german(data), "participants": on_participants()})


if __name__ == "__main__":
    main()
