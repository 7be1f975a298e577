"""Every thread model on one split of SCCD, written to `assets/` for the Compare models page.

A bundled model is measured as it is if it never saw this split's test part, and is left out if it did.
"""

import argparse
import json
from pathlib import Path

from benchmarks.results import publish
from benchmarks.trials import SEED, bundled_row, trained_row
from engine.assets import ASSETS
from engine.errors import ModelError
from engine.lab.data.corpora import sccd
from engine.lab.data.dataset import count_seen, thread_folds
from engine.lab.evaluation.results import LEADERBOARD_FILE
from engine.models.card import BUNDLED
from engine.models.registry import MODELS

ENGLISH_ENCODER = {"bert-kimcnn": "Its encoder is English; it is measured on Jigsaw's comments."}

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
    """Measure the thread models on one split, and publish their rows."""
    names = [
        name for name, entry in MODELS.items() if "threads" in entry.tasks and name not in ENGLISH_ENCODER
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--only",
        nargs="+",
        choices=names,
        default=names,
        help="Measure these, and keep the other published rows.",
    )
    options = parser.parse_args()
    split = thread_folds(sccd(options.data))[0]
    sizes = (
        f"{len(split.train)} training, {len(split.validation)} validation and {len(split.test)} test threads"
    )
    about = {"data": f"SCCD, Weibo threads in four severities: {sizes}", "seed": SEED}
    paper = {
        "data": "The HSAN paper's own 5,000 PTT threads in three severities, which are not public",
        "rows": [*paper_rows(PAPER_TEST, "test"), *paper_rows(PAPER_VALIDATION, "validation")],
    }
    published = json.loads(LEADERBOARD_FILE.read_text(encoding="utf-8"))["figures"]
    if options.only != names and not about.items() <= published.items():
        parser.error("The published rows are of another split or seed, so all must be measured again.")
    rows = {row["model"]: row for row in published["rows"]}
    failures = published["not_measured"] | ENGLISH_ENCODER
    for name in options.only:
        rows.pop(name, None)
        if saw_test_part(name, split):
            failures[name] = "Its bundled weights were trained or tuned on these test threads."
        else:
            try:
                rows[name] = row_of(name, split)
            except ModelError as error:
                failures[name] = f"The benchmark could not train it: {error}"
        # After each model, so that a stopped run loses only one.
        measured = {
            "rows": [rows[one] for one in names if one in rows],
            "not_measured": {one: why for one, why in failures.items() if one not in rows},
        }
        publish("leaderboard", about | measured | {"paper": paper}, ASSETS)


def saw_test_part(name, split):
    """Return whether the model's bundled weights have met any of the test threads."""
    return bool(count_seen(split.test, BUNDLED / name))


def row_of(name, split):
    """Return a model's row, from its bundled weights if it has any and otherwise by training it."""
    if (BUNDLED / name).exists():
        return bundled_row(name, split.test)
    return trained_row(name, split, "zh")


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
