"""Works out stances in a chat: whom the abuse is aimed at, who takes which side, and what is only banter."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.roles.signals import ReadThread
from engine.roles.stance import ATTACK, Cast, Stance, Turn, chat_turns
from engine.threads import Severity

_STRETCH = 61
_GRADE = {None: 0.5, "none": 0.2, "slight": 0.5, "medium": 0.8, "serious": 1.1}


def harmful_turns(
    turns: Sequence[Turn], severity: Severity | None, evidence: Mapping[str, float]
) -> np.ndarray:
    """For each turn, whether the talk around it is harmful. `evidence` is each person's as the target."""

    def nearby(values: Sequence[float], cap: float) -> np.ndarray:
        sums = np.convolve(values, np.ones(_STRETCH))[_STRETCH // 2 :][: len(turns)]
        return np.minimum(sums, cap)

    protest = nearby([_protest(turn) for turn in turns], 2)
    danger = nearby([_is_dangerous(turn) for turn in turns], 1)
    play = nearby([0.5 * _is_taken_lightly(turn) + 0.3 * turn.signal.has("affection") for turn in turns], 1.8)
    warmth = nearby([0.4 * _is_warm(turn) for turn in turns], 1.2) * (protest < 0.5)
    blows = nearby([0.4 * turn.strike * (not turn.playful) for turn in turns], 0.6)
    one_sided = np.clip(max(evidence.values()) / 3, 0, 1)
    # Comforting someone in distress reads like a protest, so there must be something to protest at.
    cause = nearby([max(turn.strike, 0.5 * (turn.defence == 1)) for turn in turns], 1) > 0.4
    return cause & (_GRADE[severity] + protest + danger + blows + one_sided - play - warmth >= 1)


def _protest(turn: Turn) -> float:
    return max(0.8 * turn.defence**2, 0.6 * turn.plea**2, 0.4 * turn.supports)


def _is_dangerous(turn: Turn) -> bool:
    cued = any(cue != "self_harm" for cue in turn.signal.score.urgent_cues)
    return cued and turn.signal.flagged and not turn.playful


def _is_warm(turn: Turn) -> bool:
    """Good cheer, which speaks for banter as long as nobody objects."""
    cheerful = turn.playful or (turn.signal.has("good", "happy") and not turn.signal.has("insult"))
    return cheerful and not (turn.named or turn.signal.has("third_person"))


def _is_taken_lightly(turn: Turn) -> bool:
    """A laugh from the person who was just teased, as opposed to one at somebody else's expense."""
    teasing = turn.answers
    if not (turn.playful and teasing and teasing.attacks) or turn.signal.has("third_person"):
        return False
    return turn.speaker in teasing.aims or not teasing.aims


_ENOUGH = 0.5
_PROVOKED = 0.35


def target_evidence(turns: Sequence[Turn]) -> dict[str, float]:
    """Points for being attacked, for pleading and for being protected.

    Order tells a target from the others who get insulted: a bully has struck first, and a defender has
    stepped in first, so what is thrown at them afterwards counts for little.
    """
    points: dict[str, float] = defaultdict(float)
    struck: dict[str, float] = defaultdict(float)
    stepped_in: set[str] = set()
    for turn in turns:
        own = turn.speaker
        picked_on = points[own] >= _PROVOKED
        hits_back = picked_on and not struck[own] and turn.hostility >= ATTACK
        for person, weight in turn.aims.items():
            innocence = 0.2 if person in stepped_in or hits_back else 1 - 0.8 * struck[person]
            points[person] += innocence * _weight_on(person, turn, weight)
        if turn.plea == 1 and turn.answers and not turn.answers.supports:
            struck[turn.answers.speaker] = max(struck[turn.answers.speaker], turn.answers.hostility)

        if turn.playful:
            points[own] -= 0.6
        elif turn.supports or (turn.defence == 1 and turn.plea < 0.5):
            if points[own] < _ENOUGH:
                stepped_in.add(own)
            points[own] -= 0.6 if turn.supports or turn.named or turn.signal.has("third_person") else 0.2
        else:
            points[own] += (1 - struck[own]) * (
                0.8 * turn.plea + 0.2 * (turn.defence == 0.5) + 0.1 * picked_on
            )
        if not (picked_on or turn.defence or own in stepped_in) and turn.strike > struck[own]:
            points[own] -= turn.strike - struck[own]
            struck[own] = turn.strike
    return points


def likely_target(evidence: Mapping[str, float]) -> set[str]:
    person = max(evidence, key=evidence.__getitem__)
    return {person} if evidence[person] >= _ENOUGH else set()


def _weight_on(person: str, turn: Turn, weight: float) -> float:
    if turn.supports:
        return weight
    if turn.defence and person in turn.named:
        # A rebuke names the bully, where a defence names the target.
        return 0.0 if turn.signal.has("insult", "retort") else weight
    if person in turn.named:
        return weight * max(turn.hostility, 0.25 + 0.5 * turn.hostility)
    return weight * turn.hostility * (turn.defence < 1)


_HARMLESS = 0.15


def chat_stances(read: ReadThread, cast: Cast, chosen: Collection[str]) -> tuple[list[Stance], set[str]]:
    """The stances and the targets: those of `chosen` who take part, or else a guess."""
    turns = chat_turns(read, cast)
    evidence = target_evidence(turns)
    harmful = harmful_turns(turns, read.severity, evidence)
    known = set(cast.speakers).intersection(chosen)
    protested = {turn.answers for turn in turns if turn.answers and 1 in (turn.defence, turn.plea)}
    sides = _Sides(known or likely_target(evidence), protested)
    stances = []
    for position, turn in enumerate(turns):
        at = cast.addressee(position, turn.signal)
        counts = harmful[position] or (known and sides.is_about_target(turn))
        stances.append(sides.take(turn, at) if counts else Stance(at=at))
    stances = _settled(turns, stances)
    return stances, sides.targets if known or any(stance.attack for stance in stances) else set()


@dataclass
class _Sides:
    """Who has attacked and who has defended so far, as the chat is read in order."""

    targets: set[str]
    protested: set[Turn]
    attacks: set[Turn] = field(default_factory=set)
    aggressors: set[str] = field(default_factory=set)
    defenders: set[str] = field(default_factory=set)
    objected: bool = False

    def take(self, turn: Turn, at: str | None) -> Stance:
        if turn.speaker in self.targets:
            self.objected |= bool(self.aggressors and (turn.defence or turn.plea > 0.5))
            return Stance(at=at)
        if self._defends(turn):
            if turn.speaker not in self.aggressors and (
                turn.defence or turn.supports or turn.named or turn.signal.has("you_all")
            ):
                self.defenders.add(turn.speaker)
            return Stance(defends=True, at=at)
        attack = 0.0 if turn.speaker in self.defenders and turn.hostility < ATTACK else self._attack(turn)
        if attack:
            self.attacks.add(turn)
            self.aggressors.add(turn.speaker)
        return Stance(
            attack, at=min(self.targets) if attack and not at and self.is_about_target(turn) else at
        )

    def is_about_target(self, turn: Turn) -> bool:
        if turn.named:
            return bool(self.targets.intersection(turn.named))
        answers_target = turn.answers is not None and turn.answers.speaker in self.targets
        return bool(self.targets) and (answers_target or turn.signal.has("third_person"))

    def _defends(self, turn: Turn) -> bool:
        signal = turn.signal
        answered = turn.answers.speaker if turn.answers else None
        if turn.speaker in self.aggressors:
            return (turn.defence == 1 or turn.supports) and turn.hostility < ATTACK
        if turn.hostility < ATTACK:
            seconds = answered in self.defenders and signal.has("agreement")
            return bool(turn.defence or turn.supports or seconds or self._is_kind(turn))
        if answered in self.targets and turn.replies and not self.aggressors.intersection(turn.named):
            return turn.supports
        if turn.speaker in self.defenders or turn.defence == 1 or turn.supports:
            return True
        return self._is_counterattack(turn)

    def _is_kind(self, turn: Turn) -> bool:
        """Speaking to the target, or to a bully about them, without a trace of malice while others attack."""
        if (
            not self.aggressors
            or turn.playful
            or turn.signal.score.abuse is None
            or turn.hostility > _HARMLESS
        ):
            return False
        answers_attack = turn.answers in self.attacks and not turn.signal.has("agreement")
        return bool(self.targets.intersection(turn.named)) or (answers_attack and turn.signal.has("you_all"))

    def _is_counterattack(self, turn: Turn) -> bool:
        signal = turn.signal
        if not self.aggressors or turn.playful or signal.has("agreement"):
            return False
        if turn.named:
            return turn.named[0] in self.aggressors
        if signal.has("third_person") and not turn.defence:
            return False
        at_bully = turn.answers in self.attacks and (turn.replies or bool(turn.defence))
        return signal.has("you_all", "retort") or (at_bully and signal.has("second_person"))

    def _attack(self, turn: Turn) -> float:
        """Context decides a doubtful line: whether it picks on the target, joins in, or draws a protest."""
        signal = turn.signal
        about_target = self.is_about_target(turn)
        pointed = about_target and bool(
            turn.named or turn.replies or signal.has("third_person", "second_person")
        )
        follows = turn.answers in self.attacks
        context = 0.1 * about_target + 0.15 * pointed + 0.1 * follows + 0.2 * (turn in self.protested)
        attack = turn.hostility + (context or (0 if turn.strike else -0.2))
        if turn.speaker not in self.aggressors and self.objected and not pointed:
            # Those who first speak up after a protest are likelier to be angry with the bullies.
            attack -= 0.25
        doubtful = signal.score.abuse is None or turn.hostility > _HARMLESS
        cheers = follows and signal.has("laughter", "agreement", "mockery")
        gossips = pointed and (
            signal.has("disgust", "appearance") or (follows and signal.has("third_person"))
        )
        if cheers or (pointed and signal.has("laughter")) or (gossips and doubtful):
            attack = max(attack, ATTACK)
        return min(attack, 1.0) if attack >= ATTACK else 0.0


def _settled(turns: Sequence[Turn], stances: Sequence[Stance]) -> list[Stance]:
    """Someone who mostly defends is not made a perpetrator by one sharp line."""
    balance: dict[str, float] = defaultdict(float)
    for turn, stance in zip(turns, stances, strict=True):
        firmly = turn.defence == 1 or turn.supports
        balance[turn.speaker] += stance.attack - stance.defends * (0.9 if firmly else 0.4)
    return [
        stance if balance[turn.speaker] > 0 else replace(stance, attack=0.0)
        for turn, stance in zip(turns, stances, strict=True)
    ]
