"""Scoring and storing what was read, and saying what came of it."""

import streamlit as st

from dashboard.components.fields import ask_name
from dashboard.components.language import _, say
from dashboard.components.links import go_to
from dashboard.components.text import show_text
from engine.readers import Reading
from engine.services.adding import Added, add_reading
from engine.services.cases import scenario_names


def ask_scenario(key: str) -> str | None:
    about = _("A name for threads about one incident, so that their roles can be analysed together.")
    return ask_name(_("Scenario (optional)"), scenario_names(), help=about, width=320, key=key)


def save(reading: Reading, scenario: str | None, label: str) -> Added:
    bar = st.progress(0.0, label)

    def advance(done: int, total: int) -> None:
        counts = _("Messages scored: {done} of {total}").format(done=done, total=total)
        bar.progress(min(done / max(total, 1), 1.0), f"{label} · {counts}")

    added = add_reading(reading, scenario=scenario, progress=advance)
    bar.empty()
    return added


def show_added(added: Added, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(" ".join(map(say, added.phrases)), "success")
        cases = [*added.new, *added.extended, *added.unchanged]
        if len(cases) == 1 and st.button(_("Open the case"), key=key):
            go_to("case", id=cases[0])
