"""Holds a report's content as plain strings, and renders it as HTML or PDF."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from importlib.resources import files
from json import dumps
from typing import Literal

import regex
from jinja2 import Environment, PackageLoader, StrictUndefined

from engine.assessments import CUE_NAMES, GRADE_NAMES, Cue, MessageScore, shown_grade
from engine.casework.decisions import describe
from engine.casework.markers import describe_marker
from engine.export import images
from engine.export.pdf import code_point, typeset
from engine.phrases import N_, Phrase, Translate
from engine.privacy.pseudonyms import Pseudonyms
from engine.threads import Marker, Message, Severity
from engine.workspace.audit import Event


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportLine:
    """A row of the conversation. `remarks` are facts from the source; `machine` and `human` are verdicts.

    Among quotations, a line that `opens` doesn't follow the one above it in the chat, and a `dangerous` one
    stands out.
    """

    kind: Literal["message", "worrying", "context", "marker", "gap"]
    text: str
    language: str
    number: str = ""
    who: str = ""
    when: str = ""
    remarks: str = ""
    machine: str = ""
    human: str = ""
    opens: bool = True
    dangerous: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Bar:
    """A bar of a small chart."""

    label: str
    count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure:
    """A picture as a data URI, with its size in pixels."""

    uri: str
    width: int
    height: int
    caption: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Column:
    """A table's column. `share` is of the table's width, in percent, and `machine` marks machine output."""

    heading: str
    share: int
    machine: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    """A part of a report. Its `paragraphs` explain what follows: a `body` of text, a chart, a table or messages.

    `lines` are the conversation in full, and `quotations` are set closer.
    """

    heading: str
    paragraphs: Sequence[str] = ()
    columns: Sequence[Column] = ()
    rows: Sequence[Sequence[str]] = ()
    lines: Sequence[ReportLine] = ()
    body: Sequence[str] = ()
    bars: Sequence[Bar] = ()
    caption: str = ""
    quotations: Sequence[ReportLine] = ()
    figures: Sequence[Figure] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportDocument:
    """A whole report.

    `language` is that of the headings, and `script` the one whose Han characters are the default.
    Both are interface languages, such as "en" and "zh_Hant". A brief is `compact`.
    """

    label: str
    title: str
    language: str
    script: str
    facts: Sequence[tuple[str, str]]
    notices: Sequence[str]
    sections: Sequence[Section]
    credit: str
    compact: bool = False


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


_DATED = ("action", "action_changed", "action_done", "review")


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

    def private(self, text: str) -> str:
        """Return users' text that is left out whole when names are hidden."""
        return self.say(N_("(hidden)")) if self.pseudonyms else self.quote(text)

    def author(self, author: str | None) -> str:
        """Return an author's name or pseudonym."""
        if author is None:
            return self.say(N_("Unknown author"))
        return self.pseudonyms.name(author) if self.pseudonyms else _printable(self.names.get(author, author))

    def worker(self, name: str) -> str:
        """Return a worker's name or pseudonym."""
        return self.pseudonyms.worker(name) if self.pseudonyms else _printable(name)

    def event(self, event: Event) -> str:
        """Word an entry of the log, without its reason or note."""
        if event.kind in _DATED:
            # Hiding would take the date for a telephone number.
            return describe(event.naming(self.worker)).render(self.translate)
        if event.kind == "group" and event.value:
            return describe(replace(event, value=self.private(event.value))).render(self.translate)
        return self.phrase(describe(event))

    def marker(self, marker: Marker) -> str:
        """Word something that happened in the group."""
        return describe_marker(marker, self.author, self.quote).render(self.translate)

    def when(self, message: Message, *, to_the_minute: bool = False) -> str:
        """Write a message's time, if it has one."""
        if (time := message.time) is None:
            return ""
        written = written_time(time.replace(second=0, tzinfo=None) if to_the_minute else time)
        return self.say(N_("{time} (guessed)"), time=written) if message.time_guessed else written

    def provenance(self, message: Message) -> Iterator[str]:
        """Say whether a message's words are someone else's, or may not be exact."""
        if name := message.forwarded_from:
            author = next((one for one, own in self.names.items() if own == name), name)
            yield self.say(
                N_("Forwarded, written by {name}"), name=self.author(name if name in self.names else author)
            )
        elif name is not None:
            yield self.say(N_("Forwarded, written by someone else"))
        if message.transcribed:
            yield self.say(N_("Not from an app's export, so the words may differ from the original"))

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


def page_count(pdf: bytes) -> int:
    """Return how many pages one of our own PDFs has. Typst writes their tree uncompressed."""
    return max(map(int, regex.findall(rb"/Type ?/Pages ?/Count (\d+)", pdf)))
