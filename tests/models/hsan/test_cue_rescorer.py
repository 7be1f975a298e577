"""A released model with a cue rescorer. The expected log-odds are those that the first release gave."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.models.base import prepare
from engine.models.hsan.model import HsanEncoder
from engine.models.storage import load_model
from tests.tiny_models import CRUEL, KIND

FOLDER = Path(__file__).parents[2] / "releases/version-1/models/hsan-encoder"
PASSAGES = [prepare(text, "zh").passages[0] for text in (CRUEL[0], KIND[0])]
REVISED = np.array([[4.625, 1.760], [-5.743, -7.460]])


@pytest.fixture(scope="module")
def model():
    return load_model(FOLDER).model


def test_it_revises_the_cues_of_doubtful_messages_and_nothing_else(model):
    unrevised = np.array([[4.625, 3.934], [-5.743, -7.460]])
    assert model.scorer.logits(PASSAGES) == pytest.approx(REVISED, abs=0.15)
    assert replace(model.scorer, rescorer=None).logits(PASSAGES) == pytest.approx(unrevised, abs=0.15)


def test_it_is_saved_without_a_copy_of_the_shared_layers_and_scores_the_same_afterwards(model):
    state = model.state()
    assert [name for name in state.arrays if name.startswith("second/") and "trunk" in name] == []
    assert (
        HsanEncoder.from_state(state).scorer.logits(PASSAGES).tolist()
        == model.scorer.logits(PASSAGES).tolist()
    )
