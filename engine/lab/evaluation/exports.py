"""Saves a whole comparison: its numbers as JSON or CSV, its tables as LaTeX, or its charts as SVG or PDF."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.export.spreadsheets import to_csv
from engine.lab.evaluation import results
from engine.lab.evaluation.results import Comparison, Table

if TYPE_CHECKING:
    from engine.export.images import ImageFormat

TABLES: Mapping[Callable[[Comparison], Table], str] = {
    results.summary: "Each model's figures, with 95% intervals",
    results.by_seed: "The mean and standard deviation over training seeds",
    results.paired_tests: "Paired permutation tests on overall F1",
    results.by_label: "Each label's figures",
    results.by_slice: "Overall F1 in each slice",
}


def _json(result: Comparison) -> bytes:
    return json.dumps({"format_version": 1} | asdict(result), ensure_ascii=False).encode(
        errors="backslashreplace"
    )


def _latex(result: Comparison) -> bytes:
    from engine.export.latex import to_latex

    tables = ((table(result), caption) for table, caption in TABLES.items())
    return "\n".join(
        to_latex(*own, caption=caption, notes=result.notes) for own, caption in tables if own[1]
    ).encode()


def _charts(result: Comparison, suffix: "ImageFormat") -> bytes:
    from engine.export.images import to_image
    from engine.lab.evaluation.charts import every_chart, figure_sheet

    return to_image(figure_sheet(every_chart(result), result.notes), suffix, "en")


EXPORTS: Mapping[str, Callable[[Comparison], bytes]] = {
    "json": _json,
    "csv": lambda result: to_csv(*results.every_figure(result)),
    "tex": _latex,
    "svg": lambda result: _charts(result, "svg"),
    "pdf": lambda result: _charts(result, "pdf"),
}


def check_destination(out: Path, inputs: Iterable[Path]) -> None:
    """Raise an error unless a comparison can be saved under this name, which none of its `inputs` has."""
    if out.suffix[1:].lower() not in EXPORTS or not out.absolute().parent.is_dir():
        raise InputError(
            "{file} must be a .json, .csv, .tex, .svg or .pdf file in a folder that exists.", file=out
        )
    if out.resolve() in {file.resolve() for file in inputs}:
        raise InputError(
            "{file} is the data to compare on, so give the results another name (--out).", file=out
        )


def save(result: Comparison, out: Path) -> None:
    """Write the comparison in the format that the file's suffix names."""
    try:
        out.write_bytes(EXPORTS[out.suffix[1:].lower()](result))
    except OSError as error:
        raise InputError("{file} can't be written: {cause}.", file=out, cause=error.strerror) from None
