"""Scoring runs in ONNX Runtime and NumPy, and must agree with the torch networks that were trained."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

from engine.lab.data.conversations import written_conversations
from engine.models.base import prepare, prepare_thread
from engine.models.hsan.activations import gelu
from engine.models.hsan.conversation import structure_of
from engine.models.hsan.conversation_network import batch_of, network_of
from engine.models.hsan.word_network import NetworkWords
from engine.models.layers import weights_of
from engine.models.onnx_graph import Graph
from engine.models.quantization import quantised_linear
from engine.scoring.pipeline import episode_input, open_model

TEXTS = {
    "你這個噁心的白痴": "zh",
    "see you at practice": "en",
    "see you at dinner": "en",
    "お前きもい、消えろ": "ja",
    "mai gặp nhé": "vi",
    "nobody wants you here " * 15: "en",
    "": "en",
}


@pytest.fixture(scope="module")
def words():
    return open_model().model.scorer.words


@pytest.fixture(scope="module")
def tokens(words):
    return words.tokenize([prepare(text, language).passages[0] for text, language in TEXTS.items()])


def test_an_8_bit_layer_is_close_to_the_exact_one_and_blind_to_its_neighbours():
    torch.manual_seed(0)
    exact, graph = nn.Linear(64, 32), Graph()
    # The first output of the last row has the largest sums that an 8-bit product can meet.
    exact.weight.data[0], states = 0.02, torch.cat([torch.randn(3, 64), torch.ones(1, 64)])
    quick = graph.compile(quantised_linear(graph, graph.input, **weights_of(exact)))
    (alone,), (together,) = quick(states.numpy()), quick(torch.cat([states, 1000 * states]).numpy())
    assert alone == pytest.approx(exact(states).detach().numpy(), abs=0.04)
    assert (together[:4] == alone).all()


def test_the_8_bit_encoder_is_close_to_the_exact_one(words, tokens):
    for quick, exact in zip(words.read(tokens), NetworkWords(words.network).read(tokens), strict=True):
        assert quick.logits == pytest.approx(exact.logits, abs=0.5)
        assert quick.attention == pytest.approx(exact.attention, abs=0.05)
        assert quick.contributions == pytest.approx(exact.contributions, abs=0.1)
        assert quick.vector == pytest.approx(exact.vector, abs=0.2)


def test_a_passage_scores_the_same_in_any_batch_on_any_number_of_threads(words, tokens, monkeypatch):
    alone = [words.read([one])[0].logits.tolist() for one in tokens]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert [one.logits.tolist() for one in words.read(tokens * 9)] == alone * 9


def test_the_conversation_level_agrees_with_its_network():
    model = open_model().model
    network = network_of(model.conversation)
    for chat in written_conversations().validation[:5]:
        messages = prepare_thread(chat.thread)[:40]
        episode = episode_input(chat.thread, messages, model.score(messages)).only(range(len(messages)))
        ours, theirs = (
            model.conversation.read(episode.scores, structure_of(episode)),
            network(batch_of([episode])[0]),
        )
        expected = {
            "judged": theirs.judged,
            "stances": theirs.stances,
            "aims": theirs.aims,
            "target": theirs.target.exp(),
            "attention": theirs.attention.sigmoid(),
            "grades": theirs.grades.softmax(dim=1),
        }
        for name, values in expected.items():
            assert getattr(ours, name) == pytest.approx(values[0].numpy(), rel=1e-5, abs=1e-4), name


def test_gelu_agrees_with_torchs():
    values = np.array([-1e4, *np.linspace(-8, 8, 101), 1e4], dtype=np.float32)
    assert gelu(values) == pytest.approx(nn.functional.gelu(torch.from_numpy(values)).numpy(), abs=1e-6)


def test_chats_and_crowds_are_scored_and_added_without_loading_torch(tmp_path, monkeypatch):
    monkeypatch.setenv("UPSTANDER_WORKSPACE", str(tmp_path))
    program = """
import sys
from engine.cli import app
from engine.demo import SCENARIOS_FOLDER
files = [str(SCENARIOS_FOLDER / "class-fund.jsonl"), "tests/readers/samples/whatsapp_android_en_us.txt"]
for command in ("score", "add"):
    assert not app([command, *files], standalone_mode=False)
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
