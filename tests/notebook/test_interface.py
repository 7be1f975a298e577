import ast
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lxml import html

import engine
from tests.builders import make_thread
from tests.cases import thread_file

INSULT, GREETING = "你這個噁心的白痴", "謝謝你的幫忙"
CHAT = make_thread(
    "here are my notes",
    "Tess you are an ugly freak and everyone hates you",
    "haha so true",
    "please stop",
    authors=["Tess", "Bram", "Cleo", "Tess"],
)
LABELLED = pd.DataFrame(
    {
        "text": ["hi, all", "you idiot", "idiot proof", "go away"],
        "abusive": [0, 1, 0, 1],
        "boy": [1, 1, 0, 0],
    },
    index=list("abcd"),
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def chat_file(tmp_path):
    (file := tmp_path / "chat.jsonl").write_bytes(thread_file(CHAT))
    return file


def test_each_string_or_row_stands_alone_and_a_blank_one_keeps_its_place():
    texts = [GREETING, "", f" {INSULT}\r\n"]
    frame = pd.DataFrame({"comment": [GREETING, None, texts[2]], "group": "8B"}, index=[5, 7, 9])
    for given, ids in ((texts, "012"), (frame, "579"), (frame["comment"], "579")):
        rows = engine.to_frame(engine.score(given))
        assert (list(rows.id), list(rows.thread), list(rows.text)) == (list(ids), list(ids), texts)
        assert list(rows.flagged) == [False, None, True]
    (result,) = engine.score(INSULT)
    assert isinstance(result, engine.Assessment) and result.messages[0].flagged


def test_a_frame_with_threads_gives_what_the_command_prints(upstander, chat_file):
    rows = [
        {"case": "t1", "id": one.id, "who": one.author, "said": one.text, "time": one.time}
        for one in CHAT.messages
    ]
    results = engine.score(pd.DataFrame(rows[::-1]), columns={"text": "said"})
    (record,) = upstander("score", chat_file, "--json").records
    assert json.loads(engine.to_frame(results, level="thread").to_json(orient="records")) == [record]
    messages = engine.to_frame(results).drop(columns=["thread", "author", "text"])
    assert json.loads(messages.to_json(orient="records")) == record["messages"]
    assert list(engine.to_frame([])) == list(engine.to_frame(results))


def test_an_unclear_date_is_settled_by_the_argument_that_the_error_names(tmp_path):
    (file := tmp_path / "chat.txt").write_text("03/04/2024, 21:05 - Jo: hello")
    with pytest.raises(engine.UpstanderError, match='day_order="dmy"'):
        engine.read(file)
    assert [engine.read(file, day_order=one)[0].messages[0].time.month for one in ("dmy", "mdy")] == [4, 3]


def test_an_assessment_draws_its_attention_with_text_as_text():
    text = f'{INSULT} <img src="http://x.invalid/a.png"><script>f**k</script> $1 $2'
    thread = make_thread(text, authors=["<i>Bram"], title="</small><u>")
    page = html.fromstring(engine.score(thread)[0]._repr_html_())
    assert {element.tag for element in page.iter()} == {"div", "b", "small", "table", "tr", "td", "span"}
    assert [cell.text_content() for cell in page.iter("td")][:2] == ["<i>Bram", text]
    words = engine.score(thread, explain=True)[0].messages[0].sentences[0].words
    assert next(page.iter("span")).get("title") == f"attention {words[0].attention:.2f}"
    assert "tex2jax_ignore" in page.get("class")


def test_roles_are_the_command_s_even_after_the_package_of_that_name_is_imported(upstander, chat_file):
    expected = upstander("roles", chat_file, "--json").records
    for given in (chat_file, engine.read(chat_file)):
        assert json.loads(engine.roles(given).to_json(orient="records")) == expected


def rude(text):
    return 0.9 if "idiot" in text.lower() else 0.2


@pytest.mark.parametrize(
    "function",
    [
        rude,
        lambda text: "idiot" in text,
        lambda text: {"toxic": rude(text), "sad": 0.5},
        lambda texts: [rude(text) for text in texts],
        lambda texts: np.array([[1 - rude(text), rude(text)] for text in texts]),
        lambda texts: [{"label": "toxic" if rude(text) > 0.5 else "neutral", "score": 0.8} for text in texts],
        pd.DataFrame({"score": [0.2, 0.9, 0.9, 0.2]}, index=list("dcba")),
    ],
)
def test_a_function_of_a_text_or_a_list_is_compared_and_sliced(function):
    table = engine.compare(LABELLED, {"mine": function}, slices="boy")
    assert table[["model", "slice", "count", "accuracy"]].to_numpy().tolist() == [
        ["mine", "all", 4, 0.5],
        ["mine", "0", 2, 0],
        ["mine", "1", 2, 1],
    ]


def test_our_own_frame_as_predictions_gives_our_own_figures():
    predictions = engine.to_frame(engine.score(LABELLED))
    with pytest.warns(UserWarning, match="no interval or test"):
        ours, again = engine.compare(LABELLED, "hsan-encoder", predictions=predictions).itertuples()
    assert (again.accuracy, again.auc_of_abuse) == (ours.accuracy, ours.auc_of_abuse)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: engine.score(None), "`threads` must be strings, a DataFrame"),
        (lambda: engine.score(["hi", 3]), "and is 3"),
        (lambda: engine.score(Path("chat.txt")), r"engine.read\(path\)"),
        (lambda: engine.score(engine.Thread(id="t", messages=("hi",))), "a tuple of `Message`"),
        (
            lambda: engine.score("hi", model=rude),
            "`model` must be a model's name or folder, and is a function",
        ),
        (lambda: engine.score(pd.DataFrame({"a": ["x"], "b": ["y"]})), r"choose one \(columns="),
        (lambda: engine.score(LABELLED, columns="text"), "`columns` must be a dict"),
        (lambda: engine.score(engine.Message(id=1, text="hi")), "`Message.id` must be a string"),
        (lambda: engine.score(engine.Message(id="1", text="hi", time="9:05")), "`Message.time` must be"),
        (lambda: engine.score(engine.Thread(id=1, messages=())), "`Thread.id` must be a string"),
        (lambda: engine.score(pd.DataFrame({"text": ["hi"], "time": "03/04/2024"})), "pandas.to_datetime"),
        (lambda: engine.read("chat.txt", day_order="uk"), "`day_order` must be"),
        (lambda: engine.read(["chat.txt"]), "`files` must be a file's path"),
        (lambda: engine.read("chat\0.txt"), "`files` must be a file's path, and is 'chat.x00"),
        (lambda: engine.score("hi", model=Path("a\0")), "`model` must be"),
        (lambda: engine.roles("chat\0.txt"), "`threads` must be a file's path"),
        (lambda: engine.compare("data\0.csv"), "`data` must be a file's path"),
        (lambda: engine.compare(LABELLED, "a\0"), "`models` must be"),
        (lambda: engine.compare(LABELLED, predictions="a\0", out="b.csv"), "`predictions` must be"),
        (lambda: engine.compare(LABELLED, rude, out="a\0.csv"), "`out` must be a file's path"),
        (lambda: engine.to_frame(["hi"]), "what `engine.score` returns"),
        (lambda: engine.to_frame([], "word"), "'message' or 'thread'"),
        (lambda: engine.roles(LABELLED), "Roles need a conversation"),
        (lambda: engine.roles([CHAT], seed=-1), "`seed` must be a whole number"),
        (lambda: engine.compare(["hi", "you"]), "`data` must be a labelled DataFrame"),
        (lambda: engine.compare(LABELLED[["text"]], rude), "has no labelled"),
        (lambda: engine.compare(LABELLED, 3), "`models` must be"),
        (lambda: engine.compare(LABELLED, len), "len gave 7 for a, where a score from 0 to 1"),
        (lambda: engine.compare(LABELLED, lambda text: 1 / 0), "raised ZeroDivisionError"),
        (lambda: engine.compare(LABELLED, lambda text: "mean"), r"\(label_map=\{THEIRS: OURS\}\)"),
    ],
)
def test_a_wrong_argument_gets_our_own_error(call, cause):
    with pytest.raises(engine.UpstanderError, match=cause):
        call()


def test_the_example_notebook_runs_offline_and_shows_something_in_every_cell(tmp_path, monkeypatch):
    notebook = json.loads((Path(__file__).parents[2] / "examples/first_steps.ipynb").read_bytes())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("socket.socket.connect", None)
    names, shown = {}, []
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
        *steps, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(steps, []), "cell", "exec"), names)
        shown.append(eval(compile(ast.Expression(last.value), "cell", "eval"), names)._repr_html_())
    assert "attention" in shown[0] and "Tess" in shown[3] and "word_list" in shown[4]
    assert r"word\_list & " in (tmp_path / "tables.tex").read_text(encoding="utf-8")
