"""What each person wrote, in counts. A role stands beside a name only once a worker has confirmed it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from engine.assessments import CUE_NAMES, Cue
from engine.phrases import N_
from engine.reports.casefile import CaseFile
from engine.reports.document import Column, Section
from engine.reports.voice import Voice
from engine.triage.mentions import Mentions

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
