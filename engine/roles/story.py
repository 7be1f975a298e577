"""Tells a scenario, or a comparison of scenarios, as figures that hide groups small enough to identify."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import pandas as pd

from engine.phrases import N_, Translate
from engine.roles.analysis import Analysis
from engine.roles.definitions import GROUP_NAMES, SIDE_OF, SIDES, SMALL_GROUPS
from engine.roles.timeline import (
    STEPS,
    before_and_after,
    message_times,
    phase_starts,
    sensible_step,
    step_label,
    timeline,
    transitions,
)
from engine.workspace.scenarios import KeyEvent

# One bar for each group; a column of people, or of shares, for each category; a row of shares for each.
Layout = Literal["bars", "counts", "shares", "rows"]


@dataclass(frozen=True)
class Wording:
    """Holds the interface's language, and the names that people gave to roles."""

    translate: Translate = N_
    renamed: Mapping[str, str] = field(default_factory=dict)
    language: str = "en"

    def say(self, template: str, /, **params: object) -> str:
        return self.translate(template).format(**params)

    def name(self, group: str) -> str:
        return self.renamed.get(group) or self.translate(GROUP_NAMES[group])


@dataclass(frozen=True, kw_only=True)
class Figure:
    """Describes one chart.

    `table` has a row for each `category` and `group`, with its `label`, `people`, `total` and `share`. `categories`
    gives their order.
    """

    layout: Layout
    headline: str
    footnote: str
    categories: Sequence[str]
    table: pd.DataFrame

    @property
    def groups(self) -> dict[str, str]:
        """Return the label of each group that occurs, in stacking order."""
        labels = dict(zip(self.table.group, self.table.label, strict=True))
        return {group: labels[group] for group in GROUP_NAMES if group in labels}

    @property
    def captions(self) -> dict[str, str]:
        """Return each category as its axis shows it, with the denominator wherever shares hide that."""
        totals = (
            {} if self.layout == "counts" else dict(zip(self.table.category, self.table.total, strict=True))
        )
        return {name: f"{name}\n(n={totals[name]:,})" if name in totals else name for name in self.categories}


def with_shares(counts: pd.DataFrame, wording: Wording) -> pd.DataFrame:
    """Build a figure's table from the `people` in each `category` and `group`."""
    total = counts.groupby("category").people.transform("sum")
    return counts[["category", "group", "people"]].assign(
        label=counts.group.map(wording.name), total=total, share=counts.people / total
    )


def exact_figure(layout: Layout, counts: pd.DataFrame, wording: Wording) -> Figure:
    """Build a figure of `people` by `category` and `role` with no group hidden, for a worker's own screen."""
    table = with_shares(counts.rename(columns={"role": "group"}), wording)
    return Figure(
        layout=layout, headline="", footnote="", categories=list(table.category.unique()), table=table
    )


def percent(share: float) -> str:
    """Write a share as a whole percentage."""
    return f"{share:.0%}"


SMALLEST_GROUP = 5


def suppressed(counts: pd.DataFrame) -> pd.DataFrame:
    """Within each `category`, pool every `group` of under five `people`.

    A pool that is itself too small takes in the next smallest group, since the total would give it
    away. A category that is too small as a whole is left out.
    """
    totals = counts.groupby("category", sort=False).people.transform("sum")
    counts = counts[totals >= SMALLEST_GROUP]
    small = counts.people < SMALLEST_GROUP
    pooled = counts.people.where(small, 0).groupby(counts.category).transform("sum")
    next_smallest = counts.people.mask(small).groupby(counts.category).rank(method="first") == 1
    hidden = small | (next_smallest & pooled.between(1, SMALLEST_GROUP - 1))
    groups = counts.assign(group=counts.group.mask(hidden, SMALL_GROUPS))
    return groups.groupby(["category", "group"], sort=False, as_index=False).people.sum()


POOLED = N_("Groups of under five are pooled or left out.")
ESTIMATED = N_("Roles are a model's estimate.")

_MOST_STEPS = 10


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
        """Return the figures that have something left to show once small groups are hidden."""
        figures = [*self._mix(), *self._over_time(), *self._around_events(), *self._movement()]
        return [figure for figure in figures if _largest(figure.table) is not None]

    @cached_property
    def frames(self) -> list[Figure]:
        """Return the role mix at each step, for the time player."""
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
    """Return the hostile side's share, or None when it is hidden. A headline may say no more than its chart."""
    rows = table[table.category == category]
    shares = dict(zip(rows.group, rows.share, strict=True))
    return shares.get("negative", None if not shares or SMALL_GROUPS in shares else 0.0)


@dataclass(frozen=True)
class Factor:
    """Describes a way to tag scenarios for comparison, with the label of each of its values."""

    name: str
    values: Mapping[str, str]


_YES_OR_NO = {"yes": N_("Yes"), "no": N_("No")}

FACTORS: Mapping[str, Factor] = {
    "topic": Factor(
        N_("Topic"),
        {
            "school": N_("School life"),
            "appearance": N_("Appearance"),
            "relationships": N_("Relationships"),
            "gender": N_("Gender"),
            "sports": N_("Sports"),
            "entertainment": N_("Entertainment"),
            "animals": N_("Animals"),
            "health": N_("Health"),
            "other": N_("Another topic"),
        },
    ),
    "gender": Factor(
        N_("Who the topic draws"),
        {"female": N_("Mostly girls or women"), "male": N_("Mostly boys or men"), "mixed": N_("Mixed")},
    ),
    "intervention": Factor(N_("An authority stepped in"), _YES_OR_NO),
    "morality": Factor(N_("A moral line was seen as crossed"), _YES_OR_NO),
    "fault": Factor(N_("The target was seen as at fault"), _YES_OR_NO),
    "image": Factor(
        N_("The target's image beforehand"),
        {"good": N_("Well regarded"), "poor": N_("Poorly regarded"), "unknown": N_("Little known")},
    ),
}


@dataclass(frozen=True)
class Mix:
    """Holds a scenario's people by role, and its value for each factor that was tagged."""

    title: str
    people: Mapping[str, int]
    tags: Mapping[str, str]


def comparison(mixes: Sequence[Mix], factor: str | None, wording: Wording, *, pooled: bool) -> Figure:
    """Build a figure with a row for each scenario or, given a factor, for the sum of those with each value."""
    records = [
        (_category(mix, factor, wording), role, people)
        for mix in mixes
        for role, people in mix.people.items()
    ]
    counts = pd.DataFrame(records, columns=["category", "group", "people"])
    counts = counts.groupby(["category", "group"], sort=False, as_index=False).people.sum()
    table = with_shares(suppressed(counts) if pooled else counts, wording)
    hostile = table.share.where(table.group.map(SIDE_OF) == "negative", 0).groupby(table.category).sum()
    hostile = hostile.sort_values(ascending=False, kind="stable")
    if hostile.any() and len(hostile) > 1:
        template = N_("The largest hostile share shown: {name} ({share})")
        headline = wording.say(template, name=hostile.index[0], share=percent(hostile.iloc[0]))
    else:
        headline = wording.say(N_("The mix of roles"))
    notes = [
        N_("n counts participants, or comments where a file has no authors."),
        *[POOLED] * pooled,
        ESTIMATED,
    ]
    source = wording.say(N_("Source: Upstander. Scenarios: {count}."), count=len(mixes))
    return Figure(
        layout="rows",
        headline=headline,
        footnote=" ".join([*map(wording.say, notes), source]),
        categories=list(hostile.index),
        table=table,
    )


def tag_name(mix: Mix, factor: str) -> str:
    """Return the label of a scenario's tag for one factor, or "Not tagged"."""
    return FACTORS[factor].values.get(mix.tags.get(factor, ""), N_("Not tagged"))


def _category(mix: Mix, factor: str | None, wording: Wording) -> str:
    if factor is None:
        return mix.title
    return f"{wording.say(FACTORS[factor].name)}: {wording.say(tag_name(mix, factor))}"
