from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.export.spreadsheets import to_xlsx
from engine.lab.data.dataset import count_seen, dataset_of, note_seen
from engine.lab.data.sources import DataSource, open_sheet
from engine.lab.training.train import trials
from engine.models.base import Corpus
from tests.builders import make_thread
from tests.tiny_models import separable_threads


def sheet(text, *labels, **options):
    content = text if isinstance(text, bytes) else text.encode()
    return DataSource(name="rows.csv", content=content, labels=labels, **options).load()


def answers(data):
    return {item.thread.messages[0].text: set(item.labels) for item in data.items}


def test_the_split_is_seven_one_two_in_each_class_whatever_the_ids_and_order():
    threads = separable_threads(80)
    data = dataset_of(threads)
    split = data.split(3)
    assert [data.balance(part)["serious"] for part in (split.train, split.validation, split.test)] == [
        28,
        4,
        8,
    ]
    renamed = dataset_of([replace(thread, id="same") for thread in reversed(threads)])
    assert {item.key for item in renamed.split(3).test} == {item.key for item in split.test}
    assert {item.key for item in data.split(4).test} != {item.key for item in split.test}


@pytest.mark.parametrize("task", ["threads", "messages"])
def test_a_thread_and_its_copies_are_never_split_apart(task):
    threads = separable_threads(20)
    split = dataset_of(threads + [replace(one, id=f"{one.id} again") for one in threads], task).split(0)
    parts = [
        {item.thread.id.partition("/")[0].removesuffix(" again") for item in part}
        for part in (split.train, split.validation, split.test)
    ]
    assert all(parts) and sum(map(len, parts)) == 20


@pytest.mark.parametrize(
    "content",
    [
        "text,insult,threat\nHi  ＡＬＬ,0,0\nIdiot,1,0\nI'll get you,1,1\n",
        "My labels\n\ntext;insult;threat\r\nHi  ＡＬＬ;;\r\nIdiot;x;\r\nI'll get you;Yes;X".encode("utf-16"),
        to_xlsx(
            ["Text", "insult", "threat"], [["Hi  ＡＬＬ", 0, 0], ["Idiot", 1, 0], ["I'll get you", 1, 1]]
        ),
    ],
    ids=["plain", "ticked", "workbook"],
)
def test_columns_of_yes_and_no_read_alike_however_they_are_saved(content):
    data = sheet(content, "insult", "threat")
    assert answers(data) == {"Hi  ＡＬＬ": set(), "Idiot": {"insult"}, "I'll get you": {"insult", "threat"}}
    assert not data.exclusive
    assert open_sheet(content if isinstance(content, bytes) else content.encode(), "f").outline().labels == [
        "insult",
        "threat",
    ]


def test_one_column_holds_classes_or_several_labels_or_a_flag():
    classes = sheet("text,kind\na,Hate \nb,hate\nc,spam\nd,\n", "kind")
    assert (classes.exclusive, answers(classes)) == (True, {"a": {"hate"}, "b": {"hate"}, "c": {"spam"}})
    several = sheet("text,kind\na,hate; spam\nb,\n", "kind")
    assert (several.exclusive, answers(several)) == (False, {"a": {"hate", "spam"}, "b": set()})
    assert answers(sheet("text,label\na,1\nb,0\nc,\n", "label")) == {"a": {"abuse"}, "b": set()}


@pytest.mark.parametrize(
    ("content", "labels", "cause"),
    [
        ("text,a,b\nhi,1,maybe\n", ("a", "b"), "“maybe” for b in row 2"),
        ("text,a\nhi,1\n", ("c",), "has no column “c”"),
        ("words,a\nhi,1\n", ("a",), "no known column of messages"),
        ("text,a\nhi, there,1\nho,0\nhu,1\n", ("a",), "not a table with one cell under each heading"),
        ("text,a\n" + "".join(f"hi,kind {n}\n" for n in range(51)), ("a",), "51 different labels"),
        ("text,a\n" + "x" * 100_001 + ",1\n", ("a",), "100,000"),
    ],
    ids=["value", "label", "text", "cells", "classes", "length"],
)
def test_a_sheet_that_can_t_be_used_says_why(content, labels, cause):
    with pytest.raises(InputError, match=cause):
        sheet(content, *labels)


def test_overlap_is_found_in_a_retyped_or_longer_copy_but_not_in_stock_phrases(tmp_path):
    lines = ["Did you see what she wore", "Everyone was laughing at her", "ok", "哈哈"]
    assert count_seen([], tmp_path) is None
    note_seen(Corpus(train=[make_thread(*lines)], validation=[]), tmp_path)
    assert count_seen([make_thread(*map(str.upper, lines), "And then it went on")], tmp_path) == 1
    assert count_seen([make_thread("ok", "哈哈", "Something else entirely")], tmp_path) == 0


def test_the_search_covers_the_paper_s_grid_or_a_seeded_sample_of_it():
    whole = trials("han", {}, most=6, seed=0)
    assert {tuple(point.values()) for point in whole} == {
        (r, h) for r in (1e-3, 1e-4, 1e-5) for h in (300, 500)
    }
    assert trials("han", {"hidden": 8}, most=6, seed=0) == [{"learning_rate": r} for r in (1e-3, 1e-4, 1e-5)]
    assert len(sample := trials("svm", {}, most=4, seed=1)) == 4 and sample == trials(
        "svm", {}, most=4, seed=1
    )


def receipt_of(data):
    return "\n".join(map(str, data.receipt.lines()))


def test_an_upload_s_receipt_counts_what_is_broken_or_has_no_label():
    whole = '{"id": "a", "severity": "none", "messages": [{"text": "hi"}]}\n'
    threads = sheet(whole + '{"id": "b", "mess\n{"id": "c", "messages": [{"text": "ho"}]}\n')
    assert len(threads.items) == 1
    assert "Broken records skipped: 1 (line or record 2)" in receipt_of(threads)
    assert "without a label, left out: 1" in receipt_of(threads)
    rows = receipt_of(sheet("text,insult\nhi,0\nidiot,1\n,1\nhm,\n", "insult"))
    assert "without text skipped: 1" in rows and "without a label, left out: 1" in rows


@pytest.mark.parametrize("labels", [(), ("abusive",)])
@pytest.mark.parametrize(
    ("heading", "values", "columns", "groups"),
    [
        ("group", 2, {}, 120),
        ("Topic", 12, {}, 120),
        ("topic", 60, {}, 60),
        ("group", 2, {"thread": "group"}, 2),
        ("thread", 4, {}, 4),
        ("thread", 4, {"thread": ""}, 120),
    ],
)
def test_a_few_categories_are_not_taken_for_threads(labels, heading, values, columns, groups):
    rows = "".join(f"line {n},{n % 2},g{n % values}\n" for n in range(120))
    data = sheet(f"text,abusive,{heading}\n{rows}", *labels, columns=columns)
    assert len({item.group for item in data.items}) == groups
