"""Key events that people add, with the role mix before and after each."""

import streamlit as st

from dashboard.components.chips import section
from dashboard.components.language import _
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.roles.choosing import names_help
from dashboard.components.roles.drawing import show_figure
from dashboard.components.roles.quotes import View
from engine.roles.events import KeyEvent
from engine.roles.figures import exact_figure
from engine.roles.timeline import before_and_after, message_times
from engine.services.scenarios import add_key_event, remove_key_event


def show_events(view: View) -> None:
    times = message_times(view.scenario.analysis)
    if times.empty:
        st.info(_("The messages have no times, so there is no before and after."))
        return
    st.caption(
        _("Add a turning point, such as a teacher stepping in, to compare who was active before and after.")
    )
    for number, event in enumerate(view.scenario.events, 1):
        with st.container(border=True, key=f"card-event-{number}"):
            _show_event(view, event, number)
    with st.form(view.key("event"), clear_on_submit=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label = st.text_input(_("What happened"), help=names_help())
            middle = times.median().floor("h").to_pydatetime()
            time = st.datetime_input(_("When"), middle, format="YYYY-MM-DD", step=60, width=260)
            added = st.form_submit_button(_("Add event"))
        if added and time:
            with errors_at("events"):
                add_key_event(view.scenario.name, time, label)
                st.rerun()
    show_notices("events")


def _show_event(view: View, event: KeyEvent, number: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(section(f"{number}: {view.screen.plain(event.label)}", f"{event.time:%Y-%m-%d %H:%M}"))
        st.button(
            _("Remove"), key=f"remove-{number}", on_click=remove_key_event, args=(view.scenario.name, event)
        )
    counts = before_and_after(view.scenario.analysis, event.time)
    counts["category"] = counts.after.map({False: _("Before"), True: _("After")})
    if counts.after.nunique() == 1:
        st.info(_("Every message is on one side of this event."))
    else:
        show_figure(
            exact_figure("rows", counts, view.words), view.words, alt=_("Roles before and after the event")
        )
