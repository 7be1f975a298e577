"""Shows how many clusters a scenario or a table has, and which method finds them best."""

import streamlit as st

from dashboard.views.lab.clustering.sections import choose_source, show_comparison, show_elbow, show_rows
from dashboard.views.lab.controls import show_refusal
from engine.errors import UpstanderError

st.title("Clustering", anchor=False)
st.caption("DEK, which finds the roles, beside seven other methods for tables of numbers and categories.")
try:
    source = choose_source()
except UpstanderError as error:
    show_refusal(error)
    source = None
# The page never calls `st.stop`, after which Streamlit would go on using a hidden field's file without showing it.
if source and show_rows(source.table):
    suggested = show_elbow(source)
    show_comparison(source, suggested)
