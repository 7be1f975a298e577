"""Assembles the `upstander` command. Each module holds a few thin commands and imports the engine late."""

import io
import sys

import typer

from engine.cli import (
    batch,
    casework,
    catalogue,
    clustering,
    comparing,
    density,
    merging,
    models,
    normalising,
    reading,
    roles,
    serve,
    training,
)
from engine.cli.output import tell
from engine.errors import UpstanderError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (
    serve,
    reading,
    catalogue,
    models,
    training,
    comparing,
    casework,
    merging,
    roles,
    batch,
    clustering,
    density,
    normalising,
):
    app.add_typer(module.app)


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    """Find the threads and chats that need a person first. With no command, start the dashboard."""
    if context.invoked_subcommand in (None, "serve", *typer.main.get_group(casework.app).commands):
        casework.finish_deleting()
    if context.invoked_subcommand is None:
        serve.serve()


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error that the user can act on is printed as one sentence, and exits 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="upstander")
    except UpstanderError as error:
        tell(str(error))
        sys.exit(2)
