"""Defines the options that choose labelled data for the lab's commands, and their progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from engine.cli.output import printable, tell
from engine.cli.reading import reading_files
from engine.errors import InputError
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.lab.data.dataset import Dataset
    from engine.readers import ReadOptions

LabelledFiles = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE...", help="Labelled threads, or a sheet of labelled messages."),
]
CasesOption = Annotated[bool, typer.Option("--cases", help="Instead of files: the workspace's rated cases.")]
DataOption = Annotated[
    Path | None, typer.Option("--data", help="Instead of files: the folder of public sets.")
]
DatasetOption = Annotated[
    str | None,
    typer.Option("--dataset", help="With --data: sccd, reddit-misogyny, jigsaw, cold, vihsd or ja-court."),
]
TaskOption = Annotated[
    Literal["threads", "messages"] | None,
    typer.Option("--task", help="The threads' severity or the messages' labels, where the data has both."),
]
LabelOption = Annotated[
    list[str] | None,
    typer.Option(
        "--label", metavar="HEADING", help="A sheet's column of classes, or of yes and no. Repeatable."
    ),
]
PresetOption = Annotated[str, typer.Option("--preset", help="full, paper or quick.")]
SeedOption = Annotated[int, typer.Option("--seed", min=0, max=2**31, help="For the split and for training.")]


def labelled_data(
    files: list[Path] | None,
    options: "ReadOptions",
    *,
    cases: bool = False,
    data: Path | None = None,
    dataset: str | None = None,
    task: Literal["threads", "messages"] | None = None,
    labels: list[str] | None = None,
) -> "Dataset":
    """Load the labelled files, stored cases or public set that the options name."""
    from engine.lab.data.sources import DataSource, files_dataset, own_cases, public_source
    from engine.readers.io import file_contents

    if bool(files) + cases + bool(data) != 1 or (dataset and not data):
        raise InputError("Give either labelled files, or --cases, or --data with the folder of public sets.")
    if labels and (len(files or ()) != 1 or task == "threads"):
        raise InputError("--label names columns of one sheet of messages: give exactly one file.")
    if data:
        found = public_source(dataset or "sccd", data).load()
        if task not in (None, found.task):
            raise InputError("{name} is a set of labelled {task}.", name=found.name, task=found.task)
        return found
    if not files:
        return own_cases(task).load()
    if labels:
        content, columns = file_contents(files[0]), options.columns
        found = DataSource(
            name=files[0].name, content=content, labels=labels, columns=columns, encoding=options.encoding
        ).load()
        if found.receipt:
            tell(f"{found.name}:", *(f"  {line}" for line in found.receipt.lines()))
        return found
    with reading_files(files, options) as parsed_files:
        found = files_dataset(parsed_files, task, options.columns)
    if found.receipt:
        told = parsed_files[0].receipt.remarks()
        tell(*(f"  {line}" for line in found.receipt.remarks() if line not in told))
    return found


@contextmanager
def reporting() -> Iterator[Progress]:
    """Yield a callback that moves a bar on stderr and shows its note."""
    from tqdm import tqdm

    with tqdm(total=1, disable=None, leave=False, bar_format="{desc} {percentage:3.0f}%|{bar}|") as bar:

        def report(done: float, total: float, note: str = "") -> None:
            bar.set_description_str(printable(note), refresh=False)
            bar.update(done / total - bar.n)

        yield report
