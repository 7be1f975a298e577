"""Writes a report's sections: the summary, the participants, the conversation and the log."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from engine.assessments import CUE_NAMES, Cue, Reason, Validity
from engine.casework import ratings
from engine.casework.report.casefile import CONTEXT, CaseFile
from engine.casework.report.render import Column, Document, Line, Section, Voice, local_time, written_time
from engine.export import images
from engine.phrases import N_
from engine.privacy.pseudonyms import CAN_MISS
from engine.text.lang.zh import simplify
from engine.text.mentions import Mentions
from engine.threads import Marker, MarkerKind, Thread, instant

_MARKERS: Mapping[MarkerKind, str] = {
    "sticker": N_("A sticker, which is not shown or read"),
    "media": N_("A picture, recording or file, which is not shown or read"),
    "unsent": N_("A message that was unsent or deleted"),
}


def conversation(case: CaseFile, shown: Sequence[int], voice: Voice, language: str) -> Section:
    """`shown` are the positions of the messages to print, in order."""
    return Section(
        heading=voice.say(N_("Conversation")),
        paragraphs=[
            voice.say(N_("Times are as the source gives them. Shaded messages are flagged or have a cue.")),
            *_extent(case, shown, voice),
        ],
        lines=list(_Writer(case, voice, language).lines(shown)),
    )


def _extent(case: CaseFile, shown: Sequence[int], voice: Voice) -> Iterator[str]:
    total = len(case.thread.messages)
    if len(shown) == total:
        yield voice.say(N_("Every message is shown."))
        return
    yield voice.say(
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
        worrying_shown=f"{sum(map(case.is_worrying, shown)):,}",
        worrying=f"{sum(map(case.is_worrying, range(total))):,}",
    )


class _Writer:
    def __init__(self, case: CaseFile, voice: Voice, language: str) -> None:
        self.case, self.voice, self.language = case, voice, language
        self.messages = case.thread.messages
        self.positions = {message.id: position for position, message in enumerate(self.messages)}
        self.any_scored = any(score.flagged is not None for score in case.assessment.messages)
        self.markers = defaultdict[int, list[Marker]](list)
        for marker in case.thread.markers:
            self.markers[self.positions.get(marker.after or "", -1)].append(marker)

    def lines(self, shown: Sequence[int]) -> Iterator[Line]:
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

    def _message(self, position: int) -> Line:
        message, say = self.messages[position], self.voice.say
        when = written_time(message.time) if message.time else ""
        remarks = []
        if message.reply_to in self.positions:
            remarks.append(say(N_("Reply to #{number}"), number=self.positions[message.reply_to] + 1))
        if message.transcribed:
            remarks.append(say(N_("Transcribed from a screenshot, so the words may differ")))
        return Line(
            kind="worrying" if self.case.is_worrying(position) else "message",
            text=self.voice.quote(message.text),
            language=self.language,
            number=str(position + 1),
            who=self.voice.author(message.author),
            when=say(N_("{time} (guessed)"), time=when) if when and message.time_guessed else when,
            remarks=" · ".join(remarks),
            machine=self._machine(position),
            human=self._human(message.id),
        )

    def _machine(self, position: int) -> str:
        score, say = self.case.assessment.messages[position], self.voice.say
        found = [say(N_("looks abusive"))] if score.flagged else []
        found += self.voice.cues(score.cues or ())
        if not found:
            overruled = score.id in self.case.flags or score.id in self.case.cues
            if score.flagged is None and (overruled or self.any_scored):
                found = [self.voice.grade(None)]
            elif overruled:
                found = [say(N_("not flagged"))]
        return say(N_("Machine output: {verdict}"), verdict=" · ".join(found)) if found else ""

    def _human(self, message_id: str) -> str:
        say, found = self.voice.say, []
        if message_id in self.case.flags:
            found.append(say(N_("abusive") if self.case.flags[message_id] else N_("not abusive")))
        if message_id in self.case.cues:
            found += self.voice.cues(self.case.cues[message_id]) or [say(N_("no cue"))]
        return say(N_("Worker's verdict: {verdict}"), verdict=" · ".join(found)) if found else ""

    def _marker(self, marker: Marker) -> Line:
        return Line(
            kind="marker",
            text=self.voice.say(_MARKERS[marker.kind]),
            language=self.language,
            who=self.voice.author(marker.author),
            when=written_time(marker.time) if marker.time else "",
            remarks=self.voice.quote(marker.label or ""),
        )

    def _gap(self, positions: range) -> Line:
        text = self.voice.say(
            N_(
                "Left out: #{first} to #{last}. Flagged or with a cue: {count}. "
                "Stickers, media and unsent: {markers}."
            ),
            first=positions[0] + 1,
            last=positions[-1] + 1,
            count=sum(map(self.case.is_worrying, positions)),
            markers=sum(len(self.markers.get(position, ())) for position in positions),
        )
        return Line(kind="gap", text=text, language=self.language)


MOST_PEOPLE = 40
_MOST_AIMS = 3


@dataclass
class _Behaviour:
    messages: int = 0
    flagged: int = 0
    received: int = 0
    aims: Counter[str] = field(default_factory=Counter)
    cues: Counter[Cue] = field(default_factory=Counter)


def participants(case: CaseFile, voice: Voice) -> Section:
    people = _behaviour(case)
    ranked = sorted(
        people,
        key=lambda author: (
            author not in case.roles,
            -(people[author].flagged + people[author].received + people[author].cues.total()),
        ),
    )
    listed = set(ranked[:MOST_PEOPLE])
    paragraphs = [N_("The counts are of the model's flags, as corrected by workers. They judge no person.")]
    if len(people) > MOST_PEOPLE:
        paragraphs.append(N_("Only those most involved are listed: {listed} of {people}."))
    columns = [
        Column(heading=voice.say(N_("Name")), share=26),
        Column(heading=voice.say(N_("Messages")), share=12),
        Column(
            heading=voice.say(N_("Behaviour (machine output)")), share=42 if case.roles else 62, machine=True
        ),
        *([Column(heading=voice.say(N_("Role confirmed by a worker")), share=20)] if case.roles else []),
    ]
    rows = [
        [
            _name(author, voice),
            f"{behaviour.messages:,}",
            _described(behaviour, case, voice),
            voice.phrase(case.roles[author]) if author in case.roles else "",
        ][: len(columns)]
        for author, behaviour in people.items()
        if author in listed
    ]
    return Section(
        heading=voice.say(N_("People")),
        paragraphs=[voice.say(text, listed=len(listed), people=f"{len(people):,}") for text in paragraphs],
        columns=columns,
        rows=rows,
    )


def _behaviour(case: CaseFile) -> dict[str, _Behaviour]:
    people = defaultdict(_Behaviour, {author: _Behaviour() for author in case.names})
    mentions = Mentions(case.names)
    authors = {message.id: message.author for message in case.thread.messages}
    for position, message in enumerate(case.thread.messages):
        if message.author is None:
            continue
        own = people[message.author]
        own.messages += 1
        own.cues.update(case.cues_at(position))
        if case.is_flagged(position):
            own.flagged += 1
            for other in mentions.targets(message, authors.get(message.reply_to or "")):
                own.aims[other] += 1
                people[other].received += 1
    return people


def _name(author: str, voice: Voice) -> str:
    """With the account's id, which tells two people of one name apart."""
    name = voice.author(author)
    return (
        name
        if voice.pseudonyms or voice.names.get(author, author) == author
        else f"{name}\n{voice.quote(author)}"
    )


def _described(behaviour: _Behaviour, case: CaseFile, voice: Voice) -> str:
    lines = [voice.say(N_("Flagged messages: {count}"), count=behaviour.flagged)] if behaviour.flagged else []
    lines += (
        voice.say(N_("Answering or naming {name}: {count} of them"), name=voice.author(other), count=count)
        for other, count in behaviour.aims.most_common(_MOST_AIMS)
    )
    lines += (
        voice.say(N_("Messages with the cue “{cue}”: {count}"), cue=voice.say(CUE_NAMES[cue]), count=count)
        for cue, count in behaviour.cues.items()
    )
    if behaviour.received:
        lines.append(
            voice.say(N_("Answered or named in flagged messages: {count}"), count=behaviour.received)
        )
    if not lines and case.assessment.validity == "not_assessed":
        return voice.grade(None)
    return "\n".join(lines) or voice.say(N_("Nothing flagged"))


_VALIDITY: Mapping[Validity, str] = {
    "validated": N_("Tested in this language"),
    "unvalidated": N_("Never tested in this language"),
    "not_assessed": N_("It can't assess this thread, which doesn't mean that the thread is safe"),
}
_MOST_NUMBERS = 12


def compose(case: CaseFile, shown: Sequence[int], voice: Voice, language: str = "en") -> Document:
    """`shown` are the positions of the messages to print, and `language` is the one that `voice` speaks."""
    thread = case.thread
    spoken = _spoken_language(thread, case.assessment.language)
    numbers = {message.id: number for number, message in enumerate(thread.messages, 1)}
    sections = [
        _grade(case, voice, numbers),
        *([_ratings(case, voice)] if case.ratings else []),
        _log(case, voice, numbers),
        *([participants(case, voice)] if case.names else []),
        _sources(case, voice),
        conversation(case, shown, voice, spoken),
    ]
    return Document(
        label=voice.say(
            N_("Pseudonymised case report {id}") if voice.pseudonyms else N_("Case report {id}"), id=thread.id
        ),
        title=voice.quote(thread.title or (thread.source.file if thread.source else thread.id)),
        language=language,
        script=language if language in images.CJK_LANGUAGES else spoken,
        facts=[(voice.say(name), value) for name, value in _facts(case, voice) if value],
        notices=[voice.say(notice) for notice in _notices(case, shown, voice)],
        sections=sections,
        credit=images.EMOJI_CREDIT,
    )


def _spoken_language(thread: Thread, language: str) -> str:
    if language != "zh":
        return language
    sample = "".join(message.text[:100] for message in thread.messages[:200])
    changed = sum(one != other for one, other in zip(sample, simplify(sample), strict=False))
    return "zh_Hant" if changed > len(sample) / 50 else "zh_Hans"


def _facts(case: CaseFile, voice: Voice) -> list[tuple[str, str | None]]:
    thread = case.thread
    timed = [(instant(each.time), each.time, each.time_guessed) for each in thread.messages if each.time]
    ends = [
        voice.say(N_("{time} (guessed)"), time=written_time(time)) if guessed else written_time(time)
        for _, time, guessed in (end(timed, key=lambda each: each[0]) for end in (min, max) if timed)
    ]
    return [
        (N_("Status"), voice.phrase(case.status)),
        (N_("Assignee"), case.assignee and voice.worker(case.assignee)),
        (N_("Platform"), voice.quote(thread.platform or "")),
        (N_("Scenario"), voice.quote(thread.scenario or "")),
        *zip((N_("First message"), N_("Last message")), ends, strict=False),
        (N_("Messages"), f"{len(thread.messages):,}"),
        (N_("First seen"), local_time(case.first_seen)),
        (N_("Report made"), local_time(datetime.now(UTC))),
    ]


def _notices(case: CaseFile, shown: Sequence[int], voice: Voice) -> Iterator[str]:
    yield N_(
        "Confidential. Whatever is marked as machine output can be wrong: it points a person to a thread and "
        "decides nothing. Pictures, stickers and voice are not read."
    )
    if len(shown) < len(case.thread.messages):
        yield N_("The conversation is too long to print whole, so this report holds an excerpt.")
    if voice.pseudonyms:
        yield N_("Labels in square brackets replace names and contact details. The other words are exact.")
        yield CAN_MISS


def _grade(case: CaseFile, voice: Voice, numbers: Mapping[str, int]) -> Section:
    assessment, say = case.assessment, voice.say
    own = voice.grade(case.grade) if case.grade else say(N_("Not overruled"))
    if case.grade and case.grade != case.standing:
        own = say(N_("{grade}, given before new abuse arrived"), grade=own)
    corrected = len(case.flags.keys() | case.cues.keys())
    rows = [
        [say(N_("Grade")), voice.grade(assessment.severity), own],
        [
            say(N_("Reasons")),
            "\n".join(_reason(reason, voice, numbers) for reason in assessment.reasons),
            say(N_("Messages with a worker's verdict: {count}"), count=corrected) if corrected else "",
        ],
        [say(N_("Model")), f"{assessment.model}\n{say(_VALIDITY[assessment.validity])}", ""],
    ]
    if assessment.urgent or case.urgent:
        answers = {True: say(N_("Yes")), False: say(N_("No"))}
        changed = answers[case.urgent] if case.urgent != assessment.urgent else ""
        rows.insert(1, [say(N_("Urgent")), answers[assessment.urgent], changed])
    columns = [
        Column(heading="", share=14),
        Column(heading=say(N_("Machine output")), share=58, machine=True),
        Column(heading=say(N_("Workers")), share=28),
    ]
    return Section(heading=say(N_("Assessment")), columns=columns, rows=rows)


def _reason(reason: Reason, voice: Voice, numbers: Mapping[str, int]) -> str:
    cited = [f"#{number}" for number in sorted(numbers[id] for id in reason.message_ids if id in numbers)]
    listed = ", ".join(cited[:_MOST_NUMBERS]) + (", …" if len(cited) > _MOST_NUMBERS else "")
    sentence = reason.phrase.render(voice.translate)
    return f"{sentence} ({listed})" if cited else sentence


def _ratings(case: CaseFile, voice: Voice) -> Section:
    say, pooled = voice.say, ratings.consensus(list(case.ratings.values()))

    def row(name: str, scores: Sequence[float] | None, total: int | None) -> list[str]:
        if not (scores and total):
            return [name, "", "", "", "", say(N_("Not bullying"))]
        return [name, *(f"{score:.3g}" for score in scores), str(total), voice.grade(ratings.band(total))]

    rows = [row(voice.worker(rater), each, sum(each or ())) for rater, each in case.ratings.items()]
    paragraphs = [say(N_("People rate intent, repetition and aggression from 1 to 3 each."))]
    if pooled.agreement is not None:
        rows.append(row(say(N_("All raters")), pooled.scores, pooled.total))
        paragraphs.append(
            say(N_("Pairs of raters who reach the same grade: {share}"), share=f"{pooled.agreement:.0%}")
        )
    headings = (N_("Rater"), N_("Intent"), N_("Repetition"), N_("Aggression"), N_("Total"), N_("Grade"))
    columns = _columns(voice, dict(zip(headings, (26, 13, 14, 14, 13, 20), strict=True)))
    return Section(heading=say(N_("Ratings")), paragraphs=paragraphs, columns=columns, rows=rows)


def _log(case: CaseFile, voice: Voice, numbers: Mapping[str, int]) -> Section:
    heading = voice.say(N_("Decision log"))
    if not case.log:
        return Section(
            heading=heading, paragraphs=[voice.say(N_("Nobody has decided or noted anything yet."))]
        )
    rows = [
        [
            local_time(entry.at),
            voice.worker(entry.who) if entry.who else "Upstander",
            voice.phrase(entry.what)
            + (f" (#{number})" if (number := numbers.get(entry.message_id or "")) else ""),
            voice.quote(entry.text),
        ]
        for entry in case.log
    ]
    columns = _columns(voice, {N_("When"): 24, N_("Who"): 14, N_("What"): 28, N_("Reason or note"): 34})
    return Section(heading=heading, columns=columns, rows=rows)


def _sources(case: CaseFile, voice: Voice) -> Section:
    return Section(
        heading=voice.say(N_("Source files")),
        columns=_columns(voice, {N_("Added"): 18, N_("File and its SHA-256 hash"): 70, N_("Read as"): 12}),
        rows=[
            [local_time(added), f"{voice.quote(source.file)}\n{source.hash}", source.reader]
            for source, added in case.sources
        ],
    )


def _columns(voice: Voice, shares: Mapping[str, int]) -> list[Column]:
    return [Column(heading=voice.say(heading), share=share) for heading, share in shares.items()]
