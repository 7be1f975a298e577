"""Lists the cases in the order in which they need a worker."""

import streamlit as st

from dashboard.components.chips import section
from dashboard.components.keys import INBOX_KEYS, offer_keys
from dashboard.components.language import _
from dashboard.components.links import go_to
from dashboard.components.sidebar import show_screen_switches
from dashboard.navigation import end_page
from dashboard.views.casework.exports import offer_inbox_export
from dashboard.views.casework.imports import show_imports, unfinished_imports
from dashboard.views.casework.inbox.filters import ask_filters
from dashboard.views.casework.inbox.listing import (
    keep_ticks_within,
    show_bulk_actions,
    show_counts,
    show_demo_note,
    show_group,
    show_outdated_note,
    show_welcome,
)
from dashboard.views.casework.inbox.order import follow_order
from dashboard.views.casework.inbox.to_do import show_to_do
from dashboard.views.casework.person.finding import show_matching_pupils
from engine.casework.inbox import Filters, ReadingOrder, choices, inbox
from engine.workspace.schema import OPEN

# Imports are read first, so that one which ends just now is still seen, and draws the page again.
imports = unfinished_imports()
known = choices()
if not (known.languages or imports):
    st.title(_("Welcome to Upstander"), anchor=False)
    show_welcome()
    end_page()

show_screen_switches()
top = st.container(horizontal=True, vertical_alignment="center")
top.title(_("Inbox"), anchor=False)
show_imports(imports)
if not known.languages:
    end_page()

counts = st.container()
filters = ask_filters(known)
found = inbox(filters)
follow_order(ReadingOrder(filters, found.ids))
# Only someone who has narrowed the list can be looking for a case that was handled.
narrowed = filters != Filters(statuses=OPEN, mine=filters.mine)
first = found.first or (found.ids[0] if narrowed and found.ids else None)
with top:
    offer_keys(INBOX_KEYS)
    offer_inbox_export(filters)
    if st.button(_("Open the first case"), type="primary", shortcut="N", disabled=not first) and first:
        go_to("case", id=first)
with counts:
    show_counts(found, filters)

show_matching_pupils(filters.search)
keep_ticks_within(found.ids)
heading = section(_("Urgent"), _("Someone may be in danger. Read these now."), "urgent")
show_group("urgent", heading, found.urgent, filters, per_page=5)
show_to_do(found.to_do, filters)
heading = section(_("Ranked by concern"), _("A grade points you to a thread. You decide."))
show_group("ranked", heading, found.ranked, filters, per_page=15)
heading = section(
    _("Not assessed"), _("The model can't read these, which doesn't make them safe."), "not_assessed"
)
show_group("not-assessed", heading, found.not_assessed, filters, per_page=5)
if not (narrowed or found.waiting):
    st.success(_("No case is waiting for a decision."), icon=":material/inbox:")
elif not (found.ids or found.to_do):
    st.info(_("No case fits this search and these filters."), icon=":material/inbox:")
heading = section(_("Already decided"), _("New danger brings a case back to the top."))
show_group("handled", heading, found.handled, filters, per_page=5 if found.waiting else 15)

show_demo_note()
show_bulk_actions(filters, known, len(found.ids))
# Last, so that the lists never wait for the model's card.
with counts:
    show_outdated_note()
