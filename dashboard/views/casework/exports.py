"""Offers a case's report and the inbox's export as downloads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.download import offer_download
from dashboard.components.language import _, current_language, translator
from dashboard.components.screen import Screen
from engine.casework.case import list_cases
from engine.casework.inbox import Filters
from engine.workspace.audit import Action
from engine.workspace.schema import CaseSummary

_LONG_CHAT = 1_000
_MOST_REVIEWED = 100


def offer_report(case: CaseSummary) -> None:
    """Show the menu that makes a case's report."""
    popover = st.popover(_("Report"), icon=":material/description:", key="report", on_change="rerun")
    if not popover.open:
        return
    from engine.casework.report.build import case_report
    from engine.privacy.pseudonyms import CAN_MISS

    with popover:
        hidden = st.toggle(_("Hide names in the report"), preferences().pseudonymise, key="report-hidden")
        whole = case.message_count > _LONG_CHAT and st.toggle(_("The whole chat, not an excerpt"))
        also: list[str] = []
        if hidden:
            also = _review_names(case, whole=whole) + st.multiselect(
                _("Also hide these names"),
                [],
                accept_new_options=True,
                placeholder=_("Type a name and press Enter"),
                key=f"also-hide-{case.id}",
                persist_state="session",
            )
            st.caption(_(CAN_MISS))
        make = partial(
            case_report,
            case.id,
            pseudonymise=hidden,
            also_hide=also,
            whole=whole,
            translate=translator(),
            language=current_language(),
        )
        action: Action = "pseudonymised_report" if hidden else "report"
        _buttons(make, f"case-{case.id}", {"pdf": "PDF", "html": "HTML"}, action, [case])


def _review_names(case: CaseSummary, *, whole: bool) -> list[str]:
    """List what still looks like a name in the report, and return what the worker has ticked to hide."""
    from engine.casework.report.build import names_to_review

    basis = case.id, case.revision, case.message_count, whole, current_language()
    if st.session_state.get("name-review", [None])[0] != basis:
        with st.spinner(_("Looking for names…")):
            st.session_state["name-review"] = (
                basis,
                names_to_review(case.id, whole=whole, translate=translator()),
            )
    possible = st.session_state["name-review"][1]
    if not possible:
        st.caption(_("Nothing else in this report looks like a name."))
        return []
    st.markdown(f"**{_('These still look like names. Tick those to hide.')}**")
    screen, ticked = Screen({}, replace(preferences(), pseudonymise=False)), []
    with st.container(height=240 if len(possible) > 4 else "content", border=False, gap="xsmall"):
        for one in possible[:_MOST_REVIEWED]:
            # A name is letters, or has a star for a masked one.
            label = one.name.replace("*", r"\*") + (f" ({one.uses})" if one.uses > 1 else "")
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                if st.checkbox(label, key=f"hide-{case.id}-{one.name}", persist_state="session", width=140):
                    ticked.append(one.name)
                context = screen.html(one.context, offensive=True)
                st.html(f'<q class="up-text up-caption" dir="auto">{context}</q>')
    if len(possible) > _MOST_REVIEWED:
        st.caption(_("Rarer words that aren't listed: {count}").format(count=len(possible) - _MOST_REVIEWED))
    return ticked


def offer_inbox_export(filters: Filters) -> None:
    """Show the menu that exports the cases that fit the filters."""
    popover = st.popover(_("Export"), icon=":material/download:", key="export", on_change="rerun")
    if not popover.open:
        return
    from engine.casework.report.build import export_inbox

    with popover:
        st.caption(_("Every case that fits the search and the filters."))
        hidden = st.toggle(_("Hide names in the export"), preferences().pseudonymise, key="export-hidden")
        cases = list_cases(filters)
        make = partial(export_inbox, cases, pseudonymise=hidden, translate=translator())
        _buttons(make, f"inbox-{date.today()}", {"xlsx": "Excel", "csv": "CSV"}, "inbox_export", cases)


def _buttons(
    make: Callable[[Any], bytes],
    stem: str,
    formats: dict[Any, str],
    action: Action,
    cases: Sequence[CaseSummary],
) -> None:
    from engine.casework.report.build import MEDIA_TYPES

    with st.container(horizontal=True):
        for suffix, name in formats.items():
            offer_download(
                name,
                partial(make, suffix),
                f"{stem}.{suffix}",
                MEDIA_TYPES[suffix],
                to=["worker"],
                log=(action, lambda: [case.id for case in cases]),
            )
