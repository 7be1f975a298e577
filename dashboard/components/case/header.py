"""The top of the page: stepping through the queue, the case's name, and the questions that come first."""

import streamlit as st

from dashboard.components import chips
from dashboard.components.account import worker
from dashboard.components.case.manage import show_manage_menu
from dashboard.components.case_exports import offer_report
from dashboard.components.chips import meta
from dashboard.components.inbox.filters import last_filters
from dashboard.components.keys import CASE_KEYS, offer_keys
from dashboard.components.language import _, language_name, local_time
from dashboard.components.links import go_to, link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.services.inbox import neighbour
from engine.services.review import Review
from engine.workspace.records import CaseSummary

_PLATFORMS = {name.lower(): name for name in ("PTT", "LINE", "WhatsApp", "WeChat", "YouTube")}


def show_toolbar(case: CaseSummary) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if st.button(_("Inbox"), icon=":material/arrow_back:", type="tertiary", shortcut="I"):
            go_to("inbox")
        st.space("stretch")
        offer_keys(CASE_KEYS)
        offer_report(case)
        show_manage_menu(case)
        previous = st.button(_("Previous"), shortcut="P", key="previous")
        following = st.button(_("Next case"), shortcut="N", key="next")
    if previous or following:
        if other := neighbour(case.id, last_filters(), -1 if previous else 1):
            go_to("case", id=other)
        go_to("inbox")


def show_title(case: CaseSummary, screen: Screen) -> None:
    facts = meta(
        case.platform and _PLATFORMS.get(case.platform, case.platform.title()),
        language_name(case.language) if case.language != "und" else None,
        _("Messages: {count}").format(count=f"{case.message_count:,}"),
        _("First seen {time}").format(time=local_time(case.first_seen)),
        _("Case {id}").format(id=case.id),
    )
    st.html(
        f'<h1 class="up-title" dir="auto" data-case="{case.id}">{screen.html(case.label)}</h1>'
        '<div class="up-row">'
        f"{chips.grade_chips(case)}{chips.status_chip(case)}{chips.demo_chip(case)}{facts}</div>"
    )


def ask_about_twin(case: Review) -> None:
    if case.twin is None:
        return
    from engine.services.rescoring import keep_apart, merge_with_twin

    question = _("Is this the same conversation as an earlier case? Lines that they share: {count}.")
    other = link(as_html(_("Open the earlier case")), "case", id=case.twin.case_id)
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="card-twin"):
        st.html(f"{as_html(question.format(count=case.twin.shared))} {other}")
        if st.button(_("Yes, merge them"), key="merge"):
            with st.spinner(_("Merging and grading again…")):
                merged = merge_with_twin(case.summary.id, who=worker())
            go_to("case", id=merged)
        st.button(_("No, keep them apart"), on_click=keep_apart, args=[case.summary.id], key="keep-apart")
