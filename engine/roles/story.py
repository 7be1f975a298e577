"""A scenario told in figures for an audience: one message a chart, and nothing that points to a person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from engine.phrases import N_
from engine.roles.analysis import Analysis
from engine.roles.definitions import SIDE_OF, SIDES, SMALL_GROUPS
from engine.roles.events import KeyEvent
from engine.roles.figures import Figure, Layout, Wording, percent, with_shares
from engine.roles.movement import phase_starts, transitions
from engine.roles.suppression import suppressed
from engine.roles.timeline import STEPS, before_and_after, message_times, sensible_step, step_label, timeline

POOLED = N_("Groups of under five are pooled or left out.")
ESTIMATED = N_("Roles are a model's estimate.")

_MOST_STEPS = 10


@dataclass(frozen=True)
class Story:
    """`source` says where the messages come from, and ends every footnote."""

    title: str
    analysis: Analysis
    events: Sequence[KeyEvent]
    source: str
    wording: Wording

    @cached_property
    def figures(self) -> list[Figure]:
        """Only those with something left to show once small groups are hidden."""
        figures = [*self._mix(), *self._over_time(), *self._around_events(), *self._movement()]
        return [figure for figure in figures if _largest(figure.table) is not None]

    @cached_property
    def frames(self) -> list[Figure]:
        """The role mix at each step, for the time player."""
        frames = []
        for moment, counts in self._timeline.groupby("category", sort=False):
            table = self._table(counts.assign(group=counts.role))
            if not table.empty:
                frames.append(self._figure("bars", table, N_("Who was active: {time}"), time=moment))
        return frames

    @cached_property
    def _times(self) -> pd.Series:
        return message_times(self.analysis)

    @cached_property
    def _step(self) -> str:
        return sensible_step(self._times, most=_MOST_STEPS, messages_a_step=30)

    @cached_property
    def _timeline(self) -> pd.DataFrame:
        if self._times.empty:
            return pd.DataFrame(columns=["category", "role", "people"])
        counts = timeline(self.analysis, self._times, self._step)
        return counts.assign(category=step_label(counts.time, self._step))

    def _mix(self) -> Iterator[Figure]:
        counts = self.analysis.mix.assign(category="")
        sides = self._sides(counts)
        if (hostile := _hostile_share(sides, "")) is not None:
            template = (
                N_("{share} of the comments were hostile")
                if self.analysis.counts_comments
                else N_("{share} of the participants took a hostile role")
            )
            yield self._figure("bars", sides, template, share=percent(hostile))
        roles = self._table(counts.assign(group=counts.role))
        if (largest := _largest(roles)) is not None:
            template = N_("The most common role: {role} ({share})")
            yield self._figure("bars", roles, template, role=largest.label, share=percent(largest.share))

    def _over_time(self) -> Iterator[Figure]:
        table = self._sides(self._timeline)
        if table.category.nunique() < 2:
            return
        peak = table.loc[table.total.idxmax()]
        template = N_("Activity peaked: {time} (each column is {step})")
        step = self.wording.say(STEPS[self._step].name)
        yield self._figure("counts", table, template, time=peak.category, step=step)
        hostile = table[table.group == "negative"]
        if not hostile.empty:
            worst = hostile.loc[hostile.share.idxmax()]
            template = N_("The hostile share was highest: {time} ({share})")
            yield self._figure("shares", table, template, time=worst.category, share=percent(worst.share))

    def _around_events(self) -> Iterator[Figure]:
        names = {False: self.wording.say(N_("Before")), True: self.wording.say(N_("After"))}
        for event in self.events:
            counts = before_and_after(self.analysis, event.time)
            table = self._sides(counts.assign(category=counts.after.map(names)))
            before, after = (_hostile_share(table, name) for name in names.values())
            if before is not None and after is not None:
                template = N_("{event}: the hostile share was {before} before and {after} after")
                yield self._figure(
                    "rows", table, template, event=event.label, before=percent(before), after=percent(after)
                )
            elif table.category.nunique() == 2:
                yield self._figure("rows", table, N_("{event}: before and after"), event=event.label)

    def _movement(self) -> Iterator[Figure]:
        if self._times.empty:
            return
        moves = transitions(self.analysis, phase_starts(self._times, [event.time for event in self.events]))
        names = {
            "negative": self.wording.say(N_("Had been hostile")),
            "neutral": self.wording.say(N_("Had been neutral")),
            "positive": self.wording.say(N_("Had been supportive or calm")),
        }
        last = moves[moves.phase == moves.phase.max()]
        counts = last.assign(category=last.role.map(SIDE_OF).map(names), role=last.next_role)
        order = {names[side]: rank for rank, side in enumerate(SIDES)}
        table = self._sides(counts.sort_values("category", key=lambda names: names.map(order)))
        table = table[table.category.isin(table.category[table.group != SMALL_GROUPS])]
        if (stayed := _hostile_share(table, names["negative"])) is not None:
            template = N_("Of the hostile people who wrote again in the last phase, {share} stayed hostile")
            yield self._figure("rows", table, template, share=percent(stayed))
        else:
            yield self._figure("rows", table, N_("Where those who wrote again stood in the last phase"))

    def _sides(self, counts: pd.DataFrame) -> pd.DataFrame:
        by_side = counts.assign(group=counts.role.map(SIDE_OF)).groupby(["category", "group"], sort=False)
        return self._table(by_side.people.sum().reset_index())

    def _table(self, counts: pd.DataFrame) -> pd.DataFrame:
        return with_shares(suppressed(counts), self.wording)

    def _figure(self, layout: Layout, table: pd.DataFrame, headline: str, **params: object) -> Figure:
        say = self.wording.say
        unit = N_("Comments: {count}.") if self.analysis.counts_comments else N_("Participants: {count}.")
        count = table.people.sum() if layout == "bars" else len(self.analysis.people)
        return Figure(
            layout=layout,
            headline=say(headline, **params),
            footnote=" ".join([say(unit, count=f"{count:,}"), say(POOLED), say(ESTIMATED), self.source]),
            categories=list(table.category.unique()),
            table=table,
        )


def _largest(table: pd.DataFrame) -> pd.Series | None:
    shown = table[table.group != SMALL_GROUPS]
    return None if shown.empty else shown.loc[shown.people.idxmax()]


def _hostile_share(table: pd.DataFrame, category: str) -> float | None:
    """None when it is hidden: a headline may say no more than its chart."""
    rows = table[table.category == category]
    shares = dict(zip(rows.group, rows.share, strict=True))
    return shares.get("negative", None if not shares or SMALL_GROUPS in shares else 0.0)
