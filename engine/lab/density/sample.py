"""Chooses a study's messages and folds, from a researcher's data or the public court set."""

import random
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.lab.data.corpora import ja_court_posts
from engine.lab.data.dataset import Dataset, Item, message_item
from engine.models.base import ABUSE
from engine.text.langid import UNDETERMINED

COURT = "ja-court"


def court_dataset(data: Path, *, court_only: bool = False) -> Dataset:
    """Load the Japanese court set as labelled messages.

    `data` is the set's own folder, or the one that holds it. Court posts come first, so both forms share
    parses.
    """
    posts = sorted(ja_court_posts(data.parent if data.name == COURT else data), key=lambda post: not post[0])
    items = [
        message_item(str(number), text, "ja", [ABUSE] * infringes, case)
        for number, (case, text, infringes) in enumerate(posts)
        if case or not court_only
    ]
    return Dataset(name=COURT, task="messages", labels=(ABUSE,), exclusive=False, items=items, credits=())


Flags = NDArray[np.bool_]

# An SVM's kernel compares every message with every other.
MOST_MESSAGES = 5_000
FEWEST_PER_CLASS = 10
# The pattern method chooses its threshold on folds within the training part.
FEWEST_FOLDS, MOST_FOLDS = 3, 20


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Holds the messages of a study.

    `cases` and `folds` are numbered from 0. `notes` tell what was left out or assumed.
    """

    name: str
    language: str
    texts: Sequence[str]
    harmful: Flags
    cases: NDArray[np.intp]
    folds: NDArray[np.intp]
    seed: int
    notes: Sequence[str] = ()

    @property
    def fold_count(self) -> int:
        """Return the number of folds."""
        return int(self.folds.max()) + 1


def sample_of(
    dataset: Dataset,
    *,
    harmful: Sequence[str] = (),
    language: str | None = None,
    folds: int = 5,
    by_case: bool = True,
    seed: int = 0,
) -> Sample:
    """Choose a study's messages from a dataset, and split them into folds.

    A message is harmful if it has one of the `harmful` labels or, where labels are yes and no, any.
    """
    if not FEWEST_FOLDS <= folds <= MOST_FOLDS:
        raise InputError("The folds must number {fewest} to {most}.", fewest=FEWEST_FOLDS, most=MOST_FOLDS)
    wanted = _harmful_labels(dataset, harmful)
    items, notes = _chosen(dataset.items, seed)
    flags = np.array([not wanted.isdisjoint(item.labels) for item in items], dtype=bool)
    if min(flags.sum(), (~flags).sum()) < FEWEST_PER_CLASS:
        raise InputError(
            "{file} has {harmful} different messages labelled harmful and {harmless} labelled harmless, "
            "but the study needs {fewest} of each.",
            file=dataset.name,
            harmful=int(flags.sum()),
            harmless=int((~flags).sum()),
            fewest=FEWEST_PER_CLASS,
        )
    cases = np.unique([item.group if by_case else item.key for item in items], return_inverse=True)[1]
    if cases.max() + 1 == len(items):
        notes.append(
            "Each message counts as a case of its own, so the figures are too high if many share a thread."
        )
    language = language or main_language(items)
    if others := sum(item.language not in (language, UNDETERMINED) for item in items):
        notes.append(
            f"Messages that seem to be in another language, and are parsed like the rest: {others:,}."
        )
    return Sample(
        name=dataset.name,
        language=language,
        texts=[item.thread.messages[0].text for item in items],
        harmful=flags,
        cases=cases,
        folds=_folds(dataset.name, flags, cases, folds, seed),
        seed=seed,
        notes=notes,
    )


def main_language(items: Sequence[Item]) -> str:
    """Return the language of most of the items."""
    counts = Counter(item.language for item in items if item.language != UNDETERMINED)
    return max(counts, key=counts.__getitem__, default=UNDETERMINED)


def _harmful_labels(dataset: Dataset, harmful: Sequence[str]) -> set[str]:
    known = {label.casefold(): label for label in dataset.labels}
    named = {known.get(label.strip().casefold(), "") for label in harmful}
    if "" in named or (dataset.exclusive and not named):
        raise InputError(
            "{file} has the labels {labels}: choose which of them mean harmful (--harmful LABEL).",
            file=dataset.name,
            labels=", ".join(dataset.labels),
        )
    return named or set(dataset.labels)


def _chosen(items: Sequence[Item], seed: int) -> tuple[list[Item], list[str]]:
    """A repeated message would be tested after it was trained on, so only its first row stays."""
    firsts: dict[str, Item] = {}
    for item in items:
        if item.thread.messages[0].text.strip():
            firsts.setdefault(item.key, item)
    kept, notes = list(firsts.values()), []
    if len(kept) < len(items):
        notes.append(f"Repeated or empty messages, which are left out: {len(items) - len(kept):,}.")
    if len(kept) > MOST_MESSAGES:
        notes.append(f"The study uses a random {MOST_MESSAGES:,} of the {len(kept):,} messages.")
        kept = random.Random(seed).sample(kept, MOST_MESSAGES)
    return kept, notes


def _folds(file: str, harmful: Flags, cases: NDArray[np.intp], count: int, seed: int) -> NDArray[np.intp]:
    from sklearn.model_selection import StratifiedGroupKFold

    folds = np.zeros(len(cases), np.intp)
    if cases.max() + 1 >= count:
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        # It warns of a class with fewer messages than folds, which does no harm to pooled figures.
        with warnings.catch_warnings(action="ignore"):
            for fold, (_, tested) in enumerate(splitter.split(cases, harmful, cases)):
                folds[tested] = fold
    if len(set(folds)) < count or min(len(set(folds[side])) for side in (harmful, ~harmful)) < FEWEST_FOLDS:
        raise InputError(
            "{file} has harmful messages in {harmful} and harmless ones in {harmless} of its {cases} cases, "
            "too few for {count} folds: choose fewer folds, or let cases be split (--no-by-case).",
            file=file,
            harmful=len(set(cases[harmful])),
            harmless=len(set(cases[~harmful])),
            cases=int(cases.max()) + 1,
            count=count,
        )
    return folds
