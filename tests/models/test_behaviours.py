import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from engine.assessments import BEHAVIOURS
from engine.errors import ModelError
from engine.lab.data import behaviours, public, real_text
from engine.lab.data.dataset import Split, dataset_of
from engine.lab.training import behaviours as teaching
from engine.models.base import OUTPUTS, Example, MessageSet, Scored, prepare
from engine.models.card import read_card
from engine.models.hsan.behaviours import BEHAVIOURS_FILE, fit_head, load_head, save_head
from engine.models.registry import folder_of
from engine.scoring.pipeline import assess
from tests.builders import make_thread
from tests.tiny_models import CRUEL, KIND, separable_threads, write_tiny_bert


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


def test_training_the_default_recipe_fits_a_head_on_all_but_the_test_comments(
    upstander, tmp_path, monkeypatch
):
    """A tiny recipe stands in for the public sets. Its test comments teach the opposite of the others."""
    lines = [
        Example(text=one, language="zh", targets=dict.fromkeys(OUTPUTS, one in CRUEL)) for one in KIND + CRUEL
    ]
    recipe = replace(
        dataset_of(separable_threads(16), "threads", name="tiny"),
        extras=[MessageSet(name="lines", train=lines, validation=lines)],
    )
    texts = [*KIND, CRUEL[0]]

    def comments(names):
        return [
            Example(text=text, language="zh", targets={one: one == name for one in BEHAVIOURS})
            for text, name in zip(texts, names, strict=True)
        ]

    labelled = Mock(return_value=Split(comments(BEHAVIOURS) * 5, [], comments(BEHAVIOURS[::-1]) * 50))
    monkeypatch.setattr(public, "recipe_dataset", Mock(return_value=recipe))
    monkeypatch.setattr(teaching, "labelled_comments", labelled)
    base, out = write_tiny_bert(tmp_path / "bert"), tmp_path / "own"
    flags = ("--data", tmp_path, "--without", "vihsd", "--preset", "quick", "--base", base, "--out", out)
    assert upstander("train", "hsan-encoder", *flags).code == 0
    labelled.assert_called_once_with(tmp_path, without=["vihsd"])
    (assessment,) = assess([make_thread(*texts, platform="weibo")], model=str(out))
    assert [max(one.behaviours, key=one.behaviours.get) for one in assessment.messages] == list(BEHAVIOURS)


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
