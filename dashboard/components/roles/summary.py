"""The head of the Scenario page: its size, its likely targets and what to keep in mind."""

import streamlit as st

from dashboard.components.chips import chip
from dashboard.components.language import _, say
from dashboard.components.roles.quotes import View
from dashboard.components.text import as_html, show_text
from engine.roles.definitions import TARGET
from engine.roles.figures import percent

_MOST_TARGETS = 3


def show_summary(view: View) -> None:
    scenario, analysis = view.scenario, view.scenario.analysis
    sides = analysis.people.side.value_counts(normalize=True)
    tiles = {
        _("Comments") if analysis.counts_comments else _("Participants"): f"{len(analysis.people):,}",
        _("Messages"): f"{len(analysis.messages):,}",
        _("Threads"): f"{len(scenario.cases):,}",
        view.words.name("negative"): percent(sides.get("negative", 0)),
        view.words.name("positive"): percent(sides.get("positive", 0)),
    }
    cells = "".join(
        f'<div class="up-count"><b>{value}</b><span class="up-meta">{as_html(label)}</span></div>'
        for label, value in tiles.items()
    )
    demo = chip(_("Invented demo"), "info") if any(case.demo for case in scenario.cases) else ""
    st.html(f'<div class="up-counts">{cells}</div>')
    st.html(f'<div class="up-row">{demo}<span>{as_html(_targets(view))}</span></div>')
    if analysis.notes:
        show_text(" ".join(map(say, analysis.notes)), "info")


def _targets(view: View) -> str:
    people = view.scenario.analysis.people
    targets = people[people.role == TARGET].sort_values("attacked", ascending=False)
    if targets.empty:
        return _(
            "No participant stands out as the target, who may not have written here. Set one under People."
        )
    sentences = [
        (
            _("Target, set by a worker: {name}. Attacks aimed at them: {count}.")
            if person in view.scenario.marks
            else _("Likely target: {name}. Attacks aimed at them: {count}.")
        ).format(name=view.name(person), count=attacked)
        for person, attacked in targets.attacked.head(_MOST_TARGETS).items()
    ]
    if len(targets) > _MOST_TARGETS:
        sentences.append(
            _("More likely targets, under People: {count}.").format(count=len(targets) - _MOST_TARGETS)
        )
    return " ".join(sentences)
