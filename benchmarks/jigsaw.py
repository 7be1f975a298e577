"""`bert-kimcnn` on Jigsaw with its article's settings and sizes, beside character n-grams on the same rows."""

import argparse
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

from benchmarks import ngram_baseline
from benchmarks.default_model import mean_auc
from benchmarks.results import publish
from engine.assessments import LABELS
from engine.lab.data import corpora
from engine.lab.evaluation.metrics import auc, estimate
from engine.lab.training.loop import TrainingLoop
from engine.models.base import Corpus, MessageSet, prepare
from engine.models.registry import MODELS, settings_for

TRAIN, VALIDATION, TEST = 10_000, 1_000, 2_000


def main():
    """Train and test on the Jigsaw comments, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--depth", type=int, default=12, help="How many of BERT's layers to keep.")
    parser.add_argument("--epochs", type=int, default=10)
    options = parser.parse_args()
    split = corpora.jigsaw(options.data)
    # All at the natural rate, as in the article: the training part begins with such rows.
    train = [*split.validation[VALIDATION:], *split.train][:TRAIN]
    part = MessageSet(name="jigsaw", train=train, validation=split.validation[:VALIDATION])
    test = split.test[:TEST]
    truth = np.array([[example.targets[label] for label in LABELS] for example in test])

    budget = {"depth": options.depth, "epochs": options.epochs}
    loop = TrainingLoop(checkpoints=Path(f"runs/jigsaw/{options.depth}-{options.epochs}"))
    corpus = Corpus(train=(), validation=(), message_sets=[part], labels=LABELS)
    model = (
        MODELS["bert-kimcnn"].model_class().fit(corpus, loop, settings_for("bert-kimcnn", "paper", budget))
    )
    trained = time.process_time()
    scores = model.score([prepare(example.text, example.language) for example in test])
    cost = budget | {
        "comments_per_second": round(TEST / (time.process_time() - trained), 1),
        "validation_loss": [round(-score, 4) for score in loop.history["network"]],
    }
    ours = np.array([[one.probabilities[label] for label in LABELS] for one in scores])
    theirs = ngram_baseline.fit_messages(train, LABELS)([example.text for example in test])
    publish(
        "jigsaw",
        {
            "positives": dict(zip(LABELS, truth.sum(axis=0).tolist(), strict=True)),
            "bert-kimcnn": figures(truth, ours) | cost,
            "ngrams": figures(truth, np.stack([theirs[label] for label in LABELS], axis=1)),
        },
    )


def figures(truth, probabilities):
    """`predicted` is the article's sanity check: how often each label reaches one half."""
    columns = zip(LABELS, truth.T, probabilities.T, strict=True)
    return {
        "auc": {label: asdict(estimate(auc, *own)) for label, *own in columns},
        "mean_auc": asdict(estimate(mean_auc, truth, probabilities)),
        "predicted": dict(zip(LABELS, (probabilities >= 0.5).sum(axis=0).tolist(), strict=True)),
    }


if __name__ == "__main__":
    main()
