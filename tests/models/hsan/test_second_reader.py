from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from engine.lab.training.loop import TrainingLoop
from engine.models.base import ABUSE, CUE_OUTPUTS, Corpus, Example, MessageSet, State, prepare
from engine.models.hsan import train
from engine.models.hsan.encoder import Layer
from engine.models.hsan.model import HsanEncoder
from engine.models.quantization import FourBitLinear
from engine.models.registry import settings_for
from tests.tiny_models import CRUEL, KIND, separable_threads, write_tiny_bert

THREAT = CUE_OUTPUTS["threat"]
MESSAGES = [prepare(text, "zh") for text in (CRUEL[0], KIND[0])]


def test_sixteen_evenly_spaced_weights_survive_four_bits_exactly():
    linear = nn.Linear(16, 2)
    linear.weight.data = torch.stack([torch.arange(16) - 7.5, (7.5 - torch.arange(16)) / 4])
    packed = FourBitLinear(linear)
    assert packed.pairs.numel() == 16
    assert torch.equal(packed.weight, linear.weight)
    assert torch.allclose(packed(torch.ones(1, 16)), linear.bias)


@pytest.fixture(scope="module")
def scorers(tmp_path_factory):
    """A tiny model's scorer before and after it gets a second reader, and the model."""
    examples = [
        Example(text=text, language="zh", targets={ABUSE: text in CRUEL, THREAT: text == CRUEL[0]})
        for text in KIND + CRUEL
    ]
    cues = MessageSet(name="cues", train=examples * 20, validation=examples * 3)
    corpus = Corpus(train=separable_threads(), validation=separable_threads(8, 1), message_sets=[cues])
    base = write_tiny_bert(tmp_path_factory.mktemp("hub") / "bert")
    model = HsanEncoder.fit(
        corpus, TrainingLoop(), settings_for("hsan-encoder", "quick", {"base": str(base)})
    )
    before = model.scorer.score(MESSAGES)
    model.scorer = train.with_second_reader(model.scorer, [cues], [Layer(16, 2, 32)], TrainingLoop())
    return before, model


def odds(scores):
    chances = np.array([list(one.probabilities.values()) for one in scores])
    return np.log(chances / (1 - chances))


def test_a_second_reader_has_its_say_on_the_cues_of_doubtful_messages_and_on_nothing_else(scorers):
    before, model = scorers
    first, second = odds(before), model.scorer.second
    assert model.outputs == (ABUSE, THREAT)
    with torch.inference_mode():
        own = second.network(second.network.encoder.tokenize(MESSAGES[0].passages)).logits[0, 1].item()
    gated = replace(second, gate=np.float32([np.inf, first[:, 1].mean()]))
    expected = first.copy()
    expected[0, 1] = 0.6 * first[0, 1] + 0.4 * own
    assert abs(own - first[0, 1]) > 0.1
    assert odds(replace(model.scorer, second=gated).score(MESSAGES)) == pytest.approx(expected, abs=0.01)


def test_it_is_saved_without_a_copy_of_the_shared_layers_and_scores_the_same_afterwards(scorers):
    _, model = scorers
    state = model.state()
    assert [name for name in state.arrays if name.startswith("second/") and "trunk" in name] == []
    again = HsanEncoder.from_state(
        State(state.config, {name: one.copy() for name, one in state.arrays.items()})
    )
    scores = [[one.probabilities for one in each.score(MESSAGES)] for each in (model, again)]
    assert scores[0] == scores[1]
