"""The public court set as the study needs it: every post, with its court case."""

from pathlib import Path

from engine.models.corpus import ABUSE
from engine.training.datasets import Dataset, message_item
from engine.training.public_sets import ja_court_posts

COURT = "ja-court"


def court_dataset(data: Path, *, court_only: bool = False) -> Dataset:
    """`data` is the set's own folder, or the one that holds it. Court posts come first, so both forms share parses."""
    posts = sorted(ja_court_posts(data.parent if data.name == COURT else data), key=lambda post: not post[0])
    items = [
        message_item(str(number), text, "ja", [ABUSE] * infringes, case)
        for number, (case, text, infringes) in enumerate(posts)
        if case or not court_only
    ]
    return Dataset(name=COURT, task="messages", labels=(ABUSE,), exclusive=False, items=items, credits=())
