"""How commands print: results to stdout, as JSON Lines or as a table for people."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from engine.progress import Progress

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines instead of a table.")]

# JSON allows these raw, but many programs take them for line breaks.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def print_json_lines(records: Iterable[Mapping[str, object]]) -> None:
    for record in records:
        line = json.dumps(record, ensure_ascii=False)
        print(_LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", line))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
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


def tell(*lines: str) -> None:
    """To stderr, where receipts and warnings go."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)
