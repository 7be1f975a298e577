"""Defines `upstander normalize` and `agreement`, and loads the data that `train` gives a normaliser."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.output import JsonOption, print_json_lines, print_table, printable, tell
from engine.cli.reading import EncodingOption
from engine.errors import InputError

if TYPE_CHECKING:
    from engine.lab.normalization.data import PairData, RatedFile

app = typer.Typer()


@app.command()
def normalize(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Text, a comment a line; - for standard input.")
    ],
    model: Annotated[str | None, typer.Option(help="A trained normaliser's folder.")] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name or word to leave as it is. Repeatable.")
    ] = None,
    measure: Annotated[
        bool,
        typer.Option("--measure", help="FILE has original and normalized columns: score the model on them."),
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON Lines, with each change's offsets.")
    ] = False,
    encoding: EncodingOption = None,
) -> None:
    """Put Vietnamese chat into standard spelling: one line out for each line in."""
    from tqdm import tqdm

    from engine.models.vietnamese.normalize import lines_in, normalise

    if measure:
        _print_figures(_rated(file, encoding), model, as_json)
        return
    lines = lines_in(_contents(file), file.name, encoding)
    readings = normalise(lines, model=model, names=keep or ())
    on_screen = sys.stdout.isatty()
    counted = tqdm(readings, total=len(lines), unit=" lines", disable=on_screen or None, leave=False, delay=1)
    if as_json:
        print_json_lines(
            {
                "original": one.original,
                "text": one.text,
                "changes": [change._asdict() for change in one.changes],
            }
            for one in counted
        )
    else:
        for reading in counted:
            print(printable(reading.text) if on_screen else reading.text)


@app.command()
def agreement(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A table with the columns original, rater1, rater2.")
    ],
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Print Cohen's kappa between raters who respelled, or labelled, the same lines."""
    from engine.lab.normalization.metrics import rater_agreement

    found = rater_agreement(_rated(file, encoding))
    if as_json:
        print_json_lines(map(asdict, found))
    else:
        rows = (
            [" and ".join(one.raters), one.about, one.kappa or "undefined", one.same or "undefined"]
            for one in found
        )
        print_table(["Raters", "On", "Cohen's kappa (95% interval)", "Same answer"], rows)


def spelling_pairs(
    files: Sequence[Path], data: Path | None, without: Sequence[str], encoding: str | None, seed: int
) -> "PairData":
    """Load the pairs that a normaliser learns from, and say how well their raters agree."""
    from engine.lab.normalization.data import own_pairs, public_pairs
    from engine.lab.normalization.metrics import agreements

    if bool(files) == bool(data) or (without and not data):
        raise InputError("Give either files of pairs, or --data with the folder of public sets.")
    rated = [_rated(file, encoding) for file in files]
    for one in (one for file in rated for one in agreements(file)):
        tell(f"Cohen's kappa of {' and '.join(one.raters)}: {one.kappa or 'undefined'}.")
    return public_pairs(data, without=without) if data else own_pairs(rated, seed)


def _print_figures(rated: "RatedFile", model: str | None, as_json: bool) -> None:
    from engine.lab.normalization.metrics import measure

    figures = measure(rated, model)
    if as_json:
        print_json_lines({"figure": name} | asdict(one) for name, one in figures.items())
    else:
        rows = ([name.replace("_", " "), one, one.count] for name, one in figures.items())
        print_table(["Figure", "Value (95% interval)", "Lines"], rows)


def _rated(file: Path, encoding: str | None) -> "RatedFile":
    from engine.lab.normalization.data import read_rated

    return read_rated(_contents(file), file.name, encoding)


def _contents(file: Path) -> bytes:
    from engine.readers.io import file_contents
    from engine.readers.limits import FILE_BYTES

    return sys.stdin.buffer.read(FILE_BYTES + 1) if str(file) == "-" else file_contents(file)
