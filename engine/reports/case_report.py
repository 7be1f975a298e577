"""Words a case as a report."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from engine.assessments import Reason, Validity
from engine.phrases import N_
from engine.reports import fonts
from engine.reports.casefile import CaseFile
from engine.reports.conversation import conversation
from engine.reports.document import Column, Document, Section
from engine.reports.participants import participants
from engine.reports.pseudonyms import CAN_MISS
from engine.reports.voice import Voice, local_time, written_time
from engine.text.zh import simplify
from engine.threads import Thread, instant
from engine.triage import rubric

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
        script=language if language in fonts.CJK_LANGUAGES else spoken,
        facts=[(voice.say(name), value) for name, value in _facts(case, voice) if value],
        notices=[voice.say(notice) for notice in _notices(case, shown, voice)],
        sections=sections,
        credit=fonts.EMOJI_CREDIT,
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
    say, pooled = voice.say, rubric.consensus(list(case.ratings.values()))

    def row(name: str, scores: Sequence[float] | None, total: int | None) -> list[str]:
        if not (scores and total):
            return [name, "", "", "", "", say(N_("Not bullying"))]
        return [name, *(f"{score:.3g}" for score in scores), str(total), voice.grade(rubric.band(total))]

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
