"""Detoxify's `unitary/toxic-bert` beside the default model, on a balanced sample of each English set.

Each message is scored alone. A run replaces only the rows of the models that it is given.
"""

import argparse
import json
import time
from dataclasses import asdict
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.results import RESULTS, publish
from engine.lab.data import corpora, real_text
from engine.lab.data.school import examples_in, school_lines
from engine.lab.evaluation.metrics import auc, estimate, rate
from engine.lab.outside_models import open_any_model
from engine.models.base import ABUSE
from engine.models.registry import DEFAULT_MODEL
from engine.scoring.pipeline import assess_with
from engine.threads import Message, Thread

PER_CLASS, SEED = 150, 0


def main():
    """Measure each model on the same samples, and publish its row beside those measured before."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", action="append", help="Repeatable. Without it, both models are measured.")
    options = parser.parse_args()
    samples = {name: balanced(rows) for name, rows in english_sets(options.data).items()}
    file = RESULTS / "detoxify.json"
    rows = json.loads(file.read_bytes())["figures"]["models"] if file.exists() else {}
    for name in options.model or (DEFAULT_MODEL, "unitary/toxic-bert"):
        saved = open_any_model(name)
        rows[name] = {"version": saved.card.label} | {
            key: figures(saved, own) for key, own in samples.items()
        }
    publish("detoxify", {"most_per_class": PER_CLASS, "seed": SEED, "models": rows})


def english_sets(data):
    """Each set's (text, is abusive) rows, from the test part where the default model trains on the rest."""
    school = [one for one in examples_in(school_lines()).test if one.language == "en"]
    reddit = [one for thread in corpora.reddit_misogyny(data) for one in thread.messages]
    return {
        "jigsaw": [(one.text, one.targets["toxic"]) for one in corpora.jigsaw(data).test],
        "convabuse": [(one.text, one.targets[ABUSE]) for one in real_text.convabuse(data).test],
        "edos": [(one.text, ABUSE in one.targets) for one in real_text.edos(data).test],
        "reddit-misogyny": [(one.text, one.abusive) for one in reddit],
        "conda": [
            (one["text"], one.get("abusive"))
            for chat in real_text.records(data, "conda")
            for one in chat["messages"]
        ],
        "school": [(one.text, one.targets.get(ABUSE)) for one in school],
    }


def balanced(rows):
    """Draw equally from both classes. AUC, recall and false alarms don't depend on how common abuse is."""
    random, sample = Random(SEED), []
    for label in (True, False):
        texts = sorted({text for text, own in rows if own == label and any(map(str.isalpha, text))})
        sample += [(text, label) for text in random.sample(texts, min(PER_CLASS, len(texts)))]
    return sample


def figures(saved, sample):
    """The AUC of `abuse`, and how often each class is flagged at the model's own threshold."""
    threads = [Thread(id="t", messages=(Message(id="m", text=text),)) for text, _ in sample]
    start = time.process_time()
    scores = [result.messages[0] for result in assess_with(saved, threads)]
    seconds = time.process_time() - start
    truth, flagged = np.array([label for _, label in sample]), np.array([bool(one.flagged) for one in scores])
    return {
        "auc": asdict(estimate(auc, truth, [one.abuse or 0 for one in scores])),
        "recall": asdict(estimate(rate, flagged[truth])),
        "false_alarms": asdict(estimate(rate, flagged[~truth])),
        "cpu_seconds": round(seconds, 1),
    }


if __name__ == "__main__":
    main()
