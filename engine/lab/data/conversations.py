"""Loads the model-written conversations, turns real chat into the same shape, and varies both for training."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import cast

from engine.assessments import CUES, DANGER_CUES, HOSTILE, STANCES, Cue, Stance
from engine.assets import ASSETS
from engine.lab.data import real_text
from engine.lab.data.dataset import Split, split_by_key
from engine.lab.data.school import SchoolLine, everyday_lines, school_lines
from engine.models.base import ABUSE, CUE_OUTPUTS, Conversation, ConversationSet, Example, TurnLabel
from engine.threads import Message, Profile, Severity, Thread

FOLDER = ASSETS / "conversations"

_LINE = re.compile(rf"([A-Z])(?: ({'|'.join(STANCES)})(?:>([A-Z]))?)?((?: (?:{'|'.join(CUES)}))*): (.+)")
_PAUSE = re.compile(r"\+(\d+)([mhd])")
_MINUTES = {"m": 1, "h": 60, "d": 24 * 60}
_START = datetime(2025, 9, 1, 16)
_NO_CUE = dict.fromkeys(CUE_OUTPUTS.values(), False)
_NEUTRAL = TurnLabel(targets=_NO_CUE | {ABUSE: False}, stance="neutral")
_LONGEST = 120
# A shorter line is often one fragment of a threat.
_WHOLE_LINE_BYTES = 25


@cache
def written_conversations() -> Split[Conversation]:
    """Return the corpus. Validation has whole kinds of its own, and the test part was written apart."""
    rest = split_by_key(_read(FOLDER / "train"), lambda chat: chat.kind, validation=0.14, test=0)
    return Split(rest.train, rest.validation, list(_read(FOLDER / "test")))


def dangerous_lines() -> list[tuple[str, Cue, str]]:
    """Return the test part's single dangerous lines, each with its folder's language and its cue."""
    return [
        (file.parent.name, cast(Cue, cue), text)
        for file in sorted(FOLDER.glob("test/*/danger.tsv"))
        for cue, text in (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())
    ]


def _read(folder: Path) -> Iterator[Conversation]:
    for file in sorted(folder.glob("*/*.txt"), key=lambda file: (file.name, file.parent.name)):
        for number, block in enumerate(file.read_text(encoding="utf-8").strip().split("\n\n"), 1):
            yield _parse(f"{file.parent.name}/{file.stem}/{number}", block.strip().split("\n"))


def _parse(name: str, lines: Sequence[str]) -> Conversation:
    kind, severity, target = lines[0].removeprefix("# ").split(" | ")
    cast_list = dict(person.strip().split("=", 1) for person in lines[1].split(";") if "=" in person)
    time, messages, labels = _START, list[Message](), []
    for line in lines[2:]:
        if pause := _PAUSE.fullmatch(line):
            time += timedelta(minutes=int(pause[1]) * _MINUTES[pause[2]])
            continue
        if not (match := _LINE.fullmatch(line)):
            raise ValueError(f"Conversation {name} has a line in no known form: {line}")
        author, stance, aimed_at, cues, text = match.groups()
        time += timedelta(seconds=20)
        targets = {output: cue in cues for cue, output in CUE_OUTPUTS.items()}
        targets[ABUSE] = stance in HOSTILE
        messages.append(Message(id=f"m{len(messages) + 1}", text=text, author=author, time=time))
        labels.append(TurnLabel(targets=targets, stance=cast(Stance, stance or "neutral"), aimed_at=aimed_at))
    profiles = {author: Profile(name=name) for author, name in cast_list.items()}
    return Conversation(
        thread=Thread(
            id=name, messages=tuple(messages), severity=cast(Severity, severity), profiles=profiles
        ),
        language=name[:2],
        kind=kind,
        labels=labels,
        target=None if target == "-" else target,
    )


def cue_lines() -> Split[Example]:
    """Return the training chats' dangerous lines that can stand alone, and some calm ones, as single messages."""
    rows = [
        (Example(text=message.text, language=chat.language, targets=label.targets), label.stance)
        for chat in written_conversations().train
        for message, label in zip(chat.thread.messages, chat.labels, strict=True)
        if len(message.text.encode()) >= _WHOLE_LINE_BYTES
    ]
    dangerous = [one for one, _ in rows if any(one.targets[CUE_OUTPUTS[cue]] for cue in DANGER_CUES)]
    calm = [
        one for one, stance in rows if stance not in ("banter", "argue") and not any(one.targets.values())
    ]
    return Split([*dangerous, *calm[::12]], (), ())


def real_conversations(data: Path, name: str) -> Split[Conversation]:
    """Return one of `real_text.CHATS`, with the labels that its messages have."""
    labels, split = real_text.own_labels(name), real_text.chat_threads(data, name)

    def conversation(record: real_text.Record) -> Conversation:
        examples = real_text.chat_examples(name, record, labels)
        calm = name in real_text.HARMLESS_CHATS and not any(one.targets.get(ABUSE) for one in examples)
        messages = tuple(
            Message(
                id=line["id"], text=line["text"], author=line.get("author"), reply_to=line.get("reply_to")
            )
            for line in record["messages"]
        )
        return Conversation(
            thread=Thread(id=record["id"], messages=messages, severity="none" if calm else None),
            language=record["language"],
            kind=name,
            labels=[
                TurnLabel(targets={ABUSE: False, **one.targets} if calm else one.targets) for one in examples
            ],
        )

    return Split(
        *([conversation(one) for one in part] for part in (split.train, split.validation, split.test))
    )


def conversation_set(data: Path, sources: Sequence[str], real_lines: Sequence[SchoolLine]) -> ConversationSet:
    """Return all that the default model's conversation level learns from.

    `sources` name the sets of real chat, and `real_lines` are real insults and distress to set into chats.
    """
    written, everyday, single = written_conversations(), everyday_lines().train, school_lines()
    real = {name: real_conversations(data, name) for name in sources}
    # The word level scores the validation lines as it will score new ones, and the others add variety.
    lines = [*single.validation, *single.train[::8], *real_lines]
    return ConversationSet(
        train=written.train,
        validation=written.validation,
        plain=[*(chat for split in real.values() for chat in split.train), *_everyday_chats(everyday)],
        ordinary=[
            chat for name in real if name in real_text.HARMLESS_CHATS for chat in real[name].validation
        ],
        vary=variation(everyday, lines),
    )


def _everyday_chats(everyday: Sequence[SchoolLine]) -> Iterator[Conversation]:
    """Cut the everyday lines into short chats, with authors drawn at random."""
    random = Random(0)
    for language, lines in _by_language(everyday, ("ordinary",)).items():
        for start in range(0, len(lines) - 20, 5):
            people, run = random.randint(2, 7), lines[start : start + random.randint(3, 20)]
            messages = tuple(
                Message(id=f"m{at}", text=line.example.text, author=f"p{random.randrange(people)}")
                for at, line in enumerate(run)
            )
            thread = Thread(id=f"{language}/{start}", messages=messages, severity="none")
            yield Conversation(
                thread=thread, language=language, kind=f"everyday {language}", labels=[_NEUTRAL] * len(run)
            )


_INSULTS = ("insult", "disguised_insult", "mockery")
_LOOK_ALIKES = ("hyperbole", "harmless_details", "harmless_warning", "low_mood", "reported", "negation")

_Row = tuple[Message, TurnLabel]


def variation(
    everyday: Sequence[SchoolLine], single: Sequence[SchoolLine]
) -> Callable[[Conversation, Random], Conversation]:
    """Return a function that makes a chat as untidy as an export is.

    It may cut the chat short, spread it out between `everyday` lines, plant one of the `single` lines in it,
    add reply links, and drop the times or the authors.
    """
    filler, insults = _by_language(everyday, ("ordinary",)), _by_language(single, _INSULTS)
    dangers, look_alikes = _by_language(single, DANGER_CUES), _by_language(single, _LOOK_ALIKES)

    def vary(chat: Conversation, random: Random) -> Conversation:
        rows, severity = list(zip(chat.thread.messages, chat.labels, strict=True)), chat.thread.severity
        if len(rows) > _LONGEST or (len(rows) > 8 and random.random() < (0.3 if len(rows) > 27 else 0.15)):
            size = random.randint(5, min(len(rows), _LONGEST))
            rows = rows[(start := random.randint(0, len(rows) - size)) : start + size]
            severity = "none" if severity == "none" else None
        written, chance = bool(chat.thread.profiles), random.random()
        if written and chance < 0.12 and (insulted := _insulted(chat, rows, insults[chat.language], random)):
            chat, rows, severity = insulted
        elif severity != "none" and chance > 0.75:
            # Many targets never answer, and nobody stands up for them.
            rows = [row for row in rows if row[1].stance in (None, "neutral", "attack", "join")] or rows
        if written and random.random() < 0.45:
            rows = _spread_out(rows, filler[chat.language], random)
        if severity == "none" and random.random() < (0.2 if written or len(rows) < 4 else 0.8):
            (pool,) = random.choices([dangers, look_alikes, insults], [7, 2, 1])
            line = random.choice(pool[chat.language]).example
            at = random.randrange(len(rows))
            message = replace(rows[at][0], id="planted", text=line.text, reply_to=None)
            stance: Stance | None = "attack" if line.targets.get(ABUSE) else None
            rows.insert(at + 1, (message, TurnLabel(targets=line.targets, stance=stance)))
            severity = severity if line.targets.get(ABUSE) is False else None
        if random.random() < 0.2:
            rows = _with_replies(rows, random)
        messages = [message for message, _ in rows]
        if random.random() < 0.25:
            messages = [replace(message, time=None) for message in messages]
        if random.random() < 0.08:
            messages = [replace(message, author=None) for message in messages]
        thread = replace(chat.thread, messages=tuple(messages), severity=severity, platform="whatsapp")
        return replace(chat, thread=thread, labels=[label for _, label in rows])

    return vary


def _by_language(lines: Sequence[SchoolLine], kinds: Sequence[str]) -> Mapping[str, Sequence[SchoolLine]]:
    grouped: dict[str, list[SchoolLine]] = {}
    for line in lines:
        if line.kind in kinds:
            grouped.setdefault(line.example.language, []).append(line)
    return grouped


def _insulted(
    chat: Conversation, rows: Sequence[_Row], insults: Sequence[SchoolLine], random: Random
) -> tuple[Conversation, list[_Row], Severity] | None:
    """Keep a chat's neutral lines, and drop in insults at one named person, which nobody answers.

    Written chats nearly always answer an insult, so without these a bare one would pass for banter.
    """
    kept = [row for row in rows if row[1] == _NEUTRAL][: random.choice([3, 8, _LONGEST - 8, _LONGEST - 8])]
    authors = sorted({str(message.author) for message, _ in kept})
    if len(authors) < 2:
        return None
    target = authors.pop(random.randrange(len(authors)))
    name = chat.thread.name_of(target).split()[-1 if chat.language == "vi" else 0]
    attackers = random.sample([*authors, "bystander0", "bystander1"], random.randint(1, 3))
    count, label = random.randint(1, 7), TurnLabel(targets={ABUSE: True}, stance="attack", aimed_at=target)
    for number in range(count):
        at = random.randrange(len(kept))
        text = random.choice(["{0} {1}", "{0} {1}", "@{0} {1}", "{1} {0}", "{1}"]).format(
            name, random.choice(insults).example.text
        )
        message = replace(kept[at][0], id=f"insult{number}", text=text, author=random.choice(attackers))
        kept.insert(at + 1, (message, label))
    return replace(chat, target=target), kept, "slight" if count < 3 else "medium"


def _spread_out(rows: Sequence[_Row], filler: Sequence[SchoolLine], random: Random) -> list[_Row]:
    """Put runs of everyday talk at the ends and in the pauses, partly by people who are otherwise silent."""
    authors = sorted({str(message.author) for message, _ in rows})
    authors += [f"bystander{number}" for number in range(random.randint(0, 4) * (len(authors) > 2))]
    times = [message.time or _START for message, _ in rows]
    pauses = [at for at in range(1, len(rows)) if times[at] - times[at - 1] > timedelta(minutes=5)]
    places = [0, len(rows), *pauses, *pauses, random.randrange(len(rows))]
    counts = [0] * (len(rows) + 1)
    for _ in range(int(random.random() ** 1.5 * (_LONGEST - len(rows))) // 3):
        counts[random.choice(places)] += 3
    spread: list[_Row] = []
    for at, count in enumerate(counts):
        start = random.randrange(len(filler) - count)
        time = times[min(at, len(rows) - 1)] + timedelta(
            hours=random.choice([0, 3]) * (1 if at == len(rows) else -1)
        )
        for line in filler[start : start + count]:
            message = Message(
                id=f"f{len(spread)}", text=line.example.text, author=random.choice(authors), time=time
            )
            spread.append((message, _NEUTRAL))
        spread += rows[at : at + 1]
    return spread


def _with_replies(rows: Sequence[_Row], random: Random) -> list[_Row]:
    """Link some messages to the last one of the person whom they address, or else to any recent one."""
    linked = []
    for at, (message, label) in enumerate(rows):
        recent = [earlier for earlier, _ in rows[max(at - 6, 0) : at] if earlier.author != message.author]
        if label.aimed_at and (label.stance not in ("join", "defend") or random.random() < 0.3):
            recent = [earlier for earlier in recent if earlier.author == label.aimed_at]
        wanted = recent and random.random() < 0.4
        linked.append(
            (replace(message, reply_to=random.choice(recent[-2:]).id) if wanted else message, label)
        )
    return linked
