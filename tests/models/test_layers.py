"""The zoo's parts against the papers' equations and against the libraries' own results."""

import math

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestRegressor
from torch import nn

from engine.models.base import prepare
from engine.models.layers import Bidirectional, by_length
from engine.models.registry import settings_for
from engine.models.zoo.base import Labels
from engine.models.zoo.baselines import flatten, vote
from engine.models.zoo.cnn import Capsule, squash
from engine.models.zoo.rnn import Han, HsanPaper, Squashing

LABELS = Labels(names=("a", "b"), exclusive=True, of_threads=True)
SHAPE = {"words": ["one", "two"], "mean_words": 5, "mean_sentences": 2}


def test_padded_sequences_are_read_as_torchs_bidirectional_gru_reads_each_alone():
    ours, reference = Bidirectional(nn.GRU, 3, 4), nn.GRU(3, 4, bidirectional=True)
    backwards = {f"{name}_reverse": weight for name, weight in ours.back.state_dict().items()}
    reference.load_state_dict(ours.ahead.state_dict() | backwards)
    items = torch.randn(8, 3)
    expected = torch.cat([reference(sequence)[0] for sequence in items.split([2, 5, 1])])
    torch.testing.assert_close(ours(items, [2, 5, 1]), expected)


def test_batches_hold_sequences_of_like_length_and_stay_within_the_limit_once_padded():
    assert list(by_length(["abc", "a", "a" * 9, "ab", "abc"], 6)) == [[1, 3], [0, 4], [2]]
    assert list(by_length([], 6)) == []


def test_squashed_weights_follow_equations_7_to_9_and_ignore_each_other():
    attend = Squashing(2)
    attend.odds.project.weight.data = torch.eye(2)
    squared = math.tanh(1) ** 2 + math.tanh(2) ** 2
    weights = attend(torch.tensor([[1.0, 2.0]] * 3), [3])
    assert weights.tolist() == pytest.approx([squared / (1 + squared)] * 3, abs=1e-5)


def test_hans_weights_add_up_to_one_at_both_levels():
    network = Han(LABELS, settings_for("han", "quick"), SHAPE).eval()
    (grade,) = network.predict([[prepare("a b c, d e", "en"), prepare("", "en"), prepare("f", "en")]])
    assert np.concatenate(grade.attention).sum() == pytest.approx(1)
    assert grade.attention[1].tolist() == [0]
    assert [grade.word_attention[0][:6].sum(), grade.word_attention[0][6:].sum()] == pytest.approx([1, 1])


def test_the_papers_preset_reads_210_sentences_of_10_words():
    network = HsanPaper(LABELS, settings_for("hsan-paper", "paper", {"hidden": 4}), SHAPE)
    assert network.encode([prepare("one two " * 8, "en")] * 300).runs == [10] * 210


def test_squashing_keeps_the_direction_and_bounds_the_length():
    assert squash(torch.tensor([3.0, 4.0])).tolist() == pytest.approx([0.6 * 25 / 26, 0.8 * 25 / 26])


def test_the_margin_loss_is_that_of_the_capsule_paper():
    network = Capsule(LABELS, settings_for("capsule", "quick"), SHAPE)
    loss = network.errors(torch.tensor([[0.6, 0.3]]).logit(), torch.tensor([[1.0, 0.0]]))
    assert loss.item() == pytest.approx((0.9 - 0.6) ** 2 + 0.5 * (0.3 - 0.1) ** 2)


def test_saved_trees_vote_as_scikit_learns_do():
    random = np.random.default_rng(0)
    forest = RandomForestRegressor(7, random_state=0).fit(
        random.random((60, 5)), random.integers(2, size=(60, 3))
    )
    rows, nodes = random.random((20, 5)), flatten(forest)
    np.testing.assert_allclose([vote(nodes, row) for row in rows], forest.predict(rows), atol=1e-6)
