"""Loads the public sets that can be trained and tested on by name, each with the split that our figures use."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TypeVar

from engine.assessments import LABELS
from engine.errors import InputError
from engine.lab.data import corpora
from engine.lab.data.dataset import Dataset, Item, Split, TaskName, message_item, thread_folds, thread_item
from engine.lab.data.recipes import RECIPES, SCCD, load_recipe
from engine.models.base import ABUSE, Example
from engine.models.card import DataCredit
from engine.models.registry import DEFAULT_MODEL
from engine.threads import SEVERITIES, Thread

Loaded = TypeVar("Loaded")

_CREDITS = {one.credit.name: one.credit for one in RECIPES[DEFAULT_MODEL]} | {
    "sccd": SCCD,
    "reddit-misogyny": DataCredit(
        name="reddit-misogyny",
        source="Online misogyny on Reddit (Guest et al., EACL 2021)",
        labelled_by="its authors' team",
        terms="MIT",
    ),
}


@dataclass(frozen=True)
class PublicSet:
    """A public set's description, and the function that loads it from the data folder."""

    summary: str
    task: TaskName
    labels: tuple[str, ...]
    exclusive: bool
    load: Callable[[Path], Split[Item]]


def _graded(summary: str, load: Callable[[Path], Sequence[Thread]]) -> PublicSet:
    return PublicSet(
        summary, "threads", SEVERITIES, True, lambda data: _items(thread_folds(load(data))[0], thread_item)
    )


def _labelled(
    summary: str,
    load: Callable[[Path], Split[Example]],
    labels: tuple[str, ...],
    *,
    exclusive: bool = False,
    groups: Callable[[Path], Mapping[str, str | None]] | None = None,
) -> PublicSet:
    """Describe a set of messages. `groups` says, by text, which belong together and are resampled together."""

    def parts(data: Path) -> Split[Item]:
        numbers, group_of = count(1), groups(data) if groups else {}

        def item(example: Example) -> Item:
            own = (label for label in labels if example.targets.get(label))
            return message_item(
                str(next(numbers)), example.text, example.language, own, group_of.get(example.text)
            )

        return _items(load(data), item)

    return PublicSet(summary, "messages", labels, exclusive, parts)


def _court_cases(data: Path) -> dict[str, str | None]:
    return {text: case for case, text, _ in corpora.ja_court_posts(data)}


PUBLIC_SETS: Mapping[str, PublicSet] = {
    "sccd": _graded("Chinese threads, four severities", corpora.sccd),
    "reddit-misogyny": _graded("English threads, misogynistic or not", corpora.reddit_misogyny),
    "jigsaw": _labelled("English comments, any of six labels", corpora.jigsaw, LABELS),
    "cold": _labelled("Chinese comments, offensive or not", corpora.cold, (ABUSE,)),
    "vihsd": _labelled(
        "Vietnamese comments, three classes",
        corpora.vihsd_classes,
        corpora.VIHSD_CLASSES,
        exclusive=True,
    ),
    "ja-court": _labelled(
        "Japanese posts, infringing or not", corpora.ja_court, (ABUSE,), groups=_court_cases
    ),
}


def public_dataset(name: str, data: Path) -> Dataset:
    """Load a public set by name. `data` is the set's own folder, or the one that holds it."""
    if name not in PUBLIC_SETS:
        raise InputError(
            "{name} is not a public set; they are {names}.", name=name, names=", ".join(PUBLIC_SETS)
        )
    try:
        parts = PUBLIC_SETS[name].load(data.parent if data.name == name else data)
    except (AttributeError, KeyError, ValueError) as error:
        raise InputError(
            "{folder} doesn't hold {name} in its published form.", folder=data, name=name
        ) from error
    return _dataset(name, parts)


def recipe_dataset(model: str, data: Path, *, without: Collection[str] = (), fold: int = 0) -> Dataset:
    """Load SCCD's threads, with the further sets that the bundled model of that name learns from.

    SCCD's fold `fold` of five is the test part. A recipe with conversations validates on that fold instead, and so
    has no test part.
    """
    mixture = load_recipe(model, data, without=without, fold=fold)
    parts = _items(Split(mixture.corpus.train, mixture.corpus.validation, mixture.test_threads), thread_item)
    extras, conversations = mixture.corpus.message_sets, mixture.corpus.conversations
    return replace(
        _dataset("sccd", parts), credits=mixture.credits, extras=extras, conversations=conversations
    )


def _dataset(name: str, parts: Split[Item]) -> Dataset:
    public = PUBLIC_SETS[name]
    return Dataset(
        name=name,
        task=public.task,
        labels=public.labels,
        exclusive=public.exclusive,
        items=[*parts.train, *parts.validation, *parts.test],
        credits=(_CREDITS[name],),
        parts=parts,
    )


def _items(split: Split[Loaded], item: Callable[[Loaded], Item]) -> Split[Item]:
    return Split(*([item(row) for row in part] for part in (split.train, split.validation, split.test)))
