"""Draws a case's small chart: its incidents per week, or for a short or undated thread its abuse over time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from dashboard.components.chips import meta
from dashboard.components.language import _, say
from dashboard.components.links import link
from dashboard.components.text import as_html
from engine.casework.case import Case, abuse_over_time
from engine.casework.story import Span, Step, Story, monday_of

_WEEK = timedelta(days=7)
# A shorter chat would be one or two bars, which show no course.
_FEWEST_DAYS = 15
# A longer run of weeks with no incident, decision or action is drawn as a gap.
_LONGEST_LULL = 8
_MOST_WEEKS, _MOST_NUMBERED, _LABELS = 104, 30, 4
_SIGNS = {"decision": "◆", "action": "✓"}


@dataclass(frozen=True, kw_only=True)
class _Bar:
    """Describes a column. It leads to the message `opens`, and is `blank` where the case has no messages."""

    label: str
    about: str = ""
    count: int = 0
    opens: str | None = None
    signs: str = ""
    blank: bool = False


_GAP = _Bar(label="")


def chart_html(case: Case, story: Story) -> str:
    """Return the chart, or nothing if there is nothing to draw."""
    if not story.incidents:
        return ""
    if story.days and (max(story.messages) - min(story.messages)).days + 1 >= _FEWEST_DAYS:
        bars = list(_weekly_bars(story))[-_MOST_WEEKS:]
        key = [
            f"{_SIGNS['decision']} {_('Decision')}"
            if any(one.kind == "decision" for one in story.steps)
            else "",
            f"{_SIGNS['action']} {_('Action done')}"
            if any(one.kind == "action" for one in story.steps)
            else "",
            f"▨ {_('No messages in the case')}" if any(bar.blank for bar in bars) else "",
        ]
        return _figure(case, _("Incidents per week"), bars, [_("An incident is a day with attacks."), *key])
    bars = [
        _Bar(
            label=step.label,
            about=_("{time}: {count} of {messages} messages are flagged or have a cue").format(
                time=step.label, count=step.worrying, messages=step.worrying + step.other
            ),
            count=step.worrying,
            opens=case.concerns[step.position].score.id
            if step.position is not None and step.worrying
            else None,
        )
        for step in abuse_over_time(case)
    ]
    return _figure(case, _("Abuse over time"), bars, [_("Flagged or with a cue")]) if len(bars) > 1 else ""


def _weekly_bars(story: Story) -> Iterator[_Bar]:
    steps = defaultdict[date, list[Step]](list)
    for step in story.steps:
        steps[monday_of(step.day)].append(step)
    opening = {monday_of(one.day): one.attacks[0].score.id for one in reversed(story.incidents) if one.day}
    weeks = {week.first: week for week in story.weeks}
    marked = sorted({*steps, *opening, min(weeks), max(weeks)})

    def bar(monday: date) -> _Bar:
        week = weeks.get(monday) or Span(first=monday, last=monday, incidents=0, messages=0)
        counts = _("Week of {date}. Incidents: {count}. Messages: {messages}.").format(
            date=monday, count=week.incidents, messages=week.messages
        )
        return _Bar(
            label=monday.isoformat(),
            about="\n".join([counts, *(f"{step.day} {say(step.title)}" for step in steps[monday])]),
            count=week.incidents,
            opens=opening.get(monday),
            signs="".join(sorted({_SIGNS[step.kind] for step in steps[monday]})),
            blank=not week.messages,
        )

    yield bar(marked[0])
    for earlier, later in pairwise(marked):
        between = (later - earlier) // _WEEK - 1
        if between > _LONGEST_LULL:
            yield from (bar(earlier + _WEEK), _GAP, bar(later - _WEEK))
        else:
            yield from (bar(earlier + _WEEK * n) for n in range(1, between + 1))
        yield bar(later)


def _figure(case: Case, title: str, bars: Sequence[_Bar], key: Sequence[str]) -> str:
    most, every = max(bar.count for bar in bars) or 1, -(-len(bars) // _LABELS)
    columns = ""
    for place, bar in enumerate(bars):
        number = bar.count if bar.count and (len(bars) <= _MOST_NUMBERED or bar.count == most) else ""
        label = bar.label if place % every == 0 and len(bars) - place > every / 2 else ""
        plot = '<span class="up-plot">…</span>'
        if bar is not _GAP:
            plot = (
                f'<span class="up-plot {"up-blank" * bar.blank}" role="img" title="{as_html(bar.about)}" '
                f'aria-label="{as_html(bar.about)}">{number}<i style="--share: {bar.count / most:.3f}"></i></span>'
            )
        if bar.opens:
            plot = link(plot, "case", id=case.summary.id, message=bar.opens)
        columns += (
            f'<div class="up-column">{plot}<span class="up-signs" title="{as_html(bar.about)}">{bar.signs}</span>'
            f'<span class="up-tick">{as_html(label)}</span></div>'
        )
    legend = "".join(meta(entry) for entry in key if entry)
    return (
        f'<figure class="up-chart"><figcaption class="up-row"><b>{as_html(title)}</b>{legend}</figcaption>'
        f'<div class="up-columns">{columns}</div></figure>'
    )
