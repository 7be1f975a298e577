"""Defines `upstander evaluate` and `compare`."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from engine.cli.lab_options import (
    CasesOption,
    DataOption,
    DatasetOption,
    LabelledFiles,
    LabelOption,
    PresetOption,
    SeedOption,
    TaskOption,
    labelled_data,
    reporting,
)
from engine.cli.models import ModelOption
from engine.cli.output import JsonOption, print_json_lines, print_table, scoring_progress, tell
from engine.cli.reading import (
    ColumnOption,
    DayOrderOption,
    EncodingOption,
    Files,
    YearOption,
    read_options,
    reading_files,
)
from engine.errors import InputError

app = typer.Typer()


@app.command()
def evaluate(
    files: Files,
    model: ModelOption = None,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Measure a model against the labels in the files, with 95% intervals."""
    from engine.lab.evaluation.compare import evaluate_model
    from engine.lab.evaluation.metrics import title_of
    from engine.scoring.pipeline import model_version
    from engine.workspace.files import threads_in

    label = model_version(model)
    with (
        reading_files(files, read_options(encoding, day_order, year, column)) as parsed_files,
        scoring_progress() as progress,
    ):
        figures, warnings = evaluate_model(threads_in(parsed_files), model=model, progress=progress)
        tell(*warnings)
        if as_json:
            print_json_lines({"model": label, "figure": name} | asdict(one) for name, one in figures.items())
        else:
            rows = ([title_of(name), figure, figure.count] for name, figure in figures.items())
            print_table([label, "Value (95% interval)", "Items"], rows)


@app.command()
def compare(
    files: LabelledFiles = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="A trained model's or a Hugging Face classifier's name or folder. Repeatable; the others are "
            "tested against the first."
        ),
    ] = None,
    predictions: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Another system's answers, joined by `id`. Repeatable."),
    ] = None,
    label_map: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="THEIRS=OURS", help="What another system's label means. Repeatable."),
    ] = None,
    train: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A model to train first, on the same split. Repeatable."),
    ] = None,
    preset: PresetOption = "quick",
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Test only on the fifth that `train --hold-out` keeps.")
    ] = False,
    seed: SeedOption = 0,
    seeds: Annotated[
        int,
        typer.Option(
            min=1, metavar="N", help="Train each model with N seeds, and give their mean and spread."
        ),
    ] = 1,
    slices: Annotated[
        list[str] | None,
        typer.Option(
            "--slice", metavar="HEADING", help="Also give figures by this column's values. Repeatable."
        ),
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            help="Also write the results: .json, .csv, tables as .tex, charts as .svg or .pdf. Repeatable."
        ),
    ] = None,
    as_json: JsonOption = False,
    task: TaskOption = None,
    label: LabelOption = None,
    cases: CasesOption = False,
    data: DataOption = None,
    dataset: DatasetOption = None,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Compare models on the same labelled data. With no arguments, print the measured leaderboard."""
    if not (files or model or predictions or train or cases or data or dataset or out):
        return _print_leaderboard(as_json)
    from engine.lab.data.own_columns import with_own_columns
    from engine.lab.data.sources import DataSource
    from engine.lab.evaluation import exports
    from engine.lab.evaluation.compare import (
        Experiment,
        entrant_named,
        for_entrants,
        models_for,
        run_experiment,
    )
    from engine.lab.evaluation.systems import PredictionFile
    from engine.readers.io import file_contents

    for file in out or ():
        exports.check_destination(file, [*(files or ()), *(predictions or ())])
    experiment = Experiment(
        train=train or (),
        preset=preset,
        seed=seed,
        seeds=seeds,
        held_out=held_out,
        label_map=_pairs(label_map or []),
        slices=slices or (),
    )
    entrants = {name: entrant_named(name) for name in model or ()}
    for file in predictions or ():
        name = str(file) if file.name in entrants else file.name
        entrants[name] = PredictionFile(name, file_contents(file))
    options = read_options(encoding, day_order, year, column)
    labelled = labelled_data(files, options, cases=cases, data=data, dataset=dataset, task=task, labels=label)
    if not task:
        labelled = for_entrants(labelled, entrants, experiment.label_map)
    if slices:
        sources = [
            DataSource(
                name=file.name, content=file_contents(file), columns=options.columns, encoding=encoding
            )
            for file in files or ()
        ]
        labelled = with_own_columns(labelled, sources)
    if not (entrants or train):
        entrants = {name: entrant_named(name) for name in models_for(labelled)}
    with reporting() as report, TemporaryDirectory() as scratch:
        result = run_experiment(entrants, labelled, experiment, Path(scratch), report)
    tell(*result.notes)
    if as_json:
        print_json_lines(result.records())
    else:
        for table in exports.TABLES:
            headings, rows = table(result)
            if rows:
                print_table(headings, rows)
                print()
    for file in out or ():
        exports.save(result, file)
    return None


def _pairs(flags: list[str]) -> dict[str, str]:
    pairs = {}
    for flag in flags:
        theirs, _, ours = (part.strip() for part in flag.partition("="))
        if not (theirs and ours):
            raise InputError("--map {flag} needs the form THEIRS=OURS, such as LABEL_1=abuse.", flag=flag)
        pairs[theirs] = ours
    return pairs


def _print_leaderboard(as_json: bool) -> None:
    from engine.lab.evaluation.leaderboard import leaderboard

    board = leaderboard()
    tell(board.description)
    if as_json:
        print_json_lines(board.records())
    else:
        print_table(*board.table())
        tell(board.unranked_description)
        print_table(*board.unranked_table())
