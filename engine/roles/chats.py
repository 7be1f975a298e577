"""Stances in a chat, where a message means little until one knows whose side its author is on."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from engine.roles.banter import harmful_turns
from engine.roles.signals import ReadThread
from engine.roles.stances import ATTACK, Cast, Stance
from engine.roles.targets import likely_target, target_evidence
from engine.roles.turns import Turn, chat_turns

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
