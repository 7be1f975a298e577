"""The case report and the inbox's export. Each is made only when its button is clicked."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from dashboard.components.language import _, current_language, translator
from engine.services.cases import list_cases
from engine.services.settings import preferences
from engine.workspace.queue import Filters
from engine.workspace.records import CaseSummary

_LONG_CHAT = 1_000


def offer_report(case: CaseSummary) -> None:
    popover = st.popover(_("Report"), icon=":material/description:", key="report", on_change="rerun")
    if not popover.open:
        return
    from engine.reports.pseudonyms import CAN_MISS
    from engine.services.reporting import case_report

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
        _buttons(make, f"case-{case.id}", {"pdf": "PDF", "html": "HTML"})


def offer_inbox_export(filters: Filters) -> None:
    popover = st.popover(_("Export"), icon=":material/download:", key="export", on_change="rerun")
    if not popover.open:
        return
    from engine.services.reporting import export_inbox

    with popover:
        st.caption(_("Every case that fits the search and the filters."))
        hidden = st.toggle(_("Hide names in the export"), preferences().pseudonymise, key="export-hidden")
        make = partial(export_inbox, list_cases(filters), pseudonymise=hidden, translate=translator())
        _buttons(make, f"inbox-{date.today()}", {"xlsx": "Excel", "csv": "CSV"})


def _buttons(make: Callable[[Any], bytes], stem: str, formats: dict[Any, str]) -> None:
    from engine.services.reporting import MEDIA_TYPES

    with st.container(horizontal=True):
        for suffix, name in formats.items():
            st.download_button(
                name,
                partial(make, suffix),
                f"{stem}.{suffix}",
                MEDIA_TYPES[suffix],
                icon=":material/download:",
                on_click="ignore",
            )
