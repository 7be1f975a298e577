"""Pretrained encoders: ours must read as the library's own do, and class_weight when they can't be had."""

import pytest
import torch
import transformers

from engine.errors import ModelError
from engine.models.base import prepare
from engine.models.layers import mean_over
from engine.models.registry import settings_for
from engine.models.zoo.base import Labels, Problem
from engine.models.zoo.bert import Bert
from tests.models.tiny_encoders import FAMILIES, write_encoder

PROBLEM = Problem(Labels(names=("a", "b"), exclusive=True, of_threads=True), None, None)
THREAD = [prepare("今天天氣很好謝謝你的幫忙", "zh"), prepare("白痴", "zh")]


def untrained(base, **changes):
    return Bert.untrained(PROBLEM, settings_for("bert", "full", {"base": str(base), **changes})).eval()


@pytest.mark.parametrize("family", FAMILIES)
def test_the_frozen_and_trained_halves_read_as_the_whole_encoder_does(family, tmp_path):
    network = untrained(write_encoder(tmp_path, family), layers=1)
    network.head.reset_parameters()
    encoded = network.encode(THREAD)
    ids = torch.tensor(encoded.ids)[None]
    options = {"global_attention_mask": (ids == ids[0, 0]).long()} if family == "longformer" else {}
    states = transformers.AutoModel.from_pretrained(tmp_path)(ids, **options).last_hidden_state
    expected = network.head(mean_over(states, ids >= 0))
    torch.testing.assert_close(network([encoded]).logits, expected, atol=0.01, rtol=0)

    network([encoded]).logits.sum().backward()
    moved = {name for name, weight in network.encoder.named_parameters() if weight.grad is not None}
    assert moved and all(".layer.1." in name for name in moved)


@pytest.mark.parametrize("family", FAMILIES)
def test_only_the_lowest_layers_are_kept(family, tmp_path):
    whole, cut = (untrained(write_encoder(tmp_path, family), depth=depth) for depth in (12, 1))
    assert cut.head_maps(THREAD[0]).weights == pytest.approx(whole.head_maps(THREAD[0]).weights[:1], abs=0.01)


def test_longformers_maps_are_a_band_with_the_start_markers_row_and_column(tmp_path):
    weights = untrained(write_encoder(tmp_path, "longformer")).head_maps(THREAD[0]).weights[0, 0]
    assert weights[7].nonzero()[0].tolist() == [0, *range(3, 12)]
    assert (weights[0] > 0).all()


def test_a_long_thread_is_cut_to_the_encoders_positions(tmp_path):
    network = untrained(write_encoder(tmp_path, "longformer"), tokens=4096)
    encoded = network.encode(THREAD * 100)
    assert len(encoded) in (503, 504)
    assert network([encoded]).logits.isfinite().all()
    ends = list(encoded.ids).count(network.shape["end"])
    assert len(THREAD) * 100 - encoded.unread in (ends, ends - 1)
    assert network.encode(THREAD).unread == 0


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_folder_with_a_damaged_file_is_named(tmp_path, file):
    (write_encoder(tmp_path, "bert") / file).write_text("{")
    with pytest.raises(ModelError, match=f"{tmp_path.name} holds no whole encoder"):
        untrained(tmp_path)


def test_a_name_that_the_hub_does_not_give_is_named(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="nobody/nothing is no folder and can't be had"):
        untrained("nobody/nothing")


def test_without_the_library_the_error_has_the_install_line(monkeypatch):
    monkeypatch.setattr("engine.models.hub.files.find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r"pip install .*\[hub\]"):
        untrained("anything")
