"""Defines what a person can tell the readers, and the errors that ask for it when a file leaves it open."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from engine.errors import InputError
from engine.phrases import N_

DayOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Holds a person's choices about how a file is read.

    `columns` maps a field, such as "text", to a sheet's heading or column number; "" leaves it out. Without
    `columns`, `recall` is asked whether a sheet's headings have been mapped before. `has_headings` says
    whether a sheet starts with headings, where none of them is a known one.

    `year` is for dates written without one. `times` replaces estimated times, by message id. `names` are
    those with a space in them, for an export that doesn't mark where a name ends.
    """

    encoding: str | None = None
    day_order: DayOrder | None = None
    year: int | None = None
    times: Mapping[str, datetime | None] = field(default_factory=dict)
    names: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    has_headings: bool | None = None
    recall: Callable[[Sequence[str]], Mapping[str, str]] | None = None


class UnknownFormat(InputError):
    """No reader knows the file. The sentence says what to try instead."""


class EncodingNeeded(InputError):
    """The encoding is unclear or wrong. `previews` has some of the text in each one that could be right."""

    def __init__(self, template: str, previews: Mapping[str, str], /, **params: object) -> None:
        super().__init__(template, **params)
        self.previews = previews


class DayOrderNeeded(InputError):
    """The dates read equally well in more than one order."""

    def __init__(self, file: str, example: str) -> None:
        super().__init__(
            N_(
                "{file} has dates such as {example} that could be day first or month first: "
                "choose the day order (--day-order dmy or mdy)."
            ),
            file=file,
            example=example,
        )
        self.example = example


class ColumnsNeeded(UnknownFormat):
    """No heading of a sheet is known to mean the message text. `columns` are the ones that are known.

    `has_headings` is how the first row was taken, where that was open to doubt.
    """

    def __init__(
        self,
        file: str,
        headings: Sequence[str],
        columns: Mapping[str, str],
        rows: Sequence[Sequence[str]],
        has_headings: bool | None,
    ) -> None:
        super().__init__(
            N_(
                "{file} is in an unknown format. If it is a sheet, choose its column of messages among "
                "{headings} (--column text=HEADING). If not, export the chat again, or paste its text."
            ),
            file=file,
            headings=", ".join(heading[:30] for heading in headings[:12]),
        )
        self.headings = tuple(headings)
        self.columns = columns
        self.rows = rows
        self.has_headings = has_headings
