"""Loads the public sets from the data folder. None of their data ships with Upstander."""

import json
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from engine.assessments import LABELS
from engine.errors import InputError
from engine.lab.data.dataset import Split, split_by_key
from engine.models.base import ABUSE, CUE_OUTPUTS, OUTPUTS, Example
from engine.readers import read
from engine.text import Span, fold
from engine.threads import Message, Severity, Thread

if TYPE_CHECKING:
    import pandas as pd

VIHSD_CLASSES = ("clean", "offensive", "hate")

HARMLESS = dict.fromkeys(OUTPUTS, False)
OFFENSIVE = {ABUSE: True, "toxic": True, CUE_OUTPUTS["self_harm"]: False}


def sccd(data: Path) -> list[Thread]:
    """Load SCCD's Weibo threads."""
    file = existing(data / "sccd" / "threads.jsonl")
    return list(read(file.read_bytes(), file.name).threads)


def reddit_misogyny(data: Path) -> list[Thread]:
    """Load the Reddit misogyny set as threads.

    Its labels are on posts and comments. A thread with a misogynistic one is `slight`, and any other `none`.
    """
    table = _table(data / "reddit-misogyny" / "final_labels.csv")
    # An entry has a row for each of its labels.
    abusive = set(table.entry_id[table.level_1 == "Misogynistic"])
    threads = []
    for link, rows in table.drop_duplicates("entry_id").groupby("link_id", sort=False):
        messages = tuple(
            Message(id=entry, text=text, author=author, abusive=entry in abusive)
            for entry, text, author in zip(rows.entry_id, rows.body, rows.author, strict=True)
        )
        severity: Severity = "slight" if any(message.abusive for message in messages) else "none"
        threads.append(Thread(id=str(link), platform="reddit", severity=severity, messages=messages))
    return threads


def cold(data: Path) -> Split[Example]:
    """Load COLD's Chinese comments. Its development file is our test part."""
    train, test = (_table(data / "cold" / name) for name in ("train.csv", "dev.csv"))
    return _with_test(
        _offensive(zip(train.TEXT, train.label, strict=True), "zh"),
        _offensive(zip(test.TEXT, test.label, strict=True), "zh"),
    )


def vihsd(data: Path) -> Split[Example]:
    """Load ViHSD's Vietnamese comments.

    Its development file is our test part; offensive and hateful both count as abuse.
    """
    train, test = (_table(data / "vihsd" / name) for name in ("train.csv", "dev.csv"))
    return _with_test(
        _offensive(zip(train.free_text, train.label_id, strict=True), "vi"),
        _offensive(zip(test.free_text, test.label_id, strict=True), "vi"),
    )


def vihsd_training_texts(data: Path) -> list[str]:
    """Return the comments of ViHSD's training file in order, since their rows are their only ids."""
    return list(_table(data / "vihsd" / "train.csv").free_text)


def vihsd_classes(data: Path) -> Split[Example]:
    """Load the same parts as `vihsd`, with each comment in one of `VIHSD_CLASSES`."""
    train, test = (
        [
            Example(
                text=text, language="vi", targets={name: at == label for at, name in enumerate(VIHSD_CLASSES)}
            )
            for text, label in zip(table.free_text, table.label_id, strict=True)
            if text.strip()
        ]
        for table in (_table(data / "vihsd" / name) for name in ("train.csv", "dev.csv"))
    )
    return _with_test(train, test)


def jigsaw(data: Path) -> Split[Example]:
    """Load Jigsaw's English comments.

    Only rows sampled at the natural rate validate and test. Swearing at nobody leaves `abuse` unknown.
    """
    rows: dict[bool, list[Example]] = {True: [], False: []}
    for row in _table(data / "jigsaw" / "train.csv").to_dict("records"):
        labels = {label: bool(row[label]) for label in LABELS}
        targets = labels if any(labels.values()) else HARMLESS
        if labels["insult"] or labels["threat"] or labels["identity_hate"]:
            targets = labels | {ABUSE: True, CUE_OUTPUTS["self_harm"]: False}
        rows[row["sampling"] == "natural"].append(
            Example(text=row["comment_text"], language="en", targets=targets)
        )
    natural = split_by_key(rows[True], _text, validation=0.15, test=0.35)
    return Split([*natural.train, *rows[False]], natural.validation, natural.test)


def toxic_spans(data: Path) -> Split[Example]:
    """Load toxic comments with their toxic characters marked. The set's trial file is our test part."""
    train, test = (_table(data / "toxic-spans" / name) for name in ("tsd_train.csv", "tsd_trial.csv"))
    parts = [
        [
            Example(text=text, language="en", targets=OFFENSIVE, marks=marks)
            for text, offsets in zip(table.text, table.spans, strict=True)
            if (marks := _runs(json.loads(offsets)))
        ]
        for table in (train, test)
    ]
    return Split(parts[0], [], parts[1])


def ja_court(data: Path) -> Split[Example]:
    """Load posts that a Japanese court found to infringe a right, and posts from elsewhere, split by court case.

    Court posts that infringed nothing are often rude all the same, so their `abuse` stays unknown.
    """
    rows = {
        text: (case or text, Example(text=text, language="ja", targets={ABUSE: infringes}))
        for case, text, infringes in ja_court_posts(data)
        if infringes or not case
    }
    split = split_by_key(rows.values(), lambda row: row[0], validation=0.1, test=0.2)
    return Split(*([example for _, example in part] for part in (split.train, split.validation, split.test)))


def ja_court_posts(data: Path) -> list[tuple[str | None, str, bool]]:
    """Return each post's court case (None if it is from elsewhere), its text, and whether it infringed a right."""
    posts: list[tuple[str | None, str, bool]] = []
    for name in ("train_0.json", "test_0.json"):
        columns = json.loads(existing(data / "ja-court" / "experimentdata" / name).read_bytes())
        cases = (None if case == "negative" else str(case) for case in columns["caseID"])
        posts += zip(cases, columns["text"], map(bool, columns["result"]), strict=True)
    return posts


def _offensive(rows: Iterable[tuple[str, int]], language: str) -> list[Example]:
    return [
        Example(text=text, language=language, targets=OFFENSIVE if label else HARMLESS)
        for text, label in rows
        if text.strip()
    ]


def _with_test(rest: list[Example], test: list[Example]) -> Split[Example]:
    """Rows that the test part repeats are left out of training."""
    tested = {_text(example) for example in test}
    split = split_by_key((row for row in rest if _text(row) not in tested), _text, validation=0.07, test=0)
    return Split(split.train, split.validation, test)


def _text(example: Example) -> str:
    return fold(example.text[:200]).strip()


def _runs(offsets: list[int]) -> tuple[Span, ...]:
    groups = (
        [offset for _, offset in run] for _, run in groupby(enumerate(offsets), lambda at: at[1] - at[0])
    )
    return tuple((run[0], run[-1] + 1) for run in groups)


def _table(file: Path) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(existing(file), keep_default_na=False, encoding="utf-8-sig")


def existing(file: Path) -> Path:
    """Return the path of a set's file, or raise an `InputError` if it is missing."""
    if not file.is_file():
        raise InputError("{file} is missing: put that set in the data folder, or leave it out.", file=file)
    return file
