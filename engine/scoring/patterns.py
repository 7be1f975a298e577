"""Adds up a thread's attacks by target, and grades the pattern that they make over time.

The grade follows the HSAN paper's rubric: how targeted the abuse is, how many take part, how often and how hard.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property

from engine.assessments import DANGER_CUES, HOSTILE, MessageScore
from engine.text.turns import turns_of
from engine.threads import Message, Severity, Thread

# Even a harmless chat has about this share of false flags, so a long one needs more attacks to show a pattern.
_FALSE_FLAGS = 0.01
# Without times, this many messages count as one day.
_MESSAGES_A_DAY = 30
_REPEATED, _SUSTAINED, _RELENTLESS = 3, 5, 10
_GANG = 3


def with_stances(thread: Thread, scores: Sequence[MessageScore]) -> tuple[MessageScore, ...]:
    """Make each message's stance and aim agree with its flag.

    This serves crowds, models that judge each line alone, and flags that a worker changed. A flagged message
    without a hostile stance attacks whomever it plainly addresses.
    """
    settled = list(scores)
    unsettled = [
        at
        for at, score in enumerate(scores)
        if score.flagged is not None and (not score.stance or score.flagged != (score.stance in HOSTILE))
    ]
    flagged = [at for at in unsettled if scores[at].flagged]
    turns = dict(zip(flagged, turns_of(thread, flagged), strict=True)) if flagged else {}
    for at in unsettled:
        score = scores[at]
        if score.flagged:
            rough = score.aimed_at if score.stance in ("banter", "argue", "protest") else None
            settled[at] = replace(score, stance="attack", aimed_at=rough or turns[at].addressee)
        else:
            settled[at] = replace(score, stance="neutral", aimed_at=None)
    return tuple(settled)


def incident_key(time: datetime | None, place: int) -> date | int:
    """Return what the attacks of one incident share: their day, or without times their part of the thread."""
    return time.date() if time else place // _MESSAGES_A_DAY


@dataclass(frozen=True)
class Pattern:
    """The attacks on one `target`, by their places in the thread. None is someone who never writes in it."""

    target: str | None
    places: Sequence[int]
    messages: Sequence[Message]
    scores: Sequence[MessageScore]

    @property
    def attacks(self) -> list[Message]:
        """The attacking messages, in order."""
        return [self.messages[at] for at in self.places]

    @property
    def attackers(self) -> int:
        """How many people attacked."""
        return len({message.author for message in self.attacks})

    @property
    def days(self) -> int:
        """On how many calendar days they attacked, which is 0 in a thread without times."""
        return len({message.time.date() for message in self.attacks if message.time})

    @cached_property
    def incidents(self) -> list[list[int]]:
        """The places of the attacks, grouped by day."""
        by_day: dict[date | int, list[int]] = defaultdict(list)
        for at in self.places:
            by_day[incident_key(self.messages[at].time, at)].append(at)
        return list(by_day.values())

    @cached_property
    def _written(self) -> list[int]:
        """The places of the target's own messages."""
        return [at for at, one in enumerate(self.messages) if self.target and one.author == self.target]

    @cached_property
    def is_quarrel(self) -> bool:
        """Whether one person attacks, and the target hits back about as often."""
        attackers = {message.author for message in self.attacks}
        answers = [self.scores[at] for at in self._written]
        back = sum(bool(one.flagged) and one.aimed_at in attackers for one in answers)
        return len(attackers) == 1 and back >= max(2, len(self.places) / 2)

    @property
    def protests(self) -> list[Message]:
        """The messages in which the target objected, once the attacks had begun."""
        later = (at for at in self._written if at > self.places[0])
        return [self.messages[at] for at in later if self.scores[at].stance == "protest"]

    @property
    def is_growing(self) -> bool:
        """Whether the second half of the time since the first attack holds twice the attacks of the first."""
        first, last = self.attacks[0].time, self.messages[-1].time
        if not (first and last and self.days >= _REPEATED):
            return False
        middle = first.date() + (last.date() - first.date()) / 2
        late = sum(message.time.date() > middle for message in self.attacks if message.time)
        return late >= 2 * (len(self.places) - late) + 2

    @property
    def has_gone_quiet(self) -> bool:
        """Whether the target's share of the talk has fallen to under a third, since halfway through the attacks."""
        if len(self.incidents) < _REPEATED:
            return False
        middle = self.places[len(self.places) // 2]
        before = sum(at < middle for at in self._written)
        expected = before / max(middle, 1) * (len(self.messages) - middle)
        return expected >= 5 and len(self._written) - before < expected / 3

    @property
    def is_hard(self) -> bool:
        """Whether an attack holds a danger cue, or the target shows distress."""
        distress = any("self_harm" in (self.scores[at].cues or ()) for at in self._written)
        return distress or any(cue in DANGER_CUES for at in self.places for cue in self.scores[at].cues or ())

    @cached_property
    def severity(self) -> Severity:
        """The grade that repetition alone earns. A single bad day is left to its episode's grade."""
        if len(self.incidents) < _REPEATED:
            return "none"
        people = len({message.author for message in self.messages})
        by_chance = _FALSE_FLAGS * len(self.messages) / max(people - 1, 1)
        teasing = sum(one.stance == "banter" and one.aimed_at == self.target for one in self.scores)
        enough = len(self.places) >= max(_REPEATED + by_chance + 2 * by_chance**0.5, teasing)
        if not enough or self.is_quarrel:
            return "none"
        signs = (
            self.attackers >= _GANG,
            self.is_hard,
            self.is_growing,
            self.has_gone_quiet,
            bool(self.protests),
        )
        sustained = len(self.incidents) >= _SUSTAINED and sum(signs) >= 2
        return "serious" if sustained or len(self.incidents) >= _RELENTLESS else "medium"


def find_patterns(messages: Sequence[Message], scores: Sequence[MessageScore]) -> list[Pattern]:
    """Return a pattern for each person who is attacked, the most attacked first.

    `scores` have been through `with_stances`. Of two who are attacked as often, the one who attacks less is first.
    """
    places: dict[str | None, list[int]] = defaultdict(list)
    for at, score in enumerate(scores):
        if score.flagged:
            places[score.aimed_at].append(at)
    attacks_by = Counter(messages[at].author for own in places.values() for at in own)
    patterns = [Pattern(target, own, messages, scores) for target, own in places.items()]
    return sorted(patterns, key=lambda one: (-len(one.places), one.target is None, attacks_by[one.target]))


def with_lasting_target(thread: Thread, scores: Sequence[MessageScore]) -> tuple[MessageScore, ...]:
    """Keep a campaign's later attacks on its target, unless something shows that they are at someone else.

    An episode is read alone, so once the target has gone quiet, its guess falls on any member. Someone else is
    really attacked if an attack names or answers them, or if they protest or stand up for anybody.
    """
    patterns = find_patterns(thread.messages, scores)
    if len(patterns) < 2 or len(patterns[0].incidents) < _REPEATED:
        return tuple(scores)
    main, *others = patterns
    pairs = zip(thread.messages, scores, strict=True)
    real = {message.author for message, score in pairs if score.stance in ("protest", "defend")}
    places = [at for other in others if other.target for at in other.places]
    for turn in turns_of(thread, places):
        real |= {turn.answered, *turn.named.surely, *turn.named.possibly}
    attackers, settled = {message.author for message in main.attacks}, list(scores)
    for at in places:
        if (
            at > main.places[0]
            and thread.messages[at].author in attackers
            and scores[at].aimed_at not in real
        ):
            settled[at] = replace(scores[at], aimed_at=main.target)
    return tuple(settled)
