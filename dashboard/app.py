"""Runs on every visit: it checks who is there, draws what all pages share, then runs the page asked for."""

from pathlib import Path

import streamlit as st

from dashboard.components.account import arrive_at, current_account, permitted, preferences
from dashboard.components.actions import drop_double_clicks, finish_actions
from dashboard.components.keys import listen_for_keys
from dashboard.components.language import use_language
from dashboard.components.links import follow_links
from dashboard.components.notices import errors_at, notify, show_notices
from dashboard.components.promise import promise
from dashboard.components.sidebar import show_account_and_language
from dashboard.components.sign_in import show_sign_in
from dashboard.components.streamlit_words import translate_streamlit
from dashboard.components.text import show_text
from dashboard.components.unsaved import keep_unsaved_text
from dashboard.navigation import PageEnded, end_page, first_page, kinds_for, navigation
from dashboard.revocation import check_clicks_against
from engine.casework.retention import apply_retention
from engine.errors import UpstanderError

HERE = Path(__file__).parent

# Without an icon of our own, the browser fetches the page's Material icon from Google for its tab.
st.set_page_config(layout="wide", initial_sidebar_state=250, page_icon=HERE / "art/icon.svg")
st.logo(HERE / "art/logo.svg", icon_image=HERE / "art/icon.svg", size="large")
st.html(HERE / "components/styles.css")
try:
    account = current_account()
    check_clicks_against(account)
    use_language(preferences().language)
    translate_streamlit()
    page = navigation(account)
    finish_actions("page")
    if account is None or not account.kinds:
        show_sign_in(account)
        end_page()
    # With an item of its own, the menu appears, and with it the choice of light or dark.
    st.set_page_config(menu_items={"About": promise()})
    show_account_and_language(account)
    follow_links()
    listen_for_keys()
    drop_double_clicks()
    keep_unsaved_text()
    if not page.url_path and "worker" not in account.kinds:
        st.switch_page(first_page(account))
    permitted(account, kinds_for(page))
    arrive_at((page.url_path, st.query_params.get("id")))
    if "tidied" not in st.session_state and "worker" in account.kinds:
        st.session_state["tidied"] = True
        with errors_at("page"):
            if expired := apply_retention():
                notify("page", *expired.phrases, style="info")
    show_notices("page")
    page.run()
except PageEnded:
    pass
except UpstanderError as error:
    show_text(error.phrase, "error")
