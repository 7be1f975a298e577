"""Works out what each message does to other people: in a chat from the assessment, in a crowd by rules."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.roles.signals import ReadThread, Signal
from engine.threads import Severity, Thread

ATTACK = 0.5

# The same comment is likelier to be abuse in a thread that is heated as a whole.
_CLIMATE = {None: 0.0, "none": -0.1, "slight": 0.04, "medium": 0.06, "serious": 0.07}
_MIN_CROWD_ATTACKERS = 3


@dataclass(frozen=True, slots=True)
class Conduct:
    """Describes what a message does. `attack` is 0, or from `ATTACK` to 1, and `at` is the person whom it concerns."""

    attack: float = 0.0
    defends: bool = False
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Cast:
    """Holds the `people` behind a thread's authors, each message's speaker, and whom it names, with aliases merged."""

    people: Mapping[str, str]
    speakers: Sequence[str]
    named: Sequence[tuple[str, ...]]

    def addressee(self, position: int, signal: Signal) -> str | None:
        """Return the first other person whom the message names or answers."""
        answered = () if signal.parent is None else (self.speakers[signal.parent],)
        others = (
            person for person in (*self.named[position], *answered) if person != self.speakers[position]
        )
        return next(others, None)


def chat_conduct(read: ReadThread, cast: Cast) -> tuple[list[Conduct], set[str]]:
    """Return each message's conduct and the target, if there is one, just as the assessment gives them."""
    conducts = []
    for position, signal in enumerate(read.signals):
        score = signal.score
        at = cast.people.get(score.aimed_at or "")
        if score.flagged:
            conducts.append(Conduct(max(score.abuse or 0.0, ATTACK), at=at))
        else:
            defends = score.stance in ("defend", "comfort")
            conducts.append(Conduct(defends=defends, at=at or cast.addressee(position, signal)))
    return conducts, {cast.people[read.target]} if read.target else set()


def _word_hostility(signal: Signal) -> float:
    insults = signal.groups.count("insult") + signal.groups.count("menace")
    if not insults:
        return 0.0
    personal = signal.named or signal.has("second_person", "third_person")
    return 0.55 + 0.15 * bool(personal) + 0.1 * (insults > 1)


def crowd_conduct(read: ReadThread, cast: Cast) -> tuple[list[Conduct], set[str]]:
    """Return each comment's conduct, from its score and its words, and the likely target if there is one."""
    poster = cast.speakers[0] if _opens_with_a_post(read.thread) else None
    conducts = []
    for position, signal in enumerate(read.signals):
        at = cast.addressee(position, signal)
        if at is None and signal.parent is None and signal.has("second_person"):
            at = poster
        hostility = _crowd_hostility(signal, read.severity)
        quotes = signal.has("mention", "reported_speech") and not signal.has("insult")
        defends = signal.has("defence") and (hostility < ATTACK or quotes)
        attack = hostility if hostility >= ATTACK and not defends else 0.0
        conducts.append(Conduct(attack, defends, at))
    return conducts, _crowd_target(read, cast, conducts)


def _opens_with_a_post(thread: Thread) -> bool:
    """Tell a post, which readers give the id of its thread, from the first of a list of comments."""
    return any(message.id == thread.id and message.author for message in thread.messages[:1])


def _crowd_hostility(signal: Signal, severity: Severity | None) -> float:
    model = signal.score.abuse
    if model is None:
        return _word_hostility(signal)
    if signal.has("insult"):
        return min(model + _CLIMATE[severity] + 0.1, 1.0)
    kind = signal.has("encouragement", "sympathy")
    return min(model + (-0.1 if kind else _CLIMATE[severity]), 1.0)


def _crowd_target(read: ReadThread, cast: Cast, conducts: Sequence[Conduct]) -> set[str]:
    """Return whoever draws a real part of the crowd's attacks. Most crowds attack someone who isn't there."""
    attackers: dict[str, set[str]] = defaultdict(set)
    everyone: set[str] = set()
    for speaker, conduct in zip(cast.speakers, conducts, strict=True):
        if conduct.attack:
            everyone.add(speaker)
            if conduct.at not in (None, speaker):
                attackers[str(conduct.at)].add(speaker)
    if not attackers or read.severity == "none":
        return set()
    person = max(attackers, key=lambda person: len(attackers[person]))
    return {person} if len(attackers[person]) >= max(_MIN_CROWD_ATTACKERS, len(everyone) / 3) else set()
