from random import Random

import numpy as np
import pytest
import torch

from engine.assessments import Assessment, MessageScore, SentenceWeight
from engine.explain.attention import weigh_sentences
from engine.explain.attribution import attribute
from engine.explain.faithfulness import without_sentences
from engine.models.contract import Probe
from engine.models.prepared import prepare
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


def test_attributions_take_more_steps_until_they_add_up():
    assert attribute(Formula(), prepare("abcd", "en")) == pytest.approx([2, 2, 2, 0.5], abs=0.25)


def test_a_word_takes_its_pieces_largest_attention_and_their_summed_attribution():
    message = prepare("So, ＵＧＬＹ", "en")
    per_character = np.array([0.1, 0.1, 0, 0, 0.2, 0.2, 0.9, 0.9], dtype=np.float32)
    first, second = weigh_sentences(message, np.array([0.0, 1.0]), per_character, per_character)
    (word,) = second.words
    assert (first.attention, second.attention, word.start, word.end) == (0, 1, 4, 8)
    assert (word.attention, word.attribution) == pytest.approx((0.9, 2.2))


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
