import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from engine.casework.retention import delete_cases
from engine.errors import InputError
from engine.lab.data.sources import DataSource
from engine.lab.explain import charts, vocabulary
from engine.lab.explain.charts import head_chart, vocabulary_chart
from engine.lab.explain.inspect import (
    ATTENTION_PAIRS,
    Excerpt,
    Inspection,
    edited,
    first_rival,
    models_to_inspect,
    shortened,
    typed_thread,
)
from engine.privacy.pseudonyms import Pseudonyms
from engine.threads import Profile
from engine.workspace import jobs
from engine.workspace.models import own_folder
from tests.builders import make_thread
from tests.cases import add, thread_file
from tests.models.test_messages import corpus_of, fit, saved
from tests.tiny_models import CRUEL, KIND, separable_threads

THREAD = make_thread(KIND[0], "王小明你這個噁心的白痴 <b>&\x0b", "？！", "滾開啦垃圾")
HIDE = Pseudonyms({"a": "王小明"}).spans


def inspect(model="hsan", thread=THREAD):
    return Inspection(model, Excerpt(thread), {})


def svg_texts(export):
    return [element.text for element in ElementTree.fromstring(export.file("svg")).iter() if element.text]


def test_a_fresh_install_has_a_softmax_model_to_set_beside_the_default():
    assert models_to_inspect()[0] == first_rival("han", "ja") == "hsan-encoder"
    scores = inspect(first_rival("hsan-encoder", "zh")).result.messages
    assert sum(one.attention for score in scores for one in score.sentences) == pytest.approx(1)


@pytest.mark.parametrize("language", ["zh", "en"])
def test_a_bundled_pair_differs_in_its_attention_alone(language):
    names = ATTENTION_PAIRS[language]
    assert [first_rival(name, language) for name in names] == list(reversed(names))
    squashing, softmax = (inspect(name).saved for name in names)
    ours, theirs = squashing.model.classifier, softmax.model.classifier
    assert (ours.attention.normalised, theirs.attention.normalised) == (False, True)
    assert (ours.settings, ours.shape) == (theirs.settings, theirs.shape)
    assert squashing.card.training["seed"] == softmax.card.training["seed"]
    assert squashing.card.languages == softmax.card.languages == (language,)


@pytest.mark.parametrize(
    ("model", "output", "methods"),
    [
        ("hsan", None, ["attention", "contribution", "gradients", "occlusion"]),
        ("hsan", "abuse", ["attention", "contribution", "gradients", "occlusion"]),
        ("hsan-encoder", "insult", ["attention", "occlusion"]),
        ("han", None, ["attention", "gradients", "occlusion"]),
        ("han", "abuse", []),
        ("svm", None, ["occlusion"]),
    ],
)
def test_every_method_that_fits_a_model_explains_the_chosen_messages(model, output, methods):
    inspection = inspect(model)
    assert inspection.methods(output) == methods
    for method in methods:
        shares = []
        explanation = inspection.explain(
            method, output, [3, 2], lambda done, total, shares=shares: shares.append(done / total)
        )
        (line,), (wordless,) = explanation.lines.values()
        assert "".join(THREAD.messages[3].text[slice(*span)] for span, _ in line.words) == "滾開啦垃圾"
        assert any(value for _, value in line.words) and not wordless.words
        assert shares == sorted(shares) and 0 < shares[-1] <= 1
        assert inspection.explain(method, output, [2]).faithfulness.verdict == "untested"


@pytest.mark.parametrize("method", ["attention", "contribution", "gradients", "occlusion"])
def test_the_insults_explain_a_messages_abuse_better_than_chance(method):
    thread = make_thread(f"{KIND[0]}，{KIND[2]}，{CRUEL[1]}，{KIND[3]}")
    assert inspect(thread=thread).explain(method, "abuse", [0]).faithfulness.verdict == "better"


def test_the_workspaces_own_model_of_message_labels_is_explained_label_by_label():
    corpus = corpus_of([(), ("insult",), ("weather",), ("insult", "weather")], exclusive=False)
    saved("han", fit("han", corpus), own_folder("mine"))
    inspection = inspect("mine", make_thread("明天", "週末 白痴 天氣"))
    assert "mine" in models_to_inspect() and inspection.expected_grade is None
    assert inspection.outputs == ["insult", "weather", "film"] and inspection.ranking("insult") == [1, 0]
    assert len(inspection.explain("attention", "insult", [1]).lines[1]) == 3
    for method in ("gradients", "occlusion"):
        for label, span in (("insult", (3, 5)), ("weather", (6, 8))):
            words = [word for line in inspection.explain(method, label, [1]).lines[1] for word in line.words]
            assert max(words, key=lambda word: word[1])[0] == span


def test_what_is_remembered_holds_no_text_and_belongs_to_one_thread():
    before = inspect()
    before.explain("occlusion", None, [1])
    assert "白痴" not in repr(before.memory)
    after = before.on(edited(THREAD, {1: KIND[1]}, {3}))
    assert [message.text for message in after.thread.messages] == [KIND[0], KIND[1], "？！"]
    assert after.expected_grade < before.expected_grade
    assert not before.on(edited(THREAD, {}, range(4))).readable


def test_a_long_message_is_cut_and_counted_and_too_many_lines_are_refused():
    excerpt = shortened(Excerpt(make_thread("a" * 2001, "b" * 2000)))
    assert (excerpt.cut, [len(message.text) for message in excerpt.thread.messages]) == ({"m1"}, [2000, 2000])
    with pytest.raises(InputError, match="at most 400"):
        typed_thread("a\n" * 401)


def test_typed_lines_have_authors_only_if_each_begins_with_a_name():
    chat, plain = typed_thread("Tess: hi\n\n阿虎：滾"), typed_thread("Note: hi\nbye")
    assert [(one.author, one.text) for one in chat.messages] == [("Tess", "hi"), ("阿虎", "滾")]
    assert [(one.author, one.text) for one in plain.messages] == [(None, "Note: hi"), (None, "bye")]


def test_exports_hold_the_words_as_text_and_no_hidden_name():
    explanations = [inspect().explain(method, None, [1, 2]) for method in ("attention", "contribution")]
    export = charts.of_words(THREAD, explanations, HIDE, name=str)
    texts = svg_texts(export)
    assert texts.count("白痴") == texts.count("[Person 1]") == 2 and "小明" not in "".join(texts)
    assert export.file("png").startswith(b"\x89PNG")
    attention, contribution = json.loads(export.file("json"))["explanations"]
    assert "小明" not in export.file("json").decode()
    assert attention["messages"][0]["text"] == "[Person 1]你這個噁心的白痴 <b>&\x0b"
    assert contribution["faithfulness"]["top"]["sufficiency"] == explanations[1].faithfulness.top.sufficiency


def test_head_maps_are_of_the_text_with_names_hidden():
    inspection = inspect("hsan-encoder")
    maps = inspection.head_maps(1, Pseudonyms({"a": "王小明"}).hide)
    export = charts.of_heads(inspection, 1, maps, head_chart(maps.tokens, maps.weights[0, 0]), "Layer 1")
    record = json.loads(export.file("json"))
    assert "王" not in "".join(record["tokens"]) and sum(record["weights"][5][11][2]) == pytest.approx(
        1, abs=0.01
    )
    assert svg_texts(export).count("<s>") == 2


def test_a_labelled_sets_most_attended_words_are_found_for_each_severity(inline_jobs):
    threads = [*separable_threads(6), make_thread("너 진짜 못생겼다", id="korean", severity="none")]
    source = DataSource(name="set.jsonl", content=thread_file(*threads))
    attended = vocabulary.result_of(vocabulary.start_on_data("hsan", source, source.load()))
    none, serious = groups = attended.groupings[vocabulary.BY_LABEL]
    assert (none.name, none.threads, serious.name, serious.threads, attended.unread) == (
        "none",
        3,
        "serious",
        3,
        1,
    )
    assert serious.words[0].word in "".join(CRUEL) and serious.words[0].score > none.words[0].score
    texts = svg_texts(charts.of_vocabulary(attended, vocabulary_chart(groups, 5)))
    assert (
        serious.words[0].word in texts and "Not read in full by hsan (not assessed): threads korean." in texts
    )


def test_the_stored_cases_words_leave_out_names_and_go_with_a_deleted_case(inline_jobs):
    with pytest.raises(InputError, match="No thread is stored"):
        vocabulary.start_on_cases("hsan")
    messages = tuple(replace(message, author="a") for message in THREAD.messages)
    (case_id,) = add(replace(THREAD, messages=messages, profiles={"a": Profile(name="王小明")})).new
    attended = vocabulary.result_of(vocabulary.start_on_cases("hsan"))
    (group,) = attended.groupings[vocabulary.BY_GRADE]
    words = [word.word for word in group.words]
    assert "白痴" in words and "小明" not in "".join(words)
    delete_cases([case_id], who="Kim")
    assert not jobs.list_jobs(vocabulary.KIND)
