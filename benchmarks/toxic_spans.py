"""Do the default model's explanations point at the words that people marked, and does the score rest on them?"""

import argparse
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.results import publish
from engine.assessments import MessageScore, WordWeight
from engine.lab.data.corpora import toxic_spans
from engine.lab.evaluation.metrics import estimate
from engine.lab.explain.inspect import Excerpt, Inspection
from engine.models.base import ABUSE, Example
from engine.models.registry import DEFAULT_MODEL
from engine.scoring.pipeline import Detail, assess, model_version
from engine.text import Span
from engine.threads import Message, Thread

DELETED_WORDS = 3
SAMPLE = 40


def main() -> None:
    """Compare a model's word weights with the marked toxic spans, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--methods", action="store_true", help=f"compare every method on {SAMPLE} comments")
    options = parser.parse_args()
    test, version = toxic_spans(options.data).test, {"version": model_version(options.model)}
    if options.methods:
        publish("explanation_methods", version | by_method(Random(0).sample(test, SAMPLE), options.model))
    else:
        publish("toxic_spans", version | of_command(test, options.model))


def of_command(test: Sequence[Example], model: str) -> dict[str, object]:
    """What `score --explain` gives for each comment as a thread of its own."""
    scores = score([example.text for example in test], model, "attribution")
    random = Random(0)
    words = [[word for one in own.sentences or () for word in one.words] for own in scores]
    orders = {
        "attribution": [sorted(own, key=lambda word: -(word.attribution or 0)) for own in words],
        "attention": [sorted(own, key=lambda word: -word.attention) for own in words],
        "random": [random.sample(own, len(own)) for own in words],
    }
    figures: dict[str, object] = {"abuse": mean([one.abuse for one in scores])}
    for name, order in orders.items():
        pairs = list(zip(test, order, strict=True))
        hits = [bool(own) and is_marked(example, (own[0].start, own[0].end)) for example, own in pairs]
        after = score([without(example.text, own[:DELETED_WORDS]) for example, own in pairs], model, "scores")
        # A comment with no word left is not assessed, and counts as harmless.
        falls = [(old.abuse or 0) - (new.abuse or 0) for old, new in zip(scores, after, strict=True)]
        figures[name] = {"top_word_marked": mean(hits), "fall": mean(falls)}
    return figures


def by_method(test: Sequence[Example], model: str) -> dict[str, object]:
    """What the Attention page gives."""
    inspections = [Inspection(model, Excerpt(alone(example.text)), {}) for example in test]
    figures: dict[str, object] = {}
    for method in inspections[0].methods(ABUSE):
        explained = [inspection.explain(method, ABUSE, [0]) for inspection in inspections]
        tops = [
            max((word for line in one.lines[0] for word in line.words), key=lambda word: word[1])[0]
            for one in explained
        ]
        figures[method] = {
            "top_word_marked": mean(list(map(is_marked, test, tops))),
            "comprehensiveness": mean([one.faithfulness.top.comprehensiveness for one in explained]),
            "sufficiency": mean([one.faithfulness.top.sufficiency for one in explained]),
        }
    figures["random"] = {
        "comprehensiveness": mean([one.faithfulness.random.comprehensiveness for one in explained]),
        "sufficiency": mean([one.faithfulness.random.sufficiency for one in explained]),
    }
    return figures


def alone(text: str) -> Thread:
    """Return a thread whose only message is this text."""
    return Thread(id="comment", messages=(Message(id="m1", text=text),))


def score(texts: Sequence[str], model: str, detail: Detail) -> list[MessageScore]:
    """Score each text as a thread of its own."""
    return [result.messages[0] for result in assess(list(map(alone, texts)), model=model, detail=detail)]


def is_marked(example: Example, word: Span) -> bool:
    """Tell whether a word overlaps one of the example's marked spans."""
    return any(start < word[1] and word[0] < end for start, end in example.marks)


def without(text: str, words: Sequence[WordWeight]) -> str:
    """Return the text with these words cut out."""
    for word in sorted(words, key=lambda word: -word.start):
        text = text[: word.start] + text[word.end :]
    return text


def mean(values: Sequence[float | None]) -> dict[str, float]:
    """Return the mean of the values with its interval, counting None as 0."""
    return asdict(estimate(lambda own: float(np.mean(own)), [float(value or 0) for value in values]))


if __name__ == "__main__":
    main()
