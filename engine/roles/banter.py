"""Tells harm from banter. Friends insult each other too, but nobody minds and everybody laughs."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.roles.turns import Turn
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
