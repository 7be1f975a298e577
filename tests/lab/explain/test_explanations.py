from random import Random

import numpy as np
import pytest
import torch

from benchmarks.deletion import without_sentences
from engine.assessments import Assessment, MessageScore, SentenceWeight, WordWeight
from engine.lab.explain import gradients, inspect
from engine.lab.explain.inspect import WeightedSentence, full_shade
from engine.lab.explain.vocabulary import Vocabulary, attended_words
from engine.models.base import Probe, TextProbe, prepare
from engine.scoring.pipeline import weigh_sentences
from tests.builders import make_thread


class Formula:
    """Log-odds of a² + tanh(40 (b − ½)) for two tokens, whose second term a few steps would miss."""

    def probe(self, message):
        return Probe(
            forward=lambda x: x[:, 0, 0] ** 2 + torch.tanh(40 * (x[:, 1, 0] - 0.5)),
            embedded=torch.tensor([[2.0], [1.0]]),
            baseline=torch.zeros(2, 1),
            spans=np.array([[0, 2], [2, 3]]),
            linear=np.array([0, 0, 0, 0.5], dtype=np.float32),
        )


class Linear:
    """The first token's logits are `first`, and the second's add 1 to every logit."""

    def __init__(self, first, exclusive):
        self.weights, self.exclusive = torch.tensor([first, [1.0] * len(first)]), exclusive

    def probe_text(self, messages):
        spans = np.array([[0, 0, 1], [1, 0, 1]])
        return TextProbe(
            lambda x: x[..., 0] @ self.weights, torch.ones(2, 1), torch.zeros(2, 1), spans, self.exclusive
        )


def test_gradients_take_more_steps_until_they_add_up():
    values, gap = gradients.of_abuse(Formula(), prepare("abcd", "en"))
    assert values == pytest.approx([2, 2, 2, 0.5], abs=0.25) and gap < 0.15


@pytest.mark.parametrize(
    ("model", "column", "expected"),
    [
        (Linear([2.0, -1.0], exclusive=False), 0, [2, 1]),
        (Linear([2.0, -1.0], exclusive=True), 0, [3, 0]),
        # From four equal chances, a grade of 1.5, to 1/8, 1/8, 1/8 and 5/8, a grade of 2.25.
        (Linear([0, 0, 0, float(np.log(5))], exclusive=True), None, [0.75, 0]),
    ],
)
def test_gradients_explain_a_labels_log_odds_or_the_expected_grade(model, column, expected):
    values, _ = gradients.of_text(model, [prepare("a", "en"), prepare("b", "en")], column)
    assert np.concatenate(values) == pytest.approx(expected, abs=1e-3)


def test_a_word_takes_its_pieces_largest_attention_and_their_summed_attribution():
    message = prepare("So, ＵＧＬＹ", "en")
    per_character = np.array([0.1, 0.1, 0, 0, 0.2, 0.2, 0.9, 0.9], dtype=np.float32)
    first, second = weigh_sentences(message, np.array([0.0, 1.0]), per_character, per_character)
    (word,) = second.words
    assert (first.attention, second.attention, word.start, word.end) == (0, 1, 4, 8)
    assert (word.attention, word.attribution) == pytest.approx((0.9, 2.2))
    assert [one.attention for one in weigh_sentences(message, None, per_character)] == pytest.approx(
        [0.1, 0.9]
    )


def test_a_line_shows_each_character_once_even_if_it_is_read_as_two_words():
    line = WeightedSentence((0, 5), None, [((1, 2), 0.1), ((1, 2), 0.2), ((3, 4), 0.3)])
    assert "".join("a½ b!"[start:end] for (start, end), _ in line.runs()) == "a½ b!"


def test_only_a_softmaxs_weights_are_shaded_up_to_their_largest():
    assert (full_shade([0.25, 0.25, 0.5]), full_shade([0.1, 0.2]), full_shade([])) == (0.5, 1, 1)


def test_the_mosaic_has_a_column_for_each_layer_and_a_row_for_each_head():
    weights = np.full((2, 3, 2, 2), 0.5, dtype=np.float32)
    weights[1, 2] = [[0.2, 0.8], [0.6, 0.4]]
    tiles = inspect.mosaic(weights)
    assert tiles.shape == (9, 6) and np.isnan(tiles[2]).all()
    assert tiles[6:8, 3:5].ravel() == pytest.approx([0.25, 1, 0.75, 0.5])


def test_a_word_that_is_often_attended_outranks_one_chance_hit_whatever_its_spelling():
    vocabulary = Vocabulary()
    vocabulary.add([("噁心", 0.8), ("恶心", 0.6), ("once", 1.0), ("unread", 0.0)])
    vocabulary.add([("恶心", 0.7)])
    often, once = vocabulary.top(5)
    assert (often.word, often.count, often.threads, once.word) == ("噁心", 3, 2, "once")
    assert (often.attention, often.score, once.score) == pytest.approx((0.7, 0.35, 0.25))


def test_a_words_weight_in_a_grade_includes_its_sentences_and_hidden_words_are_left_out():
    words = (WordWeight(start=0, end=3, attention=0.9), WordWeight(start=4, end=8, attention=0.8))
    score = MessageScore(id="m1", sentences=(SentenceWeight(start=0, end=8, attention=0.5, words=words),))
    result = Assessment(
        id="t", model="m@1", language="en", validity="validated", messages=(score,), severity="slight"
    )
    assert attended_words(make_thread("Mei ugly"), result, lambda text: [(0, 3)]) == [("ugly", 0.4)]


def test_deletion_takes_the_most_attended_sentences_or_as_many_at_random():
    def sentence(start, attention):
        return SentenceWeight(start=start, end=start + 2, attention=attention, words=())

    scores = (
        MessageScore(id="m1", sentences=(sentence(0, 0.9), sentence(2, 0.1), sentence(4, 0.2))),
        MessageScore(id="m2", sentences=(sentence(0, 0.8),)),
    )
    result = Assessment(id="t1", model="m@1", language="en", validity="validated", messages=scores)
    thread = make_thread("a.b.c.", "d.")
    assert [message.text for message in without_sentences(thread, result, 0.5).messages] == ["b.c."]
    left = {
        "".join(one.text for one in without_sentences(thread, result, 0.5, Random(n)).messages)
        for n in range(9)
    }
    assert len(left) > 1 and {len(text) for text in left} == {4}
