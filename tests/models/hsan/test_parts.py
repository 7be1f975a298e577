import math

import numpy as np
import pytest
import torch
from torch import nn

from engine.models.base import prepare
from engine.models.hsan.encoder import load_pretrained
from engine.models.hsan.ngrams import fit_ngrams
from engine.models.layers import BiGru, SquashingAttention
from tests.tiny_models import write_tiny_bert


def test_squashing_attention_follows_the_papers_equations():
    attend = SquashingAttention(2, rank=2)
    attend.project.weight.data = torch.tensor([[1.0, 0.0], [0.0, 2.0]])
    squared_length = math.tanh(0.5) ** 2 + math.tanh(-2.0) ** 2
    alpha = attend(torch.tensor([[0.5, -1.0]])).sigmoid().item()
    assert alpha == pytest.approx(squared_length / (1 + squared_length), abs=1e-5)


def test_sequences_laid_end_to_end_are_read_as_if_alone():
    layer, items = BiGru(3, 4), torch.randn(9, 3)
    alone = torch.cat([layer.gru(sequence)[0] for sequence in items.split([2, 5, 2])])
    torch.testing.assert_close(layer(items, [2, 5, 2]), alone)


def test_our_bert_layer_agrees_with_torchs_own(tmp_path):
    layer = (
        load_pretrained(str(write_tiny_bert(tmp_path / "bert")), [], layers=1, vocabulary=20).layers[0].eval()
    )
    reference = nn.TransformerEncoderLayer(16, 2, 32, 0.0, "gelu", layer_norm_eps=1e-12).eval()
    reference.self_attn.in_proj_weight = layer.query_key_value.weight
    reference.self_attn.in_proj_bias = layer.query_key_value.bias
    reference.self_attn.out_proj = layer.mix
    reference.linear1, reference.linear2 = layer.widen, layer.narrow
    reference.norm1, reference.norm2 = layer.mix_norm, layer.narrow_norm
    states = torch.randn(10, 16)
    expected = torch.cat([reference(passage) for passage in states.split([3, 3, 4])])
    torch.testing.assert_close(layer(states, [(2, 3), (1, 4)]), expected, atol=1e-5, rtol=1e-4)


@pytest.fixture(scope="module")
def ngrams():
    cruel, kind = ["你是傻逼", "đồ ngốc nghếch", "what a loser"], ["你是好人", "đồ ăn ngon", "what a day"]
    labels = np.array([[1.0]] * 9 + [[0.0]] * 9, dtype=np.float32)
    return fit_ngrams(cruel * 3 + kind * 3, labels, seed=0)


@pytest.mark.parametrize(
    ("disguised", "kind"), [("沙比", "豪仁"), ("ngoc nghech", "an ngon"), ("l0s3r", "d4y")]
)
def test_ngrams_know_a_word_by_its_sound(ngrams, disguised, kind):
    logits = ngrams.find([disguised, kind]).logits
    assert logits[0, 0] > 0 > logits[1, 0]


def test_the_evidence_on_the_characters_adds_up_to_the_logit(ngrams):
    found = ngrams.find(["好人 傻逼 loser", ""])
    logits, (spread, empty) = found.logits, found.character_contributions(np.ones((2, 1)))
    assert spread.sum() + ngrams.biases[0] == pytest.approx(logits[0, 0], abs=1e-4)
    assert spread[3:5].sum() > 0 > spread[:2].sum()
    assert len(empty) == 0


def test_a_long_message_is_cut_into_passages_that_reach_its_end():
    message = prepare("今天天氣很好。" * 100 + "你這個白痴", "zh")
    assert max(len(passage.text) for passage in message.passages) <= 150
    assert "".join(passage.text for passage in message.passages) == message.cleaned.text
