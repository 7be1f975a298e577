"""The dashboard's entry script: what every page shares, then the page that was asked for."""

from pathlib import Path
from typing import Any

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


def view(name: str, title: str, icon: str, **options: Any) -> st.Page:
    return st.Page(f"views/{name}.py", title=title, icon=f":material/{icon}:", **options)


def navigation() -> st.Page:
    sections = {
        _("Triage"): [
            view("inbox", _("Inbox"), "inbox", default=True),
            view("case", _("Case"), "forum", visibility="hidden"),
            view("person", _("Person"), "person", visibility="hidden"),
            view("add", _("Add threads"), "upload_file"),
        ],
        _("Roles"): [
            view("scenario", _("Scenario"), "groups"),
            view("scenarios", _("Compare scenarios"), "compare_arrows"),
            view("present", _("Present"), "co_present"),
        ],
        _("Research"): [
            view("attention", _("Attention"), "highlight"),
            view("compare", _("Compare models"), "leaderboard"),
            view("train", _("Train"), "model_training"),
            view("text_lab", _("Text lab"), "science", url_path="text-lab"),
            view("clustering", _("Clustering"), "scatter_plot"),
        ],
        _("Workspace"): [view("settings", _("Settings"), "settings")],
    }
    return st.navigation(sections, expanded=True)


# Without an icon of our own, the browser fetches the page's Material icon from Google for its tab.
st.set_page_config(layout="wide", initial_sidebar_state=250, page_icon=HERE / "art/icon.svg")
st.logo(HERE / "art/logo.svg", icon_image=HERE / "art/icon.svg", size="large")
st.html(HERE / "components/styles.css")
try:
    use_language(preferences().language)
    page = navigation()
    about = _(
        "Upstander shows which chats and threads need you first, and why. Nothing leaves this computer."
    )
    # With an item of its own, the menu appears, and with it the choice of light or dark.
    st.set_page_config(menu_items={"About": about})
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
