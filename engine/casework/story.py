"""Tells a case's story: who is attacked, by whom and when, and whether that changed after a decision or action."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, cast

from engine.assessments import CUES, Cue
from engine.casework.actions import load_actions
from engine.casework.case import Case
from engine.phrases import N_, Phrase
from engine.scoring.patterns import incident_key
from engine.threads import Marker
from engine.workspace.cases import messages_by_day
from engine.workspace.database import reading
from engine.workspace.schema import STATUS_NAMES, Status
from engine.workspace.standings import Concern

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
# The reasons that count the attacks on one person.
_ONE_TARGET = frozenset({"campaign", "persistent", "one_target", "one_attacker"})

# A comparison needs a week on each side, and looks no further than a month.
_SHORTEST_SPAN, _LONGEST_SPAN = 7, 28
_FEWEST_INCIDENTS, _FEWEST_MESSAGES = 2, 20


@dataclass(frozen=True, slots=True)
class Incident:
    """Holds the attacks of one day, in order. `day` is None where the messages have no times."""

    day: date | None
    attacks: Sequence[Concern]

    @property
    def attackers(self) -> list[str]:
        """The authors of the attacks, in order of appearance."""
        return list(dict.fromkeys(attack.author for attack in self.attacks if attack.author))

    @property
    def cues(self) -> tuple[Cue, ...]:
        """The cues that any of the attacks has."""
        return tuple(cue for cue in CUES if any(cue in (one.score.cues or ()) for one in self.attacks))

    @property
    def worst(self) -> Concern:
        """The attack to quote: the one with the gravest cue, or else the first, since those who join in say little."""
        return max(self.attacks, key=lambda attack: attack.score.gravity[:-1])


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """Describes a decision, or an action that was done. `text` is its reason, or what was done."""

    day: date
    kind: Literal["decision", "action"]
    title: Phrase
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    """Counts the incidents and all the messages of the days from `first` to `last`."""

    first: date
    last: date
    incidents: int
    messages: int

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def is_long_enough(self) -> bool:
        """Whether a rate per week can be told from it."""
        return self.days >= _SHORTEST_SPAN

    @property
    def per_week(self) -> float:
        """The incidents per week."""
        return self.incidents * 7 / self.days


Finding = Literal[
    "nothing_since",
    "too_soon",
    "too_few_before",
    "too_little_chat",
    "target_gone",
    "goes_on",
    "none",
    "fewer",
    "same",
    "more",
]
FINDINGS: Mapping[Finding, str] = {
    "nothing_since": N_("Too early to tell: the case has no messages since then. Add a newer export."),
    "too_soon": N_("Too little to tell: that needs a week of chat before and a week after."),
    "too_few_before": N_("Too little to tell: there were too few incidents before to compare with."),
    "too_little_chat": N_(
        "Too little to tell: the chat itself has gone quiet, and may have moved elsewhere."
    ),
    "target_gone": N_("Too little to tell: the chat is quieter, but the target may no longer be in it."),
    "goes_on": N_("It has not stopped, though there is too little to tell whether it is better or worse."),
    "none": N_("No incident was found since then. Ask the pupil too, since only this chat was read."),
    "fewer": N_("It has not stopped, but there are fewer incidents than before."),
    "same": N_("It has not stopped: incidents go on at about the same rate."),
    "more": N_("It has not stopped: there are more incidents than before."),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """Compares equal spans on either side of a step. The step's own day is in neither.

    The spans are None unless the chat has days on both sides. `incidents_since` and `dangers_since`, which counts
    messages with a danger cue, run to the end of the chat. `departure` is the target's leaving or removal.
    """

    step: Step
    before: Span | None
    after: Span | None
    has_later_chat: bool
    incidents_since: int
    dangers_since: int
    other_attacks_since: int
    departure: Marker | None
    target_fell_silent: bool

    @property
    def finding(self) -> Finding:
        """What can be said. Any later incident shows that it goes on, even where the rates can't be compared."""
        found = self._by_rates()
        return "goes_on" if self.incidents_since and found not in ("fewer", "same", "more") else found

    def _by_rates(self) -> Finding:
        """Compare the spans. A rate that has neither halved nor doubled counts as the same."""
        before, after = self.before, self.after
        if not (before and after):
            return "too_soon" if self.has_later_chat else "nothing_since"
        if not after.is_long_enough:
            return "too_soon"
        if after.incidents >= max(2 * before.incidents, before.incidents + _FEWEST_INCIDENTS):
            return "more"
        if before.incidents < _FEWEST_INCIDENTS:
            return "too_few_before"
        if 2 * after.incidents > before.incidents:
            return "same"
        if after.messages < max(_FEWEST_MESSAGES, before.messages / 3):
            return "too_little_chat"
        if self.departure or self.target_fell_silent:
            return "target_gone"
        return "fewer" if self.incidents_since else "none"

    def phrases(self, name: str | None) -> list[Phrase]:
        """Return the finding, and then what must be read with it. `name` is what to call the target."""
        found = [Phrase(FINDINGS[self.finding])]
        if self.incidents_since:
            found.append(Phrase(N_("Incidents since then: {count}."), {"count": self.incidents_since}))
        if self.other_attacks_since:
            template = N_("Attacks since then that seem aimed at others, which may be wrong: {count}.")
            found.append(Phrase(template, {"count": self.other_attacks_since}))
        if self.dangers_since:
            template = N_("Messages with a sign of danger since then: {count}.")
            found.append(Phrase(template, {"count": self.dangers_since}))
        if self.departure and self.departure.time:
            template = (
                N_("{name} was removed from the chat on {date}, so any quiet may only mean that.")
                if self.departure.kind == "removed"
                else N_("{name} left the chat on {date}, so any quiet may only mean that.")
            )
            found.append(
                Phrase(template, {"name": name or "", "date": self.departure.time.date().isoformat()})
            )
        elif self.target_fell_silent:
            template = N_("{name} has written nothing since then, and may have left the chat.")
            found.append(Phrase(template, {"name": name or ""}))
        return found


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """Holds what happened in a case. `target` is an author, as in the case's assessment.

    `attackers` gives each one's number of attacks, the most first. `messages` counts the whole chat by day, and
    `target_wrote` is the last day on which the target did. `departure` is their leaving or removal, unless they
    came back. `dangers` has the day of each message with a danger cue, and `events` are the group's removals,
    leavings and renamings. A case `has_one_target` also when that is someone unnamed who never writes.
    """

    target: str | None
    has_one_target: bool
    attackers: Mapping[str, int]
    incidents: Sequence[Incident]
    steps: Sequence[Step]
    messages: Mapping[date, int]
    target_wrote: date | None
    departure: Marker | None
    dangers: Sequence[date]
    # The day of each flagged message that is in no incident.
    other_attacks: Sequence[date]
    events: Sequence[Marker]

    @property
    def days(self) -> list[date]:
        """The days of the incidents, in order."""
        return sorted(incident.day for incident in self.incidents if incident.day)

    @property
    def weeks(self) -> list[Span]:
        """Every week, Monday to Sunday, from the chat's first message to its last."""
        if not self.messages:
            return []
        incidents, messages = Counter(map(monday_of, self.days)), Counter[date]()
        for day, count in self.messages.items():
            messages[monday_of(day)] += count
        first = min(messages)
        mondays = (first + _WEEK * n for n in range((max(messages) - first) // _WEEK + 1))
        return [
            Span(first=day, last=day + _DAY * 6, incidents=incidents[day], messages=messages[day])
            for day in mondays
        ]

    @property
    def telling_step(self) -> Step:
        """The latest step with a week of chat after it, or else with any, or else the latest of all."""
        end = max(self.messages, default=date.min)
        return max(
            reversed(self.steps), key=lambda step: ((end - step.day).days >= _SHORTEST_SPAN, end > step.day)
        )

    def span(self, first: date, last: date) -> Span:
        """Count the incidents and messages from one day to another."""
        messages = sum(count for day, count in self.messages.items() if first <= day <= last)
        return Span(
            first=first,
            last=last,
            incidents=sum(first <= day <= last for day in self.days),
            messages=messages,
        )

    def compare(self, step: Step) -> Comparison:
        """Compare the time before a step with the time after it, as far as the chat has both."""
        day = step.day
        had, has = (day - min(self.messages, default=day)).days, (max(self.messages, default=day) - day).days
        length = _DAY * min(had, has, _LONGEST_SPAN)
        before = self.span(day - length, day - _DAY) if length.days > 0 else None
        after = self.span(day + _DAY, day + length) if before else None
        return Comparison(
            step=step,
            before=before,
            after=after,
            has_later_chat=has > 0,
            incidents_since=sum(one > day for one in self.days),
            dangers_since=sum(one > day for one in self.dangers),
            other_attacks_since=sum(one > day for one in self.other_attacks),
            departure=self.departure,
            target_fell_silent=has >= _SHORTEST_SPAN and (self.target_wrote or date.max) <= day,
        )


def monday_of(day: date) -> date:
    """Return the first day of a day's week."""
    return day - _DAY * day.weekday()


def story_of(case: Case) -> Story:
    """Return a case's story, without loading its harmless messages. `case` may come from `review`."""
    target = case.assessment.target
    accounts = {author for author, person in case.people.items() if person == case.people.get(target or "")}
    with reading() as db:
        messages = messages_by_day(db, case.summary.id)
        target_wrote = max(messages_by_day(db, case.summary.id, accounts), default=None) if accounts else None
        actions = load_actions(db, [case.summary.id])
    steps = [
        *(
            Step(
                day=event.at.astimezone().date(),
                kind="decision",
                title=Phrase(STATUS_NAMES[cast(Status, event.value)]),
                text=event.text,
            )
            for event in case.events
            if event.kind == "decision"
        ),
        *(
            Step(
                day=one.done_at.astimezone().date(), kind="action", title=Phrase(N_("Action")), text=one.what
            )
            for one in actions
            if one.done_at
        ),
    ]
    has_one_target = bool(target) or any(reason.code in _ONE_TARGET for reason in case.assessment.reasons)
    attacks = _attacks(case, accounts, has_one_target)
    by_day = defaultdict[date | int, list[Concern]](list)
    for attack in attacks:
        by_day[incident_key(attack.time, attack.position)].append(attack)
    counted = {attack.position for attack in attacks}
    first_account: dict[str, str] = {}
    authors = (first_account.setdefault(case.people[one.author], one.author) for one in attacks if one.author)
    return Story(
        target=target,
        has_one_target=has_one_target,
        attackers=dict(Counter(authors).most_common()),
        incidents=[Incident(key if isinstance(key, date) else None, own) for key, own in by_day.items()],
        steps=sorted(steps, key=lambda step: step.day),
        messages=messages,
        target_wrote=target_wrote,
        departure=_departure(case.thread.markers, accounts, target_wrote),
        events=[one for one in case.thread.markers if one.kind in ("removed", "left", "renamed")],
        other_attacks=[
            one.time.date()
            for one in case.concerns.values()
            if one.time and one.score.flagged and one.position not in counted
        ],
        dangers=[one.time.date() for one in case.concerns.values() if one.time and one.score.is_dangerous],
    )


def _attacks(case: Case, accounts: set[str], has_one_target: bool) -> list[Concern]:
    """Return the attacks that the case's reasons count: those on its target, if it has one, and else all."""
    flagged = [one for one in case.concerns.values() if one.score.flagged]
    if accounts:
        return [one for one in flagged if one.score.aimed_at in accounts]
    if has_one_target:
        return [one for one in flagged if one.score.aimed_at is None]
    return [] if case.assessment.severity == "none" else flagged


def _departure(markers: Sequence[Marker], accounts: set[str], wrote: date | None) -> Marker | None:
    moves = [
        marker
        for marker in markers
        if marker.kind in ("joined", "left", "removed")
        and (marker.subject if marker.subject or marker.kind == "removed" else marker.author) in accounts
    ]
    if not moves or moves[-1].kind == "joined":
        return None
    last = moves[-1]
    return None if last.time and wrote and wrote > last.time.date() else last
