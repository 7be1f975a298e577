"""A report's content in plain strings. The HTML and the PDF lay out the same one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """A row of the conversation. `remarks` are facts from the source; `machine` and `human` are verdicts."""

    kind: Literal["message", "worrying", "marker", "gap"]
    text: str
    language: str
    number: str = ""
    who: str = ""
    when: str = ""
    remarks: str = ""
    machine: str = ""
    human: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Column:
    """`share` is of the table's width, in percent. `machine` marks a column of machine output."""

    heading: str
    share: int
    machine: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    heading: str
    paragraphs: Sequence[str] = ()
    columns: Sequence[Column] = ()
    rows: Sequence[Sequence[str]] = ()
    lines: Sequence[Line] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """`language` is that of the headings, and `script` the one whose Han characters are the default.

    Both are interface languages, such as "en" and "zh_Hant".
    """

    label: str
    title: str
    language: str
    script: str
    facts: Sequence[tuple[str, str]]
    notices: Sequence[str]
    sections: Sequence[Section]
    credit: str
