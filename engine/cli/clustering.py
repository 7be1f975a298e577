"""Defines `upstander cluster`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from engine.cli.output import JsonOption, print_json_lines, print_table, printable
from engine.cli.reading import EncodingOption

app = typer.Typer()


@app.command()
def cluster(
    file: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file or a workbook, a row per case.")],
    k: Annotated[
        int | None,
        typer.Option("-k", "--clusters", help="How many clusters. Left out, the SSE elbow decides."),
    ] = None,
    categorical: Annotated[str, typer.Option(metavar="A,B", help="The columns that hold categories.")] = "",
    ignore: Annotated[str, typer.Option(metavar="A,B", help="Columns to leave out, such as an id.")] = "",
    method: Annotated[
        str,
        typer.Option(help="dek, dek-paper, kmeans, fcm, kmeans++, kmm, kernel-kmeans, gmm or hierarchical."),
    ] = "dek",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The random seed.")] = 0,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    header: Annotated[bool | None, typer.Option(help="Whether the table starts with headings.")] = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark.")] = None,
) -> None:
    """Cluster the rows of a table of numbers and categories, which may have gaps."""
    from tqdm import tqdm

    from engine.dek.elbow import MOST_TRIED
    from engine.lab.clustering.compare import elbow_curve, open_table
    from engine.lab.clustering.methods import method_named

    chosen = method_named(method)
    table, notes = open_table(
        file,
        categorical=_names(categorical),
        ignore=_names(ignore),
        encoding=encoding,
        header=header,
        decimal=decimal,
    )
    if k is None:
        with tqdm(desc="Trying each K", total=MOST_TRIED, disable=None, leave=False) as bar:
            k = elbow_curve(table, seed=seed, progress=lambda *_: bar.update()).clusters
    partition = chosen.run(table, k, seed)
    for note in notes:
        print(printable(str(note)), file=sys.stderr)
    sizes = ", ".join(map(str, partition.sizes))
    print(f"K = {k}. Clusters found: {len(partition.sizes)}, with {sizes} rows.", file=sys.stderr)
    if as_json:
        print_json_lines([{"labels": partition.labels.tolist(), "seconds": partition.seconds}])
    else:
        print_table(["Row", "Cluster"], zip(table.frame.index, partition.labels, strict=True))


def _names(listed: str) -> list[str]:
    return [name for name in listed.split(",") if name.strip()]
