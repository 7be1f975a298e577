"""The paper's downstream test: TextCNN and GRU on ViHSD's three classes, with raw and with normalised comments."""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.normalisation import trained
from benchmarks.results import publish
from engine.lab.data import corpora
from engine.lab.data.corpora import VIHSD_CLASSES
from engine.lab.data.dataset import Split
from engine.lab.evaluation.metrics import estimate, f1_macro
from engine.lab.normalization.data import letters_of, lexnorm_vihsd
from engine.lab.training.loop import TrainingLoop
from engine.models.base import Corpus, MessageSet, prepare
from engine.models.registry import MODELS, settings_for
from engine.models.vietnamese.normalize import normalise

FOLDS = 10
SETTINGS = {"paper_size": {"batch_size": 32, "epochs": 8}, "all": {"batch_size": 128, "epochs": 3}}


def main():
    """Compare classifiers on raw and normalised ViHSD comments, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    everything = corpora.vihsd_classes(data)
    figures = {
        "all": compared("all", [everything], None),
        "paper_size": compared(
            "paper_size", paper_folds(data, everything), str(trained("s2s-multi", "paper", data))
        ),
    }
    publish("normalised_classifiers", figures)


def paper_folds(data, everything):
    """The paper's validation and test comments, split 8:1:1 ten ways so that each is tested once."""
    pairs = lexnorm_vihsd(data)
    by_letters = {
        letters_of(one.text): one for one in (*everything.train, *everything.validation, *everything.test)
    }
    wanted = {letters_of(" ".join(pair.written)) for pair in (*pairs.validation, *pairs.test)}
    comments = [by_letters[letters] for letters in sorted(wanted & by_letters.keys())]
    Random(0).shuffle(comments)
    parts = [comments[fold::FOLDS] for fold in range(FOLDS)]
    return [
        Split([one for other in range(2, FOLDS) for one in parts[fold - other]], parts[fold - 1], parts[fold])
        for fold in range(FOLDS)
    ]


def compared(size, splits, normaliser):
    """Predictions are pooled over the splits, and the intervals resample comments."""
    texts = list({one.text: None for split in splits for part in vars(split).values() for one in part})
    readings = {one.original: one.text for one in normalise(texts, model=normaliser)}
    tested = [one for split in splits for one in split.test]
    truth = [max(one.targets, key=one.targets.get) for one in tested]
    groups = [one.text for one in tested]
    figures = {"comments": len(texts), "changed": sum(text != reading for text, reading in readings.items())}
    for name in ("textcnn", "gru"):
        raw, normalised = (
            [
                label
                for seed, split in enumerate(splits)
                for label in predicted(name, size, split, seed, own, f"{size}-{name}-{kind}-{seed}")
            ]
            for kind, own in (("raw", {}), ("normalised", readings))
        )
        figures[name] = {
            metric.__name__: {
                "raw": asdict(estimate(metric, truth, raw, groups=groups)),
                "normalised": asdict(estimate(metric, truth, normalised, groups=groups)),
                "gain": asdict(estimate(gain_in(metric), truth, raw, normalised, groups=groups)),
            }
            for metric in (accuracy, f1_macro)
        }
    return figures


def predicted(name, size, split, seed, readings, key):
    """Return a classifier's test predictions with texts replaced by their `readings`, cached under `key`."""
    file = Path("runs/normalised_classifiers") / f"{key}.json"
    if not file.exists():
        train, validation, test = (
            [replace(one, text=readings.get(one.text, one.text)) for one in part]
            for part in vars(split).values()
        )
        sets = [MessageSet(name="vihsd", train=train, validation=validation)]
        corpus = Corpus(train=(), validation=(), message_sets=sets, labels=VIHSD_CLASSES, exclusive=True)
        settings = settings_for(name, "full", SETTINGS[size])
        model = MODELS[name].model_class().fit(corpus, TrainingLoop(seed=seed), settings)
        scores = model.score([prepare(one.text, "vi") for one in test])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps([max(one.probabilities, key=one.probabilities.get) for one in scores]))
    return json.loads(file.read_text())


def accuracy(truth, labels):
    """With one class per comment, this is also the paper's micro F1."""
    return float(np.mean(truth == labels))


def gain_in(metric):
    """Return a function that gives the rise in a metric from one set of predictions to another."""
    return lambda truth, before, after: metric(truth, after) - metric(truth, before)


if __name__ == "__main__":
    main()
