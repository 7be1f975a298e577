"""Where labelled data comes from, in a form that a background job can store and open again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from engine.errors import InputError
from engine.models.corpus import ABUSE
from engine.readers import DayOrder, ReadOptions
from engine.reports.spreadsheets import to_csv
from engine.services.pseudonymised import for_the_lab
from engine.services.reading import read_upload, threads_in
from engine.services.training_data import export_training_data, labelled_count
from engine.training.datasets import Dataset, Task, dataset_of
from engine.training.label_sheets import open_sheet, sheet_dataset
from engine.training.public_datasets import public_dataset
from engine.training.school_examples import examples_in, school_lines

OWN_CASES = "the rated cases"


@dataclass(frozen=True, kw_only=True)
class DataSource:
    """The public set `name` in `folder`, or a file's name and `content`. `labels` are a sheet's headings."""

    name: str
    folder: str | None = None
    content: bytes = field(default=b"", repr=False)
    task: Task | None = None
    labels: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    day_order: DayOrder | None = None

    def load(self) -> Dataset:
        if self.folder:
            return public_dataset(self.name, Path(self.folder))
        if not self.labels:
            options = ReadOptions(encoding=self.encoding, day_order=self.day_order, columns=self.columns)
            threads = threads_in([read_upload(self.content, self.name, options)])
            return dataset_of(threads, self.task, name=self.name)
        if sheet := open_sheet(self.content, self.name, self.encoding):
            return sheet_dataset(sheet, self.labels, self.columns)
        raise InputError(
            "{file} is not a table with one cell under each heading, so it has no columns of labels.",
            file=self.name,
        )


def public_source(name: str, folder: str | Path) -> DataSource:
    return DataSource(name=name, folder=str(Path(folder).expanduser().absolute()))


@cache
def example_source() -> DataSource:
    """The bundled school messages that no bundled model trained on, as a sheet."""
    lines = (one for one in examples_in(school_lines()).test if ABUSE in one.targets)
    content = to_csv(["text", "abusive"], [[one.text, int(one.targets[ABUSE])] for one in lines])
    return DataSource(name="school-messages.csv", content=content, task="messages", labels=["abusive"])


def own_cases(task: Task | None = None) -> DataSource:
    """As they are now: later ratings don't reach a job that has started."""
    if not labelled_count():
        raise InputError("No case has been rated or corrected yet; that is done on a case's own page.")
    return DataSource(name=OWN_CASES, content=export_training_data(for_the_lab), task=task)
