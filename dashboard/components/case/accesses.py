"""Who has seen or taken a case."""

import streamlit as st

from dashboard.components.chips import table
from dashboard.components.language import _, local_time
from dashboard.components.text import as_html
from engine.services.access_log import ACTION_NAMES, access_log

_LISTED = 200


def show_accesses(case_id: str) -> None:
    rows = (
        [local_time(access.at), as_html(access.who), as_html(_(ACTION_NAMES[access.action]))]
        for access in reversed(access_log(case_id)[-_LISTED:])
    )
    st.html(table([_("When"), _("Who"), _("What")], rows))
    st.caption(_("The latest {count} at most. `upstander access-log` lists them all.").format(count=_LISTED))
