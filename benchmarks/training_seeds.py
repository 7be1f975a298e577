"""Squashing against softmax on the leaderboard's split, with other seeds than its own: how much of one row is luck?"""

import argparse
from pathlib import Path
from statistics import mean, stdev

from benchmarks.results import publish
from benchmarks.trials import trained_row
from engine.lab.data.corpora import sccd
from engine.lab.data.dataset import thread_folds

NAMES, SEEDS = ("hsan-paper", "han"), range(1, 4)


def main() -> None:
    """Train each model with several seeds on SCCD's first fold, and publish how the scores vary."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    split = thread_folds(sccd(parser.parse_args().data))[0]
    figures = {}
    for name in NAMES:
        rows = [trained_row(name, split, "zh", seed=seed) for seed in SEEDS]
        scores = [row["figures"]["four_level_f1_overall"]["value"] for row in rows]
        figures[name] = {"by_seed": scores, "mean": round(mean(scores), 4), "sd": round(stdev(scores), 4)}
    publish("training_seeds", figures)


if __name__ == "__main__":
    main()
