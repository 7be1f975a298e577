"""Shows a scenario's summary, participants, reply network and roles, and takes a worker's corrections."""

from typing import Any

import pandas as pd
import streamlit as st

from dashboard.components.account import preferences, worker
from dashboard.components.actions import Action, key_for
from dashboard.components.chips import chip, section, table
from dashboard.components.language import LANGUAGES, _, say, translator
from dashboard.components.links import link
from dashboard.components.notices import show_notices
from dashboard.components.screen import shown_workers
from dashboard.components.text import as_html, show_text
from dashboard.views.roles.drawing import ink, role_label, show_legend
from dashboard.views.roles.quotes import View, show_messages
from engine.casework.pupils import merge_alias
from engine.roles.analysis import (
    Network,
    clusters_in,
    differences,
    most_involved,
    reply_network,
    typical_messages,
)
from engine.roles.definitions import COLOURS, ROLES, TARGET
from engine.roles.editing import rename_role
from engine.roles.figures import percent
from engine.roles.scenarios import confirm_role, reassign_cluster, restore_roles, suggested_role

_MOST_TARGETS = 3


def show_summary(view: View) -> None:
    """Show a scenario's numbers of people, messages and threads, and the shares of the sides."""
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


_MOST_ALIASES = 300


def show_person(view: View, person: str) -> None:
    """Show one participant's behaviour and role beside their messages."""
    analysis = view.scenario.analysis
    row = analysis.people.loc[person]
    about, messages = st.columns([2, 3], gap="large")
    with about, st.container(border=True, key="card-person"):
        show_text(view.name(person), "heading")
        behaviour = _("Messages: {messages}. Attacks made: {attacks}. Attacks received: {attacked}.")
        st.write(behaviour.format(messages=row.messages, attacks=row.attacks, attacked=row.attacked))
        _offer_confirming(view, person)
        if isinstance(row["name"], str):
            _offer_merging(view, person)
            st.html(link(as_html(_("Their timeline and aliases")), "person", id=person))
    with messages:
        st.html(section(_("What they wrote, and what was aimed at them")))
        rows = analysis.messages
        show_messages(view, rows[(rows.person == person) | (rows["at"] == person)], f"of-{person}")


def _offer_confirming(view: View, person: str) -> None:
    scenario = view.scenario
    row, mark = scenario.analysis.people.loc[person], scenario.marks.get(person)
    role = st.selectbox(
        _("Role"),
        ROLES,
        index=list(ROLES).index(row.role),
        format_func=view.words.name,
        key=view.key(f"role-of-{person}-{row.role}"),
    )
    if mark and mark.confirmed:
        status = _("Confirmed by {who}. The model's suggestion: {role}.")
    else:
        status = _("Not confirmed, so Triage and reports don't show it. The model's suggestion: {role}.")
    show_text(
        status.format(
            who=mark and shown_workers()(mark.who), role=view.words.name(suggested_role(scenario, person))
        ),
        "caption",
    )
    with st.container(horizontal=True):
        on = scenario.name, person
        confirming = Action("confirm-role", lambda: confirm_role(scenario, person, role, who=worker()), on=on)
        confirming.button_below_fields(_("Confirm this role"), type="primary")
        if mark:
            restoring = Action("restore-role", lambda: restore_roles(scenario, [person]), on=on)
            restoring.button(_("Back to the suggestion"))


def _offer_merging(view: View, person: str) -> None:
    with st.expander(_("Merge with another account")):
        search = st.text_input(_("Find the other account"))
        others = most_involved(view.scenario.analysis.people.drop(person), search)
        labels = view.labels(others.index[:_MOST_ALIASES])
        alias = st.selectbox(
            _("The same person as"),
            labels,
            index=None,
            format_func=labels.__getitem__,
            placeholder=_("Choose an account"),
        )
        merging = Action("alias", lambda: merge_alias(str(alias), person, who=worker()), on=person)
        merging.button_below_fields(_("Merge"), disabled=alias is None)


_LISTED = 300


def show_people(view: View) -> None:
    """Show a searchable list of the most involved participants."""
    people = view.scenario.analysis.people
    if people["name"].isna().all():
        st.info(_("These files name no authors, so there are no people to list."))
        return
    found = most_involved(people, st.text_input(_("Find a participant"), key=view.key("find")))
    if found.empty:
        st.info(_("Nobody has that name."))
        return
    listed = found.head(_LISTED)
    marks = view.scenario.marks
    confirmed = {person: view.words.name(mark.role) for person, mark in marks.items() if mark.confirmed}
    columns = {
        _("Participant"): listed.index.map(view.name),
        _("Messages"): listed.messages,
        _("Attacks made"): listed.attacks,
        _("Attacks received"): listed.attacked,
        _("Times they spoke up"): listed.defences,
        _("Confirmed role"): [confirmed.get(person, "") for person in listed.index],
    }
    st.dataframe(
        pd.DataFrame(columns).reset_index(drop=True), hide_index=True, height=min(38 + 35 * len(listed), 283)
    )
    if len(found) > _LISTED:
        template = _("Listed: the {shown} most involved of {count}. Search for anyone else.")
        st.caption(template.format(shown=_LISTED, count=f"{len(found):,}"))
    labels = view.labels(listed.index)
    person = st.selectbox(
        _("Review a participant"), labels, format_func=labels.__getitem__, key=view.key("person")
    )
    show_person(view, person)


_LABELLED = 12


def show_network(view: View) -> None:
    """Show who answers or names whom, and the messages of a person who is clicked."""
    network = reply_network(view.scenario.analysis)
    if network.links.empty:
        st.info(_("Nobody here answers or names another participant, so there is no network."))
        return
    template = _(
        "Who answers or names whom; solid arrows carry attacks. Click a person for their messages. "
        "Shown: the best-connected {shown} of {count}."
    )
    st.caption(template.format(shown=len(network.people), count=f"{network.connected:,}"))
    chosen = st.echarts_chart(
        _graph(view, network),
        height=560,
        on_select="rerun",
        key=view.key("network"),
        alt=_("The reply network"),
    )
    show_legend([role for role in ROLES if role in set(network.people.role)], view.words)
    for group in chosen.selection.selected:
        if group.get("data_type") == "node" and group["data_indices"][0] < len(network.people):
            st.html(f'<div class="up-opened" data-node="{group["data_indices"][0]}">&nbsp;</div>')
            show_person(view, network.people.index[group["data_indices"][0]])


def _graph(view: View, network: Network) -> dict[str, Any]:
    places = {person: place for place, person in enumerate(network.people.index)}
    most = network.people.links.max()
    nodes = [
        {
            "id": str(places[row.Index]),
            "name": view.name(row.Index),
            "symbolSize": 12 + 30 * (row.links / most) ** 0.5,
            "itemStyle": {"color": COLOURS[row.role], "borderColor": "#8A8A8A", "borderWidth": 1},
            "label": {"show": places[row.Index] < _LABELLED},
        }
        for row in network.people.itertuples()
    ]
    links = [
        {
            "source": places[person],
            "target": places[at],
            "lineStyle": {
                "color": COLOURS["negative" if attacks else "neutral"],
                "type": "solid" if attacks else "dashed",
                "width": min(1 + messages / 2, 6),
            },
        }
        for person, at, messages, attacks in network.links.itertuples(index=False)
    ]
    series = {
        "type": "graph",
        "layout": "force",
        "force": {
            "initLayout": "circular",
            "layoutAnimation": False,
            "repulsion": 6000 / len(nodes),
            "edgeLength": 110,
            "gravity": 0.15,
        },
        "data": nodes,
        "links": links,
        "roam": "move",
        "selectedMode": "single",
        "edgeSymbol": ["none", "arrow"],
        "edgeSymbolSize": 8,
        "lineStyle": {"curveness": 0.15, "opacity": 0.7},
        "label": {"position": "right", "color": ink()},
        "emphasis": {"focus": "adjacency", "label": {"show": True}},
    }
    return {"tooltip": {"show": False}, "series": [series]}


def show_portrait(view: View) -> None:
    """Show what marks out the people of a chosen role, beside their messages."""
    analysis = view.scenario.analysis
    sizes = analysis.mix.set_index("role").people
    about, messages = st.columns([2, 3], gap="large")
    with about:
        names = {role: f"{view.words.name(role)} ({sizes[role]:,})" for role in ROLES if role in sizes}
        # The browser holds the choice by its label, so the box is made anew when a name or a size changes.
        chosen = st.session_state.get(view.key("role"))
        role = st.session_state[view.key("role")] = st.selectbox(
            _("Role"),
            names,
            list(names).index(chosen) if chosen in names else 0,
            names.__getitem__,
            key=key_for("role", (view.scenario.name, names)),
        )
        st.html(f'<h2 class="up-section"><span>{role_label(role, view.words)}</span></h2>')
        st.write(_(ROLES[role].description))
        if found := differences(analysis, role):
            rows = ((as_html(_(one.name)), percent(one.inside), percent(one.outside)) for one in found)
            st.html(table([_("What sets it apart"), _("This role"), _("Everyone else")], rows))
        _offer_renaming(view, role)
        _offer_reassigning(view, role)
    with messages:
        st.html(section(_("Typical messages")))
        show_messages(view, typical_messages(analysis, role), f"typical-{role}")


def _offer_renaming(view: View, role: str) -> None:
    name = view.words.renamed.get(role, "")
    if name and preferences().pseudonymise:
        st.caption(_("Switch off “Hide names” to rename."))
        return
    typed = key_for("role-name", (role, name))

    def rename() -> None:
        rename_role(role, st.session_state[typed], [translator(language) for language in LANGUAGES])

    with st.expander(_("Rename this role")), st.form(f"rename-{role}", border=False):
        st.text_input(_("Name, in every scenario"), name, placeholder=_(ROLES[role].name), key=typed)
        Action("rename-role", rename, on=role, errors="renaming").submit_button(_("Rename"))
        show_notices("renaming")


def _offer_reassigning(view: View, role: str) -> None:
    scenario = view.scenario
    clusters = {
        cluster: _("Group {number} (members: {count})").format(number=cluster + 1, count=size)
        for cluster, size in clusters_in(scenario.analysis, role).items()
    }
    if clusters:
        with st.expander(_("Give a whole group another role")):
            st.caption(_("People who behave alike were grouped, and each group took the nearest role."))
            cluster = st.selectbox(_("Group"), clusters, format_func=clusters.__getitem__)
            others = [other for other in ROLES if other not in (role, TARGET)]
            new_role = st.selectbox(_("New role"), others, format_func=view.words.name)
            reassigning = Action(
                "reassign",
                lambda: reassign_cluster(scenario, cluster, new_role, who=worker()),
                on=(scenario.name, role),
            )
            reassigning.button_below_fields(_("Reassign the group"))
    if moved := [person for person, mark in scenario.marks.items() if not mark.confirmed]:
        undoing = Action(
            "undo-reassigning", lambda: restore_roles(scenario, moved), on=(scenario.name, moved)
        )
        undoing.button(_("Undo all group reassignments"))
