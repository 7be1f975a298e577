"""Writes a report's sections: the summary, the participants, the conversation and the log."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from engine.assessments import CUE_NAMES, Assessment
from engine.casework import ratings
from engine.casework.actions import CaseAction, actions_of
from engine.casework.case import Case, review_lines
from engine.casework.markers import is_event
from engine.casework.people import Behaviour, conduct_in
from engine.casework.picks import most_pressing
from engine.casework.platforms import platform_name
from engine.casework.report.excerpt import CONTEXT
from engine.casework.report.quoting import clipped, quotation
from engine.casework.report.render import (
    Column,
    Formatter,
    ReportDocument,
    ReportLine,
    Section,
    local_time,
    written_time,
)
from engine.casework.story import story_of
from engine.export import images
from engine.phrases import N_, Phrase
from engine.privacy.pseudonyms import CAN_MISS
from engine.text.lang.zh import simplify
from engine.threads import Marker, MarkerKind, instant
from engine.workspace.models import trained_models
from engine.workspace.schema import BULLYING_NAMES, OUTCOME_NAMES, STATUS_NAMES

_MARKERS: Mapping[MarkerKind, str] = {
    "sticker": N_("A sticker, which is not shown or read"),
    "media": N_("A picture, recording or file, which is not shown or read"),
    "unsent": N_("A message that was unsent or deleted"),
}


def conversation(case: Case, shown: Sequence[int], formatter: Formatter, language: str) -> Section:
    """Write out the messages at the positions `shown`, which are in order."""
    return Section(
        heading=formatter.say(N_("Conversation")),
        paragraphs=[
            formatter.say(
                N_("Times are as the source gives them. Shaded messages are flagged or have a cue.")
            ),
            *_extent(case, shown, formatter),
        ],
        lines=list(_Writer(case, formatter, language).lines(shown)),
    )


def _extent(case: Case, shown: Sequence[int], formatter: Formatter) -> Iterator[str]:
    total = len(case.thread.messages)
    if len(shown) == total:
        yield formatter.say(N_("Every message is shown."))
        return
    yield formatter.say(
        N_(
            "This is an excerpt, chosen by machine: the opening, the ending and the most pressing messages, "
            "each with {context} before and after it. Messages shown: {shown} of {total}. "
            "Flagged messages or cues shown: {worrying_shown} of {worrying}. Every gap is marked."
        )
        if case.assessment.episodes
        else N_(
            "This is an excerpt: the opening, the latest messages and any that a worker marked. "
            "Messages shown: {shown} of {total}. Every gap is marked."
        ),
        context=CONTEXT,
        shown=f"{len(shown):,}",
        total=f"{total:,}",
        worrying_shown=f"{len(case.concerns.keys() & shown):,}",
        worrying=f"{len(case.concerns):,}",
    )


class _Writer:
    """Turns a case's messages and markers into the rows of the conversation."""

    def __init__(self, case: Case, formatter: Formatter, language: str) -> None:
        self.case, self.formatter, self.language = case, formatter, language
        self.messages = case.thread.messages
        self.positions = {message.id: position for position, message in enumerate(self.messages)}
        self.any_scored = any(score.flagged is not None for score in case.machine.messages)
        self.markers = defaultdict[int, list[Marker]](list)
        for marker in case.thread.markers:
            self.markers[self.positions.get(marker.after or "", -1)].append(marker)

    def lines(self, shown: Sequence[int]) -> Iterator[ReportLine]:
        yield from map(self._marker, self.markers[-1])
        following = 0
        for position in shown:
            if position > following:
                yield self._gap(range(following, position))
            yield self._message(position)
            yield from map(self._marker, self.markers[position])
            following = position + 1
        if following < len(self.messages):
            yield self._gap(range(following, len(self.messages)))

    def _message(self, position: int) -> ReportLine:
        message, say = self.messages[position], self.formatter.say
        remarks = []
        if message.reply_to in self.positions:
            remarks.append(say(N_("Reply to #{number}"), number=self.positions[message.reply_to] + 1))
        remarks += self.formatter.provenance(message)
        return ReportLine(
            kind="worrying" if position in self.case.concerns else "message",
            text=self.formatter.quote(message.text),
            language=self.language,
            number=str(position + 1),
            who=self.formatter.author(message.author),
            when=self.formatter.when(message),
            remarks=" · ".join(remarks),
            machine=self._machine(position),
            human=self._human(position),
        )

    def _machine(self, position: int) -> str:
        score, say = self.case.machine.messages[position], self.formatter.say
        found = [say(N_("looks abusive"))] if score.flagged else []
        found += [*self.formatter.cues(score.cues or ()), *self.formatter.stance(score)]
        if not found:
            overruled = score.id in self.case.overrules.flags or score.id in self.case.overrules.cues
            if score.flagged is None and (overruled or self.any_scored):
                found = [self.formatter.grade(None)]
            elif overruled:
                found = [say(N_("not flagged"))]
        return say(N_("Machine output: {verdict}"), verdict=" · ".join(found)) if found else ""

    def _human(self, position: int) -> str:
        score, say, found = self.case.assessment.messages[position], self.formatter.say, []
        if score.id in self.case.overrules.flags:
            found.append(say(N_("abusive") if score.flagged else N_("not abusive")))
            found += self.formatter.stance(score) if score.flagged else []
        if score.id in self.case.overrules.cues:
            found += self.formatter.cues(score.cues or ()) or [say(N_("no cue"))]
        return say(N_("Worker's verdict: {verdict}"), verdict=" · ".join(found)) if found else ""

    def _marker(self, marker: Marker) -> ReportLine:
        formatter, event = self.formatter, is_event(marker)
        return ReportLine(
            kind="marker",
            text=formatter.marker(marker) if event else formatter.say(_MARKERS[marker.kind]),
            language=self.language,
            who="" if event else formatter.author(marker.author),
            when=written_time(marker.time) if marker.time else "",
            remarks="" if event else formatter.quote(marker.label or ""),
        )

    def _gap(self, positions: range) -> ReportLine:
        text = self.formatter.say(
            N_(
                "Left out: #{first} to #{last}. Flagged or with a cue: {count}. "
                "Stickers, media and unsent: {markers}."
            ),
            first=positions[0] + 1,
            last=positions[-1] + 1,
            count=len(self.case.concerns.keys() & positions),
            markers=sum(
                not is_event(one) for position in positions for one in self.markers.get(position, ())
            ),
        )
        return ReportLine(kind="gap", text=text, language=self.language)


MOST_PEOPLE = 40
_MOST_AIMS = 3


def participants(case: Case, roles: Mapping[str, Phrase], formatter: Formatter) -> Section:
    """List what the people most involved did, with the `roles` that a worker confirmed."""
    people = {one.author: one for one in conduct_in(case)}
    listed = set(sorted(people, key=lambda author: author not in roles)[:MOST_PEOPLE])
    paragraphs = [N_("The counts are of the model's flags, as corrected by workers. They judge no person.")]
    if len(people) > MOST_PEOPLE:
        paragraphs.append(N_("Only those most involved are listed: {listed} of {people}."))
    columns = [
        Column(heading=formatter.say(N_("Person")), share=26),
        Column(heading=formatter.say(N_("Messages")), share=12),
        Column(
            heading=formatter.say(N_("Behaviour, by flags and cues")), share=42 if roles else 62, machine=True
        ),
        *([Column(heading=formatter.say(N_("Role confirmed by a worker")), share=20)] if roles else []),
    ]
    rows = [
        [
            _name(author, formatter),
            f"{people[author].messages:,}",
            _described(people[author], case, formatter),
            formatter.phrase(roles[author]) if author in roles else "",
        ][: len(columns)]
        for author in case.names
        if author in listed
    ]
    return Section(
        heading=formatter.say(N_("People")),
        paragraphs=[
            formatter.say(text, listed=len(listed), people=f"{len(people):,}") for text in paragraphs
        ],
        columns=columns,
        rows=rows,
    )


def _name(author: str, formatter: Formatter) -> str:
    """Give a name with the account's id, which tells two people of one name apart."""
    name = formatter.author(author)
    return (
        name
        if formatter.pseudonyms or formatter.names.get(author, author) == author
        else f"{name}\n{formatter.quote(author)}"
    )


def _described(conduct: Behaviour, case: Case, formatter: Formatter) -> str:
    lines = [formatter.say(N_("Flagged messages: {count}"), count=conduct.flagged)] if conduct.flagged else []
    lines += (
        formatter.say(N_("Aimed at {name}: {count} of them"), name=formatter.author(other), count=count)
        for other, count in conduct.aims.most_common(_MOST_AIMS)
    )
    lines += (
        formatter.say(
            N_("Messages with the cue “{cue}”: {count}"), cue=formatter.say(CUE_NAMES[cue]), count=count
        )
        for cue, count in conduct.cues.items()
    )
    if conduct.received:
        lines.append(formatter.say(N_("Aimed at them: {count}"), count=conduct.received))
    if not lines and case.assessment.validity == "not_assessed":
        return formatter.grade(None)
    return "\n".join(lines) or formatter.say(N_("Nothing flagged"))


MOST_QUOTED = 6
_MOST_NUMBERS, _MOST_EVENTS = 12, 200
_TITLE_WIDTH, _QUOTE_WIDTH, _NAME_WIDTH = 200, 240, 30


def compose(
    case: Case, roles: Mapping[str, Phrase], shown: Sequence[int], formatter: Formatter, language: str = "en"
) -> ReportDocument:
    """Write a whole report. `shown` are the positions to print, and `language` is that of the `formatter`."""
    thread = case.thread
    spoken = spoken_language([message.text for message in thread.messages], case.assessment.language)
    numbers = {message.id: number for number, message in enumerate(thread.messages, 1)}
    actions, events = actions_of(thread.id), story_of(case).events
    summary = next((event.text for event in reversed(case.events) if event.kind == "summary"), "")
    sections = [
        *([_what_matters(case, formatter, spoken)] if case.concerns else []),
        *(
            [Section(heading=formatter.say(N_("Worker's summary")), body=[formatter.quote(summary)])]
            if summary
            else []
        ),
        _grade(case, formatter, numbers),
        *([_actions(actions, formatter)] if actions else []),
        *([_group_events(events, formatter, numbers)] if events else []),
        *([_ratings(case, formatter)] if case.ratings else []),
        _log(case, formatter, numbers),
        *([participants(case, roles, formatter)] if case.names else []),
        _sources(case, formatter),
        conversation(case, shown, formatter, spoken),
    ]
    return ReportDocument(
        label=formatter.say(
            N_("Pseudonymised case report {id}") if formatter.pseudonyms else N_("Case report {id}"),
            id=thread.id,
        ),
        title=clipped(formatter.quote(case.summary.label), _TITLE_WIDTH),
        language=language,
        script=language if language in images.CJK_LANGUAGES else spoken,
        facts=[(formatter.say(name), value) for name, value in _facts(case, formatter) if value],
        notices=[
            formatter.say(notice) for notice in notices(formatter, excerpt=len(shown) < len(thread.messages))
        ],
        sections=sections,
        credit=images.EMOJI_CREDIT,
    )


def spoken_language(texts: Sequence[str], language: str) -> str:
    """Return the interface language for texts in a `language`, which for Chinese depends on their script."""
    if language != "zh":
        return language
    sample = "".join(text[:100] for text in texts[:200])
    changed = sum(one != other for one, other in zip(sample, simplify(sample), strict=False))
    return "zh_Hant" if changed > len(sample) / 50 else "zh_Hans"


def handling(case: Case, formatter: Formatter) -> list[tuple[str, str | None]]:
    """Return the names and values of the facts on where a case stands. A value is None where there is none."""
    summary, say = case.summary, formatter.say
    grade = [
        *([say(N_("Urgent"))] if summary.urgent else []),
        formatter.grade(summary.severity, summary.cues),
    ]
    is_machines = not case.has_workers_grade and summary.severity == summary.model_severity
    return [
        (N_("Status"), say(STATUS_NAMES[summary.status])),
        (N_("Grade (machine output)") if is_machines else N_("Grade"), " · ".join(grade)),
        (N_("Outcome"), summary.outcome and say(OUTCOME_NAMES[summary.outcome])),
        (N_("Kind of bullying"), summary.bullying_kind and say(BULLYING_NAMES[summary.bullying_kind])),
        (N_("Review date"), summary.review_on.isoformat() if summary.review_on else None),
        (N_("Assignee"), summary.assignee and formatter.worker(summary.assignee)),
        # A class or a school narrows a pseudonym down to a few children.
        (N_("Group"), summary.group and formatter.private(summary.group)),
    ]


def _facts(case: Case, formatter: Formatter) -> list[tuple[str, str | None]]:
    thread, summary = case.thread, case.summary
    timed = [(instant(each.time), each.time, each.time_guessed) for each in thread.messages if each.time]
    ends = [
        formatter.say(N_("{time} (guessed)"), time=written_time(time)) if guessed else written_time(time)
        for _, time, guessed in (end(timed, key=lambda each: each[0]) for end in (min, max) if timed)
    ]
    return [
        *handling(case, formatter),
        (N_("Platform"), platform_name(thread.platform, formatter.quote)),
        (N_("Scenario"), formatter.quote(thread.scenario or "")),
        *zip((N_("First message"), N_("Last message")), ends, strict=False),
        (N_("Messages"), f"{len(thread.messages):,}"),
        (N_("First seen"), local_time(summary.first_seen)),
        (N_("Report made"), local_time(datetime.now(UTC))),
    ]


def notices(formatter: Formatter, *, excerpt: bool = False) -> Iterator[str]:
    """Yield what a reader must know first, untranslated."""
    yield N_(
        "Confidential. Whatever is marked as machine output can be wrong: it points a person to a thread and "
        "decides nothing. Pictures, stickers and voice are not read."
    )
    if excerpt:
        yield N_("The conversation is too long to print whole, so this report holds an excerpt.")
    if formatter.pseudonyms:
        yield N_(
            "Labels in square brackets replace names and identifying details. The other words are exact."
        )
        yield CAN_MISS


def _what_matters(case: Case, formatter: Formatter, language: str) -> Section:
    """Quote the most pressing messages, few and short enough to stay on the first page."""
    concerns = list(case.concerns.values())
    positions = [concerns[index].position for index in most_pressing(concerns)[:MOST_QUOTED]]
    rows = (quotation(line, formatter, language, _QUOTE_WIDTH) for line in review_lines(case, positions))
    how = N_(
        "The most pressing and the newest, chosen by machine: {shown} of {count} that are flagged or have a cue."
    )
    return Section(
        heading=formatter.say(N_("What matters most")),
        paragraphs=[formatter.say(how, shown=len(positions), count=f"{len(concerns):,}")],
        quotations=[
            replace(row, who=clipped(row.who, _NAME_WIDTH), remarks=clipped(row.remarks, _QUOTE_WIDTH))
            for row in rows
        ],
    )


def action_state(action: CaseAction, formatter: Formatter) -> str:
    """Say whether an action was done, or by when it is to be."""
    if action.done_at:
        return formatter.say(N_("Action done on {date}"), date=action.done_at.astimezone().date())
    return formatter.say(
        N_("Overdue since {date}") if action.overdue else N_("To do by {date}"), date=action.due
    )


def _actions(actions: Sequence[CaseAction], formatter: Formatter) -> Section:
    return Section(
        heading=formatter.say(N_("Actions")),
        columns=columns_of(formatter, {N_("What"): 52, N_("Who"): 20, N_("Status"): 28}),
        rows=[
            [formatter.quote(one.what), formatter.worker(one.who), action_state(one, formatter)]
            for one in actions
        ],
    )


def _group_events(events: Sequence[Marker], formatter: Formatter, numbers: Mapping[str, int]) -> Section:
    """List the removals, leavings and renamings, of which an excerpt of the conversation may show only some."""
    note = N_("The newest {shown} of {count}.")
    return Section(
        heading=formatter.say(N_("Removals, leavings and renamings")),
        paragraphs=[formatter.say(note, shown=_MOST_EVENTS, count=len(events))]
        if events[_MOST_EVENTS:]
        else [],
        columns=columns_of(formatter, {N_("When"): 24, N_("What"): 60, N_("After message"): 16}),
        rows=[
            [
                written_time(one.time) if one.time else "",
                formatter.marker(one),
                f"#{numbers[one.after]}" if one.after and one.after in numbers else "",
            ]
            for one in events[-_MOST_EVENTS:]
        ],
    )


def _grade(case: Case, formatter: Formatter, numbers: Mapping[str, int]) -> Section:
    """Set the machine's verdict beside whatever workers changed in it."""
    machine, standing, overruled, say = case.machine, case.assessment, case.overrules, formatter.say
    cues = {*machine.cues, *standing.cues}
    own = []
    if case.has_workers_grade:
        own.append(formatter.grade(standing.severity, cues))
    elif standing.severity != machine.severity:
        own.append(
            say(N_("{grade}, after workers' corrections"), grade=formatter.grade(standing.severity, cues))
        )
    if overruled.grade and not case.has_workers_grade:
        own.append(
            say(N_("{grade}, given before new abuse arrived"), grade=formatter.grade(overruled.grade, cues))
        )
    rows = [
        [
            say(N_("Grade")),
            formatter.grade(machine.severity, cues),
            "\n".join(own) or say(N_("Not overruled")),
        ]
    ]

    def add(heading: str, before: str, after: str) -> None:
        rows.append([say(heading), before, after if after != before else ""])

    both = (machine, standing)
    if machine.urgent or standing.urgent:
        add(N_("Urgent"), *(say(N_("Yes") if one.urgent else N_("No")) for one in both))
    if machine.target or standing.target:
        add(
            N_("Seems to be attacked"), *(formatter.author(one.target) if one.target else "–" for one in both)
        )
    before, after = (_reasons(one, formatter, numbers) for one in both)
    recounted = say(N_("Worked out again after workers' corrections:"))
    add(N_("Reasons"), before, before if after == before else f"{recounted}\n{after}")
    if corrected := len(overruled.flags.keys() | overruled.cues.keys()):
        add(N_("Messages"), "", say(N_("Messages with a worker's verdict: {count}"), count=corrected))
    rows.append([say(N_("Model")), f"{machine.model}\n{say(_how_far_measured(machine))}", ""])
    share = 58 if before == after else 43
    columns = [
        Column(heading="", share=14),
        Column(heading=say(N_("Machine output")), share=share, machine=True),
        Column(heading=say(N_("Workers")), share=86 - share),
    ]
    return Section(heading=say(N_("Assessment")), columns=columns, rows=rows)


def _how_far_measured(assessment: Assessment) -> str:
    """Say what was measured in the thread's language. A model can read a language that it had no grades in."""
    if assessment.validity == "not_assessed":
        return N_("It can't assess this thread, which doesn't mean that the thread is safe")
    if assessment.validity == "unvalidated":
        return N_("Never tested in this language")
    card = trained_models().get(assessment.model.partition("@")[0])
    if card and assessment.language in card.severity_languages:
        return N_("Its flags and its grades were measured in this language")
    return N_("Its flags were measured in this language, but its grade is only a rough guide")


def _reasons(assessment: Assessment, formatter: Formatter, numbers: Mapping[str, int]) -> str:
    lines = []
    for reason in assessment.reasons:
        cited = [f"#{number}" for number in sorted(numbers[id] for id in reason.message_ids if id in numbers)]
        listed = ", ".join(cited[:_MOST_NUMBERS]) + (", …" if len(cited) > _MOST_NUMBERS else "")
        sentence = reason.about(assessment.target and formatter.author(assessment.target)).render(
            formatter.translate
        )
        lines.append(f"{sentence} ({listed})" if cited else sentence)
    return "\n".join(lines)


def _ratings(case: Case, formatter: Formatter) -> Section:
    say, pooled = formatter.say, ratings.consensus(list(case.ratings.values()))

    def row(name: str, scores: Sequence[float] | None, total: int | None) -> list[str]:
        if not (scores and total):
            return [name, "", "", "", "", say(N_("Not bullying"))]
        return [name, *(f"{score:.3g}" for score in scores), str(total), formatter.grade(ratings.band(total))]

    rows = [row(formatter.worker(rater), each, sum(each or ())) for rater, each in case.ratings.items()]
    paragraphs = [say(N_("People rate intent, repetition and aggression from 1 to 3 each."))]
    if pooled.agreement is not None:
        rows.append(row(say(N_("All raters")), pooled.scores, pooled.total))
        paragraphs.append(
            say(N_("Pairs of raters who reach the same grade: {share}"), share=f"{pooled.agreement:.0%}")
        )
    headings = (N_("Rater"), N_("Intent"), N_("Repetition"), N_("Aggression"), N_("Total"), N_("Grade"))
    shares = dict(zip(headings, (26, 13, 14, 14, 13, 20), strict=True))
    return Section(
        heading=say(N_("Ratings")), paragraphs=paragraphs, columns=columns_of(formatter, shares), rows=rows
    )


def _log(case: Case, formatter: Formatter, numbers: Mapping[str, int]) -> Section:
    heading = formatter.say(N_("Decision log"))
    if not case.events:
        return Section(
            heading=heading, paragraphs=[formatter.say(N_("Nobody has decided or noted anything yet."))]
        )
    rows = [
        [
            local_time(event.at),
            formatter.worker(event.who) if event.who else "Upstander",
            formatter.event(event)
            + (f" (#{number})" if (number := numbers.get(event.subject or "")) else ""),
            # An earlier target's code names are no longer known as such.
            event.text and (formatter.private if event.kind == "target" else formatter.quote)(event.text),
        ]
        for event in case.events
    ]
    shares = {N_("When"): 24, N_("Who"): 14, N_("What"): 28, N_("Reason or note"): 34}
    return Section(heading=heading, columns=columns_of(formatter, shares), rows=rows)


def _sources(case: Case, formatter: Formatter) -> Section:
    return Section(
        heading=formatter.say(N_("Source files")),
        columns=columns_of(
            formatter, {N_("Added on"): 18, N_("File and its SHA-256 hash"): 70, N_("Read as"): 12}
        ),
        rows=[
            [local_time(source.added), f"{formatter.quote(source.file)}\n{source.hash}", source.reader]
            for source in case.sources
        ],
    )


def columns_of(formatter: Formatter, shares: Mapping[str, int]) -> list[Column]:
    """Return a table's columns from their headings and shares of its width."""
    return [
        Column(heading=heading and formatter.say(heading), share=share) for heading, share in shares.items()
    ]
