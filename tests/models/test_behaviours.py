import shutil

import numpy as np
import pytest

from engine.assessments import BEHAVIOURS
from engine.errors import ModelError
from engine.lab.data import behaviours, real_text
from engine.models.base import Scored, prepare
from engine.models.card import read_card
from engine.models.hsan.behaviours import BEHAVIOURS_FILE, fit_head, load_head, save_head
from engine.models.registry import folder_of


def test_a_head_learns_from_vectors_and_from_words_and_survives_saving(tmp_path):
    """The first behaviour shows in the vector alone, and each of the others in a word alone."""
    kinds = np.arange(140) % len(BEHAVIOURS)
    messages = [prepare(f"well {BEHAVIOURS[kind] if kind else ''}", "en") for kind in kinds]
    noise = np.random.default_rng(0).normal(scale=0.1, size=(len(kinds), 6))
    scores = [
        Scored({}, {}, np.zeros(0), vector=own[:4] + 5 + (kind == 0), margins=own[4:])
        for kind, own in zip(kinds, noise, strict=True)
    ]
    save_head(fit_head(messages, scores, np.eye(len(BEHAVIOURS))[kinds]), tmp_path, "v1")
    head = load_head(tmp_path, "v1")
    found = [[name for name in own if own[name] > 0.5] for own in head.predict(messages[:7], scores[:7])]
    assert found == [[name] for name in BEHAVIOURS]
    assert head.predict([prepare("", "en")], scores[:1]) == [{}]


def test_the_bundled_head_belongs_to_the_bundled_weights_and_to_no_others(tmp_path):
    folder = folder_of(None)
    assert load_head(folder, read_card(folder).version)
    assert load_head(folder, "retrained") is None and load_head(tmp_path, "headless") is None


def test_a_damaged_head_is_refused(tmp_path):
    file = shutil.copy(folder_of(None) / BEHAVIOURS_FILE, tmp_path / BEHAVIOURS_FILE)
    file.write_bytes(file.read_bytes()[:1000])
    with pytest.raises(ModelError, match="damaged"):
        load_head(tmp_path, "any")


def test_every_label_is_a_behaviour_and_each_language_has_written_comments_of_all():
    labels = [real_text.own_labels(name, behaviours.FOLDER / "labels") for name in behaviours.SETS]
    assert {word for own in labels for label in own.values() for word in label.split()} == {
        *BEHAVIOURS,
        "none",
    }
    written = {
        (one.language, name)
        for one in behaviours.written_comments()
        for name in BEHAVIOURS
        if one.targets[name]
    }
    assert len(written) == 4 * len(BEHAVIOURS)
