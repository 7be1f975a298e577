"""Squashing against softmax attention, in networks that differ in nothing else, paired by fold and seed."""

import argparse
from dataclasses import asdict
from pathlib import Path
from statistics import mean

from benchmarks.cross_validation import Folds
from benchmarks.results import publish
from engine.lab.data.corpora import reddit_misogyny, sccd

PAIR = ("hsan-paper", "han")
# The paper's rate, dropout and caps, in a network that a processor can train. Small batches make up the steps.
NARROWED = {"hidden": 32, "epochs": 25, "batch_size": 4, "balanced": True, "min_count": 5}
GRADED = ("four_level_f1_overall", "three_level_f1_overall", "bullying_or_not_macro_f1")


def main():
    """Cross-validate each pair in each setting, and publish the paired differences."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    chinese = Folds("sccd", sccd(data), "zh")
    english = Folds("reddit-misogyny", reddit_misogyny(data), "en")
    figures = {
        "sccd": compared(chinese, GRADED, seeds=3),
        "sccd_at_the_papers_rate": compared(chinese, GRADED, seeds=1, preset="paper", changes=NARROWED),
        "reddit_misogyny": compared(english, ["bullying_or_not_macro_f1"], seeds=3),
    }
    publish("squashing", figures)


def compared(folds, figures, **training):
    """Return both models' figures, and the first's gain over the second."""
    squashing, softmax = (folds.outcome(name, **training) for name in PAIR)
    models = {name: _described(one, figures) for name, one in zip(PAIR, (squashing, softmax), strict=True)}
    gains = {figure: asdict(squashing.gain_over(softmax, figure)) for figure in figures}
    return {
        "settings": squashing.settings,
        "trainings_each": len(squashing.trainings),
        **models,
        "gain": gains,
    }


def _described(outcome, figures):
    runs = outcome.trainings
    attention = {key: [run["attention"][key] for run in runs] for key in ("saturated", "auc")}
    return {
        "figures": {figure: asdict(outcome.figure(figure)) for figure in figures},
        "by_seed": {figure: outcome.by_seed(figure) for figure in figures},
        "best_epochs": [1 + run["validation"].index(max(run["validation"])) for run in runs],
        "attention": {
            key: {summary.__name__: round(summary(own), 4) for summary in (mean, min, max)}
            for key, own in attention.items()
        },
    }


if __name__ == "__main__":
    main()
