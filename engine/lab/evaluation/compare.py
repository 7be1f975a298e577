"""Tests models against known labels: one by itself, or several on the same items."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.lab.data.dataset import Dataset, Item, count_seen, dataset_of, overlap_warnings
from engine.lab.data.own_columns import check_slices, slice_of
from engine.lab.evaluation import metrics
from engine.lab.evaluation.label_mapping import LabelMap, check_map
from engine.lab.evaluation.metrics import Array, Estimate, Predictions, thread_figures
from engine.lab.evaluation.predict import (
    as_asked_of,
    bullying_or_not,
    check_suits,
    from_answers,
    predict,
    suits,
)
from engine.lab.evaluation.results import Answer, Comparison, ItemResult, Scorecard, warnings_about
from engine.lab.evaluation.systems import HubClassifier, PredictionFile, System
from engine.lab.outside_models import own_folder_of
from engine.lab.training.train import Run, check, train_model, versions
from engine.lab.unread import WHY_UNREAD
from engine.models.card import CARD_FILE, Card, read_card
from engine.models.registry import entry_for, folder_of
from engine.models.storage import load_model
from engine.progress import Progress, part_of
from engine.scoring.pipeline import assess
from engine.threads import Thread
from engine.workspace.models import trained_models

# The folder of one of Upstander's models, or another system.
Entrant = Path | System


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """Says how to run a comparison.

    The models in `train` are trained first, each with as many `seeds`, from `seed` up, on the one split that `seed`
    gives. With `held_out` only that split's test part is used, as it always is after training and for a public set.
    `label_map` renames other systems' labels, and `slices` are columns of the data.
    """

    train: Sequence[str] = ()
    preset: str = "quick"
    seed: int = 0
    seeds: int = 1
    held_out: bool = False
    label_map: LabelMap = field(default_factory=dict)
    slices: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class _TestedModel:
    """`runs` has the predictions of each seed's model. Only Upstander's models have a `folder` and a `card`."""

    runs: Sequence[Predictions]
    version: str
    size_mb: float | None
    items_per_second: float | None
    folder: Path | None = None
    card: Card | None = None
    labels: Sequence[str] = ()
    label_map: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def predictions(self) -> Predictions:
        return self.runs[0]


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


def entrant_named(name: str) -> Entrant:
    """Return one of Upstander's models or a Hugging Face classifier, by its name or its folder."""
    return own_folder_of(name) or HubClassifier(name)


def for_entrants(data: Dataset, entrants: Mapping[str, Entrant], label_map: LabelMap) -> Dataset:
    """Return the labelled messages of graded threads if another system speaks of those, and else the same data."""
    systems = [one for one in entrants.values() if not isinstance(one, Path)]
    if not systems or data.task != "threads":
        return data
    messages = dataset_of(data.threads, "messages", name=data.name)
    can_switch = all(suits(read_card(one), messages) for one in entrants.values() if isinstance(one, Path))
    if messages.items and can_switch and any(one.prefers(messages, data, label_map) for one in systems):
        return messages
    return data


def check_experiment(entrants: Mapping[str, Entrant], data: Dataset, experiment: Experiment) -> None:
    """Raise an error for whatever can be known to be wrong before anything is trained, downloaded or scored."""
    if not data.items:
        raise InputError("{name} has no labelled {task}.", name=data.name, task=data.task)
    if not (entrants or experiment.train):
        raise InputError("No trained model gives the labels of {name}: train one first.", name=data.name)
    if experiment.seeds > 1 and not experiment.train:
        raise InputError("Several seeds need a model to train (--train).")
    check_slices(data, experiment.slices)
    outputs = {name: one.outputs() for name, one in entrants.items() if not isinstance(one, Path)}
    if all(outputs.values()):
        theirs = [label for own in outputs.values() if own for label in own.labels]
        check_map(experiment.label_map, dict.fromkeys(theirs), data.labels)
    for name, one in entrants.items():
        if isinstance(one, Path):
            check_suits(name, read_card(one), data)
        elif isinstance(one, PredictionFile):
            one.check_ids(data)
        if own := outputs.get(name):
            as_asked_of(name, own, data, experiment.label_map)
    for name in experiment.train:
        check(
            Run(name=name, out=Path(name), preset=experiment.preset, seed=experiment.seed, hold_out=True),
            data,
        )


def run_experiment(
    entrants: Mapping[str, Entrant], data: Dataset, experiment: Experiment, scratch: Path, progress: Progress
) -> Comparison:
    """Train what has to be trained in `scratch`, where finished models are kept, and compare everything."""
    check_experiment(entrants, data, experiment)
    seeds = range(experiment.seed, experiment.seed + experiment.seeds)
    runs = [
        Run(name=name, out=scratch / name / str(seed), preset=experiment.preset, seed=seed, hold_out=True)
        for name in dict.fromkeys(experiment.train)
        for seed in seeds
    ]
    if runs:
        data = replace(data, parts=data.split(experiment.seed))
    trained: dict[str, list[Path]] = {}
    for number, run in enumerate(runs):
        trained.setdefault(f"{run.name} ({run.preset})", []).append(run.out)
        if not (run.out / CARD_FILE).exists():
            note = f"Training {run.name}" + f" with seed {run.seed}" * (len(seeds) > 1)
            train_model(
                run, data, watch=partial(_watch, part_of(progress, number, number + 1, len(runs), note))
            )
    return compare_models(
        {**entrants, **trained},
        data,
        held_out=experiment.held_out,
        seed=experiment.seed,
        label_map=experiment.label_map,
        slices=experiment.slices,
        progress=progress,
    )


def compare_models(
    models: Mapping[str, Entrant | list[Path]],
    data: Dataset,
    *,
    held_out: bool,
    seed: int = 0,
    label_map: LabelMap | None = None,
    slices: Sequence[str] = (),
    progress: Progress | None = None,
) -> Comparison:
    """Test the models on the same items, and each of them against the first.

    `models` go by the name to show, and a list has one model's folder for each seed from `seed` up. With `held_out`,
    only the test part of the split is used, as it always is for a public set.
    """
    folders = {name: [one] if isinstance(one, Path) else one for name, one in models.items()}
    cards = {name: read_card(own[0]) for name, own in folders.items() if isinstance(own, list)}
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

    tested, label_map = {}, label_map or {}
    for number, (name, own) in enumerate(folders.items()):
        stage = progress and part_of(progress, number, number + 1, len(models) + 1, f"Testing {name}")
        tested[name] = (
            _test(own, data, items, stage)
            if isinstance(own, list)
            else _ask(name, own, data, items, label_map, stage)
        )
    check_map(label_map, dict.fromkeys(label for one in tested.values() for label in one.labels), data.labels)
    if progress:
        progress(len(models), len(models) + 1, "Resampling")
    tested, binary = _on_one_scale(tested, data)
    unread = list(_unread_warnings(tested, len(items), data.task))
    items, tested, left_out = _answered_by_all(items, tested, data)
    scored = _scorecards(tested, items, _slice_members(items, data, slices), seed)
    first = next(iter(tested.values())).predictions
    return Comparison(
        data=data.name,
        part="the test part" if held_out else "all",
        task=data.task,
        labels=first.labels,
        exclusive=first.exclusive,
        seed=seed,
        versions=versions(),
        warnings=[*binary, *left_out, *warnings_about(scored, len(items), data.task), *unread],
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


def _test(
    folders: Sequence[Path], data: Dataset, items: Sequence[Item], progress: Progress | None
) -> _TestedModel:
    saved = load_model(folders[0])
    # The first call loads dictionaries and compiles kernels, which is no part of a model's speed.
    predict(saved, data, items[:1])
    start = time.perf_counter()
    predictions = predict(saved, data, items, progress)
    return _TestedModel(
        items_per_second=_speed(len(items), start),
        runs=[predictions, *(predict(load_model(folder), data, items) for folder in folders[1:])],
        version=saved.card.label,
        size_mb=round(sum(file.stat().st_size for file in folders[0].iterdir() if file.is_file()) / 1e6, 2),
        folder=folders[0],
        card=saved.card,
    )


def _ask(
    name: str,
    system: System,
    data: Dataset,
    items: Sequence[Item],
    label_map: LabelMap,
    progress: Progress | None,
) -> _TestedModel:
    if system.is_run:
        system.answer(data, items[:1], label_map, None)
    start = time.perf_counter()
    answers = system.answer(data, items, label_map, progress)
    speed = _speed(len(items), start) if system.is_run else None
    predictions, used = from_answers(name, answers, data, items, label_map)
    return _TestedModel(
        runs=[predictions],
        version=system.version,
        size_mb=system.size_mb,
        items_per_second=speed,
        labels=answers.outputs.labels,
        label_map=used,
    )


def _speed(count: int, start: float) -> float:
    return round(count / max(time.perf_counter() - start, 1e-6), 1)


def _on_one_scale(
    tested: Mapping[str, _TestedModel], data: Dataset
) -> tuple[dict[str, _TestedModel], list[str]]:
    """Ask every model only whether a thread is bullying if one of them knows no grades, and return a warning of it."""
    binary = [
        name
        for name, one in tested.items()
        if data.task == "threads" and one.predictions.labels != data.labels
    ]
    if not binary:
        return dict(tested), []
    warning = (
        f"There is no severity from {', '.join(binary)}, so every model is tested on bullying or not. A Hugging Face "
        "classifier scores a thread by its most abusive message."
    )
    return {name: replace(one, runs=list(map(bullying_or_not, one.runs))) for name, one in tested.items()}, [
        warning
    ]


def _unread_warnings(tested: Mapping[str, _TestedModel], total: int, task: str) -> Iterator[str]:
    for name, one in tested.items():
        for why, count in Counter(item.why for item in one.predictions.unread).items():
            share = f"{count:,} of the {total:,} {task}"
            if why == "cut_short":
                yield f"{name} stopped reading before the end of {share}."
            elif why in ("language", "unknown_tokens"):
                yield f"For {name}, {share} have text that is {WHY_UNREAD[why]}."


def _answered_by_all(
    items: Sequence[Item], tested: Mapping[str, _TestedModel], data: Dataset
) -> tuple[list[Item], dict[str, _TestedModel], list[str]]:
    """Leave out for every model the items that any of them gives no answer for, and return warnings of it."""
    missing = {name: np.isnan(one.predictions.probabilities[:, 0]) for name, one in tested.items()}
    kept = ~np.any(list(missing.values()), axis=0)
    causes = {
        f"{name} (which reads {', '.join(card.languages)}) can't assess them"
        if (card := tested[name].card)
        else f"{name} has no prediction for them": own.sum()
        for name, own in missing.items()
        if own.any()
    }
    if not kept.any():
        raise InputError(
            "None of the {task} of {name} is left to test on, since {causes}.",
            task=data.task,
            name=data.name,
            causes=" and ".join(causes),
        )
    return (
        [item for item, keep in zip(items, kept, strict=True) if keep],
        {name: replace(one, runs=[run.only(kept) for run in one.runs]) for name, one in tested.items()},
        [
            f"{data.task.capitalize()} left out for every model, since {why}: {count:,}."
            for why, count in causes.items()
        ],
    )


def _scorecards(
    tested: Mapping[str, _TestedModel],
    items: Sequence[Item],
    members: Mapping[tuple[str, str], Array],
    seed: int,
) -> list[Scorecard]:
    first, *others = (one.predictions for one in tested.values())
    threads, cards = [item.thread for item in items], []
    for (name, one), versus in zip(
        tested.items(), [None, *metrics.compare_paired(first, others, seed=seed)], strict=True
    ):
        labels, bins = metrics.label_figures(one.predictions), metrics.reliability(one.predictions)
        has_seeds = len(one.runs) > 1
        cards.append(
            Scorecard(
                model=name,
                version=one.version,
                training_seed=one.card.training.get("seed") if one.card else None,
                figures=metrics.headline(one.predictions),
                labels=labels,
                never_predicted=[label for label, own in labels.items() if own.support and not own.predicted],
                reliability=bins,
                calibration_error=metrics.calibration_error(bins),
                slices=metrics.slices(one.predictions, members),
                size_mb=one.size_mb,
                items_per_second=one.items_per_second,
                seen=count_seen(threads, one.folder) if one.folder else None,
                against_first=versus,
                adapted_from=one.card.adapted_from if one.card else None,
                label_map=one.label_map,
                unread=one.predictions.unread,
                seeds=list(range(seed, seed + len(one.runs))) if has_seeds else [],
                over_seeds=metrics.over_seeds(one.runs) if has_seeds else {},
            )
        )
    return cards


def _slice_members(
    items: Sequence[Item], data: Dataset, columns: Sequence[str]
) -> dict[tuple[str, str], Array]:
    def by_value(values: Array) -> dict[str, Array]:
        return {str(name): values == name for name in np.unique(values)}

    if data.task == "threads":
        lengths = metrics.length_slices([len(item.thread.messages) for item in items], "messages")
    else:
        lengths = metrics.length_slices([len(item.thread.messages[0].text) for item in items], "characters")
    ways = {"language": by_value(np.array([item.language for item in items])), "length": lengths}
    ways |= {heading: by_value(np.array([slice_of(item, heading) for item in items])) for heading in columns}
    return {(by, name): kept for by, own in ways.items() for name, kept in own.items()}


def _answer(labels: Sequence[str], flags: Array) -> Answer:
    return tuple(label for label, flag in zip(labels, flags, strict=True) if flag)
