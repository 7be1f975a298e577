"""Whom the abuse in a chat is aimed at."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from engine.roles.stances import ATTACK
from engine.roles.turns import Turn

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
