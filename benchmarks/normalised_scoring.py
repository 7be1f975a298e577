"""Whether the default model finds abuse better in normalised ViHSD comments. The validation part decides."""

import argparse
from dataclasses import asdict
from pathlib import Path

from benchmarks.normalised_classifiers import accuracy, gain_in
from benchmarks.results import publish
from engine.lab.data import corpora
from engine.lab.evaluation.metrics import auc, estimate, f1_macro
from engine.models.base import ABUSE, prepare
from engine.models.vietnamese.normalize import normalise
from engine.scoring.pipeline import open_model


def main():
    """Measure whether normalising ViHSD's comments helps the default model, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    split, saved = corpora.vihsd(parser.parse_args().data), open_model()
    figures = {
        "validation": compared(saved.model, split.validation),
        "test": compared(saved.model, split.test),
    }
    helps = figures["validation"]["auc"]["gain"]["low"] > 0
    publish("normalised_scoring", {"version": saved.card.label, "helps": helps} | figures)


def compared(model, examples):
    """Return the model's figures on the examples as written and as normalised."""
    raw = [one.text for one in examples]
    normalised = [one.text for one in normalise(raw)]
    texts = list(dict.fromkeys([*raw, *normalised]))
    scores = dict(zip(texts, model.score([prepare(text, "vi") for text in texts]), strict=True))
    truth = [one.targets[ABUSE] for one in examples]
    probabilities = [[scores[text].probabilities[ABUSE] for text in own] for own in (raw, normalised)]
    flags = [[ABUSE in scores[text].strengths for text in own] for own in (raw, normalised)]
    return {
        metric.__name__: {
            "raw": asdict(estimate(metric, truth, before)),
            "normalised": asdict(estimate(metric, truth, after)),
            "gain": asdict(estimate(gain_in(metric), truth, before, after)),
        }
        for metric, (before, after) in ((auc, probabilities), (f1_macro, flags), (accuracy, flags))
    }


if __name__ == "__main__":
    main()
