"""The dashboard's entry script: what every page shares, then the page that was asked for."""

from pathlib import Path

import streamlit as st

from dashboard.components.language import _, use_language
from dashboard.components.links import follow_links
from dashboard.components.notices import errors_at, notify, show_notices
from dashboard.components.sidebar import show_worker_and_language
from dashboard.components.text import show_text
from engine.errors import UpstanderError
from engine.services.care import apply_retention
from engine.services.settings import preferences

HERE = Path(__file__).parent


def navigation() -> st.Page:
    listed = {
        _("Triage"): [
            ("inbox", _("Inbox"), "inbox", "visible"),
            ("case", _("Case"), "forum", "hidden"),
            ("person", _("Person"), "person", "hidden"),
            ("add", _("Add threads"), "upload_file", "visible"),
        ],
        _("Roles"): [
            ("scenario", _("Scenario"), "groups", "visible"),
            ("scenarios", _("Compare scenarios"), "compare_arrows", "visible"),
            ("present", _("Present"), "co_present", "visible"),
        ],
        _("Research"): [
            ("attention", _("Attention"), "highlight", "visible"),
            ("clustering", _("Clustering"), "scatter_plot", "visible"),
        ],
        _("Workspace"): [("settings", _("Settings"), "settings", "visible")],
    }
    return st.navigation(
        {
            section: [
                st.Page(
                    f"views/{name}.py",
                    title=title,
                    icon=f":material/{icon}:",
                    default=name == "inbox",
                    visibility=shown,
                )
                for name, title, icon, shown in pages
                if (HERE / f"views/{name}.py").exists()
            ]
            for section, pages in listed.items()
        },
        expanded=True,
    )


# Without an icon of our own, the browser fetches the page's Material icon from Google for its tab.
st.set_page_config(layout="wide", initial_sidebar_state=250, page_icon=HERE / "art/icon.svg")
st.logo(HERE / "art/logo.svg", icon_image=HERE / "art/icon.svg", size="large")
st.html(HERE / "components/styles.css")
try:
    use_language(preferences().language)
    page = navigation()
    show_worker_and_language()
    follow_links()
    if "tidied" not in st.session_state:
        st.session_state["tidied"] = True
        with errors_at("page"):
            if expired := apply_retention():
                notify("page", *expired.phrases, style="info")
    show_notices("page")
    page.run()
except UpstanderError as error:
    show_text(error.phrase, "error")
