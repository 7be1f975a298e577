"""Writes the brief of a case or a pupil: as much of what matters as two pages hold, and what they don't."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cache
from math import inf

from engine.casework.actions import CaseAction, load_actions
from engine.casework.case import Case, positions_of, review, review_lines
from engine.casework.picks import Place, Subject
from engine.casework.platforms import platform_name
from engine.casework.pupils import moment
from engine.casework.report.pattern import Pattern, case_pattern, pupil_pattern
from engine.casework.report.quoting import CUT, clipped, quotation, quoted
from engine.casework.report.render import (
    Formatter,
    ReportDocument,
    ReportLine,
    Section,
    page_count,
    render_pdf,
)
from engine.casework.report.sections import action_state, columns_of, handling, notices, spoken_language
from engine.export import images
from engine.phrases import N_
from engine.workspace.audit import Event
from engine.workspace.database import reading
from engine.workspace.standings import Line

PAGES = 2

# More than two pages could hold, so that nothing beyond these is ever loaded.
_MOST_CASES, _MOST_PICKS, _MOST_ROWS, _LONGEST_TEXT = 8, 70, 70, 12_000
_CHOSEN_BY_MACHINE = 12
# A longer draft can't fit, and is slow to typeset.
_MOST_CHARACTERS = 12_000
# A neighbour that is further away in time belongs to other talk.
_CONTEXT_SECONDS = 3600


@dataclass(frozen=True, kw_only=True)
class Passage:
    """Holds a message of the brief, and as `context` its neighbours and the message that it answers."""

    case_id: str
    line: Line
    context: Sequence[Line]


@dataclass(frozen=True, kw_only=True)
class Material:
    """Holds all that a brief could print, each kind with the most important first. `cases` are by id.

    `notes_withheld` counts the private notes that are not among the `work`.
    """

    subject: Subject
    cases: Mapping[str, Case]
    passages: Sequence[Passage]
    work: Sequence[tuple[str, Event | CaseAction]]
    notes_withheld: int

    def texts(self, case_id: str) -> list[str]:
        """Return the messages of one case that may be printed."""
        own = (one for one in self.passages if one.case_id == case_id)
        return list(dict.fromkeys(line.message.text for one in own for line in (one.line, *one.context)))

    @property
    def typed(self) -> list[str]:
        """The other free text that may be printed."""
        texts = [self.subject.summary]
        texts += (one.text if isinstance(one, Event) else one.what for _, one in self.work[:_MOST_ROWS])
        for case in self.cases.values():
            texts += (case.summary.label, case.summary.platform or "")
            texts += (marker.label or "" for marker in case.thread.markers if marker.kind == "renamed")
        return list(filter(None, dict.fromkeys(texts)))


@dataclass(frozen=True, kw_only=True)
class Brief:
    """Holds a finished brief, the cases that it draws on, and its sentences on what it has `left_out`."""

    document: ReportDocument
    case_ids: Sequence[str]
    left_out: str


def gather(subject: Subject, *, notes: bool) -> Material:
    """Load what a brief could print. Notes and handover notes are private, and are there only with `notes`."""
    ranked = subject.ranked
    picks = set(subject.picks)
    # A pick that the model didn't flag has the worker's word alone, and stands before the ordinary insults.
    dangers = {Place(id, one.position) for id, one in subject.concerns if one.score.is_dangerous}
    picked = [*(one for one in ranked if one in dangers), *sorted(picks - set(ranked), reverse=True), *ranked]
    places = [one for one in dict.fromkeys(picked) if one in picks][:_MOST_PICKS] or ranked[
        :_CHOSEN_BY_MACHINE
    ]
    cases = {case_id: review(case_id) for case_id in _case_ids(subject, places)}
    if not (places or subject.record):
        count = cases[subject.id].summary.message_count
        places = [Place(subject.id, position) for position in reversed(range(count)[-_CHOSEN_BY_MACHINE:])]
    work, withheld = _work(subject, cases, notes)
    return Material(
        subject=subject,
        cases=cases,
        passages=[_passage(cases[one.case_id], one.position) for one in places if one.case_id in cases],
        work=work,
        notes_withheld=withheld,
    )


def _case_ids(subject: Subject, places: Sequence[Place]) -> list[str]:
    """Return the cases to draw on, oldest first. A pupil's are those of the messages, and then the latest."""
    if (record := subject.record) is None:
        return [subject.id]
    latest = record.case_ids[::-1]
    wanted = [
        *(place.case_id for place in places),
        *(case_id for case_id in latest if case_id in record.attacked_in),
        *(case_id for case_id in latest if case_id in record.involved_in),
    ]
    chosen = list(dict.fromkeys(wanted or latest[:1]))[:_MOST_CASES]
    return [case_id for case_id in record.case_ids if case_id in chosen]


def _passage(case: Case, position: int) -> Passage:
    lines = {line.position: line for line in review_lines(case, range(position - 1, position + 2))}
    line = lines.pop(position)
    answered = positions_of(case, [line.answers.id]).values() if line.answers else ()
    near = (one for one in lines.values() if _seconds_between(one, line) <= _CONTEXT_SECONDS)
    return Passage(case_id=case.summary.id, line=line, context=[*near, *review_lines(case, answered)])


def _seconds_between(one: Line, other: Line) -> float:
    times = one.message.time, other.message.time
    return abs(moment(times[0]) - moment(times[1])) if times[0] and times[1] else 0


def _work(
    subject: Subject, cases: Mapping[str, Case], notes: bool
) -> tuple[list[tuple[str, Event | CaseAction]], int]:
    """Return the decisions, actions and notes, and how many notes are withheld.

    The latest decision leads, then what is still to be done, and then the rest, the newest first.
    """
    own = [case_id for case_id in cases if not subject.record or case_id in subject.record.involved_in]
    with reading() as db:
        actions = [(action.case_id, action) for action in load_actions(db, own)]
    log = [(case_id, event) for case_id in own for event in cases[case_id].events]
    private = [(id, event) for id, event in log if event.kind in ("note", "assignment") and event.text]
    decided = sorted((one for one in log if one[1].kind == "decision"), key=lambda one: one[1].at)
    past: list[tuple[str, Event | CaseAction]] = [
        *decided[:-1],
        *(one for one in log if one[1].kind == "reviewed"),
        *(one for one in actions if one[1].done_at),
        *(private if notes else ()),
    ]
    past.sort(key=lambda one: _when(one[1]), reverse=True)
    planned = [one for one in actions if not one[1].done_at]
    return [*decided[-1:], *planned, *past], 0 if notes else len(private)


def _when(work: Event | CaseAction) -> tuple[date, float]:
    if isinstance(work, Event):
        return work.at.astimezone().date(), work.at.timestamp()
    return (work.done_at.astimezone().date(), work.done_at.timestamp()) if work.done_at else (work.due, inf)


@dataclass(frozen=True, kw_only=True)
class _Room:
    """Says how much a draft prints: widths of texts, and counts of what it lists."""

    name: int = 3
    text: int = 12
    summary: int = 12
    pattern: int = 0
    passages: int = 0
    contexts: int = 0
    work: int = 0


def _rooms(material: Material) -> list[_Room]:
    """Return ever more room, spent in the order in which things matter. The first fits whatever the input."""
    passages, work = len(material.passages), min(len(material.work), _MOST_ROWS)
    first = passages if material.subject.picks else 6
    steps: list[dict[str, int]] = [
        {"name": 10, "text": 60, "summary": 150, "passages": 1, "work": 1},
        {"name": 30, "text": 160, "summary": 400, "passages": 3, "pattern": 3},
        {"text": 240, "summary": 1_000, "work": 4, "pattern": 6},
        *({"passages": count} for count in range(4, min(first, 6) + 1)),
        {"summary": 2_000},
        *({"passages": count} for count in range(7, first + 1)),
        *({"contexts": count} for count in range(1, 4)),
        {"work": 8, "pattern": 12},
        *({"summary": width} for width in (3_000, 4_000, 6_000, _LONGEST_TEXT)),
        *({"contexts": count} for count in range(4, first + 1)),
        {"text": 500, "name": 60},
        *({"work": count} for count in range(9, work + 1)),
        {"pattern": _MOST_ROWS},
        *({"passages": count, "contexts": count} for count in range(first + 1, passages + 1)),
        *({"text": width} for width in (1_000, 2_000, 4_000)),
    ]
    rooms = [_Room()]
    for step in steps:
        rooms.append(replace(rooms[-1], **step))
    return rooms


def compose_brief(material: Material, formatters: Mapping[str, Formatter], language: str) -> Brief:
    """Return the fullest brief that is typeset within two pages. `formatters` are by case id.

    Only typesetting tells how much room a script or a font takes, so drafts are tried. The last section says
    what was left out.
    """
    writer, rooms = _Writer(material, formatters, language), _rooms(material)

    @cache
    def overflows(room: _Room) -> bool:
        draft = writer.draft(room)
        return _size(draft) > _MOST_CHARACTERS or page_count(render_pdf(draft)) > PAGES

    fitting = bisect_left(rooms, True, lo=1, key=overflows) if overflows(rooms[-1]) else len(rooms)
    document = writer.draft(rooms[fitting - 1])
    return Brief(document=document, case_ids=list(material.cases), left_out=document.sections[-1].body[0])


def _size(document: ReportDocument) -> int:
    """Count the characters of a draft's long texts."""
    return sum(
        len(text)
        for section in document.sections
        for text in (
            *section.body,
            *(one.text for one in section.quotations),
            *(row[-1] for row in section.rows),
        )
    )


class _Writer:
    """Drafts a brief for any amount of room. A pupil's cases have letters, by which its rows refer to them."""

    def __init__(self, material: Material, formatters: Mapping[str, Formatter], language: str) -> None:
        self.material, self.formatters, self.language = material, formatters, language
        self.subject, self.cases = material.subject, material.cases
        self.first = next(iter(self.cases.values()))
        self.formatter = formatters[self.first.summary.id]
        self.say = self.formatter.say
        self.letters = {
            id: chr(ord("A") + n) if len(self.cases) > 1 else "" for n, id in enumerate(self.cases)
        }
        self.spoken = {
            id: spoken_language(material.texts(id), one.summary.language) for id, one in self.cases.items()
        }
        self.pattern: Pattern = (
            pupil_pattern(self.subject.record, self.cases, formatters, self.letters)
            if self.subject.record
            else case_pattern(self.first, self.formatter)
        )

    def draft(self, room: _Room) -> ReportDocument:
        summary = quoted(self.subject.summary, self.formatter, room.summary)
        pattern = [clipped(one, room.text * 2) for one in self.pattern.sentences[: room.pattern]]
        lines, work = self._lines(room), self._work(room)
        sections = [
            *([Section(heading=self.say(N_("Worker's summary")), body=[summary])] if summary else []),
            *([self._cases(room)] if self.subject.record else []),
            replace(self.pattern.section, body=pattern),
            self._messages(lines),
            work,
        ]
        printed = [
            summary,
            *pattern,
            *(line.text for line in lines.values()),
            *(row[-1] for row in work.rows),
        ]
        left_out = self._left_out(room, set(lines), any(CUT in text for text in printed))
        cjk = [one for one in (self.language, *self.spoken.values()) if one in images.CJK_LANGUAGES]
        return ReportDocument(
            label=self._label(),
            title=clipped(self._title(), room.name * 3),
            language=self.language,
            script=cjk[0] if cjk else self.language,
            facts=[(self.say(name), clipped(value, room.name * 2)) for name, value in self._facts() if value],
            notices=[self.say(notice) for notice in notices(self.formatter)],
            sections=[
                *sections,
                Section(heading=self.say(N_("Left out of this brief")), body=[" ".join(left_out)]),
            ],
            credit=images.EMOJI_CREDIT,
            compact=True,
        )

    def _label(self) -> str:
        hidden = self.formatter.pseudonyms
        if self.subject.record:
            return self.say(N_("Pseudonymised brief on a pupil") if hidden else N_("Brief on a pupil"))
        return self.say(
            N_("Pseudonymised brief on case {id}") if hidden else N_("Brief on case {id}"), id=self.subject.id
        )

    def _title(self) -> str:
        if (record := self.subject.record) is None:
            return self.formatter.quote(self.first.summary.label)
        own = next(each.author for each in record.appearances if each.case_id == self.first.summary.id)
        return self.formatter.author(own) if self.formatter.pseudonyms else self.formatter.quote(record.name)

    def _facts(self) -> list[tuple[str, str | None]]:
        made = (N_("Report made"), datetime.now(UTC).astimezone().date().isoformat())
        if record := self.subject.record:
            return [(N_("Cases"), str(len(record.case_ids))), made]
        return [*handling(self.first, self.formatter), made]

    def _cases(self, room: _Room) -> Section:
        rows = []
        for case_id, case in self.cases.items():
            quote = self.formatters[case_id].quote
            names = " · ".join(
                filter(None, [quote(case.summary.label), platform_name(case.summary.platform, quote)])
            )
            state = (
                f"{self.say(name)}: {clipped(value, room.name)}"
                for name, value in handling(case, self.formatters[case_id])[: room.pattern + 1]
                if value
            )
            name = f"{clipped(names, room.name * 2)} ({case_id})"
            rows.append([self.letters[case_id], name, " · ".join(state)])
        shares = {"": 4, N_("Case"): 41, N_("Status"): 55}
        return Section(heading=self.say(N_("Cases")), columns=columns_of(self.formatter, shares), rows=rows)

    def _lines(self, room: _Room) -> dict[Place, ReportLine]:
        """Return the messages to print. Each run of neighbours stays together, and the runs are in order of time."""
        shown = self.material.passages[: room.passages]
        chosen = {Place(one.case_id, one.line.position): one.line for one in shown}
        context = {
            Place(one.case_id, line.position): line for one in shown[: room.contexts] for line in one.context
        }
        runs: list[list[Place]] = []
        lines = context | chosen
        for place in sorted(lines):
            if runs and runs[-1][-1] == (place.case_id, place.position - 1):
                runs[-1].append(place)
            else:
                runs.append([place])
        if len(self.cases) > 1:
            runs.sort(
                key=lambda run: moment(
                    lines[run[0]].message.time or self.cases[run[0].case_id].summary.first_seen
                )
            )
        return {
            place: replace(self._line(place, lines[place], room, place in chosen), opens=place == run[0])
            for run in runs
            for place in run
        }

    def _line(self, place: Place, line: Line, room: _Room, chosen: bool) -> ReportLine:
        case_id = place.case_id
        width = room.text if chosen else room.text // 2
        row = quotation(
            line, self.formatters[case_id], self.spoken[case_id], width, prefix=self.letters[case_id]
        )
        row = replace(row, who=clipped(row.who, room.name), remarks=clipped(row.remarks, room.text))
        # A sign of danger stands out wherever it is, so it keeps the words that say why.
        return row if chosen or row.dangerous else replace(row, kind="context", machine="", human="")

    def _messages(self, lines: Mapping[Place, ReportLine]) -> Section:
        if not self.material.passages:
            how = N_("Nothing was flagged. The model misses some abuse, and often whom it is aimed at.")
        elif self.subject.picks:
            how = N_("Picked by a worker. Grey lines are context.")
        elif self.subject.concerns:
            how = N_("The most pressing and the newest, chosen by machine. Grey lines are context.")
        else:
            how = N_("Nothing was flagged or picked, so these are the newest messages.")
        return Section(
            heading=self.say(N_("Messages")), paragraphs=[self.say(how)], quotations=list(lines.values())
        )

    def _work(self, room: _Room) -> Section:
        heading = self.say(N_("Decisions and actions"))
        if not self.material.work:
            return Section(
                heading=heading, paragraphs=[self.say(N_("Nothing has been decided or planned yet."))]
            )
        rows = []
        for case_id, work in sorted(self.material.work[: room.work], key=lambda one: _when(one[1])):
            formatter = self.formatters[case_id]
            if isinstance(work, Event):
                what, text = formatter.event(work), work.text
            else:
                what, text = action_state(work, formatter), work.what
            rows.append(
                [
                    f"{_when(work)[0]} {self.letters[case_id]}".strip(),
                    clipped(formatter.worker(work.who) if work.who else "Upstander", room.name),
                    clipped(what, room.name * 3),
                    quoted(text, formatter, room.text),
                ]
            )
        shares = {N_("When"): 14, N_("Who"): 15, N_("What"): 26, N_("Details"): 45}
        return Section(heading=heading, columns=columns_of(self.formatter, shares), rows=rows)

    def _left_out(self, room: _Room, shown: set[Place], shortened: bool) -> Iterator[str]:
        subject, material = self.subject, self.material
        missing = [one for case_id, one in subject.concerns if (case_id, one.position) not in shown]
        places = (
            Place(one.case_id, line.position)
            for one in material.passages[: room.passages]
            for line in one.context
        )
        involved = set(subject.record.involved_in) if subject.record else set()
        counts = {
            N_("Flagged messages or cues not shown: {count}."): len(missing),
            N_("Of those, with a sign of danger: {count}."): sum(one.score.is_dangerous for one in missing),
            N_("Picked messages that didn't fit: {count}."): len(set(subject.picks) - shown),
            N_("Lines of context that didn't fit: {count}."): len(set(places) - shown),
            N_("Findings on the pattern that didn't fit: {count}."): len(
                self.pattern.sentences[room.pattern :]
            ),
            N_("Decisions, actions and notes that didn't fit: {count}."): len(material.work[room.work :]),
            N_("Private notes: {count}."): material.notes_withheld,
            N_("Other cases that involve this pupil: {count}."): len(involved - self.cases.keys()),
        }
        total = sum(case.summary.message_count for case in self.cases.values())
        yield self.say(N_("Messages shown: {shown} of {count}."), shown=len(shown), count=f"{total:,}")
        yield from (self.say(template, count=f"{count:,}") for template, count in counts.items() if count)
        if extent := subject.record and subject.record.extent:
            yield extent.render(self.formatter.translate)
        if shortened:
            yield self.say(N_("Long texts are cut short at {mark}."), mark=CUT)
        yield self.say(N_("A case's full report has more."))
