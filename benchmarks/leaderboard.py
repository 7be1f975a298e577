"""Every thread model on SCCD, written to `assets/` for the Compare models page.

The cheap models are cross-validated over several seeds. The slow ones are trained once, on the first fold.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from statistics import median

from benchmarks.cross_validation import METRICS, Folds
from benchmarks.results import publish
from benchmarks.trials import SEED, budget_of, bundled_row, trained_row
from engine.assets import ASSETS
from engine.lab.data.corpora import sccd
from engine.lab.evaluation.leaderboard import BASELINE, LEADERBOARD_FILE
from engine.models.card import BUNDLED
from engine.threads import SEVERITIES

# The seeds of each cross-validated model. The SVM and the majority give the same answers with any seed.
SEEDS = {"hsan-paper": 3, "han": 3, "svm": 1, "majority": 1} | dict.fromkeys(
    ("textcnn", "textrcnn", "dpcnn", "capsule", "random-forest"), 2
)
SLOW = ("hsan", "gru-squash", "gru-soft", "gru", "transformer", "bert", "distilbert")
NOT_MEASURED = {
    "longformer": "Its pretrained encoder wasn't available for the benchmark.",
    "bert-kimcnn": "Its encoder is English; it is measured on Jigsaw's comments.",
    "hsan-encoder": "Its bundled weights learned from all these threads.",
}

# Accuracy and macro, weighted and overall F1 in percent, from the HSAN paper's Table 8 (its test part).
PAPER_TEST = {
    "svm": (54.50, 52.89, 52.10, 52.50),
    "random-forest": (46.40, 47.61, 38.68, 43.15),
    "textcnn": (60.00, 58.39, 58.75, 58.57),
    "textrcnn": (58.60, 58.60, 58.46, 58.53),
    "dpcnn": (60.30, 57.16, 58.98, 58.07),
    "transformer": (55.40, 47.34, 53.80, 50.57),
    "capsule": (45.25, 30.60, 41.47, 36.04),
    "bert": (57.40, 53.21, 51.48, 52.35),
    "distilbert": (55.80, 53.43, 54.58, 54.00),
    "longformer": (49.00, 43.94, 45.03, 44.49),
    "han": (58.70, 54.15, 55.77, 54.96),
    "hsan-paper": (62.30, 56.12, 61.76, 58.94),
}
# From its Table 7 (its validation part), which gives no accuracy.
PAPER_VALIDATION = {
    "gru": (None, 30.94, 40.89, 35.92),
    "gru-soft": (None, 53.50, 58.92, 56.21),
    "gru-squash": (None, 61.36, 62.70, 62.03),
}


def main():
    """Measure the thread models, and publish their rows."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--slow",
        nargs="*",
        choices=SLOW,
        default=SLOW,
        help="Of the slow models, measure only these and keep the others' published rows.",
    )
    options = parser.parse_args()
    folds = Folds("sccd", sccd(options.data), "zh")
    split, baseline = folds.splits[0], folds.outcome(BASELINE, SEEDS[BASELINE])
    rows = [cross_validated_row(name, folds.outcome(name, seeds), baseline) for name, seeds in SEEDS.items()]
    published = json.loads(LEADERBOARD_FILE.read_text(encoding="utf-8"))["figures"]["rows"]
    kept = {row["model"]: row for row in published}
    rows += [slow_row(name, split) if name in options.slow else kept[name] for name in SLOW]
    record = {
        "data": f"SCCD, {len(folds.tested)} Weibo threads in four severities, in {len(folds.splits)} folds",
        "split": f"SCCD's first fold, with {len(split.train)} training and {len(split.test)} test threads",
        "seed": SEED,
        "rows": rows,
        "not_measured": NOT_MEASURED,
        "paper": {
            "data": "The HSAN paper's own 5,000 PTT threads in three severities, which are not public",
            "rows": [*paper_rows(PAPER_TEST, "test"), *paper_rows(PAPER_VALIDATION, "validation")],
        },
    }
    publish("leaderboard", record, ASSETS)


def cross_validated_row(name, outcome, baseline):
    """Return a model's row from all its trainings. Its size and speed are those of the first."""
    given = set(outcome.probabilities.argmax(axis=2).ravel())
    gains = {} if name == BASELINE else {one: asdict(outcome.gain_over(baseline, one)) for one in METRICS}
    return {
        "model": name,
        "folds": len(outcome.runs[0]),
        "seeds": len(outcome.runs),
        "figures": {figure: asdict(outcome.figure(figure)) for figure in METRICS},
        "by_seed": {figure: outcome.by_seed(figure) for figure in METRICS},
        "against_baseline": gains,
        "never_predicted": [one for at, one in enumerate(SEVERITIES) if at not in given],
        **outcome.trainings[0]["cost"],
        "training_seconds": round(median(run["training_seconds"] for run in outcome.trainings)),
        "budget": budget_of(outcome.settings),
        "settings": outcome.settings,
    }


def slow_row(name, split):
    """Return a model's row on one split. Bundled weights were trained on that split, and are measured as they are."""
    return bundled_row(name, split.test) if (BUNDLED / name).exists() else trained_row(name, split, "zh")


def paper_rows(table, part):
    """Turn a paper's table of percentages into rows of the leaderboard."""
    columns = ("accuracy", "f1_macro", "f1_weighted", "f1_overall")
    return [
        {"model": name, "part": part}
        | {column: value and round(value / 100, 4) for column, value in zip(columns, values, strict=True)}
        for name, values in table.items()
    ]


if __name__ == "__main__":
    main()
