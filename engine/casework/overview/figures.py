"""Words the caseload's figures once, for the page, the printed page and the slides. Each has its denominator."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from babel.dates import format_skeleton, format_timedelta

from engine.casework.overview.counts import FINDING_NAMES, Caseload, Cohort, Finding, total
from engine.casework.typed_names import hide_people_in_groups, told_apart
from engine.phrases import N_, Translate
from engine.workspace.schema import BULLYING_NAMES, OUTCOME_NAMES, UNFOUNDED

FINDING_COLOURS: Mapping[Finding, str] = {
    "confirmed": "#1D6B66",
    "flagged": "#E3A857",
    "dismissed": "#8FA3B8",
    "unflagged": "#D9D7CE",
    "not_assessed": "#B0A0E0",
}
# A chart or a printed table has room for this many months or groups, and adds up the rest in one.
MOST_ROWS = 12

_HEADINGS = (
    *(N_("Opened"), N_("Waiting"), N_("Overdue"), N_("Escalated"), N_("Closed"), N_("First decision")),
    *(N_("Messages"), N_("Confirmed"), N_("Only flagged"), N_("Came back")),
)
_NOTES = (
    N_(
        "Cases count in the month in which they were added, as they stand today. "
        "More cases may only mean that more chats were added, so compare shares."
    ),
    N_(
        "Confirmed: a worker escalated the case, graded it as bullying, or closed it as bullying. "
        "Only flagged: the model flagged it, and no worker has confirmed or dismissed it."
    ),
    N_(
        "Percentages in the tables are of the cases opened. Overdue is of the cases with a deadline. "
        "First decision (the median wait) and Came back are of the cases decided. Closed includes no action."
    ),
)
_DAY, _WEEK = 24, 7 * 24

Rows = Sequence[tuple[str, Caseload]]


@dataclass(frozen=True)
class KeyFigure:
    """Holds a figure with its name, and what it is `out_of`."""

    name: str
    value: str
    out_of: str


@dataclass(frozen=True)
class Portion:
    """Holds one bar of a breakdown: its `count`, its `share` of the whole, and both `written` out."""

    name: str
    count: int
    share: float
    written: str


@dataclass(frozen=True)
class Breakdown:
    """Divides some cases into portions that add up to all of them. `out_of` says which cases."""

    title: str
    out_of: str
    portions: Sequence[Portion]


@dataclass(frozen=True)
class CaseloadTable:
    """Holds a row of figures for each month or group."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def counted(count: int, whole: int) -> str:
    """Write a count with its share of the whole, such as "3 (25%)"."""
    return f"{count:,} ({percentage(count, whole)})" if whole else "–"


def percentage(count: int, whole: int) -> str:
    """Write a share, with halves rounded up as a slide's chart does. Rounding never makes it none or all."""
    written = f"{(200 * count + whole) // (2 * whole)}%"
    return {"0%": "<1%", "100%": ">99%"}.get(written, written) if 0 < count < whole else written


def month_name(month: str, language: str) -> str:
    """Write a month such as "2026-03" in an interface language."""
    return format_skeleton("yMMM", date.fromisoformat(f"{month}-01"), locale=language)


def months_spanned(cohorts: Iterable[Cohort]) -> list[str]:
    """Return every month from the first of these cohorts to the last, with those that had no case."""
    numbers = [int(cohort.month[:4]) * 12 + int(cohort.month[5:]) - 1 for cohort in cohorts]
    span = range(min(numbers), max(numbers) + 1) if numbers else ()
    return [f"{number // 12}-{number % 12 + 1:02}" for number in span]


def group_labels(cohorts: Iterable[Cohort], translate: Translate = N_) -> dict[str, str]:
    """Return what to call each group, with "" for none. A worker may have named one after a child."""
    groups = sorted({cohort.group for cohort in cohorts if cohort.group})
    labels = told_apart([translate(N_("No group")), *hide_people_in_groups(groups, translate)])
    return dict(zip(["", *groups], labels, strict=True))


@dataclass(frozen=True, kw_only=True)
class Overview:
    """Presents some cohorts over these `months`. `labels` are from `group_labels`, and `group` is the one chosen."""

    cohorts: Sequence[Cohort]
    months: Sequence[str]
    labels: Mapping[str, str]
    group: str | None = None
    translate: Translate = N_
    language: str = "en"

    def say(self, template: str, **values: object) -> str:
        """Translate a phrase and fill in its values."""
        written = {name: f"{value:,}" if isinstance(value, int) else value for name, value in values.items()}
        return self.translate(template).format(**written)

    @cached_property
    def whole(self) -> Caseload:
        return total(self.cohorts)

    @property
    def title(self) -> str:
        return self.say(N_("Overview of the caseload"))

    @property
    def scope(self) -> str:
        """Say which cases are counted, and when."""
        ends = dict.fromkeys(month_name(month, self.language) for month in (self.months[0], self.months[-1]))
        group = self.say(N_("All groups")) if self.group is None else self.labels[self.group]
        return " · ".join([group, " – ".join(ends), self.say(N_("As of {date}"), date=date.today())])

    @property
    def demo_note(self) -> str:
        """Say how many of the cases are invented, or nothing if none is."""
        template = N_("Invented demo data: {count} of these {total} cases are not real.")
        return self.say(template, count=self.whole.demo, total=self.whole.opened) if self.whole.demo else ""

    @property
    def notes(self) -> list[str]:
        """Return the sentences that say what the figures mean."""
        return list(map(self.translate, _NOTES))

    @property
    def key_figures(self) -> list[KeyFigure]:
        whole = self.whole

        def of_opened(name: str, count: int) -> KeyFigure:
            share = percentage(count, whole.opened)
            out_of = self.say(N_("{share} of {total} opened"), share=share, total=whole.opened)
            return KeyFigure(self.say(name), f"{count:,}", out_of)

        def figure(name: str, value: str, template: str, out_of: int) -> KeyFigure:
            return KeyFigure(self.say(name), value, self.say(template, total=out_of))

        return [
            figure(N_("Opened"), f"{whole.opened:,}", N_("with {total} messages"), whole.messages),
            of_opened(N_("Waiting"), whole.waiting),
            figure(
                N_("Overdue"), f"{whole.overdue:,}", N_("of {total} with a deadline"), whole.with_deadline
            ),
            of_opened(N_("Escalated"), whole.escalated),
            of_opened(N_("Closed"), whole.closed),
            of_opened(FINDING_NAMES["confirmed"], whole.findings["confirmed"]),
            of_opened(FINDING_NAMES["flagged"], whole.findings["flagged"]),
            of_opened(FINDING_NAMES["dismissed"], whole.findings["dismissed"]),
            figure(
                N_("Time to first decision"),
                self._wait(whole),
                N_("median of {total} decided"),
                whole.decided,
            ),
            figure(N_("Came back"), f"{whole.came_back:,}", N_("of {total} decided"), whole.decided),
        ]

    def _wait(self, caseload: Caseload) -> str:
        if caseload.median_hours is None:
            return "–"
        wait = max(timedelta(hours=caseload.median_hours), timedelta(minutes=1))
        return format_timedelta(wait, threshold=2, format="short", locale=self.language)

    @property
    def breakdowns(self) -> list[Breakdown]:
        """Return the time to a first decision, and the kinds and outcomes of the cases that were closed."""
        whole = self.whole
        waits = {
            N_("Within a day"): sum(hours <= _DAY for hours in whole.hours),
            N_("In one to seven days"): sum(_DAY < hours <= _WEEK for hours in whole.hours),
            N_("After more than a week"): sum(hours > _WEEK for hours in whole.hours),
            N_("Not decided yet"): whole.opened - whole.decided,
        }
        closed = whole.closed - whole.no_action
        unfounded = sum(whole.outcomes[outcome] for outcome in UNFOUNDED)
        kinds = {BULLYING_NAMES[kind]: whole.kinds[kind] for kind in BULLYING_NAMES if whole.kinds[kind]}
        kinds = dict(sorted(kinds.items(), key=lambda each: -each[1]))
        kinds[N_("No bullying found")] = unfounded
        kinds[N_("No action")] = whole.no_action
        kinds[N_("Not recorded")] = closed - unfounded - whole.kinds.total()
        outcomes = {name: whole.outcomes[outcome] for outcome, name in OUTCOME_NAMES.items()}
        outcomes[N_("No action")] = whole.no_action
        outcomes[N_("Not recorded")] = closed - whole.outcomes.total()
        return [
            self._breakdown(N_("Time to first decision"), N_("of {total} opened"), waits),
            self._breakdown(N_("Kinds of bullying"), N_("of {total} closed"), kinds),
            self._breakdown(N_("Outcomes"), N_("of {total} closed"), outcomes),
        ]

    def _breakdown(self, title: str, out_of: str, counts: Mapping[str, int]) -> Breakdown:
        whole = sum(counts.values())
        portions = [
            Portion(self.say(name), count, count / whole, counted(count, whole))
            for name, count in counts.items()
            if count
        ]
        return Breakdown(self.say(title), self.say(out_of, total=whole), portions)

    def by_month(self, most: int | None = None) -> Rows:
        """Return each month's figures. With more than `most` months, the earliest are added up in one row."""
        kept = self.months if most is None or len(self.months) <= most else self.months[1 - most :]
        split = _split(self.cohorts, lambda cohort: cohort.month if cohort.month >= kept[0] else "")
        rows = [(month_name(month, self.language), total(split[month])) for month in kept]
        earlier = self.say(N_("Before {month}"), month=rows[0][0])
        return [(earlier, total(split[""])), *rows] if len(kept) < len(self.months) else rows

    def by_group(self, most: int | None = None) -> Rows:
        """Return each group's figures. With more than `most` groups, the smallest are added up in one row."""
        split = _split(self.cohorts, lambda cohort: cohort.group or "")
        # By name, since a list by size would read as a league table.
        groups, rest = sorted(split, key=lambda group: (not group, group)), []
        if most is not None and len(groups) > most:
            rest = sorted(groups, key=lambda group: -total(split[group]).opened)[most - 1 :]
        rows = [(self.labels[group], total(split[group])) for group in groups if group not in rest]
        others = total(cohort for group in rest for cohort in split[group])
        return [*rows, (self.say(N_("Other groups: {count}"), count=len(rest)), others)] if rest else rows

    def tables(self, most: int | None = None) -> list[CaseloadTable]:
        """Return the tables by month and by group, with at most `most` rows each."""
        return [
            CaseloadTable(
                self.say(title),
                [self.say(heading) for heading in (first, *_HEADINGS)],
                [[name, *self._cells(caseload)] for name, caseload in rows],
            )
            for title, first, rows in (
                (N_("By month of opening"), N_("Month"), self.by_month(most)),
                (N_("By group"), N_("Group"), self.by_group(most)),
            )
        ]

    def _cells(self, one: Caseload) -> list[str]:
        def out_of(count: int, whole: int) -> str:
            return self.say(N_("{count} of {total}"), count=count, total=whole) if whole else "–"

        return [
            f"{one.opened:,}",
            counted(one.waiting, one.opened),
            out_of(one.overdue, one.with_deadline),
            counted(one.escalated, one.opened),
            counted(one.closed, one.opened),
            self._wait(one),
            f"{one.messages:,}",
            counted(one.findings["confirmed"], one.opened),
            counted(one.findings["flagged"], one.opened),
            out_of(one.came_back, one.decided),
        ]

    @property
    def headline(self) -> str:
        """Say how many of the cases are confirmed, and how many only flagged."""
        return self.say(
            N_("Confirmed by a worker: {confirmed} of {total}. Only flagged by the model: {flagged}."),
            total=self.whole.opened,
            confirmed=self.whole.findings["confirmed"],
            flagged=self.whole.findings["flagged"],
        )

    @property
    def legend(self) -> dict[Finding, str]:
        """Return the names of the findings that any of the cases has."""
        return {key: self.say(name) for key, name in FINDING_NAMES.items() if self.whole.findings[key]}

    @property
    def columns(self) -> Rows:
        """Return the chart's months, each captioned with the number of cases that its column stands for."""
        return [
            (name + "\n" + self.say(N_("of {total}"), total=one.opened), one)
            for name, one in self.by_month(MOST_ROWS)
        ]

    def chart(self, *, ink: str = "#1F2A2A", type_size: int = 12) -> Any:
        """Draw each month's findings as shares, so that a month with more cases stands no taller."""
        import altair as alt

        from engine.export.images import ink_on, inline

        columns, legend, parts = self.columns, self.legend, []
        for caption, one in columns:
            below = 0
            for finding in (finding for finding in legend if one.findings[finding]):
                count = one.findings[finding]
                parts.append(
                    {
                        "month": caption,
                        "finding": legend[finding],
                        "start": below / one.opened,
                        "middle": (below + count / 2) / one.opened,
                        "end": (below := below + count) / one.opened,
                        "label": percentage(count, one.opened) if count / one.opened >= 0.12 else "",
                        "cases": self.say(N_("{count} of {total}"), count=count, total=one.opened),
                        "colour": FINDING_COLOURS[finding],
                        "ink": ink_on(FINDING_COLOURS[finding]),
                    }
                )
        axis = alt.Axis(labelAngle=0, labelExpr="split(datum.label, '\\n')", labelOverlap="greedy")
        scale = alt.Scale(domain=[caption for caption, _ in columns], paddingInner=0.2)
        base = alt.Chart(inline(parts)).encode(
            x=alt.X("month:N", title=None, scale=scale, axis=axis),
            tooltip=[
                alt.Tooltip("finding:N", title=self.say(N_("Status"))),
                alt.Tooltip("cases:N", title=self.say(N_("Cases"))),
            ],
        )
        bars = base.mark_bar().encode(
            y=alt.Y("start:Q", axis=None, scale=alt.Scale(domain=[0, 1])),
            y2="end:Q",
            color=alt.Color("colour:N", scale=None),
        )
        labels = base.mark_text(fontSize=type_size).encode(
            y="middle:Q", text="label:N", color=alt.Color("ink:N", scale=None)
        )
        return (
            alt.layer(bars, labels, background="transparent")
            .configure_axis(
                labelFontSize=type_size, labelColor=ink, ticks=False, domain=False, labelPadding=6
            )
            .configure_view(stroke=None)
        )


def _split(cohorts: Iterable[Cohort], key: Callable[[Cohort], str]) -> dict[str, list[Cohort]]:
    split = defaultdict(list)
    for cohort in cohorts:
        split[key(cohort)].append(cohort)
    return split
