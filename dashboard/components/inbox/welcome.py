"""What an empty workspace shows, and the note that goes with the demo."""

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.chips import meta
from dashboard.components.fields import progress_bar
from dashboard.components.language import _
from dashboard.components.links import go_to
from dashboard.components.promise import promise
from dashboard.components.text import as_html
from engine.phrases import N_
from engine.services.demo import demo_cases, load_demo, remove_demo

_INVENTED = N_("The demo's threads and people are invented: a language model wrote them. Some are abusive.")


def show_welcome() -> None:
    steps = [
        (_("Add threads"), _("Drop in chat exports or sheets, in Chinese, English, Japanese or Vietnamese.")),
        (_("Read the worst first"), _("Threads are ranked, with the words behind each grade highlighted.")),
        (_("You decide"), _("A grade only points you to a thread. Log your decision and print a report.")),
    ]
    cards = "".join(
        f'<div class="up-count up-person"><b>{number}</b><strong>{as_html(title)}</strong>{meta(text)}</div>'
        for number, (title, text) in enumerate(steps, 1)
    )
    st.html(f'<div class="up-welcome">{as_html(promise())}</div><div class="up-steps">{cards}</div>')
    with st.container(horizontal=True):
        if st.button(_("Add threads"), type="primary", icon=":material/upload_file:"):
            go_to("add")
        wanted = st.button(_("Try the demo"), icon=":material/play_circle:", key="demo")
    st.caption(_(_INVENTED))
    if wanted:
        load_demo(progress_bar(_("Reading and grading the demo…")))
        st.rerun()


def show_demo_note() -> None:
    if not demo_cases():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_(_INVENTED))
        if st.button(_("Remove the demo"), type="tertiary", icon=":material/delete:", key="remove-demo"):
            remove_demo(who=worker())
            st.rerun()
