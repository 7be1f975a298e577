"""`upstander score`, `train` and `evaluate`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from engine.cli.output import JsonOption, print_json_lines, print_table, scoring_progress
from engine.cli.reading import ColumnOption, DayOrderOption, EncodingOption, Files, YearOption, reading_files
from engine.errors import InputError

app = typer.Typer()

ModelOption = Annotated[
    str | None, typer.Option("--model", help="A bundled model's name, or a trained model's folder.")
]


@app.command()
def score(
    files: Files,
    model: ModelOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add attention and attributions for each word.")
    ] = False,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Grade threads without storing anything."""
    from engine.cli import score_format
    from engine.services.reading import threads_in
    from engine.services.scoring import assess, model_version

    model_version(model)
    with reading_files(files, encoding, day_order, year, column) as readings, scoring_progress() as progress:
        threads = threads_in(readings)
        results = assess(
            threads, model=model, detail="attribution" if explain else "scores", progress=progress
        )
        if as_json:
            print_json_lines(score_format.to_record(result, explained=explain) for result in results)
        else:
            print_table(*score_format.to_table(threads, list(results), explained=explain))


@app.command()
def train(
    name: Annotated[str, typer.Argument(help="The model to train; `upstander models` lists them.")],
    out: Annotated[
        Path, typer.Option(help="The folder to save it in. The same command resumes a stopped run.")
    ],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Threads with a severity.")
    ] = None,
    preset: Annotated[str, typer.Option(help="full or quick.")] = "full",
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    data: Annotated[
        Path | None, typer.Option(help="Instead of files: rebuild from the public sets here.")
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(help="With --data: a set to leave out. Repeatable.")
    ] = None,
    base: Annotated[str | None, typer.Option(help="The pretrained encoder's folder or hub name.")] = None,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Train a model on labelled threads, and write its card."""
    from engine.services.modelling import Run, train_on_recipe, train_on_threads
    from engine.services.reading import threads_in

    run = Run(name=name, out=out, preset=preset, seed=seed, base=base)
    if bool(files) == bool(data) or (without and not data):
        raise InputError("Give either files of labelled threads, or --data with the folder of public sets.")
    if data:
        card = train_on_recipe(run, data, without=without or ())
    else:
        with reading_files(files or [], encoding, day_order, year, column) as readings:
            threads = threads_in(readings)
        card = train_on_threads(run, threads)
    print(f"Its card is {out / 'README.md'}. To use it: upstander score FILE --model {out}", file=sys.stderr)
    print(card.label)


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
    from engine.services import modelling
    from engine.services.reading import threads_in
    from engine.services.scoring import model_version

    label = model_version(model)
    with reading_files(files, encoding, day_order, year, column) as readings, scoring_progress() as progress:
        figures = modelling.evaluate(threads_in(readings), model=model, progress=progress)
        if as_json:
            print_json_lines({"model": label, "figure": name} | asdict(one) for name, one in figures.items())
        else:
            rows = ([name.replace("_", " "), figure, figure.count] for name, figure in figures.items())
            print_table([label, "Value (95% interval)", "Items"], rows)
