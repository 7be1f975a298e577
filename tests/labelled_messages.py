"""Made-up messages for the feature-density study, whose labels follow from one planted word."""

import random

from engine.lab.data.dataset import Dataset, message_item
from engine.lab.density.features import Features
from engine.lab.density.sample import sample_of

FILLER = "we saw the new film at school today and it was very long".split()  # noqa: SIM905


def planted(count=60, *, harmful="loser", harmless="friend", filler=FILLER, space=" "):
    """(case, text, harmful) rows. One in three is harmful, and a case has four messages."""
    draw, rows = random.Random(0), []
    for number in range(count):
        words = draw.sample(filler, 4)
        words.insert(draw.randrange(5), harmless if number % 3 else harmful)
        rows.append((f"case {number // 4}", space.join(words), number % 3 == 0))
    return rows


def sheet(rows, labels=("0", "1")):
    return "\n".join(["case,text,label", *(f"{case},{text},{labels[flag]}" for case, text, flag in rows)])


def dataset(rows):
    items = [message_item("1", text, "en", ["abuse"] * flag, case) for case, text, flag in rows]
    return Dataset(
        name="posts.csv", task="messages", labels=("abuse",), exclusive=False, items=items, credits=()
    )


def features(rows):
    sample = sample_of(dataset(rows), folds=3)
    return Features(sample, [text.split() for text in sample.texts])
