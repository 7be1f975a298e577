"""What each message of a thread does to other people. In a crowd, each comment is judged on its own."""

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
