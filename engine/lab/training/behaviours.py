"""Teaches a saved model the behaviours of a crowd, in a head that leaves its other weights as they are."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from engine.assessments import BEHAVIOURS
from engine.lab.data.behaviours import labelled_comments, written_comments
from engine.models.base import MessageScorer, prepare
from engine.models.hsan.behaviours import fit_head, save_head
from engine.models.storage import load_model


def teach_behaviours(folder: Path, data: Path, *, without: Collection[str] = ()) -> None:
    """Fit the head of the model in `folder` on all but the test comments, and save it there."""
    saved, real = load_model(folder), labelled_comments(data, without=without)
    assert isinstance(saved.model, MessageScorer)
    examples = [*real.train, *real.validation, *written_comments()]
    messages = [prepare(one.text, one.language) for one in examples]
    shown = np.array([[one.targets[name] for name in BEHAVIOURS] for one in examples], dtype=np.float32)
    save_head(fit_head(messages, saved.model.score(messages), shown), folder, saved.card.version)
