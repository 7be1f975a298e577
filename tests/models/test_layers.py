"""The zoo's parts against the papers' equations and against the libraries' own results."""

import math
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestRegressor
from torch import nn

from engine.errors import ModelError
from engine.models.base import prepare
from engine.models.card import Card, write_card
from engine.models.layers import Bidirectional, BiGru, by_length
from engine.models.registry import settings_for
from engine.models.settings import WordSettings
from engine.models.storage import save_weights
from engine.models.zoo.base import Grader, LabelledDocuments, Labels, Problem
from engine.models.zoo.baselines import Majority, flatten, vote
from engine.models.zoo.cnn import Capsule, squash
from engine.models.zoo.gru import run_both_ways
from engine.models.zoo.rnn import Han, HsanPaper, Squashing
from engine.scoring.pipeline import assess
from engine.threads import SEVERITIES
from tests.tiny_models import separable_threads

LABELS = Labels(names=("a", "b"), exclusive=True, of_threads=True)
SHAPE = {"words": ["one", "two"], "mean_words": 5, "mean_sentences": 2}


def test_padded_sequences_are_read_as_torchs_bidirectional_gru_reads_each_alone():
    ours, reference = Bidirectional(nn.GRU, 3, 4), nn.GRU(3, 4, bidirectional=True)
    backwards = {f"{name}_reverse": weight for name, weight in ours.back.state_dict().items()}
    reference.load_state_dict(ours.ahead.state_dict() | backwards)
    items = torch.randn(8, 3)
    expected = torch.cat([reference(sequence)[0] for sequence in items.split([2, 5, 1])])
    torch.testing.assert_close(ours(items, [2, 5, 1]), expected)


@pytest.mark.parametrize("lengths", [[1], [2, 5, 1, 5], [1, 1, 7]])
@pytest.mark.parametrize("build", [lambda: BiGru(3, 4), lambda: Bidirectional(nn.GRU, 3, 4)])
def test_the_fast_gru_gives_torchs_states_and_gradients(build, lengths):
    gru = build().double()
    items = torch.randn(sum(lengths), 3, dtype=torch.double, requires_grad=True)
    weights = torch.randn(sum(lengths), 8, dtype=torch.double)
    ours, expected = (
        (states, *torch.autograd.grad((states * weights).sum(), [items, *gru.parameters()]))
        for states in (run_both_ways(gru, items, lengths), gru(items, lengths))
    )
    torch.testing.assert_close(ours, expected)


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


@pytest.mark.parametrize(("written", "read"), [(100, 64), (64, 64), (3, 3), (0, 0)])
def test_the_papers_preset_reads_64_sentences_of_content_and_146_of_comments_10_words_each(written, read):
    network = HsanPaper(LABELS, settings_for("hsan-paper", "paper", {"hidden": 4}), SHAPE)
    line = "one two " * 8 + "!\n"
    encoded = network.encode([prepare(line * written, "en"), *[prepare(line, "en")] * 200])
    assert encoded.runs == [10] * (read + 146)
    assert [message for message, _ in encoded.places] == [0] * read + list(range(1, 147))
    assert (encoded.unread, encoded.content_cut) == (54, written > 64)


def test_a_lone_message_and_a_model_saved_without_the_contents_cap_read_210_sentences():
    settings, long = settings_for("hsan-paper", "paper", {"hidden": 4}), [prepare("one two!\n" * 300, "en")]
    saved = {name: value for name, value in asdict(settings).items() if name != "content_sentences"}
    for labels, own in ((replace(LABELS, of_threads=False), settings), (LABELS, WordSettings.restore(saved))):
        assert len(HsanPaper(labels, own, SHAPE).encode(long).runs) == 210


def test_a_zoo_model_gives_its_most_probable_grade_however_soft_its_probabilities(tmp_path):
    labels = Labels(names=SEVERITIES, exclusive=True, of_threads=True)
    version = save_weights(Grader(Majority(np.float32([0.4, 0.25, 0.2, 0.15])), labels), tmp_path)
    write_card(
        Card(name="majority", version=version, languages=("zh",), severity_languages=("zh",), outputs=()),
        tmp_path,
    )
    (result,) = assess(separable_threads()[:1], model=str(tmp_path))
    assert (result.severity, result.probabilities["none"]) == ("none", pytest.approx(0.4))


@pytest.mark.parametrize(("preset", "divisor"), [("paper", 1), ("full", 3)])
def test_only_the_papers_preset_leaves_the_squashed_sum_undivided(preset, divisor):
    documents = LabelledDocuments([[prepare("one", "en")] * 2, [prepare("two", "en")] * 4], np.eye(2))
    settings = settings_for("hsan-paper", preset, {"hidden": 4})
    assert HsanPaper.untrained(Problem(LABELS, documents, documents), settings).divisor == divisor


def test_a_cap_that_leaves_no_room_for_comments_is_refused():
    with pytest.raises(ModelError, match="leaves none of the 50 sentences"):
        settings_for("han", "paper", {"sentences": 50})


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
