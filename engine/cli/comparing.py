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
from engine.cli.reading import ColumnOption, DayOrderOption, EncodingOption, Files, YearOption, reading_files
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
        reading_files(files, encoding, day_order, year, column) as parsed_files,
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
            help="A trained model's name or folder. Repeatable; the others are tested against the first."
        ),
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
    out: Annotated[Path | None, typer.Option(help="Also write the results to a .json or .csv file.")] = None,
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
    from engine.lab.evaluation import results
    from engine.lab.evaluation.compare import EXPORTS, compare_models, models_for, train_rivals
    from engine.workspace import models

    if not (files or model or train or cases or data or dataset or out):
        return _print_leaderboard(as_json)
    if out and (out.suffix[1:].lower() not in EXPORTS or not out.absolute().parent.is_dir()):
        raise InputError("{file} must be a .json or .csv file in a folder that exists.", file=out)
    if out and out.resolve() in {file.resolve() for file in files or ()}:
        raise InputError("{file} is the data to compare on, so give --out another name.", file=out)
    folders = {name: models.locate(name) for name in model or ()}
    labelled = labelled_data(
        files,
        cases=cases,
        data=data,
        dataset=dataset,
        task=task,
        labels=label,
        encoding=encoding,
        day_order=day_order,
        year=year,
        column=column,
    )
    if not (model or train):
        folders = {name: models.locate(name) for name in models_for(labelled)}
    with reporting() as report, TemporaryDirectory() as scratch:
        folders |= train_rivals(
            train or (), labelled, Path(scratch), preset=preset, seed=seed, progress=report
        )
        result = compare_models(
            folders, labelled, held_out=held_out or bool(train), seed=seed, progress=report
        )
    tell(result.description, *result.warnings)
    if as_json:
        print_json_lines(result.records())
    else:
        for table in (results.summary, results.by_label, results.paired_tests, results.by_slice):
            headings, rows = table(result)
            if rows:
                print_table(headings, rows)
                print()
    if out:
        try:
            out.write_bytes(EXPORTS[out.suffix[1:].lower()](result))
        except OSError as error:
            raise InputError("{file} can't be written: {cause}.", file=out, cause=error.strerror) from None
    return None


def _print_leaderboard(as_json: bool) -> None:
    from engine.lab.evaluation.results import leaderboard

    board = leaderboard()
    tell(board.description)
    if as_json:
        print_json_lines(board.records())
    else:
        print_table(*board.table())
