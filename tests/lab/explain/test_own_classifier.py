import json

import pytest
import torch
import transformers

from engine.lab.explain import charts, what_if
from engine.lab.explain.inspect import Excerpt, Inspection, shortened
from engine.lab.explain.what_if import Edit
from engine.models.base import prepare
from engine.privacy.pseudonyms import Pseudonyms
from tests.builders import make_thread
from tests.lab.explain.test_inspecting import svg_texts
from tests.models.tiny_encoders import VOCABULARY, library_logits, write_classifier

TEXTS = ["你這個白痴", "今天天氣很好謝謝你", "噁心的廢物" * 9, "see you at lunch"]
THREAD = make_thread(*TEXTS)
FAMILIES = {
    "bert": {},
    "distilbert": {},
    "longformer": {},
    "gpt2": {"bos_token_id": 2, "eos_token_id": 3},
    "bart": {"decoder_layers": 1, "decoder_attention_heads": 2, "pad_token_id": 0, "eos_token_id": 3},
}


@pytest.mark.parametrize("family", FAMILIES)
def test_any_family_scores_as_the_library_does_and_opens_to_every_method(family, tmp_path):
    write_classifier(tmp_path, ["neither", "hate", "offensive"], family, **FAMILIES[family])
    inspection = Inspection(str(tmp_path), Excerpt(THREAD), {})
    expected = library_logits(tmp_path, TEXTS).softmax(1)[:, 1:].sum(1)
    assert [score.abuse for score in inspection.result.messages] == pytest.approx(expected.tolist(), abs=1e-4)
    assert inspection.unread == {2: "cut_short", 3: "unknown_tokens"}
    assert inspection.methods("abuse") == ["gradients", "occlusion"]
    (sentence,) = inspection.explain("gradients", "abuse", [0]).lines[0]
    assert all(value for _, value in sentence.words)
    maps = inspection.head_maps(0, str)
    assert maps.tokens == ["[CLS]", *TEXTS[0], "[SEP]"]
    assert maps.weights.shape == (2, 2, 7, 7) and maps.weights.sum(axis=3) == pytest.approx(1, abs=1e-4)


def test_gradients_and_occlusion_are_in_log_odds_of_the_labels_chosen_as_abuse(tmp_path):
    write_classifier(tmp_path, ["LABEL_0", "LABEL_1"], initializer_range=0.2)
    assert Inspection(str(tmp_path), Excerpt(THREAD), {}).outputs == ["LABEL_0", "LABEL_1"]
    inspection = Inspection(str(tmp_path), Excerpt(THREAD), {}, abusive=("LABEL_1",))
    whole, without, blank = library_logits(tmp_path, [TEXTS[0], "你這個", "[PAD]" * 5]) @ torch.tensor(
        [-1.0, 1]
    )
    (occluded,), (integrated,) = (
        inspection.explain(method, "abuse", [0]).lines[0] for method in ("occlusion", "gradients")
    )
    assert occluded.words[-1] == ((3, 5), pytest.approx(float(whole - without), abs=1e-3))
    assert sum(value for _, value in integrated.words) == pytest.approx(float(whole - blank), abs=0.15)


def test_a_tokenizer_without_offsets_still_has_its_tokens_placed(tmp_path):
    write_classifier(tmp_path, ["clean", "toxic"])
    (tmp_path / "tokenizer.json").unlink()
    (tmp_path / "vocab.txt").write_text("\n".join(VOCABULARY), encoding="utf-8")
    slow = transformers.BertJapaneseTokenizer(tmp_path / "vocab.txt", subword_tokenizer_type="character")
    slow.save_pretrained(tmp_path)
    scorer = Inspection(str(tmp_path), Excerpt(THREAD), {}).saved.model
    assert not scorer.hub.tokenizer.is_fast
    assert scorer.probe_text([prepare("白痴 白", "zh")]).spans[1:-1, 1:].tolist() == [[0, 1], [1, 2], [3, 4]]


def test_exports_name_the_messages_that_were_not_read(tmp_path):
    thread = make_thread("你這個白痴，真的很噁心", "早安" * 1001, "please leave me alone", "明天見")
    inspection = Inspection("hsan", shortened(Excerpt(thread)), {})
    export = charts.of_words(thread, [inspection.explain("attention", None, [0, 2])], lambda _: [], name=str)
    (record,) = json.loads(export.file("json"))["explanations"]
    assert record["unread"] == [{"number": 2, "why": "cut_short"}, {"number": 3, "why": "language"}]
    assert [message["unread"] for message in record["messages"]] == [None, "language"]
    assert "Messages not read in full (in a language that the model doesn't know): 3." in svg_texts(export)


def test_what_if_exports_its_edit_and_the_change_without_a_hidden_name():
    thread = make_thread("滾開啦垃圾", "王小明你這個噁心的白痴", "明天見")
    before, edit = Inspection("hsan", Excerpt(thread), {}), Edit({1: "王小明謝謝你"}, frozenset([0]))
    after = Inspection("hsan", Excerpt(make_thread("王小明謝謝你", "明天見")), {})
    outcomes, hide = [what_if.outcome_of(edit, before)], Pseudonyms({"a": "王小明"}).hide
    export = what_if.export_of(thread, edit, outcomes, plain=hide, name=str)
    record = json.loads(export.file("json"))
    assert record["edits"] == [
        {"number": 1, "was": "滾開啦垃圾", "now": None},
        {"number": 2, "was": "[Person 1]你這個噁心的白痴", "now": "[Person 1]謝謝你"},
    ]
    (model,) = record["models"]
    assert model["change"] == pytest.approx(after.expected_grade - before.expected_grade, abs=1e-4)
    assert [(one["number"], one["after"]["flagged"]) for one in model["messages"]] == [(2, False)]
    texts = svg_texts(export)
    assert "Message 1, “滾開啦垃圾”, is dropped." in texts and "小明" not in "".join(texts)
