"""Defines `upstander score`."""

from typing import Annotated

import typer

from engine.cli.output import JsonOption, print_json_lines, print_table, scoring_progress
from engine.cli.reading import (
    ChatOption,
    ColumnOption,
    DayOrderOption,
    EncodingOption,
    Files,
    YearOption,
    read_options,
    reading_files,
)

app = typer.Typer()


def _located(model: str | None) -> str | None:
    if model is None:
        return None
    from engine.workspace.models import locate

    return str(locate(model))


ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        help="The name of a bundled model or of one of the workspace's, or a trained model's folder.",
        callback=_located,
    ),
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
    chat: ChatOption = None,
) -> None:
    """Grade threads without storing anything."""
    from engine.cli import score_format
    from engine.scoring.group_names import with_hurtful_names
    from engine.scoring.pipeline import assess, model_version, open_model
    from engine.scoring.records import thread_record
    from engine.workspace.files import threads_in

    model_version(model)
    with (
        reading_files(files, read_options(encoding, day_order, year, column), chats=chat) as parsed_files,
        scoring_progress() as progress,
    ):
        threads = with_hurtful_names(open_model(model), threads_in(parsed_files))
        results = assess(
            threads, model=model, detail="attribution" if explain else "scores", progress=progress
        )
        if as_json:
            pairs = zip(threads, results, strict=True)
            print_json_lines(thread_record(*pair, explained=explain) for pair in pairs)
        else:
            print_table(*score_format.to_table(threads, list(results), explained=explain))
