"""Prints commands' results to stdout, as JSON Lines or as a table, and their remarks to stderr."""

import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from engine.progress import Progress

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines instead of a table.")]

# What a terminal would obey, or take for a line break.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
# The marks, embeddings, overrides and isolates that would reorder the rest of a line.
_DIRECTIONS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_ESCAPED_IN_JSON = re.compile(f"{_CONTROLS.pattern}|{_DIRECTIONS.pattern}")


def print_json_lines(records: Iterable[Mapping[str, object]]) -> None:
    """Print a line of JSON for each record, with the characters that a terminal would obey escaped."""
    ascii_only = _is_windows_pipe()
    for record in records:
        line = json.dumps(record, ensure_ascii=ascii_only)
        print(_ESCAPED_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", line))


def _is_windows_pipe() -> bool:
    """Return whether stdout may pass through PowerShell, which reads it in a local code page, even for `>`."""
    with suppress(OSError):
        return sys.platform == "win32" and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return False


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose headings and cells are plain text. None is an empty cell."""
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(Text(printable(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200
    console.print(table)


@contextmanager
def scoring_progress() -> Iterator[Progress]:
    """Yield a callback that moves a bar on stderr, which is shown once the work has taken a moment."""
    from tqdm import tqdm

    with tqdm(unit=" messages", disable=None, leave=False, delay=1) as bar:

        def advance(done: float, total: float, note: str = "") -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def has_terminal() -> bool:
    """Tell whether a person is there to answer a question."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def tell(*lines: str) -> None:
    """Print lines to stderr, where receipts and warnings go."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def printable(text: str) -> str:
    """Return users' text without the control characters and direction overrides that a terminal would obey."""
    return _DIRECTIONS.sub("", _CONTROLS.sub(" ", text))
