"""The reply network. A click on a person shows what they wrote and what was aimed at them."""

from typing import Any

import streamlit as st

from dashboard.components.language import _
from dashboard.components.roles.drawing import ink, show_legend
from dashboard.components.roles.person import show_person
from dashboard.components.roles.quotes import View
from engine.roles.definitions import COLOURS, ROLES
from engine.roles.network import Network, reply_network

_LABELLED = 12


def show_network(view: View) -> None:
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
