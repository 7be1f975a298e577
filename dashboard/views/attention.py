"""What does the model look at, and does that account for its grade?"""

from pathlib import Path

import streamlit as st

from dashboard.components.attention.heads import show_heads
from dashboard.components.attention.side_by_side import show_side_by_side
from dashboard.components.attention.source import choose_thread
from dashboard.components.attention.what_if import show_what_if
from dashboard.components.attention.whole_set import show_whole_set

st.html(Path(__file__).parents[1] / "components/attention/styles.css")
st.title("Attention", anchor=False)

words, what_if, heads, whole_set = st.tabs(
    ["Side by side", "What if", "Layers and heads", "A whole set"], key="attention-tab", on_change="rerun"
)
for tab, show in ((words, show_side_by_side), (what_if, show_what_if), (heads, show_heads)):
    if tab.open:
        with tab:
            show(*choose_thread())
if whole_set.open:
    with whole_set:
        show_whole_set()
