"""Defines `upstander density` and `preprocess`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from engine.cli.lab_options import (
    CasesOption,
    DataOption,
    DatasetOption,
    LabelledFiles,
    LabelOption,
    SeedOption,
    labelled_data,
    reporting,
)
from engine.cli.output import JsonOption, print_json_lines, print_table, printable, tell
from engine.cli.reading import ColumnOption, DayOrderOption, EncodingOption, YearOption, read_options

app = typer.Typer()

LanguageOption = Annotated[
    Literal["zh", "en", "ja", "vi"] | None, typer.Option(help="The language, if it is mistaken.")
]


@app.command()
def density(
    files: LabelledFiles = None,
    preprocessing: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Such as LEM+NER. Repeatable; all if left out.")
    ] = None,
    classifier: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Such as svm-linear. Repeatable; all if left out."),
    ] = None,
    label: LabelOption = None,
    harmful: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="A label that means harmful. Repeatable.")
    ] = None,
    folds: Annotated[int, typer.Option(help="For cross-validation, from 3 to 20.")] = 5,
    by_case: Annotated[bool, typer.Option(help="Keep each thread or case in one fold.")] = True,
    language: LanguageOption = None,
    seed: SeedOption = 0,
    cache: Annotated[
        Path | None,
        typer.Option(help="A folder for parses and finished cells. It holds the messages' words."),
    ] = None,
    as_json: JsonOption = False,
    cases: CasesOption = False,
    data: DataOption = None,
    dataset: DatasetOption = None,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Cross-validate classifiers under each preprocessing, and relate their F1 to feature density."""
    from engine.lab.density import results
    from engine.lab.density.grid import Cache
    from engine.lab.density.sample import COURT
    from engine.lab.density.study import Options, messages_in, plan

    labelled = labelled_data(
        files,
        read_options(encoding, day_order, year, column),
        cases=cases,
        data=data,
        dataset=dataset or (COURT if data else None),
        labels=label,
    )
    options = Options(
        harmful=harmful or (),
        language=language,
        preprocessings=preprocessing or (),
        classifiers=classifier or (),
        folds=folds,
        by_case=by_case,
        seed=seed,
    )
    study = plan(messages_in(labelled, data), options)
    tell(*study.sample.notes)
    with reporting() as report:
        findings = study.run(Cache(cache), report)
    tell(findings.description)
    if as_json:
        print_json_lines([asdict(findings) | {"advice": findings.advice}])
        return
    for table in (
        results.densities(findings),
        results.f1_grid(findings),
        results.patterns(findings, findings.recommended),
    ):
        print_table(*table)
        print()
    print(printable(findings.advice))


@app.command()
def preprocess(
    text: Annotated[str, typer.Argument(help="A sentence.")],
    language: LanguageOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a sentence under each preprocessing of the feature-density study."""
    from engine.lab.density.study import preprocessed
    from engine.text import language_of

    found = preprocessed(text, language or language_of(text)).items()
    if as_json:
        print_json_lines({"preprocessing": name, "elements": elements} for name, elements in found)
    else:
        print_table(["Preprocessing", "Elements"], ([name, " | ".join(elements)] for name, elements in found))
