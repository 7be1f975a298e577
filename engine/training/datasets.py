"""Labelled data in one shape, whether it grades threads or labels single messages."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from engine.errors import InputError
from engine.models.card import DataCredit
from engine.models.corpus import ABUSE, Corpus, Example, MessageSet
from engine.readers.fields import folded
from engine.text import message_languages, thread_language
from engine.threads import SEVERITIES, Message, Thread
from engine.training.splits import Split, hold_out_by
from engine.training.variations import disguise

Task = Literal["threads", "messages"]

FEWEST_PER_CLASS = 3
# A class is rare when the largest is this many times its size.
_RARE = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """A thread, or a message as a thread of its own. Items of one `group` are never split apart."""

    thread: Thread
    language: str
    labels: frozenset[str]
    key: str
    group: str


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """An item has exactly one of `labels` if they are `exclusive`, and else any number.

    `threads` are those that it was read from, some of which may be stored cases. `parts` is a public set's fixed
    split, and `extras` are further messages for the models that can use them.
    """

    name: str
    task: Task
    labels: tuple[str, ...]
    exclusive: bool
    items: Sequence[Item]
    credits: tuple[DataCredit, ...]
    threads: Sequence[Thread] = ()
    parts: Split[Item] | None = None
    extras: Sequence[MessageSet] = ()

    def split(self, seed: int, *, test: bool = True) -> Split[Item]:
        """7:1:2 by thread, as in the HSAN paper, or 7:1 without a `test` part."""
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
        return {item.key: item.thread for item in self.items if item.key in keys}

    def balance(self, items: Sequence[Item]) -> dict[str, int]:
        """How many of the items have each label, or none of them."""
        counts = {label: sum(label in item.labels for item in items) for label in self.labels}
        return counts if self.exclusive else counts | {self.unlabelled: sum(not one.labels for one in items)}

    @property
    def unlabelled(self) -> str:
        return f"not {self.labels[0]}" if len(self.labels) == 1 else "none of these"

    def warnings(self) -> list[str]:
        """What the balance of classes bodes for training."""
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
        counts = {label: count for label, count in self.balance(self.items).items() if count}
        if sum(count >= FEWEST_PER_CLASS for count in counts.values()) < 2:
            raise InputError(
                "Training needs two {classes} with {fewest} {items} each, but {name} has {found}.",
                classes="severities" if self.task == "threads" else "classes",
                fewest=FEWEST_PER_CLASS,
                items=self.task,
                name=self.name,
                found=", ".join(f"{count} {label}" for label, count in counts.items())
                or ("no thread with a severity" if self.task == "threads" else "no message with a label"),
            )
        if not split.validation or len({item.labels for item in split.train}) < 2:
            raise InputError(
                "{name} has too few different threads to train on some and validate on others.",
                name=self.name,
            )

    def corpus(self, split: Split[Item]) -> Corpus:
        if self.task == "threads":
            train, validation = ([item.thread for item in part] for part in (split.train, split.validation))
            return Corpus(train=train, validation=validation, message_sets=self.extras, vary=disguise)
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


def dataset_of(threads: Sequence[Thread], task: Task | None = None, *, name: str | None = None) -> Dataset:
    """The threads' severities, or their messages' `abusive` labels. With no `task`, the first that they have."""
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
        group = key_of(thread.messages) if len(threads) > 1 else None
        items += [
            message_item(
                f"{thread.id}/{message.id}", message.text, language, [ABUSE] * message.abusive, group
            )
            for message, language in zip(thread.messages, message_languages(thread), strict=True)
            if message.abusive is not None
        ]
    return dataset(task="messages", labels=(ABUSE,), exclusive=False, items=items)


def thread_item(thread: Thread) -> Item:
    labels, key = frozenset([str(thread.severity)]), key_of(thread.messages)
    return Item(thread=thread, language=thread_language(thread), labels=labels, key=key, group=key)


def message_item(id: str, text: str, language: str, labels: Iterable[str], group: str | None = None) -> Item:
    thread = Thread(id=id, messages=(Message(id=id, text=text),))
    key = key_of(thread.messages)
    return Item(thread=thread, language=language, labels=frozenset(labels), key=key, group=group or key)


def own_credit(name: str) -> tuple[DataCredit]:
    return (DataCredit(name="own", source=name, labelled_by="as in the files", terms="those of the files"),)


def key_of(messages: Iterable[Message]) -> str:
    """The same for the same words, whatever the file, the ids and the order of its threads."""
    text = "\0".join(folded(message.text) for message in messages)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _group(item: Item) -> str:
    return item.group
