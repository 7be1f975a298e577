"""Shows a scenario's summary, participants and reply network, and takes a worker's corrections."""

from typing import Any

import pandas as pd
import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action
from dashboard.components.chips import chip, section
from dashboard.components.language import _, say
from dashboard.components.links import link
from dashboard.components.screen import shown_workers
from dashboard.components.text import as_html, show_text
from dashboard.views.roles.drawing import ink, show_legend
from dashboard.views.roles.quotes import View, show_messages
from engine.assessments import shown_role
from engine.casework.pupils import merge_alias
from engine.export.images import ink_on
from engine.roles.analysis import (
    Network,
    most_involved,
    reply_network,
)
from engine.roles.definitions import COLOURS, ROLES, TARGET
from engine.roles.figures import percent
from engine.roles.scenarios import cases_to_target, confirm_role, restore_roles, suggested_role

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
    rows, targets = view.scenario.analysis.messages, {one.person for one in view.scenario.targets.values()}
    if not targets:
        return _(
            "No participant stands out as the target, who may not have written here. Set one under People."
        )
    attacked = rows.attacked.value_counts().reindex(sorted(targets), fill_value=0)
    sentences = [
        (
            _("Target, set by a worker: {name}. Attacks aimed at them: {count}.")
            if view.scenario.named_in(person)
            else _("Likely target: {name}. Attacks aimed at them: {count}.")
        ).format(name=view.name(person), count=count)
        for person, count in attacked.nlargest(_MOST_TARGETS).items()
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
        theirs = (rows[["person", "at", "attacked"]] == person).any(axis=1)
        show_messages(view, rows[theirs], f"of-{person}")


def _shown(view: View, role: str) -> str:
    return shown_role(role, in_chat=view.words.in_chat)


def _offer_confirming(view: View, person: str) -> None:
    scenario = view.scenario
    row, mark = scenario.analysis.people.loc[person], scenario.marks.get(person)
    # In a chat several roles share a word, which stands for the person's own role if that is one of them.
    choices = {_shown(view, role): _shown(view, role) for role in ROLES} | {_shown(view, row.role): row.role}
    role = st.selectbox(
        _("Role"),
        choices.values(),
        index=list(choices.values()).index(row.role),
        format_func=view.words.name,
        key=view.key(f"role-of-{person}-{row.role}"),
    )
    is_named = bool(scenario.named_in(person))
    if role == TARGET and not is_named and (cases := cases_to_target(scenario, person)):
        template = _(
            "Confirming names them as the target of these cases, which are then graded again: {cases}."
        )
        show_text(
            template.format(cases=" · ".join(view.screen.plain(case.label) for case in cases)), "caption"
        )
    if is_named and not mark:
        status = _("Named as the target on the case's page. The model's suggestion: {role}.")
    elif mark and mark.confirmed:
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
        if mark or is_named:
            restoring = Action("restore-role", lambda: restore_roles(scenario, [person], who=worker()), on=on)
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
    present = {_shown(view, role) for role in network.people.role}
    show_legend([role for role in ROLES if role in present], view.words)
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
            "itemStyle": {
                "color": COLOURS[_shown(view, row.role)],
                "borderColor": "#8A8A8A",
                "borderWidth": 1,
            },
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
        "label": {
            "position": "right",
            "color": ink(),
            "textBorderColor": ink_on(ink()),
            "textBorderWidth": 3,
        },
        "labelLayout": {"hideOverlap": True},
        "emphasis": {"focus": "adjacency", "label": {"show": True}},
    }
    return {"tooltip": {"show": False}, "series": [series]}
