"""Builds the figures that are presented to an audience, and a PowerPoint deck of them."""

from collections.abc import Sequence
from dataclasses import replace

from engine.casework.typed_names import told_apart
from engine.export.decks import Series, Slide, SlideChart, to_deck
from engine.export.images import drawn
from engine.phrases import N_
from engine.roles import editing
from engine.roles.charts import FILE_WRITERS
from engine.roles.definitions import COLOURS
from engine.roles.scenarios import Scenario, without_names
from engine.roles.story import FACTORS, Figure, Mix, Story, Wording, comparison, percent


def deck(title: str, subtitle: str, figures: Sequence[Figure], language: str) -> bytes:
    """Return a PowerPoint file with a cover and a slide for each figure."""
    slides = [Slide(figure.headline, _slide_chart(figure), figure.footnote) for figure in figures]
    return to_deck(title, subtitle, slides, language)


def _slide_chart(figure: Figure) -> SlideChart:
    if figure.layout == "bars":
        rows = figure.table.set_index("group").loc[list(figure.groups)]
        colours = dict(enumerate(rows.index.map(COLOURS)))
        people = Series(name="n", values=rows.people.tolist(), colour=COLOURS["neutral"], colours=colours)
        names = [f"{row.label} ({percent(row.share)})" for row in rows.itertuples()]
        return SlideChart(kind="bars", categories=names, series=[people])
    counts, series = figure.layout == "counts", []
    for group, label in figure.groups.items():
        rows = figure.table[figure.table.group == group]
        values = dict(zip(rows.category, (rows.people if counts else rows.share).tolist(), strict=True))
        series.append(
            Series(name=label, values=list(map(values.get, figure.categories)), colour=COLOURS[group])
        )
    return SlideChart(
        kind="stacked bars" if figure.layout == "rows" else "stacked columns",
        categories=list(figure.captions.values()),
        series=series,
        number_format="#,##0" if counts else "0%",
        most=None if counts else 1,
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
    return Story(drawn(title), scenario.analysis, events, source, wording)


def story_deck(story: Story) -> bytes:
    """Return a story's figures as a PowerPoint file."""
    return deck(story.title, story.source, story.figures, story.wording.language)


def mixes_of(compared: Sequence[Scenario], wording: Wording) -> list[Mix]:
    """Return each scenario's role counts and tags, under a title of its own that names nobody."""
    titles = told_apart(drawn(without_names(one.name, [one.name], wording.translate)[0]) for one in compared)
    return [
        Mix(
            title=title,
            people=one.analysis.people.role.value_counts().to_dict(),
            tags=editing.tags(one.name),
        )
        for one, title in zip(compared, titles, strict=True)
    ]


def comparison_deck(mixes: Sequence[Mix], wording: Wording) -> bytes:
    """Return a deck that shows each scenario on its own, then each factor on which they differ."""
    factors = [key for key in FACTORS if len({mix.tags.get(key) for mix in mixes}) > 1]
    figures = [comparison(mixes, factor, wording, pooled=True) for factor in (None, *factors)]
    subtitle = " · ".join(mix.title for mix in mixes)
    shown = [figure for figure in figures if figure.categories]
    return deck(wording.say(N_("Compare scenarios")), subtitle, shown, wording.language)


def export_figure(figure: Figure, kind: str, wording: Wording) -> bytes:
    """Return a figure as a file of that `kind`, which is png, svg or csv."""
    return FILE_WRITERS[kind](figure, wording)
