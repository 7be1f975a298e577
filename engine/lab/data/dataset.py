"""Holds labelled data in one shape, splits it, and checks what a model has already seen of it."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, Literal, TypeVar

import numpy as np

from engine.errors import InputError
from engine.lab.data.augmentation import disguise
from engine.models.base import ABUSE, ConversationSet, Corpus, Example, MessageSet
from engine.models.card import DataCredit
from engine.readers import Receipt
from engine.readers.values import folded
from engine.text import message_languages, thread_language
from engine.threads import SEVERITIES, Message, Thread

T = TypeVar("T")


@dataclass(frozen=True)
class Split(Generic[T]):
    """The training, validation and test parts of some data."""

    train: Sequence[T]
    validation: Sequence[T]
    test: Sequence[T]


def thread_folds(threads: Sequence[Thread], *, folds: int = 5, seed: int = 0) -> list[Split[Thread]]:
    """Split the threads once for each fold, with severities in proportion. Five give the HSAN paper's 7:1:2."""
    from sklearn.model_selection import StratifiedKFold

    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    splits = []
    for rest, test in splitter.split(threads, [thread.severity for thread in threads]):
        train, validation = hold_out([threads[index] for index in rest], every=8, seed=seed)
        splits.append(Split(train, validation, [threads[index] for index in test]))
    return splits


def hold_out(threads: Sequence[Thread], *, every: int, seed: int = 0) -> tuple[list[Thread], list[Thread]]:
    """Return the threads to keep, and one in `every` of each severity that has several to hold out."""
    return hold_out_by(
        threads, lambda thread: thread.id, lambda same: same[0].severity, every=every, seed=seed
    )


def hold_out_by(
    items: Iterable[T],
    key: Callable[[T], str],
    stratum: Callable[[Sequence[T]], object],
    *,
    every: int,
    seed: int,
) -> tuple[list[T], list[T]]:
    """Return the items to keep and those to hold out.

    Items with one key stay together. One such group in `every` is held out of each stratum that has several.
    """
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    strata: dict[object, list[str]] = {}
    for name, group in groups.items():
        strata.setdefault(stratum(group), []).append(name)
    kept: list[T] = []
    held: list[T] = []
    for names in strata.values():
        names.sort(key=lambda name: _fraction(f"{seed}/{name}"))
        count = max(round(len(names) / every), 1) if len(names) > 1 else 0
        held += (item for name in names[:count] for item in groups[name])
        kept += (item for name in names[count:] for item in groups[name])
    return kept, held


def split_by_key(items: Iterable[T], key: Callable[[T], str], *, validation: float, test: float) -> Split[T]:
    """Split items by a hash of their key, so that they stay together and keep their part when the set grows."""
    parts: tuple[list[T], list[T], list[T]] = ([], [], [])
    for item in items:
        fraction = _fraction(key(item))
        parts[2 if fraction < test else 1 if fraction < test + validation else 0].append(item)
    return Split(*parts)


def _fraction(key: str) -> float:
    return int.from_bytes(hashlib.sha256(key.encode(errors="replace")).digest()[:4]) / 2**32


TaskName = Literal["threads", "messages"]

FEWEST_PER_CLASS = 3
# Resampling fewer independent groups than this gives no interval or test that can be trusted.
FEWEST_GROUPS = 10
# A class is rare when the largest is this many times its size.
_RARE = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """One labelled thread, or one message as a thread of its own. Items of one `group` are never split apart.

    `origin` has the ids of its thread and its message in its file, and `cells` its values there, by heading.
    """

    thread: Thread
    language: str
    labels: frozenset[str]
    key: str
    group: str
    origin: tuple[str, str] = ("", "")
    cells: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """Labelled items, each of which has exactly one of `labels` if they are `exclusive`, and else any number.

    `threads` are those that it was read from, some of which may be stored cases. `parts` is a public set's fixed
    split, and `extras` and `conversations` are further data for the models that can use them. `receipt` says what
    was read from an uploaded file, and what was left out.
    """

    name: str
    task: TaskName
    labels: tuple[str, ...]
    exclusive: bool
    items: Sequence[Item]
    credits: tuple[DataCredit, ...]
    threads: Sequence[Thread] = ()
    parts: Split[Item] | None = None
    extras: Sequence[MessageSet] = ()
    conversations: ConversationSet | None = None
    receipt: Receipt | None = None

    def split(self, seed: int, *, test: bool = True) -> Split[Item]:
        """Split the items 7:1:2 by thread, as in the HSAN paper, or 7:1 without a `test` part."""
        if self.parts:
            return self.parts
        frequency = Counter(label for item in self.items for label in item.labels)

        def rarest(group: Sequence[Item]) -> str:
            labels = sorted(label for item in group for label in item.labels)
            return min(labels, key=frequency.__getitem__, default="")

        rest, tested = (
            hold_out_by(self.items, _group, rarest, every=5, seed=seed) if test else (self.items, [])
        )
        return Split(*hold_out_by(rest, _group, rarest, every=8, seed=seed), tested)

    def threads_by_key(self, keys: Collection[str]) -> dict[str, Thread]:
        """Return the threads of the items that have these keys."""
        return {item.key: item.thread for item in self.items if item.key in keys}

    def balance(self, items: Sequence[Item]) -> dict[str, int]:
        """Count the items that have each label, and those that have none."""
        counts = {label: sum(label in item.labels for item in items) for label in self.labels}
        return counts if self.exclusive else counts | {self.unlabelled: sum(not one.labels for one in items)}

    @property
    def unlabelled(self) -> str:
        """The name of the class of items that have no label."""
        return f"not {self.labels[0]}" if len(self.labels) == 1 else "none of these"

    def warnings(self) -> list[str]:
        """Return warnings about classes that are absent or rare."""
        counts = {
            label: count for label, count in self.balance(self.items).items() if label in self.labels or count
        }
        largest, warnings = max(counts.values(), default=0), []
        if absent := [label for label, count in counts.items() if not count]:
            warnings.append(
                f"There is no example of {', '.join(absent)}, so the model can't learn to predict that."
            )
        if rare := [f"{label} ({count:,})" for label, count in counts.items() if 0 < count < largest / _RARE]:
            warnings.append(f"These are rare, so watch their recall and not the accuracy: {', '.join(rare)}.")
        return warnings

    def check_trainable(self, split: Split[Item]) -> None:
        """Raise an error unless there are two classes to learn, and something to validate on."""
        counts = {label: count for label, count in self.balance(self.items).items() if count}
        if sum(count >= FEWEST_PER_CLASS for count in counts.values()) < 2:
            raise InputError(
                "Training needs two {classes} with {fewest} {items} each, but {name} has {found}.",
                classes="severities" if self.task == "threads" else "classes",
                fewest=FEWEST_PER_CLASS,
                items=self.task,
                name=self.name,
                found=counts_in_words(counts)
                or ("no thread with a severity" if self.task == "threads" else "no message with a label"),
            )
        if not split.validation or len({item.labels for item in split.train}) < 2:
            raise InputError(
                "{name} has too few different threads to train on some and validate on others.",
                name=self.name,
            )

    def corpus(self, split: Split[Item]) -> Corpus:
        """Return the split's training and validation parts in the form that models learn from."""
        if self.task == "threads":
            train, validation = ([item.thread for item in part] for part in (split.train, split.validation))
            return Corpus(
                train=train,
                validation=validation,
                message_sets=self.extras,
                conversations=self.conversations,
                vary=disguise,
            )
        messages = MessageSet(
            name=self.name, train=self._examples(split.train), validation=self._examples(split.validation)
        )
        return Corpus(
            train=(), validation=(), message_sets=[messages], labels=self.labels, exclusive=self.exclusive
        )

    def _examples(self, items: Sequence[Item]) -> list[Example]:
        return [
            Example(
                text=item.thread.messages[0].text,
                language=item.language,
                targets={label: label in item.labels for label in self.labels},
            )
            for item in items
        ]


def dataset_of(
    threads: Sequence[Thread], task: TaskName | None = None, *, name: str | None = None, grouped: bool = True
) -> Dataset:
    """Make a dataset of the threads' severities, or of their messages' `abusive` labels.

    With no `task`, it takes the first of the two that the threads have. Unless `grouped`, the messages of
    a thread count as unrelated.
    """
    name = name or ", ".join(dict.fromkeys(thread.source.file for thread in threads if thread.source))
    dataset = partial(Dataset, name=name, credits=own_credit(name), threads=threads)
    graded = [thread for thread in threads if thread.severity and thread.messages]
    flagged = any(message.abusive is not None for thread in threads for message in thread.messages)
    if task == "threads" or (task is None and (graded or not flagged)):
        items = [thread_item(thread) for thread in graded]
        return dataset(task="threads", labels=SEVERITIES, exclusive=True, items=items)
    items = []
    for thread in threads:
        # A sheet without a column for the thread reads as one thread, though its rows are unrelated.
        group = key_of(thread.messages) if grouped and len(threads) > 1 else None
        items += [
            message_item(
                f"{thread.id}/{message.id}",
                message.text,
                language,
                [ABUSE] * message.abusive,
                group,
                origin=(thread.id, message.id),
            )
            for message, language in zip(thread.messages, message_languages(thread), strict=True)
            if message.abusive is not None
        ]
    return dataset(task="messages", labels=(ABUSE,), exclusive=False, items=items)


def thread_item(thread: Thread) -> Item:
    """Return a thread as an item that is labelled with its severity."""
    labels, key = frozenset([str(thread.severity)]), key_of(thread.messages)
    return Item(
        thread=thread,
        language=thread_language(thread),
        labels=labels,
        key=key,
        group=key,
        origin=(thread.id, ""),
    )


def message_item(
    id: str,
    text: str,
    language: str,
    labels: Iterable[str],
    group: str | None = None,
    *,
    origin: tuple[str, str] = ("", ""),
) -> Item:
    """Return a message as an item. Without a `group`, it is grouped with the messages of the same text."""
    thread = Thread(id=id, messages=(Message(id=id, text=text),))
    key = key_of(thread.messages)
    return Item(
        thread=thread, language=language, labels=frozenset(labels), key=key, group=group or key, origin=origin
    )


def counts_in_words(counts: Mapping[str, int]) -> str:
    """Word the count of each label, so that a label such as 0 can't be taken for a number."""
    return ", ".join(f"{count:,} labelled “{label}”" for label, count in counts.items())


def own_credit(name: str) -> tuple[DataCredit]:
    """Return the card's credit for a user's own files."""
    return (DataCredit(name="own", source=name, labelled_by="as in the files", terms="those of the files"),)


def key_of(messages: Iterable[Message]) -> str:
    """Return a hash of the messages' words, which doesn't depend on their file or their ids."""
    text = "\0".join(folded(message.text) for message in messages)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _group(item: Item) -> str:
    return item.group


SEEN_FILE = "seen.npy"

# In UTF-8 bytes: four Chinese characters. Anything shorter is written again and again by chance.
_DISTINCTIVE = 12


def note_seen(corpus: Corpus, folder: Path, *, inherited: Path | None = None) -> None:
    """Record hashes of the corpus's messages in the model's folder, so that tests can detect overlap.

    Validation data counts too, since it chose the epoch. `inherited` is the folder of the model it started from.
    """
    texts = [message.text for thread in (*corpus.train, *corpus.validation) for message in thread.messages]
    texts += [example.text for part in corpus.message_sets for example in (*part.train, *part.validation)]
    if chats := corpus.conversations:
        texts += [
            one.text
            for chat in (*chats.train, *chats.validation, *chats.plain)
            for one in chat.thread.messages
        ]
    hashes = _hashes(texts).union((inherited and _seen(inherited)) or ())
    np.save(folder / SEEN_FILE, np.array(sorted(hashes), dtype=np.uint32))


def count_seen(threads: Sequence[Thread], folder: Path) -> int | None:
    """Count the threads of which the model met over half the messages. Return None if it has no record."""
    seen = _seen(folder)
    if seen is None:
        return None
    lines = (_hashes(message.text for message in thread.messages) for thread in threads)
    return sum(2 * len(own & seen) > len(own) for own in lines)


def overlap_warnings(model: str, seen: int | None, total: int, items: str) -> list[str]:
    """Return a warning if the model has seen some of the test items, or if that can't be checked."""
    if seen is None:
        return [f"{model} has no record of its training data, so overlap with the test data is unchecked."]
    flattered = (
        f"{model} was trained or tuned on {seen:,} of the {total:,} test {items}, which flatters its figures."
    )
    return [flattered] if seen else []


def _seen(folder: Path) -> set[int] | None:
    try:
        return set(np.load(folder / SEEN_FILE).tolist())
    except (OSError, ValueError, EOFError):
        return None


def _hashes(texts: Iterable[str]) -> set[int]:
    lines = (" ".join(folded(text).split()).encode(errors="replace") for text in texts)
    return {zlib.crc32(line) for line in lines if len(line) >= _DISTINCTIVE}
