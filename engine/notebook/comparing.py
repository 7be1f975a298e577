"""Runs a comparison on what a notebook hands over, and returns its figures as a DataFrame."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from engine.assessments import LABELS
from engine.lab.data.dataset import Dataset, TaskName
from engine.lab.data.own_columns import with_own_columns
from engine.lab.data.sources import DataSource, open_sheet
from engine.lab.evaluation import exports
from engine.lab.evaluation.compare import (
    Entrant,
    Experiment,
    entrant_named,
    for_entrants,
    models_for,
    run_experiment,
)
from engine.lab.evaluation.metrics import Estimate
from engine.lab.evaluation.results import Scorecard
from engine.lab.evaluation.systems import PredictingFunction, PredictionFile
from engine.notebook.arguments import (
    FRAME,
    as_list,
    names_in,
    one_of,
    pairs_in,
    path_of,
    refusal,
    sheet_of,
    threads_of,
    whole_number,
)
from engine.readers.formats.thread_format import to_record
from engine.readers.io import file_contents
from engine.threads import Thread


def experiment_of(
    *,
    train: object,
    preset: str,
    seed: object,
    seeds: object,
    held_out: object,
    label_map: object,
    slices: object,
) -> Experiment:
    """Check the arguments that say how to run a comparison."""
    one_of("preset", preset, ("quick", "full", "paper"))
    return Experiment(
        train=names_in("train", train),
        preset=preset,
        seed=whole_number("seed", seed, 0),
        seeds=whole_number("seeds", seeds, 1),
        held_out=bool(held_out),
        label_map=pairs_in("label_map", label_map),
        slices=names_in("slices", slices),
    )


def comparison_frame(
    given: Any,
    models: Any,
    predictions: Any,
    experiment: Experiment,
    *,
    task: TaskName | None,
    labels: Sequence[str],
    columns: Mapping[str, str],
    out: Any,
) -> pd.DataFrame:
    """Compare the models on labelled data, save any files, and return a row for each model and chosen slice."""
    files = [Path(path_of("out", one)) for one in as_list(out)]
    inputs = [("data", given), *(("predictions", one) for one in as_list(predictions))]
    for file in files:
        exports.check_destination(file, [Path(path_of(name, one)) for name, one in inputs if _is_path(one)])
    entrants = _entrants(models, predictions)
    source = _source(given, task, labels, columns)
    data: Dataset = source.load()
    data = data if task else for_entrants(data, entrants, experiment.label_map)
    data = with_own_columns(data, [source]) if experiment.slices else data
    if not (entrants or experiment.train):
        entrants = {name: entrant_named(name) for name in models_for(data)}
    with TemporaryDirectory() as scratch:
        result = run_experiment(entrants, data, experiment, Path(scratch), lambda *_: None)
    if result.warnings:
        warnings.warn(" ".join(result.warnings), stacklevel=3)
    for file in files:
        exports.save(result, file)
    frame = pd.DataFrame(row for card in result.models for row in _rows(card, experiment.slices))
    frame.attrs["notes"] = result.notes
    return frame


def _source(
    given: Any, task: TaskName | None, labels: Sequence[str], columns: Mapping[str, str]
) -> DataSource:
    if isinstance(given, pd.DataFrame):
        source = DataSource(name=FRAME, content=sheet_of(given, columns), encoding="utf-8")
    elif _is_path(given):
        source = DataSource(name=Path(given).name, content=file_contents(Path(path_of("data", given))))
    elif (threads := as_list(given)) and all(isinstance(one, Thread) for one in threads):
        lines = (json.dumps(to_record(thread)) for thread in threads_of("data", threads, {}))
        source = DataSource(name="the threads", content="\n".join(lines).encode())
    else:
        raise refusal("data", given, "a labelled DataFrame, labelled threads or a file's path")
    sheet = None if labels or task == "threads" else open_sheet(source.content, source.name, source.encoding)
    if sheet and "abusive" in columns:
        labels = [columns["abusive"]]
    elif sheet and "severity" not in {*(outline := sheet.outline()).columns, *columns}:
        # Any other column of yes and no may well be something to slice by.
        is_alone = "abusive" in outline.columns and not set(outline.labels) <= set(LABELS)
        labels = [outline.headings[outline.columns["abusive"]]] if is_alone else outline.labels
    return replace(source, task=task, labels=labels, columns=columns)


def _entrants(models: Any, predictions: Any) -> dict[str, Entrant]:
    entrants: dict[str, Entrant] = {}
    for argument, given in (("models", models), ("predictions", predictions)):
        for title, one in (
            given.items() if isinstance(given, Mapping) else ((None, one) for one in as_list(given))
        ):
            usual = (
                "predictions"
                if isinstance(one, pd.DataFrame)
                else getattr(one, "__name__", type(one).__name__)
            )
            if _is_path(one):
                usual = str(one) if argument == "models" else Path(one).name
            name = str(title or usual)
            name += f" {len(entrants) + 1}" * (name in entrants)
            entrants[name] = _entrant(argument, name, one)
    return entrants


def _entrant(argument: str, name: str, given: Any) -> Entrant:
    if isinstance(given, pd.DataFrame):
        return PredictionFile(name, sheet_of(given, {}), "utf-8")
    if argument == "predictions":
        return PredictionFile(
            name, file_contents(Path(path_of(argument, given, "a DataFrame or a file's path")))
        )
    if callable(given):
        return PredictingFunction(name, given)
    return entrant_named(path_of(argument, given, "models' names or folders, functions or DataFrames"))


def _rows(card: Scorecard, slices: Sequence[str]) -> Iterator[dict[str, Any]]:
    row: dict[str, Any] = {"model": card.title, **({"slice_by": "all", "slice": "all"} if slices else {})}
    whole = row | {"count": card.figures["accuracy"].count}
    for name, figure in card.figures.items():
        whole |= _with_interval(name, figure)
    for label, own in card.labels.items():
        whole |= {f"f1_of_{label}": own.f1 and own.f1.value, f"auc_of_{label}": own.auc and own.auc.value}
    for name, spread in card.over_seeds.items():
        whole |= {f"{name}_mean": spread.mean, f"{name}_sd": spread.sd}
    paired = card.against_first
    yield whole | {
        "calibration_error": card.calibration_error,
        "f1_overall_gain": paired and paired.difference.value,
        "p_holm": paired and paired.p_holm,
        "unread": len({item.id for item in card.unread}),
        "version": card.version,
    }
    for one in (one for one in card.slices if one.by in slices):
        figures = {"count": one.f1_overall.count, "accuracy": one.accuracy} | _with_interval(
            "f1_overall", one.f1_overall
        )
        yield row | {"slice_by": one.by, "slice": one.name, **figures, "version": card.version}


def _with_interval(name: str, figure: Estimate) -> dict[str, float | None]:
    return {name: figure.value, f"{name}_low": figure.low, f"{name}_high": figure.high}


def _is_path(given: object) -> bool:
    return isinstance(given, str | PathLike)
