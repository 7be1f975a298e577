"""Shows how many clusters a scenario or a table has, and which method finds them best."""

import streamlit as st

from dashboard.views.lab.clustering.sections import choose_source, show_comparison, show_elbow
from dashboard.views.lab.controls import show_refusal
from engine.errors import UpstanderError
from engine.lab.clustering.compare import COMPARED_ROWS

st.title("Clustering", anchor=False)
st.caption("DEK, which finds the roles, beside seven other methods for tables of numbers and categories.")
try:
    source = choose_source()
except UpstanderError as error:
    show_refusal(error)
    source = None
if source is None:
    st.stop()

table = source.table
summary = f"Rows: {len(table):,} · Columns: {table.frame.shape[1]} · Categorical: {len(table.categorical)}"
with st.expander(summary):
    st.dataframe(table.frame.head(100))
if table.different_rows < 3:
    st.info("There are fewer than three different rows, so there is nothing to cluster.")
    st.stop()
if len(table) > COMPARED_ROWS:
    st.info(f"This page uses a random sample of {COMPARED_ROWS:,} rows. `upstander cluster` labels them all.")

suggested = show_elbow(source)
show_comparison(source, suggested)
