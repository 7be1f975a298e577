"""Builds the figures that are presented to an audience, and a PowerPoint deck of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.casework.typed_names import told_apart
from engine.export.decks import ChartKind, Series, Slide, SlideChart, to_deck
from engine.export.images import drawn
from engine.phrases import N_
from engine.roles import editing
from engine.roles.comparison import FACTORS, Mix, comparison
from engine.roles.figures import Figure, Layout, Wording
from engine.roles.scenarios import Scenario, without_names
from engine.roles.story import Story, people_by_role

_CHART_KINDS: Mapping[Layout, ChartKind] = {
    "columns": "columns",
    "stacks": "stacked columns",
    "shares": "columns",
    "rows": "stacked bars",
}


def deck(title: str, subtitle: str, figures: Sequence[Figure], wording: Wording) -> bytes:
    """Return a PowerPoint file with a cover and a slide for each figure."""
    slides = [Slide(figure.headline, _slide_chart(figure, wording), figure.footnote) for figure in figures]
    return to_deck(title, subtitle, slides, wording.language)


def _slide_chart(figure: Figure, wording: Wording) -> SlideChart:
    lengths, marks = figure.lengths(), figure.marks(wording)
    if figure.layout == "bars":
        bars = Series(
            name=wording.say(N_("Count")),
            values=lengths,
            colour=figure.segments[0].colour,
            labels=dict(enumerate(marks)),
            colours={position: one.colour for position, one in enumerate(figure.segments)},
        )
        return SlideChart(kind="bars", categories=[one.label for one in figure.segments], series=[bars])
    places, series = list(figure.categories), []
    for group, example in figure.groups.items():
        values: list[float | None] = [None] * len(places)
        labels = {}
        for one, length, mark in zip(figure.segments, lengths, marks, strict=True):
            if one.group == group:
                values[place := places.index(one.category)] = length
                # A plain number is left to the chart, so that it follows an edit.
                if mark != (f"{length:.0%}" if figure.layout in ("shares", "rows") else f"{length:,.0f}"):
                    labels[place] = mark
        series.append(Series(name=example.label, values=values, colour=example.colour, labels=labels))
    return SlideChart(
        kind=_CHART_KINDS[figure.layout],
        categories=list(figure.categories.values()),
        series=series,
        number_format="0%" if figure.layout in ("shares", "rows") else "#,##0",
        most=1 if figure.layout == "rows" else None,
    )


def story_of(scenario: Scenario, wording: Wording) -> Story:
    """Build the story that presents a scenario, with people's names hidden in its title and events."""
    typed = [scenario.name, *(event.label for event in scenario.events)]
    title, *labels = without_names(scenario.name, typed, wording.translate)
    times = scenario.analysis.messages.time.dropna()
    template = (
        N_("Source: Upstander, from invented demo threads. Threads: {threads}. Messages: {messages}.")
        if any(case.demo for case in scenario.cases)
        else N_("Source: Upstander. Threads: {threads}. Messages: {messages}.")
    )
    source = wording.say(
        template, threads=len(scenario.cases), messages=f"{len(scenario.analysis.messages):,}"
    )
    if not times.empty:
        source += f" {times.min():%Y-%m-%d} – {times.max():%Y-%m-%d}"
    events = [replace(event, label=label) for event, label in zip(scenario.events, labels, strict=True)]
    return Story(
        drawn(title), scenario.analysis, events, source, replace(wording, in_chat=scenario.analysis.is_chat)
    )


def story_deck(story: Story) -> bytes:
    """Return a story's figures as a PowerPoint file."""
    return deck(story.title, story.source, story.figures, story.wording)


def mixes_of(compared: Sequence[Scenario], wording: Wording) -> list[Mix]:
    """Return each scenario's role counts and tags, under a title of its own that names nobody."""
    titles = told_apart(drawn(without_names(one.name, [one.name], wording.translate)[0]) for one in compared)
    return [
        Mix(
            title=title,
            people=people_by_role(one.analysis),
            tags=editing.tags(one.name),
        )
        for one, title in zip(compared, titles, strict=True)
    ]


def comparison_deck(mixes: Sequence[Mix], wording: Wording) -> bytes:
    """Return a deck that shows each scenario on its own, then each factor on which they differ."""
    factors = [key for key in FACTORS if len({mix.tags.get(key) for mix in mixes}) > 1]
    figures = [comparison(mixes, factor, wording, for_audience=True) for factor in (None, *factors)]
    subtitle = " · ".join(mix.title for mix in mixes)
    shown = [figure for figure in figures if figure.categories]
    return deck(wording.say(N_("Compare scenarios")), subtitle, shown, wording)
