"""Tells a scenario as figures for an audience. Every headline is true of the figures with nothing hidden."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.phrases import N_
from engine.roles.analysis import Analysis
from engine.roles.definitions import ROLES, SIDE_OF
from engine.roles.figures import (
    MESSAGE_KINDS,
    Figure,
    Layout,
    Segment,
    Wording,
    exact_segments,
    segments_of,
    share_of,
    with_denominators,
)
from engine.roles.small_groups import (
    FEW,
    SMALLEST_GROUP,
    Headcount,
    by_side,
    exactly,
    headcount,
    hidden_in_total,
)
from engine.roles.timeline import (
    STEPS,
    EqualSpans,
    column_starts,
    column_step,
    equal_spans,
    message_times,
    phase_starts,
    shown_roles,
    step_label,
    step_starts,
    transitions,
)
from engine.workspace.scenarios import KeyEvent

RANGES = N_("Ranges hide the size of groups of under five, and are drawn at their middle.")
ESTIMATED = N_("Roles are a model's estimate.")
_MESSAGES_ESTIMATED = N_("What counts as hostile or defending is a model's estimate.")
_WORST = {
    "day": N_("The worst day was {time}, with {count}."),
    "week": N_("The worst week began on {time}, with {count}."),
}

# With fewer people, most roles and sides are groups of under five.
_SMALL_SCENARIO = 45
# A share of fewer messages makes no headline.
_FEWEST_FOR_A_SHARE = 10


def is_small(analysis: Analysis) -> bool:
    """Tell whether a scenario is better told by its messages than by its people, as a class's chat is."""
    return analysis.is_chat or len(analysis.people) < _SMALL_SCENARIO


def message_kinds(analysis: Analysis) -> pd.Series:
    """Return which of `MESSAGE_KINDS` each message is."""
    rows = analysis.messages
    tests = [rows.attack > 0, rows.defends, rows.abuse.isna() & (rows.length > 0)]
    return pd.Series(np.select(tests, ["hostile", "defending", "unread"], "other"), index=rows.index)


def event_figure(analysis: Analysis, event: str, spans: EqualSpans, wording: Wording) -> Figure:
    """Compare the messages of equal spans around an event. The headline also tells what came after the spans."""
    times, kinds = message_times(analysis), message_kinds(analysis)
    pattern = "%Y-%m-%d" if spans.length >= pd.Timedelta(days=3) else "%m-%d %H:%M"
    edges = [(spans.moment + side * spans.length).strftime(pattern) for side in (-1, 0, 1)]
    segments, captions = [], {}
    for after, name in enumerate(map(wording.say, (N_("Before"), N_("After")))):
        counts = kinds[spans.after.index[spans.after == after]].value_counts()
        segments += exact_segments(name, counts.reindex(_kinds_in(kinds), fill_value=0), wording)
        captions[name] = f"{name}\n{edges[after]} – {edges[after + 1]}"
    before, since = (
        wording.count_and_share(one.size, one.total) for one in segments if one.group == "hostile"
    )
    template = N_("{event}: hostile messages numbered {before} before and {after} after.")
    sentences = [wording.say(template, event=event, before=before, after=since)]
    if later := (kinds[times.index[times > spans.moment + spans.length]] == "hostile").sum():
        sentences.append(wording.say(N_("Later still: {count}."), count=f"{later:,}"))
    if urgent := analysis.messages.cued[times.index[times >= spans.moment]].sum():
        sentences.append(
            wording.say(N_("Threats or other urgent signs since: {count}."), count=f"{urgent:,}")
        )
    footnote = N_("The two spans are equally long. A change doesn't prove that the event caused it.")
    return Figure(
        layout="columns",
        segments=segments,
        captions=captions,
        headline=" ".join(sentences),
        footnote=wording.say(footnote),
    )


def _kinds_in(kinds: pd.Series) -> list[str]:
    return [kind for kind in MESSAGE_KINDS if kind != "unread" or (kinds == kind).any()]


@dataclass(frozen=True)
class Story:
    """Presents a scenario as figures. `source` says where the messages come from, and ends every footnote."""

    title: str
    analysis: Analysis
    events: Sequence[KeyEvent]
    source: str
    wording: Wording

    @cached_property
    def figures(self) -> list[Figure]:
        """Return the slides. A scenario that is itself a group of under five has none."""
        if len(self.analysis.people) < SMALLEST_GROUP:
            return []
        people, messages = [*self._mix()], [*self._over_time(), *self._around_events()]
        return [*messages, *people] if is_small(self.analysis) else [*people, *messages, *self._movement()]

    @cached_property
    def frames(self) -> list[Figure]:
        """Return the time player's figures: each step's messages, by their authors' roles if those can be shown."""
        if len(self.analysis.people) < SMALLEST_GROUP or self._times.empty:
            return []
        groups, notes = self._kinds, [_MESSAGES_ESTIMATED]
        labels: dict[str, str] = {}
        if self._headcount.roles and not is_small(self.analysis):
            groups, labels = self._authors_groups()
            notes = [N_("Each message counts under its author's role."), ESTIMATED]
        return [
            self._figure(
                "bars",
                [replace(one, label=labels.get(one.group, one.label)) for one in segments],
                self.wording.say(N_("Messages from {time}, over {step}"), time=moment, step=self._step_name),
                self._time_notes(*notes),
            )
            for moment, segments in self._by_step(groups).items()
            if segments[0].total.low
        ]

    @cached_property
    def _headcount(self) -> Headcount:
        return headcount(people_by_role(self.analysis))

    @cached_property
    def _kinds(self) -> pd.Series:
        kinds = message_kinds(self.analysis)
        return kinds.astype(pd.CategoricalDtype(_kinds_in(kinds)))

    @cached_property
    def _times(self) -> pd.Series:
        return message_times(self.analysis)

    @cached_property
    def _step(self) -> str:
        return column_step(self._times)

    @property
    def _step_name(self) -> str:
        return self.wording.say(STEPS[self._step].name)

    def _by_step(self, groups: pd.Series) -> dict[str, list[Segment]]:
        """Count the messages of each step by `groups`, whose type lists the groups to show."""
        counts = groups[self._times.index].groupby(step_starts(self._times, self._step)).value_counts()
        starts = column_starts(self._times, self._step)
        table = counts.unstack().reindex(starts, fill_value=0).set_axis(step_label(starts, self._step))
        return {moment: exact_segments(moment, row, self.wording) for moment, row in table.iterrows()}

    def _authors_groups(self) -> tuple[pd.Series, dict[str, str]]:
        """Return the group of each message's author, and labels for the groups that hold several roles.

        Where everyone writes once, a role's messages add up to its size. So the small roles of a side share a bar
        with the role whose range hides them.
        """
        shown = self._headcount.roles
        ranged = {SIDE_OF[role]: role for role, size in shown.items() if not size.is_exact and size != FEW}
        group_of = {
            role: role if role in shown and shown[role].is_exact else ranged.get(SIDE_OF[role], SIDE_OF[role])
            for role in ROLES
        }
        template = N_("{role} and smaller groups")
        labels = {role: self.wording.say(template, role=self.wording.name(role)) for role in ranged.values()}
        return self.analysis.message_roles.map(group_of).astype("category"), labels

    def _mix(self) -> Iterator[Figure]:
        count, say = self._headcount, self.wording.say
        comments, hostile = self.analysis.counts_comments, count.sides["negative"]
        share = share_of(hostile, count.total)
        if share and hostile.is_exact:
            template = (
                N_("{share} of the comments were hostile")
                if comments
                else N_("{share} of the participants took a hostile role")
            )
        else:
            template = (
                N_("Hostile comments: {count}")
                if comments
                else N_("Participants who took a hostile role: {count}")
            )
        unit = N_("Comments: {count}.") if comments else N_("Participants: {count}.")
        notes = [say(unit, count=self.wording.count(count.total)), say(ESTIMATED)]
        sides = segments_of("", count.sides, self.wording, count.total)
        yield self._figure(
            "bars", sides, say(template, share=share, count=self.wording.count(hostile)), notes
        )
        if roles := segments_of("", count.roles, self.wording, count.total):
            top = max(roles, key=lambda one: one.size.low)
            if top.group in ROLES and all(one.size.high < top.size.low for one in roles if one is not top):
                template = N_("The most common role: {role} ({share})")
            else:
                template = N_("The mix of roles")
            headline = say(template, role=top.label, share=share_of(top.size, top.total))
            yield self._figure("bars", roles, headline, notes)

    def _over_time(self) -> Iterator[Figure]:
        say = self.wording.say
        columns = {} if self._times.empty else self._by_step(self._kinds)
        if len(columns) < 2:
            hostile, *rest = exact_segments("", self._kinds.value_counts(), self.wording)
            yield self._figure("bars", [hostile, *rest], self._tally([hostile]), [say(_MESSAGES_ESTIMATED)])
            return
        notes = [
            say(N_("Each step is {step}."), step=self._step_name),
            *self._time_notes(_MESSAGES_ESTIMATED),
        ]
        captions = _short_times(list(columns))
        hostiles = [segments[0] for segments in columns.values()]
        headline = self._tally(hostiles, weekly=self._step == "week")
        if worst := _only_highest(hostiles, [one.size.low for one in hostiles]):
            template = _WORST.get(self._step, N_("Peak: {time} ({count})."))
            headline += " " + say(template, count=f"{worst.size.low:,}", time=worst.category)
        segments = [one for segments in columns.values() for one in segments]
        small = is_small(self.analysis)
        yield self._figure("columns" if small else "stacks", segments, headline, notes, captions)
        if small or not any(one.size.low for one in hostiles):
            return
        worst = _only_highest(hostiles, [one.size.low / (one.total.low or 1) for one in hostiles])
        if worst and worst.total.low >= _FEWEST_FOR_A_SHARE:
            template = N_("The hostile share was highest: {time} ({share})")
            headline = say(template, time=worst.category, share=share_of(worst.size, worst.total))
        else:
            headline = say(N_("The share of hostile messages over time"))
        totals = with_denominators(hostiles, self.wording)
        captions = {moment: totals[moment].replace(moment, short) for moment, short in captions.items()}
        yield self._figure("shares", hostiles, headline, notes, captions)

    def _tally(self, hostiles: Sequence[Segment], *, weekly: bool = False) -> str:
        count, total = sum(one.size.low for one in hostiles), sum(one.total.low for one in hostiles)
        template = (
            N_("Hostile messages by week: {count} of {total} in all.")
            if weekly
            else N_("Hostile messages: {count} of {total}.")
        )
        return self.wording.say(template, count=f"{count:,}", total=f"{total:,}")

    def _around_events(self) -> Iterator[Figure]:
        for event in self.events:
            if spans := equal_spans(self._times, event.time):
                figure = event_figure(self.analysis, event.label, spans, self.wording)
                notes = [figure.footnote, *self._time_notes(_MESSAGES_ESTIMATED), self.source]
                yield replace(figure, footnote=" ".join(notes))

    def _movement(self) -> Iterator[Figure]:
        if self._times.empty or FEW in self._headcount.sides.values():
            return
        starts = phase_starts(self._times, [event.time for event in self.events])
        moves = transitions(self.analysis, starts)
        last = moves[(moves.phase == len(starts) - 2) & (moves.role.map(SIDE_OF) == "negative")]
        total = exactly(last.people.sum())
        sides = hidden_in_total(by_side(last.groupby("next_role").people.sum()))
        # Taken from the number of all hostile people, the total would count those who didn't write again.
        stayed_away = self._headcount.sides["negative"].low - total.low
        if not (total.low and sides) or 0 < stayed_away < SMALLEST_GROUP:
            return
        say = self.wording.say
        template = N_("Of {total} hostile people who wrote again, {count} stayed hostile")
        stayed = self.wording.count_and_share(sides["negative"], total)
        headline = say(template, total=f"{total.low:,}", count=stayed)
        template = N_("They were hostile before {time}, and the bars show their side from then on.")
        notes = [say(template, time=f"{starts[-1]:%Y-%m-%d %H:%M}"), say(ESTIMATED)]
        yield self._figure("bars", segments_of("", sides, self.wording, total), headline, notes)

    def _time_notes(self, *templates: str) -> list[str]:
        untimed = len(self.analysis.messages) - len(self._times)
        left_out = N_("Messages without a time, which the charts over time leave out: {count}.")
        return [
            self.wording.say(note, count=f"{untimed:,}") for note in (*templates, *[left_out] * (untimed > 0))
        ]

    def _figure(
        self,
        layout: Layout,
        segments: Sequence[Segment],
        headline: str,
        notes: Sequence[str],
        captions: Mapping[str, str] | None = None,
    ) -> Figure:
        ranges = [] if all(one.size.is_exact for one in segments) else [self.wording.say(RANGES)]
        footnote = " ".join([*notes, *ranges, self.source])
        return Figure(
            layout=layout, segments=segments, headline=headline, footnote=footnote, captions=captions or {}
        )


def people_by_role(analysis: Analysis) -> dict[str, int]:
    """Count the people under each role that the screen shows."""
    mix = shown_roles(analysis, analysis.mix)
    return dict(zip(mix.role, mix.people.tolist(), strict=True))


def _only_highest(segments: Sequence[Segment], values: Sequence[float]) -> Segment | None:
    """Return the segment with the highest value, unless another has that value too."""
    return segments[values.index(max(values))] if values.count(max(values)) == 1 else None


def _short_times(moments: Sequence[str]) -> dict[str, str]:
    """Return captions that fit under many columns, with a year or a day only where it changes."""
    captions, last = {}, ""
    for moment in moments:
        coarse, fine = moment.split(" ") if " " in moment else moment.split("-", 1)
        captions[moment] = fine if coarse == last else f"{fine}\n{coarse}"
        last = coarse
    return captions
