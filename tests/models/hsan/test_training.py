"""What the validation part decides, on a network whose logits are given."""

import math

import numpy as np
import pytest
import torch

from engine.models.base import prepare
from engine.models.registry import settings_for
from engine.models.zoo.base import LabelledDocuments, Labels, Problem
from engine.models.zoo.neural import NetworkOutput, Training
from engine.models.zoo.rnn import Gru

LABELS = Labels(names=("a", "b"), exclusive=True, of_threads=True)
PART = LabelledDocuments([[prepare("word", "en")]] * 8, np.eye(2, dtype=np.float32)[[0, 1] * 4])


def training(log_odds, right=6):
    """The network gives the first `right` of the eight documents their own label, and the rest the other."""
    network = Gru(LABELS, settings_for("gru", "quick"), {"words": []})
    said = np.concatenate([PART.targets[:right], 1 - PART.targets[right:]])
    network.forward = lambda batch: NetworkOutput(log_odds * torch.from_numpy(said))
    return Training(network, Problem(LABELS, PART, PART), 0)


def test_an_epoch_that_is_too_sure_but_mostly_right_beats_one_that_knows_nothing():
    sure, ignorant = training(10).task().validate(), training(0).task().validate()
    assert (sure, ignorant) == pytest.approx((3 / 4, 1 / 3), abs=1e-3)


def test_of_two_epochs_with_the_same_answers_the_lower_loss_wins():
    assert training(1).task().validate() > training(10).task().validate()


def test_the_temperature_brings_the_odds_down_to_how_often_it_is_right_and_never_up():
    assert 4 / training(4).best_temperature() == pytest.approx(math.log(6 / 2), rel=0.06)
    assert training(4, right=8).best_temperature() == 1
