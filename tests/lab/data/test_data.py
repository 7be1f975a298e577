import json
from collections import Counter
from random import Random

import pytest

from engine.errors import InputError
from engine.lab.data import corpora
from engine.lab.data.augmentation import chat_variation
from engine.lab.data.dataset import thread_folds
from engine.lab.data.public import public_dataset
from engine.lab.data.recipes import load_recipe
from engine.lab.data.school import KINDS, school_lines
from engine.models.base import Example
from tests.builders import make_thread


def test_folds_test_each_thread_once_and_never_one_that_they_trained_on():
    threads = [make_thread("好", id=str(n), severity=("none", "serious")[n % 2]) for n in range(100)]
    folds = thread_folds(threads)
    assert sorted(int(thread.id) for fold in folds for thread in fold.test) == list(range(100))
    for fold in folds:
        assert (len(fold.train), len(fold.validation), len(fold.test)) == (70, 10, 20)
        assert len({thread.id for thread in (*fold.train, *fold.validation, *fold.test)}) == 100


def test_school_examples_cover_every_kind_in_five_written_languages():
    lines = school_lines()
    counts = Counter((line.written_in, line.kind) for line in lines.train)
    assert set(counts) == {(one, kind) for one in ("en", "ja", "vi", "zh-Hans", "zh-Hant") for kind in KINDS}
    assert not any("[[" in line.example.text or "]]" in line.example.text for line in lines.train)
    assert {line.example.text for line in lines.train}.isdisjoint(line.example.text for line in lines.test)


def test_marks_index_the_line_without_its_brackets():
    lines = school_lines()
    text = "tan học ra cổng trường gặp t, m ko xong đâu"
    (example,) = (
        one.example for one in (*lines.train, *lines.validation, *lines.test) if one.example.text == text
    )
    assert [text[start:end] for start, end in example.marks] == ["ra cổng trường gặp t", "m ko xong đâu"]


def test_a_varied_line_keeps_its_mark_on_the_same_word():
    vary = chat_variation([Example(text="see you at lunch", language="en", targets={})])
    example = Example(text="what a kkk lol", language="en", targets={}, marks=((7, 10),))
    varied = [vary(example, Random(seed)) for seed in range(100)]
    assert {one.text[slice(*one.marks[0])] for one in varied} == {"kkk"}
    assert any(one.text.startswith("see") for one in varied)


def test_a_row_that_the_test_file_repeats_is_not_trained_on(tmp_path):
    (tmp_path / "vihsd").mkdir()
    (tmp_path / "vihsd/train.csv").write_text(
        "free_text,label_id\nHay quá,0\nnull,0\nđồ ngốc,2\n", encoding="utf-8"
    )
    (tmp_path / "vihsd/dev.csv").write_text("free_text,label_id\nhay quá,0\n", encoding="utf-8")
    split = corpora.vihsd(tmp_path)
    learned = {one.text: one.targets["abuse"] for one in (*split.train, *split.validation)}
    assert learned == {"null": False, "đồ ngốc": True}


def test_the_posts_of_one_court_case_are_one_group(tmp_path):
    (folder := tmp_path / "ja-court/experimentdata").mkdir(parents=True)
    for name, texts in (("train_0", "あいう"), ("test_0", "えおか")):
        columns = {"caseID": [7, 7, "negative"], "text": list(texts), "result": [1, 1, 0]}
        (folder / f"{name}.json").write_text(json.dumps(columns))
    groups = Counter(item.group for item in public_dataset("ja-court", tmp_path).items)
    assert sorted(groups.values()) == [1, 1, 4]


def test_a_missing_or_unknown_set_is_named(tmp_path):
    with pytest.raises(InputError, match=r"threads\.jsonl is missing"):
        load_recipe("hsan", tmp_path)
    with pytest.raises(InputError, match="those are: school, contrasts, cold"):
        load_recipe("hsan-encoder", tmp_path, without=["colt"])
