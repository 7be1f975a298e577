"""A scenario's story and the comparison of scenarios, as figures, decks and files."""

from collections.abc import Sequence
from dataclasses import replace

from engine.phrases import N_
from engine.reports.charts import drawn
from engine.reports.figure_files import FILE_WRITERS
from engine.reports.slides import deck
from engine.roles.comparison import FACTORS, Mix, comparison
from engine.roles.figures import Figure, Wording
from engine.roles.story import Story
from engine.services import scenarios
from engine.services.pseudonymised import told_apart, without_names
from engine.services.roles import Scenario


def story_of(scenario: Scenario, wording: Wording) -> Story:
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
    return deck(story.title, story.source, story.figures, story.wording.language)


def mixes_of(compared: Sequence[Scenario], wording: Wording) -> list[Mix]:
    titles = told_apart(drawn(without_names(one.name, [one.name], wording.translate)[0]) for one in compared)
    return [
        Mix(
            title=title,
            people=one.analysis.people.role.value_counts().to_dict(),
            tags=scenarios.tags(one.name),
        )
        for one, title in zip(compared, titles, strict=True)
    ]


def comparison_deck(mixes: Sequence[Mix], wording: Wording) -> bytes:
    """Each scenario on its own, then a slide for each factor on which they differ."""
    factors = [key for key in FACTORS if len({mix.tags.get(key) for mix in mixes}) > 1]
    figures = [comparison(mixes, factor, wording, pooled=True) for factor in (None, *factors)]
    subtitle = " · ".join(mix.title for mix in mixes)
    shown = [figure for figure in figures if figure.categories]
    return deck(wording.say(N_("Compare scenarios")), subtitle, shown, wording.language)


def export_figure(figure: Figure, kind: str, wording: Wording) -> bytes:
    """`kind` is png, svg or csv."""
    return FILE_WRITERS[kind](figure, wording)
