"""Holds a report's content as plain strings, and renders it as HTML or PDF."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.resources import files
from json import dumps
from typing import Literal

import regex
from jinja2 import Environment, PackageLoader, StrictUndefined

from engine.assessments import CUE_NAMES, GRADE_NAMES, Cue, MessageScore, shown_grade
from engine.export import images
from engine.export.pdf import code_point, typeset
from engine.phrases import N_, Phrase, Translate
from engine.privacy.pseudonyms import Pseudonyms
from engine.threads import Severity


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportLine:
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
    """A table's column. `share` is of the table's width, in percent, and `machine` marks machine output."""

    heading: str
    share: int
    machine: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    """A part of a report, with its paragraphs and then a table or the conversation's lines."""

    heading: str
    paragraphs: Sequence[str] = ()
    columns: Sequence[Column] = ()
    rows: Sequence[Sequence[str]] = ()
    lines: Sequence[ReportLine] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportDocument:
    """A whole report.

    `language` is that of the headings, and `script` the one whose Han characters are the default.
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


_TEMPLATES = Environment(
    loader=PackageLoader("engine.casework.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_html(document: ReportDocument) -> bytes:
    """Return a report as one HTML file, with its fonts inside."""
    characters = set(dumps(asdict(document), ensure_ascii=False))
    # Base64 would be shorter, but spells names by chance to whoever searches a pseudonymised file for them.
    faces = ["%" + font.hex("%") for font in images.subsets(characters, document.script)]
    return _TEMPLATES.get_template("case.html").render(report=document, faces=faces).encode()


# Controls that no page can show, and the two overrides that would print words backwards.
_UNPRINTABLE = regex.compile(r"(?![\t\n]|\r\n)[\p{Cc}\p{Cs}\u202d\u202e\ufffe\uffff]")


@dataclass(frozen=True)
class Formatter:
    """Words a report. All of users' text passes through `quote`, `author` or `worker`."""

    names: Mapping[str, str]
    translate: Translate = N_
    pseudonyms: Pseudonyms | None = None

    def say(self, template: str, **values: object) -> str:
        """Translate a phrase and fill in its values, which must not be users' text."""
        return self.translate(template).format(**values)

    def phrase(self, phrase: Phrase) -> str:
        """Render a phrase whose values may be users' text."""
        values = {
            name: self.phrase(value) if isinstance(value, Phrase) else self.quote(str(value))
            for name, value in phrase.params.items()
        }
        return self.say(phrase.template, **values)

    def quote(self, text: str) -> str:
        """Return users' text as it is printed."""
        return _printable(self.pseudonyms.hide(text) if self.pseudonyms else text)

    def author(self, author: str | None) -> str:
        """Return an author's name or pseudonym."""
        if author is None:
            return self.say(N_("Unknown author"))
        return self.pseudonyms.name(author) if self.pseudonyms else _printable(self.names.get(author, author))

    def worker(self, name: str) -> str:
        """Return a worker's name or pseudonym."""
        return self.pseudonyms.worker(name) if self.pseudonyms else _printable(name)

    def grade(self, severity: Severity | None, cues: Iterable[Cue] = ()) -> str:
        """Word a grade that stands beside these cues."""
        return self.say(GRADE_NAMES[shown_grade(severity, cues)])

    def stance(self, score: MessageScore) -> list[str]:
        """Say what a message does and to whom, unless it is neutral."""
        stance = score.stance_towards(score.aimed_at and self.author(score.aimed_at))
        return [stance.render(self.translate)] if stance else []

    def cues(self, cues: Iterable[Cue]) -> list[str]:
        """Return the cues' names."""
        return [self.say(CUE_NAMES[cue]) for cue in cues]


def written_time(time: datetime) -> str:
    """Write a time as the source has it: with its seconds and its offset, where it has them."""
    clock = time.replace(tzinfo=None).isoformat(" ", "seconds" if time.second else "minutes")
    offset = f"{time:%z}"
    return f"{clock} {offset[:3]}:{offset[3:5]}" if offset else clock


def local_time(time: datetime) -> str:
    """Write when something happened in the workspace, on this computer's clock."""
    return written_time(time.astimezone().replace(second=0))


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: code_point(match[0]), text).replace("\r\n", "\n")


def render_pdf(document: ReportDocument) -> bytes:
    """Return a report as a PDF."""
    return typeset(
        files("engine.casework.report") / "templates" / "case.typ", asdict(document), document.script
    )
