"""What does the model look at, and does that account for its grade?"""

from pathlib import Path

import streamlit as st

from dashboard.views.lab.attention.explanations import show_side_by_side
from dashboard.views.lab.attention.probes import show_heads, show_whole_set
from dashboard.views.lab.attention.source import choose_excerpt
from dashboard.views.lab.attention.what_if import show_what_if

st.html(Path(__file__).with_name("styles.css"))
st.title("Attention", anchor=False)

words, what_if, heads, whole_set = st.tabs(
    ["Side by side", "What if", "Layers and heads", "A whole set"], key="attention-tab", on_change="rerun"
)
for tab, show in ((words, show_side_by_side), (what_if, show_what_if), (heads, show_heads)):
    if tab.open:
        with tab:
            show(*choose_excerpt())
if whole_set.open:
    with whole_set:
        show_whole_set()
