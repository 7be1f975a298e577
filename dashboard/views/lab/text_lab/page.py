"""Shows how preprocessing and Vietnamese normalisation change text before it is classified."""

import streamlit as st

from dashboard.views.lab.text_lab.density import show_density
from dashboard.views.lab.text_lab.normalization import show_normalising

st.title("Text lab", anchor=False)
st.caption("What to do to text before classifying it: how to cut it up, and whether to mend its spelling.")
density, normalising = st.tabs(
    ["Feature density", "Vietnamese normalisation"], key="text-lab", on_change="rerun"
)
with density:
    if density.open:
        show_density()
with normalising:
    if normalising.open:
        show_normalising()
