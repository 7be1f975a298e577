"""Tests models against known labels: one by itself, or several on the same items."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.export.spreadsheets import to_csv
from engine.lab.data.dataset import Dataset, Item, count_seen, overlap_warnings
from engine.lab.evaluation import metrics
from engine.lab.evaluation.metrics import Array, Estimate, Predictions, thread_figures
from engine.lab.evaluation.predict import check_suits, predict, suits
from engine.lab.evaluation.results import (
    Answer,
    Comparison,
    ItemResult,
    Scorecard,
    every_figure,
    warnings_about,
)
from engine.lab.training.train import Run, check, train_model, versions
from engine.models.card import CARD_FILE, Card, read_card
from engine.models.registry import entry_for, folder_of
from engine.models.storage import load_model
from engine.progress import Progress, part_of
from engine.scoring.pipeline import assess
from engine.threads import Thread
from engine.workspace.models import trained_models

# Told the work that is done, all of the work, and what is under way.

EXPORTS: Mapping[str, Callable[[Comparison], bytes]] = {
    "json": lambda result: json.dumps({"format_version": 1} | asdict(result), ensure_ascii=False).encode(),
    "csv": lambda result: to_csv(*every_figure(result)),
}


@dataclass(frozen=True)
class _TestedModel:
    folder: Path
    card: Card
    predictions: Predictions
    items_per_second: float


def evaluate_model(
    threads: Sequence[Thread], *, model: str | None = None, progress: Progress | None = None
) -> tuple[dict[str, Estimate], list[str]]:
    """Return a model's figures on labelled threads, and a warning if it may have learned from them."""
    figures = thread_figures(
        threads, list(assess(threads, model=model, detail="attention", progress=progress))
    )
    if not figures:
        raise InputError(
            "Nothing in {files} can be measured: it needs `severity` or `abusive` labels, in a language that the "
            "model reads.",
            files=", ".join(dict.fromkeys(thread.source.file for thread in threads if thread.source)),
        )
    folder = folder_of(model)
    return figures, overlap_warnings(
        read_card(folder).label, count_seen(threads, folder), len(threads), "threads"
    )


def models_for(data: Dataset) -> list[str]:
    """Return the trained models that give the data's labels and read its main language."""
    languages = Counter(item.language for item in data.items).most_common(1)
    return [
        name
        for name, card in trained_models().items()
        if suits(card, data)
        and (
            entry_for(card.name).multilingual or all(language in card.languages for language, _ in languages)
        )
    ]


def learned_from(models: Iterable[str], data: Dataset) -> bool:
    """Return whether any of these models' cards names the data."""
    cards = trained_models()
    return any(credit.source == data.name for model in models for credit in cards[model].data)


def rival_runs(names: Iterable[str], data: Dataset, scratch: Path, *, preset: str, seed: int) -> list[Run]:
    """Return a checked run for each model, all on one split and sparing its test part."""
    runs = [Run(name=name, out=scratch / name, preset=preset, seed=seed, hold_out=True) for name in names]
    for run in runs:
        check(run, data)
    return runs


def train_rivals(
    names: Iterable[str],
    data: Dataset,
    scratch: Path,
    *,
    preset: str,
    seed: int,
    progress: Progress,
) -> dict[str, Path]:
    """Train the models on one split, and return their folders by title. Those in `scratch` aren't trained again."""
    runs = rival_runs(names, data, scratch, preset=preset, seed=seed)
    for number, run in enumerate(runs):
        if not (run.out / CARD_FILE).exists():
            stage = part_of(progress, number, number + 1, len(runs), f"Training {run.name}")
            train_model(run, data, watch=partial(_watch, stage))
    return {f"{run.name} ({preset})": run.out for run in runs}


def compare_models(
    models: Mapping[str, Path],
    data: Dataset,
    *,
    held_out: bool,
    seed: int = 0,
    progress: Progress | None = None,
) -> Comparison:
    """Test the models on the same items, and each of them against the first.

    `models` are folders by the name to show. With `held_out`, only the test part of the split is used, as it always
    is for a public set.
    """
    cards = {name: read_card(folder) for name, folder in models.items()}
    for name, card in cards.items():
        check_suits(name, card, data)
    if data.task == "messages" and data.exclusive:
        # A class that the test data lacks is still a wrong answer that a model can give.
        known = (label for card in cards.values() for label in card.outputs)
        data = replace(data, labels=tuple(dict.fromkeys((*data.labels, *known))))
    held_out = held_out or data.parts is not None
    items = data.split(seed).test if held_out else data.items
    if not items:
        raise InputError("{name} has too few labelled {task} to test on.", name=data.name, task=data.task)
    if not models:
        raise InputError("No trained model gives the labels of {name}: train one first.", name=data.name)

    tested = {}
    for number, (name, folder) in enumerate(models.items()):
        stage = progress and part_of(progress, number, number + 1, len(models) + 1, f"Testing {name}")
        tested[name] = _test(folder, data, items, stage)
    if progress:
        progress(len(models), len(models) + 1, "Resampling")
    cut = [
        f"{name} stopped reading before the end of {one.predictions.cut_short:,} of the {len(items):,} threads."
        for name, one in tested.items()
        if one.predictions.cut_short
    ]
    items, tested, left_out = _assessed_by_all(items, tested, data.name)
    scored = _scorecards(tested, items, data, seed)
    first = next(iter(tested.values())).predictions
    return Comparison(
        data=data.name,
        part="the test part" if held_out else "all",
        task=data.task,
        labels=first.labels,
        exclusive=first.exclusive,
        seed=seed,
        versions=versions(),
        warnings=[*left_out, *warnings_about(scored, len(items), data.task), *cut],
        models=scored,
        rows=[
            ItemResult(
                id=item.thread.id,
                key=item.key,
                truth=_answer(first.labels, first.truth[at]),
                predicted=[_answer(first.labels, one.predictions.predicted[at]) for one in tested.values()],
            )
            for at, item in enumerate(items)
        ],
    )


def _watch(stage: Progress, _name: str, share: float, _curves: object) -> None:
    stage(share, 1)


def _test(folder: Path, data: Dataset, items: Sequence[Item], progress: Progress | None) -> _TestedModel:
    saved = load_model(folder)
    # The first call loads dictionaries and compiles kernels, which is no part of a model's speed.
    predict(saved, data, items[:1])
    start = time.perf_counter()
    predictions = predict(saved, data, items, progress)
    return _TestedModel(folder, saved.card, predictions, round(len(items) / (time.perf_counter() - start), 1))


def _assessed_by_all(
    items: Sequence[Item], tested: Mapping[str, _TestedModel], name: str
) -> tuple[list[Item], dict[str, _TestedModel], list[str]]:
    """Leave out for every model the threads that any of them can't read, and return a warning of it."""
    unread = {model: np.isnan(one.predictions.probabilities[:, 0]) for model, one in tested.items()}
    kept = ~np.any(list(unread.values()), axis=0)
    readers = ", ".join(
        f"{model} (which reads {', '.join(tested[model].card.languages)})"
        for model in tested
        if unread[model].any()
    )
    if not kept.any():
        raise InputError("No thread of {name} is assessed by {readers}.", name=name, readers=readers)
    return (
        [item for item, keep in zip(items, kept, strict=True) if keep],
        {model: replace(one, predictions=one.predictions.only(kept)) for model, one in tested.items()},
        [f"Threads left out for every model, since {readers} can't assess them: {(~kept).sum():,}."]
        if readers
        else [],
    )


def _scorecards(
    tested: Mapping[str, _TestedModel], items: Sequence[Item], data: Dataset, seed: int
) -> list[Scorecard]:
    first, *others = (one.predictions for one in tested.values())
    members, threads = _slice_members(items, data), [item.thread for item in items]
    cards = []
    for (name, one), versus in zip(
        tested.items(), [None, *metrics.compare_paired(first, others, seed=seed)], strict=True
    ):
        labels, bins = metrics.label_figures(one.predictions), metrics.reliability(one.predictions)
        size = sum(file.stat().st_size for file in one.folder.iterdir() if file.is_file())
        cards.append(
            Scorecard(
                model=name,
                version=one.card.label,
                training_seed=one.card.training.get("seed"),
                figures=metrics.headline(one.predictions),
                labels=labels,
                never_predicted=[label for label, own in labels.items() if own.support and not own.predicted],
                reliability=bins,
                calibration_error=metrics.calibration_error(bins),
                slices=metrics.slices(one.predictions, members),
                size_mb=round(size / 1e6, 2),
                items_per_second=one.items_per_second,
                seen=count_seen(threads, one.folder),
                against_first=versus,
            )
        )
    return cards


def _slice_members(items: Sequence[Item], data: Dataset) -> dict[tuple[str, str], Array]:
    languages = np.array([item.language for item in items])
    if data.task == "threads":
        lengths = metrics.length_slices([len(item.thread.messages) for item in items], "messages")
    else:
        lengths = metrics.length_slices([len(item.thread.messages[0].text) for item in items], "characters")
    by_language = {("language", str(name)): languages == name for name in np.unique(languages)}
    return by_language | {("length", name): kept for name, kept in lengths.items()}


def _answer(labels: Sequence[str], flags: Array) -> Answer:
    return tuple(label for label, flag in zip(labels, flags, strict=True) if flag)
