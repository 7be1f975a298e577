"""A chat's messages as turns: how hostile each is, and whether it protests at what came before."""

from dataclasses import dataclass

from engine.roles.signals import ReadThread, Signal
from engine.roles.stances import ATTACK, Cast, word_hostility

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
