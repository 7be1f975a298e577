"""Loads the public sets of real chat and distress, and joins the project's own labels to them by id."""

import csv
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from engine.assets import ASSETS
from engine.lab.data.corpora import HARMLESS, OFFENSIVE, existing
from engine.lab.data.dataset import Split, split_by_key
from engine.lab.data.school import KINDS
from engine.models.base import ABUSE, CUE_OUTPUTS, Example

# Ordinary talk, in which an urgent alarm is nearly always false. open2ch is often rude, and stands apart.
HARMLESS_CHATS = ("ja-group-chat", "lccc", "ubuntu-irc", "goemotions")
CHATS = (*HARMLESS_CHATS, "open2ch")

_NO_CUE = dict.fromkeys(CUE_OUTPUTS.values(), False)
_SELF_HARM = CUE_OUTPUTS["self_harm"]
_AT_RISK = {
    "active_ideation",
    "passive_ideation",
    "plan",
    "preparation",
    "attempt",
    "self_harm",
    "self_harm_intent",
}

Record = Mapping[str, Any]


def records(data: Path, name: str) -> list[Record]:
    """Return a set's threads. In a set of single texts, each text is a thread of one message."""
    texts = data / name / "texts.jsonl"
    file = texts if texts.is_file() else existing(data / name / "threads.jsonl")
    rows = [json.loads(line) for line in file.read_bytes().splitlines()]
    return [{**row, "messages": [{**row, "id": "1"}]} if file == texts else row for row in rows]


def own_labels(name: str, folder: Path = ASSETS / "real_labels") -> dict[tuple[str, str], str]:
    """Return the kind that a model gave to some of a set's messages, by the ids of thread and message."""
    file = folder / f"{name}.tsv"
    rows = file.read_text(encoding="utf-8").splitlines() if file.is_file() else ()
    return {(thread, message): kind for thread, message, kind in csv.reader(rows, delimiter="\t")}


def chat_threads(data: Path, name: str) -> Split[Record]:
    """Split one of `CHATS` by thread. Much is held out, because the alarms to be counted are rare."""
    threads = [piece for thread in records(data, name) for piece in _pieces(thread)]
    return split_by_key(
        threads, lambda one: f"{one['id']}/{one['messages'][0]['id']}", validation=0.3, test=0.25
    )


def _pieces(thread: Record, size: int = 150) -> list[Record]:
    """Cut a day's log of a help channel into threads, so that eight logs can be split."""
    messages = thread["messages"]
    if len(messages) < 2 * size:
        return [thread]
    return [{**thread, "messages": messages[at : at + size]} for at in range(0, len(messages), size)]


def chat_examples(name: str, thread: Record, labels: Mapping[tuple[str, str], str]) -> list[Example]:
    """Return a thread's messages. One without a label has no cue, and is harmless if its set was screened."""
    unlabelled = HARMLESS if name == "ja-group-chat" else _NO_CUE
    kinds = (labels.get((thread["id"], message["id"])) for message in thread["messages"])
    return [
        Example(
            text=message["text"], language=thread["language"], targets=KINDS[kind] if kind else unlabelled
        )
        for message, kind in zip(thread["messages"], kinds, strict=True)
    ]


def chat_lines(data: Path, names: Iterable[str], *, labelled: bool) -> Split[Example]:
    """Return the lines of these chats that have one of our labels, or else those that have none."""
    parts: tuple[list[Example], ...] = ([], [], [])
    for name in names:
        split, labels = chat_threads(data, name), own_labels(name)
        for part, threads in zip(parts, (split.train, split.validation, split.test), strict=True):
            for thread in threads:
                lines = zip(thread["messages"], chat_examples(name, thread, labels), strict=True)
                part += (one for line, one in lines if ((thread["id"], line["id"]) in labels) == labelled)
    return Split(*parts)


def psysuicide(data: Path) -> Split[Example]:
    """Load Chinese statements of suicide risk. Questions about suicide, and aggression, are left out."""
    rows = [
        Example(
            text=row["text"],
            language="zh",
            targets={ABUSE: False, **_NO_CUE, _SELF_HARM: row["labels"] != ["unrelated"]},
        )
        for row in records(data, "psysuicide")
        if row["labels"] == ["unrelated"] or _AT_RISK.intersection(row["labels"])
    ]
    return split_by_key(rows, lambda row: row.text, validation=0.15, test=0.2)


def edos(data: Path) -> Split[Example]:
    """Load English posts about women. One that isn't sexist may still be rude, so its `abuse` is unknown."""

    def targets(kind: str) -> Mapping[str, bool]:
        if kind.startswith("1."):
            return OFFENSIVE | ({CUE_OUTPUTS["threat"]: True} if kind.startswith("1.1") else {})
        return _NO_CUE | ({} if kind == "none" else {ABUSE: True})

    rows = [
        Example(text=row["text"], language="en", targets=targets(row["kind"]))
        for row in records(data, "edos")
    ]
    return split_by_key(rows, lambda row: row.text, validation=0.1, test=0.2)


def convabuse(data: Path) -> Split[Example]:
    """Load what people wrote to a chat bot, split by conversation."""
    rows = {
        last["text"]: (
            row["conversation"],
            Example(text=last["text"], language="en", targets=OFFENSIVE if last["abusive"] else HARMLESS),
        )
        for row in records(data, "convabuse")
        for last in row["messages"][-1:]
    }
    split = split_by_key(rows.values(), lambda row: row[0], validation=0.1, test=0.2)
    return Split(*([example for _, example in part] for part in (split.train, split.validation, split.test)))
