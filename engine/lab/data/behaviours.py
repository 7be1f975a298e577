"""Loads the comments that teach a crowd's behaviours: real ones, joined to our labels by id, and written ones."""

import tomllib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from engine.assessments import BEHAVIOURS
from engine.assets import ASSETS
from engine.lab.data import corpora, real_text
from engine.lab.data.dataset import Split, split_by_key, thread_folds
from engine.models.base import Example

FOLDER = ASSETS / "behaviours"

# Each set's language, and the name under which a recipe leaves it out.
SETS = {
    "sccd": ("zh", "sccd"),
    "goemotions": ("en", "real-chat"),
    "open2ch": ("ja", "open2ch"),
    "vihsd": ("vi", "vihsd"),
}

# The ids of a thread and a message, and the message's text.
_Comment = tuple[str, str, str]


def labelled_comments(data: Path, *, without: Collection[str] = ()) -> Split[Example]:
    """Return the real comments that have our labels. A thread lies wholly in one part."""
    parts: tuple[list[Example], ...] = ([], [], [])
    for name, (language, ingredient) in SETS.items():
        if ingredient not in without:
            labels = real_text.own_labels(name, FOLDER / "labels")
            for part, comments in zip(parts, _comments(data, name), strict=True):
                part += (
                    _example(text, language, labels[thread, message].split())
                    for thread, message, text in comments
                    if (thread, message) in labels
                )
    return Split(*parts)


def written_comments() -> list[Example]:
    """Return the model-written comments, which are for training alone."""
    return [
        _example(text, file.stem, [behaviour])
        for file in sorted(FOLDER.glob("written/*.toml"))
        for behaviour, texts in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for text in texts.splitlines()
    ]


def _comments(data: Path, name: str) -> Iterator[Iterable[_Comment]]:
    """Yield a set's training, validation and test comments."""
    if name == "sccd":
        threads = thread_folds(corpora.sccd(data))[0]
        for part in (threads.train, threads.validation, threads.test):
            yield ((thread.id, one.id, one.text) for thread in part for one in thread.messages)
    elif name == "vihsd":
        rows = [(str(row), "1", text) for row, text in enumerate(corpora.vihsd_training_texts(data))]
        texts = split_by_key(rows, lambda row: row[2], validation=0.15, test=0.25)
        yield from (texts.train, texts.validation, texts.test)
    else:
        chats = real_text.chat_threads(data, name)
        for records in (chats.train, chats.validation, chats.test):
            yield ((chat["id"], one["id"], one["text"]) for chat in records for one in chat["messages"])


def _example(text: str, language: str, shown: Collection[str]) -> Example:
    return Example(text=text, language=language, targets={one: one in shown for one in BEHAVIOURS})
