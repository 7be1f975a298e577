"""A scenario's story and the comparison of scenarios, as figures, decks and files."""

from collections.abc import Sequence
from dataclasses import replace

from engine.phrases import N_
from engine.reports.charts import drawn
from engine.reports.figure_files import FILE_WRITERS
from engine.reports.pseudonyms import Pseudonyms
from engine.reports.slides import deck
from engine.roles.comparison import FACTORS, Mix, comparison
from engine.roles.definitions import TARGET
from engine.roles.figures import Figure, Wording
from engine.roles.story import Story
from engine.services import scenarios
from engine.services.roles import Scenario


def story_of(scenario: Scenario, wording: Wording) -> Story:
    hide = _name_hider(scenario, wording).hide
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
    events = [replace(event, label=hide(event.label)) for event in scenario.events]
    return Story(drawn(hide(scenario.name)), scenario.analysis, events, source, wording)


def story_deck(story: Story) -> bytes:
    return deck(story.title, story.source, story.figures, story.wording.language)


def mix_of(scenario: Scenario, wording: Wording) -> Mix:
    return Mix(
        title=drawn(_name_hider(scenario, wording).hide(scenario.name)),
        people=scenario.analysis.people.role.value_counts().to_dict(),
        tags=scenarios.tags(scenario.name),
    )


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


def _name_hider(scenario: Scenario, wording: Wording) -> Pseudonyms:
    """A title or an event may name a target or a member of a chat, whom the audience could know."""
    people, messages = scenario.analysis.people, scenario.analysis.messages
    known = people[(people.role == TARGET) | people.index.isin(messages.person[messages.in_chat])]
    return Pseudonyms(known["name"].dropna().to_dict(), translate=wording.translate)
