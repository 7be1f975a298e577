"""The case report and the inbox's export."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.download import offer_download
from dashboard.components.language import _, current_language, translator
from engine.casework.case import list_cases
from engine.casework.inbox import Filters
from engine.workspace.audit import Action
from engine.workspace.schema import CaseSummary

_LONG_CHAT = 1_000


def offer_report(case: CaseSummary) -> None:
    popover = st.popover(_("Report"), icon=":material/description:", key="report", on_change="rerun")
    if not popover.open:
        return
    from engine.casework.report.build import case_report
    from engine.privacy.pseudonyms import CAN_MISS

    with popover:
        hidden = st.toggle(_("Hide names in the report"), preferences().pseudonymise, key="report-hidden")
        also: list[str] = []
        if hidden:
            st.caption(_(CAN_MISS))
            also = st.multiselect(
                _("Also hide these names"),
                [],
                accept_new_options=True,
                placeholder=_("Type a name and press Enter"),
            )
        whole = case.message_count > _LONG_CHAT and st.toggle(_("The whole chat, not an excerpt"))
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


def offer_inbox_export(filters: Filters) -> None:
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
