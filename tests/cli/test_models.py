import json
from dataclasses import replace

import pytest

from engine.models.registry import MODELS
from tests.builders import make_thread
from tests.cases import DISTRESS, scoring_by_words, thread_file
from tests.tiny_models import separable_threads

PILE_ON = make_thread(
    "我今天把畫放上來了，請大家看看",
    "你這個白痴，畫得真噁心",
    "醜八怪還敢發文，垃圾",
    "腦殘廢物，滾出去",
    "不要臉的東西，真的很賤",
    "智障一個，看了就想吐",
    "傻逼，閉嘴吧你",
    id="pile-on",
)
FRIENDLY = make_thread("週末要不要一起去圖書館？", "好啊，幾點見", "謝謝你們，太開心了", id="friendly")


@pytest.fixture
def write(tmp_path):
    def write(*threads, name="threads.jsonl"):
        (tmp_path / name).write_bytes(thread_file(*threads))
        return tmp_path / name

    return write


def test_models_lists_the_whole_registry_with_one_default(upstander):
    records = upstander("models", "--json").records
    assert [record["name"] for record in records] == list(MODELS)
    assert sum(record["default"] for record in records) == 1


def test_the_table_calls_a_chat_without_a_title_after_its_file(upstander, tmp_path):
    (file := tmp_path / "WhatsApp Chat with Year 8.txt").write_text(
        "13/03/2024, 21:05 - Mia: see you at lunch"
    )
    assert upstander("score", file).out.splitlines()[1].startswith("Year 8  none")


def test_score_prints_the_documented_fields_in_input_order_and_stores_nothing(
    upstander, write, workspace_folder
):
    friendly, pile_on = upstander(
        "score", write(FRIENDLY, replace(PILE_ON, platform="weibo")), "--json"
    ).records
    assert set(pile_on) == {
        *("id", "format_version", "model", "language", "assessment", "severity", "probabilities"),
        *("priority", "urgent", "target", "episodes", "reasons", "messages"),
    }
    assert set(pile_on["messages"][0]) == {"id", "abuse", "flagged", "cues", "stance", "aimed_at", "labels"}
    assert (friendly["id"], friendly["severity"], friendly["assessment"]) == ("friendly", "none", "validated")
    assert pile_on["severity"] != "none" and pile_on["priority"] > friendly["priority"]
    (reason,) = (reason for reason in pile_on["reasons"] if reason["code"] == "pile_on")
    assert reason["text"] == "6 people wrote abusive messages."
    assert reason["message_ids"] == ["m2", "m3", "m4", "m5", "m6", "m7"]
    assert not workspace_folder.exists()


@pytest.mark.parametrize("model", ["hsan-encoder", "hsan"])
def test_explain_points_at_the_insult_in_the_unchanged_text(upstander, write, model):
    text = "ＯＫ https://a.example/x 今天天氣不錯，你這個腦殘"
    thread = make_thread("早安", text, "明天見")
    (record,) = upstander("score", write(thread), "--json", "--explain", "--model", model).records
    weather, insult = record["messages"][1]["sentences"]
    assert text[insult["start"] : insult["end"]] == "你這個腦殘"
    assert insult["attention"] > weather["attention"]
    for weight in ("attention", "attribution"):
        top = max(weather["words"] + insult["words"], key=lambda word: word[weight])
        assert text[top["start"] : top["end"]] == "腦殘"


@pytest.mark.parametrize("model", ["hsan-encoder", "hsan"])
def test_long_threads_and_long_messages_are_read_to_the_end(upstander, write, model):
    thread = make_thread(
        *[f"第{number}題的答案是什麼" for number in range(450)],
        "今天天氣很好。" * 294 + "你這個噁心的白痴廢物",
    )
    (record,) = upstander("score", write(thread), "--json", "--model", model).records
    assert [message["id"] for message in record["messages"] if message["flagged"]] == ["m451"]


def test_a_language_that_the_model_does_not_know_is_not_assessed(upstander, write):
    file = write(make_thread("you are such a loser", "nobody wants you here"))
    (record,) = upstander("score", file, "--json", "--model", "hsan").records
    assert (record["assessment"], record["language"]) == ("not_assessed", "en")
    assert record["severity"] is record["priority"] is record["messages"][0]["abuse"] is None
    assert "not assessed" in upstander("score", file, "--model", "hsan").out


def test_the_table_ranks_threads_and_prints_titles_as_they_are(upstander, write):
    out = upstander("score", write(FRIENDLY, replace(PILE_ON, title="[bold]x[/bold]\x1b[2J"))).out
    assert out.index("[bold]x[/bold]") < out.index("friendly")
    assert "\x1b" not in out


def test_the_table_names_the_target_and_never_leaves_none_beside_a_danger_cue(upstander, write):
    file = write(make_thread("hi", "idiot", authors=["Mei", "Bo"]), make_thread(DISTRESS, id="t2"))
    with scoring_by_words():
        out = upstander("score", file).out
    assert "One person attacked Mei." in out
    assert ("possible danger" in out, "none" in out) == (True, False)


def test_a_model_trained_on_severities_alone_scores_and_evaluates(upstander, write, tmp_path):
    train = write(*separable_threads(message_labels=False), name="train.jsonl")
    assert upstander("train", "hsan", train, "--out", tmp_path / "own", "--preset", "quick").code == 0
    card = json.loads((tmp_path / "own/card.json").read_text(encoding="utf-8"))
    assert (card["languages"], card["data"][0]["source"]) == (["zh"], "train.jsonl")
    assert not (tmp_path / "own/checkpoints").exists()
    records = upstander(
        "evaluate", write(*separable_threads(10, seed=1)), "--model", tmp_path / "own", "--json"
    ).records
    assert {record["figure"]: record["value"] for record in records}["bullying_or_not_macro_f1"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("score", "{file}", "--model", "hsam"), "hsam is neither"),
        (("score", "{file}", "--model", "{folder}"), "holds no model"),
        (("evaluate", "{file}", "--model", "svm"), "needs `severity` or `abusive`"),
        (("train", "svm", "{file}", "--out", "{folder}/new"), "no thread with a severity"),
        (("train", "hsam", "{labelled}", "--out", "{folder}/new"), "hsam is not a model"),
        (("train", "svm", "{labelled}", "--out", "{folder}"), "holds other files"),
        (("train", "svm", "{labelled}", "--out", "{folder}/new", "--preset", "fast"), "fast is not a preset"),
        (
            ("train", "hsan-encoder", "{labelled}", "--out", "{folder}/new", "--base", "{folder}"),
            "holds no BERT",
        ),
        (("train", "svm", "--out", "{folder}/new"), "Give either"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(upstander, write, tmp_path, arguments, cause):
    paths = {
        "file": write(FRIENDLY),
        "labelled": write(*separable_threads(), name="l.jsonl"),
        "folder": tmp_path,
    }
    result = upstander(*(argument.format(**paths) for argument in arguments))
    assert result.code == 2
    assert cause in result.err.splitlines()[-1]


@pytest.mark.parametrize(
    "theirs",
    [
        ["checkpoints/epoch1.pt"],
        ["checkpoints/0123456789ab/notes.txt"],
        ["README.md", "checkpoints/0123456789ab/words.safetensors"],
        ["card.json", "config.json"],
    ],
)
def test_training_leaves_another_project_s_folder_alone(upstander, write, tmp_path, theirs):
    files = [tmp_path / "project" / name for name in theirs]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("{}")
    result = upstander("train", "svm", write(*separable_threads()), "--out", tmp_path / "project")
    assert (result.code, "holds other files" in result.err) == (2, True)
    assert {file.read_text() for file in files} == {"{}"}


def test_training_replaces_its_own_model_but_not_a_readme_that_someone_wrote(upstander, write, tmp_path):
    command = ("train", "svm", write(*separable_threads()), "--out", tmp_path / "own", "--preset", "quick")
    assert [upstander(*command).code for _ in range(2)] == [0, 0]
    (readme := tmp_path / "own" / "README.md").write_text("Our notes")
    assert (upstander(*command).code, readme.read_text()) == (2, "Our notes")
