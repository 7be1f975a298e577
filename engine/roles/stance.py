"""Works out what each message does to other people, in a crowd and as a turn in a chat."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from engine.roles.signals import ReadThread, Signal
from engine.threads import Severity, Thread

ATTACK = 0.5

# The same comment is likelier to be abuse in a thread that is heated as a whole.
_CLIMATE = {None: 0.0, "none": -0.1, "slight": 0.04, "medium": 0.06, "serious": 0.07}
_MIN_CROWD_ATTACKERS = 3


@dataclass(frozen=True, slots=True)
class Stance:
    """`attack` is 0, or from `ATTACK` to 1. `at` is the person whom the message names or answers."""

    attack: float = 0.0
    defends: bool = False
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Cast:
    """The person behind each message, and those whom it names, with aliases merged."""

    speakers: Sequence[str]
    named: Sequence[tuple[str, ...]]

    def addressee(self, position: int, signal: Signal) -> str | None:
        answered = () if signal.parent is None else (self.speakers[signal.parent],)
        others = (
            person for person in (*self.named[position], *answered) if person != self.speakers[position]
        )
        return next(others, None)


def word_hostility(signal: Signal) -> float:
    insults = signal.groups.count("insult") + signal.groups.count("menace")
    if not insults:
        return 0.0
    personal = signal.named or signal.has("second_person", "third_person")
    return 0.55 + 0.15 * bool(personal) + 0.1 * (insults > 1)


def crowd_stances(read: ReadThread, cast: Cast, chosen: Collection[str]) -> tuple[list[Stance], set[str]]:
    """The stances and the targets: those of `chosen` who take part, or else a guess."""
    poster = cast.speakers[0] if _opens_with_a_post(read.thread) else None
    stances = []
    for position, signal in enumerate(read.signals):
        at = cast.addressee(position, signal)
        if at is None and signal.parent is None and signal.has("second_person"):
            at = poster
        hostility = _crowd_hostility(signal, read.severity)
        quotes = signal.has("mention", "reported_speech") and not signal.has("insult")
        defends = signal.has("defence") and (hostility < ATTACK or quotes)
        stances.append(Stance(hostility if hostility >= ATTACK and not defends else 0.0, defends, at))
    return stances, set(cast.speakers).intersection(chosen) or _crowd_target(read, cast, stances)


def _opens_with_a_post(thread: Thread) -> bool:
    """Readers give a post the id of its thread. A list of comments just starts with somebody's comment."""
    return any(message.id == thread.id and message.author for message in thread.messages[:1])


def _crowd_hostility(signal: Signal, severity: Severity | None) -> float:
    model = signal.score.abuse
    if model is None:
        return word_hostility(signal)
    if signal.has("insult"):
        return min(model + _CLIMATE[severity] + 0.1, 1.0)
    kind = signal.has("encouragement", "sympathy")
    return min(model + (-0.1 if kind else _CLIMATE[severity]), 1.0)


def _crowd_target(read: ReadThread, cast: Cast, stances: Sequence[Stance]) -> set[str]:
    """Whoever draws a real part of the crowd's attacks. Most crowds attack someone who isn't there."""
    attackers: dict[str, set[str]] = defaultdict(set)
    everyone: set[str] = set()
    for speaker, stance in zip(cast.speakers, stances, strict=True):
        if stance.attack:
            everyone.add(speaker)
            if stance.at not in (None, speaker):
                attackers[str(stance.at)].add(speaker)
    if not attackers or read.severity == "none":
        return set()
    person = max(attackers, key=lambda person: len(attackers[person]))
    return {person} if len(attackers[person]) >= max(_MIN_CROWD_ATTACKERS, len(everyone) / 3) else set()


# How many messages back a protest can reach, and how hostile one of them must look.
_MEMORY = 8
_SUSPECT = 0.3
_PLAINLY_HOSTILE = 0.65


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Turn:
    """`answers` is the turn that this one replies to, or else the last one by someone else.

    `defence` and `plea` run from 0 to 1: speaking up for another person, and for oneself.
    """

    signal: Signal
    speaker: str
    named: tuple[str, ...]
    answers: "Turn | None"
    hostility: float
    defence: float
    plea: float
    supports: bool
    playful: bool

    @property
    def replies(self) -> bool:
        return self.signal.parent is not None

    @property
    def attacks(self) -> bool:
        """Whether this looks like an attack before anyone's side is known."""
        return (
            self.hostility >= ATTACK and self.defence < 1 and (self.plea < 0.6 or self.signal.has("insult"))
        )

    @property
    def strike(self) -> float:
        """How surely it is one, from 0 to 1. A middling score with nothing to bear it out is often noise."""
        if not self.attacks:
            return 0.0
        borne_out = self.named or self.signal.has("insult", "menace", "mockery") or self.signal.score.cues
        return min(max(4 * (self.hostility - 0.6) + 0.7 * bool(borne_out), 0.0), 1.0)

    @property
    def aims(self) -> dict[str, float]:
        """How surely the turn is about each person."""
        aims = {person: 1 / len(self.named) ** 0.5 for person in self.named}
        answered, direct = self.answers, self.signal.has("second_person")
        if answered is None:
            return aims
        if self.playful and answered.speaker in aims:
            # Laughing and naming the last speaker is as often applause as scorn.
            aims[answered.speaker] *= 0.3
        if self.replies:
            aside = self.named or self.signal.has("third_person")
            aims.setdefault(
                answered.speaker, (0.4 if aside else 0.8) * (1 if direct else 1 - answered.strike)
            )
        elif not self.named:
            aims[answered.speaker] = (0.5 if direct else 0.3) * (1 - answered.strike)
        return {person: weight for person, weight in aims.items() if weight}


def chat_turns(read: ReadThread, cast: Cast) -> list[Turn]:
    turns: list[Turn] = []
    previous_other: Turn | None = None
    for position, (signal, speaker) in enumerate(zip(read.signals, cast.speakers, strict=True)):
        if turns and turns[-1].speaker != speaker:
            previous_other = turns[-1]
        parent = turns[signal.parent] if signal.parent is not None and signal.parent < position else None
        answers = parent or previous_other
        recent = [*turns[-_MEMORY:], *([parent] if parent else [])]
        tense = any(turn.speaker != speaker and _stirs(turn, speaker) for turn in recent)
        playful = signal.has("laughter", "affection") and not signal.has(
            "plea", "defence", "reproach", "sad", "fear"
        )
        earnest = (tense or signal.has("defence")) and not playful
        hostility = _hostility(signal)
        turns.append(
            Turn(
                signal=signal,
                speaker=speaker,
                named=cast.named[position],
                answers=answers if answers and answers.speaker != speaker else None,
                hostility=hostility,
                defence=_defence(signal, hostility) if earnest else 0.0,
                plea=_plea(signal) if earnest else 0.0,
                supports=earnest
                and signal.has("encouragement", "sympathy")
                and not signal.has("insult", "mockery"),
                playful=playful,
            )
        )
    return turns


def _stirs(turn: Turn, listener: str) -> bool:
    return turn.hostility >= _SUSPECT or turn.defence == 1 or turn.plea == 1 or listener in turn.named


def _hostility(signal: Signal) -> float:
    """Word lists can bear out a model's suspicion, but not overrule it where it sees none."""
    words = max(word_hostility(signal), 0.4 * signal.has("mockery"))
    model = signal.score.abuse
    if model is None:
        return words
    if signal.score.flagged:
        model = max(model, ATTACK)
    if signal.has("mention") and not signal.has("insult"):
        model = min(model, _SUSPECT)
    cued = any(cue != "self_harm" for cue in signal.score.cues or ())
    return max(model, min(words, 3 * model), 0.6 * cued)


def _defence(signal: Signal, hostility: float) -> float:
    if signal.has("plea") and not (signal.named or signal.has("third_person")):
        return 0.0
    if signal.has("defence", "reproach", "reported_speech", "mention"):
        # Bullies dare their target to tell a teacher, and sneer at the word "bullying".
        return 0.5 if signal.has("mockery", "menace", "laughter") else 1.0
    objects = signal.has("retort") or (signal.has("objection") and hostility < _PLAINLY_HOSTILE)
    return 0.5 * (objects and not signal.has("menace", "mockery"))


def _plea(signal: Signal) -> float:
    if "self_harm" in (signal.score.cues or ()):
        return 1.0
    if signal.has("menace", "mockery", "encouragement"):
        return 0.0
    if signal.has("plea"):
        return 0.5 if signal.named or signal.has("third_person") else 1.0
    about_self = signal.has("first_person") and not signal.has("third_person")
    return about_self * (0.6 if signal.has("objection", "sad", "fear", "you_all") else 0.25)
