"""How the organisation works: whom it calls, how soon it answers, how long it keeps."""

import streamlit as st

from dashboard.components.case.cues import usual_checklist
from dashboard.components.language import _
from dashboard.components.notices import notify
from engine.services import care
from engine.services.settings import set_setting
from engine.workspace.settings import Preferences

_MOST_HOURS = 24 * 365
_MOST_DAYS = 365 * 100


def ask_urgent_steps(chosen: Preferences) -> None:
    with st.form("urgent", border=False):
        hint = _("Your safeguarding lead, a helpline, the police: one a line.")
        contacts = st.text_area(_("Who to call"), chosen.contacts, placeholder=hint, key="contacts")
        steps = chosen.checklist or usual_checklist()
        checklist = st.text_area(_("What to do, one step a line"), steps, height=130, key="checklist")
        if st.form_submit_button(_("Save"), key="save-urgent"):
            set_setting("contacts", contacts.strip())
            # The usual list is left unset, so that it keeps following the interface's language.
            set_setting("checklist", "" if checklist == usual_checklist() else checklist.strip())
            st.toast(_("Saved."))


def ask_deadlines(chosen: Preferences) -> None:
    with st.form("deadlines", border=False):
        left, right = st.columns(2)
        urgent = left.number_input(_("Hours for urgent cases"), 1, _MOST_HOURS, chosen.urgent_deadline_hours)
        other = right.number_input(_("Hours for other cases"), 1, _MOST_HOURS, chosen.deadline_hours)
        if st.form_submit_button(_("Save"), key="save-deadlines"):
            set_setting("urgent_deadline_hours", urgent)
            set_setting("deadline_hours", other)
            st.toast(_("Saved."))


def ask_retention(chosen: Preferences) -> None:
    on = st.toggle(_("Delete finished cases after a time"), chosen.retention_days is not None, key="retain")
    days = None
    if on:
        days = st.number_input(
            _("Days since the last change"), 1, _MOST_DAYS, chosen.retention_days or 365, key="days"
        )
    if days == chosen.retention_days:
        return
    if count := care.expiring(days):
        st.warning(_("Cases that saving this deletes at once, for good: {count}.").format(count=count))
    if st.button(_("Save"), key="save-retention"):
        set_setting("retention_days", days)
        if deleted := care.apply_retention():
            notify("page", *deleted.phrases, style="info")
        st.toast(_("Saved."))
        st.rerun()
