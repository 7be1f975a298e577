"""Defines `upstander train`, `adapt` and `inbox-model`."""

from pathlib import Path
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
from engine.cli.normalising import spelling_pairs
from engine.cli.output import JsonOption, print_json_lines, print_table, tell
from engine.cli.reading import ColumnOption, DayOrderOption, EncodingOption, YearOption, read_options
from engine.errors import InputError
from engine.progress import part_of

app = typer.Typer()


@app.command()
def train(
    name: Annotated[str, typer.Argument(help="The model to train; `upstander models` lists them.")],
    out: Annotated[
        Path, typer.Option(help="The folder to save it in. The same command resumes a stopped run.")
    ],
    files: LabelledFiles = None,
    preset: PresetOption = "full",
    setting: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Change one of the preset's values. Repeatable."),
    ] = None,
    base: Annotated[str | None, typer.Option(help="The pretrained encoder's folder or hub name.")] = None,
    search: Annotated[
        int, typer.Option(min=0, metavar="N", help="Try up to N points of the paper's grid.")
    ] = 0,
    hold_out: Annotated[
        bool, typer.Option("--hold-out", help="Keep a fifth of the data for testing.")
    ] = False,
    seed: SeedOption = 0,
    task: TaskOption = None,
    label: LabelOption = None,
    cases: CasesOption = False,
    data: DataOption = None,
    dataset: DatasetOption = None,
    without: Annotated[
        list[str] | None,
        typer.Option(help="With --data alone: a set to leave out of the recipe. Repeatable."),
    ] = None,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Train a model on labelled threads or messages, and write its card."""
    from engine.lab.data.dataset import Dataset
    from engine.lab.data.public import recipe_dataset
    from engine.lab.normalization.data import PairData
    from engine.lab.training.behaviours import teach_behaviours
    from engine.lab.training.train import Run, check, train_model
    from engine.models.registry import DEFAULT_MODEL, SPELLING, entry_for, settings_for

    changes = _changes(setting or [])
    run = Run(
        name=name,
        out=out,
        preset=preset,
        seed=seed,
        base=base,
        changes=changes,
        search=search,
        hold_out=hold_out,
    )
    settings_for(name, preset, changes)
    labelled: Dataset | PairData
    if SPELLING in entry_for(name).tasks:
        if cases or dataset or task or label or search or column:
            raise InputError(
                "{name} learns from files of pairs, or from --data, and takes no labels.", name=name
            )
        labelled = spelling_pairs(files or [], data, without or [], encoding, seed)
    elif data and not (files or cases or dataset or task or label):
        labelled = recipe_dataset(name, data, without=without or ())
    elif without:
        raise InputError("--without leaves a set out of a bundled model's recipe, so it needs --data alone.")
    else:
        labelled = labelled_data(
            files,
            read_options(encoding, day_order, year, column),
            cases=cases,
            data=data,
            dataset=dataset,
            task=task,
            labels=label,
        )
    check(run, labelled)
    if isinstance(labelled, Dataset):
        counts = ", ".join(f"{count:,} {kind}" for kind, count in labelled.balance(labelled.items).items())
        tell(f"Labelled {labelled.task}: {counts}.", *labelled.warnings())
    card = train_model(run, labelled)
    if data and name == DEFAULT_MODEL and isinstance(labelled, Dataset) and labelled.extras:
        teach_behaviours(out, data, without=without or ())
    command = "score" if isinstance(labelled, Dataset) else "normalize"
    tell(f"Its card is {out / 'README.md'}. To use it: upstander {command} FILE --model {out}")
    print(card.label)


@app.command()
def adapt(
    files: LabelledFiles = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Adapt the bundled model to the workspace's rated cases, or to files, and compare before and after."""
    from engine.lab import jobs
    from engine.lab.training.adapt import STEM, adapt_model
    from engine.workspace import models

    data = labelled_data(files, read_options(encoding, day_order, year, column), cases=not files)
    name = jobs.fresh_name(STEM)
    with reporting() as report:
        result = adapt_model(data.threads, data.name, models.own_folder(name), seed=seed, progress=report)
    if as_json:
        print_json_lines(
            record | {"check": title, "name": name}
            for title, one in result.checks.items()
            for record in one.records()
        )
    else:
        print_table(*result.table())
    tell(
        *result.warnings(),
        f"It is saved as {name}. To make it the inbox's model: upstander inbox-model {name}",
    )


@app.command("inbox-model")
def inbox_model(
    name: Annotated[str | None, typer.Argument(help="An adapted model, or hsan-encoder to go back.")] = None,
) -> None:
    """Print the inbox's model, or choose one and score the cases again. Decisions stay as they are."""
    from engine.casework import rescoring
    from engine.workspace import models

    if name:
        models.choose_inbox_model(name)
        with reporting() as report:
            count = rescoring.rescore(part_of(report, 0, 1, 1, "Scoring"))
        tell(f"Cases scored again: {count}.")
    print(models.inbox_model())


def _changes(flags: list[str]) -> dict[str, object]:
    for flag in flags:
        if "=" not in flag:
            raise InputError("--setting {flag} needs the form NAME=VALUE, such as epochs=3.", flag=flag)
    pairs = (flag.partition("=") for flag in flags)
    return {name.strip().replace("-", "_"): value.strip() for name, _, value in pairs}
