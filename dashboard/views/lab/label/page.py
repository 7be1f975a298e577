"""Lets raters label a set's messages, shows how well they agree, and settles where they don't."""

import streamlit as st

from dashboard.views.lab.controls import show_refusal
from dashboard.views.lab.label.choosing import choose_rater, choose_set, is_sorted, show_new_set
from dashboard.views.lab.label.deck import show_deck
from dashboard.views.lab.label.results import show_results
from engine.errors import UpstanderError

st.title("Label", anchor=False)
row = st.container(horizontal=True, vertical_alignment="bottom")
chosen = choose_set(row)
if chosen is None:
    show_new_set()
else:
    rater = choose_rater(row, chosen)

    # Only the open tab is drawn, so nobody is sent the others' answers unasked.
    labelling, settling, results = st.tabs(
        ["Label", "Settle disagreements", "Agreement and use"],
        key=f"label-tab-{chosen.id}-{rater}",
        on_change="rerun",
    )
    try:
        with labelling:
            if labelling.open and is_sorted(chosen):
                show_deck(chosen.id, rater, settles=False)
        with settling:
            if settling.open:
                show_deck(chosen.id, rater, settles=True)
        with results:
            if results.open:
                show_results(chosen)
    except UpstanderError as error:
        show_refusal(error)
