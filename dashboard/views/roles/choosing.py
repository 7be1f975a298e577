"""Which scenario a page is about, and the form that groups threads into one."""

from itertools import islice

import streamlit as st

from dashboard.components.account import is_a, preferences, require
from dashboard.components.actions import Action, finish_actions
from dashboard.components.fields import ask_scenario
from dashboard.components.language import _, translator
from dashboard.components.notices import show_notices
from dashboard.components.text import show_text
from engine.casework.case import list_cases, scenario_names
from engine.casework.inbox import Filters
from engine.demo import add_demo_scenarios
from engine.phrases import N_, Phrase
from engine.roles.editing import LONGEST_LABEL, group_cases
from engine.roles.figures import Wording
from engine.roles.scenarios import Scenario, open_scenario, scenario_labels
from engine.roles.slides import story_of

_MOST_CHOICES = 500


def visible_scenarios() -> dict[str, str]:
    """Return each scenario's name, by what this account sees it called."""
    if is_a("worker") and not preferences().pseudonymise:
        return {name: name for name in scenario_names()}
    return {label: name for name, label in scenario_labels().items()}


def choose_scenario() -> str | None:
    """The one in the address, else the last one looked at, else the first."""
    scenarios = visible_scenarios()
    if not (names := list(scenarios)):
        return None
    # A link may have the scenario's real name, or the label that it has while names are hidden.
    if (wanted := st.query_params.get("name")) and wanted not in names:
        labels = scenario_labels()
        matches = (label for label, name in scenarios.items() if wanted in (name, labels[name]))
        wanted = st.query_params["name"] = next(matches, wanted)
    if wanted and wanted not in names:
        show_text(Phrase(N_("There is no scenario called {name}."), {"name": wanted}), "warning")
    last = (label for label, name in scenarios.items() if name == st.session_state.get("last-scenario"))
    name = next(name for name in (wanted, *last, names[0]) if name in names)
    st.session_state.update({"scenario": name, "last-scenario": scenarios[name]})
    st.selectbox(
        _("Scenario"),
        names,
        key="scenario",
        on_change=lambda: st.query_params.update(name=st.session_state["scenario"]),
        label_visibility="collapsed",
    )
    return scenarios[name]


def open_with_progress(name: str) -> Scenario:
    """Open a scenario, with a progress bar while its roles are found."""
    slot, is_first_time = st.empty(), False

    def progress(done: float, total: float, note: str = "") -> None:
        nonlocal is_first_time
        is_first_time = True
        slot.progress(done / total, _("Finding the roles. This takes a moment the first time."))

    scenario = open_scenario(name, progress)
    if is_first_time:
        # Learning which names to hide in a crowd takes seconds, which are best spent under the progress bar.
        story_of(scenario, Wording(translator()))
    slot.empty()
    return scenario


def show_no_scenarios() -> None:
    """Say that there are no scenarios yet, and offer a worker the invented ones."""
    st.info(_("A scenario is a group of threads about one incident. There are none yet."))
    if is_a("worker"):
        adding = Action(
            "demo-scenarios", add_demo_scenarios, on=None, busy=_("Adding the invented scenarios")
        )
        adding.button(_("Try three invented scenarios"), type="primary")


def offer_grouping() -> None:
    """Show the button that opens the form for grouping threads into a scenario."""
    if st.button(_("Group threads"), icon=":material/library_add:"):
        st.dialog(_("Group threads into a scenario"), width="medium")(_grouping_form)()


def _grouping_form() -> None:
    require("worker")
    finish_actions("dialog")
    search = st.text_input(_("Search the threads"))
    cases = list_cases(Filters(search=search))
    found = {case.id: " · ".join(filter(None, (case.label, case.scenario))) for case in cases}
    # A box forgets whatever leaves its options, so the picks of earlier searches stay among them.
    known = st.session_state.get("grouped-labels", {})
    labels = {case_id: known[case_id] for case_id in st.session_state.get("grouped", ())}
    labels = st.session_state["grouped-labels"] = labels | dict(islice(found.items(), _MOST_CHOICES))
    hidden = _("(hidden)") if preferences().pseudonymise else None
    picked = st.multiselect(
        _("Threads"),
        labels,
        format_func=lambda case_id: f"{hidden or labels[case_id]} ({case_id})",
        placeholder=_("Choose threads"),
        wrap=True,
        key="grouped",
    )
    everything = st.checkbox(_("All the threads found: {count}").format(count=len(cases)))
    also = list(found) if everything else []
    name = ask_scenario(_("Scenario"), scenario_names(), help=names_help(), key="group-name")

    def group() -> str:
        case_ids = list(dict.fromkeys([*st.session_state["grouped"], *also]))
        return group_cases(case_ids, st.session_state["group-name"] or "")

    def show(name: str) -> None:
        st.query_params["name"] = name
        st.rerun()

    grouping = Action("group-threads", group, on=(search, everything), then=show, errors="grouping")
    grouping.button(_("Group threads"), type="primary", disabled=not ((picked or also) and name))
    show_notices("grouping")


def names_help() -> str:
    """Return the help text for a label that appears on slides."""
    return _("This appears on slides, so leave people's names out. At most {limit} characters.").format(
        limit=LONGEST_LABEL
    )
