"""Assembles the `upstander` command. Each module holds a few thin commands and imports the engine late."""

import glob
import io
import os
import sys
from collections.abc import Iterable, Iterator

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


def with_wildcards_expanded(arguments: Iterable[str]) -> Iterator[str]:
    """Expand `*`, `?` and a leading `~`, which Windows' shells leave to the program, in the order of the names.

    Typer's own expansion would also rewrite the `[`, `$` and `%` in a name such as "[LINE] 100%%.txt".
    """
    for argument in arguments:
        if argument.startswith(("~/", "~\\")):
            argument = os.path.expanduser(argument)  # noqa: PTH111
        has_wildcard = "*" in argument or "?" in argument
        found = glob.glob(argument.replace("[", "[[]")) if has_wildcard else []  # noqa: PTH207
        yield from sorted(found) or [argument]


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error that the user can act on is printed as one sentence, and exits 2."""
    for name in ("stdout", "stderr"):
        # A program that Windows starts without a console has neither.
        if getattr(sys, name) is None:
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w")))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if arguments is None and sys.platform == "win32":
        arguments = list(with_wildcards_expanded(sys.argv[1:]))
    try:
        app(arguments, prog_name="upstander")
    except UpstanderError as error:
        tell(str(error))
        sys.exit(2)
