"""What does the model look at? Sentence and word attention, beside attribution."""

from pathlib import Path

import streamlit as st

from dashboard.components.attention.heat_map import show_probabilities, show_sentence_map
from dashboard.components.attention.source import choose_thread
from dashboard.components.attention.words import show_words
from dashboard.components.text import show_text
from engine.services import inspecting
from engine.services.scoring import explainable_models

PAGE_SIZE = 8

st.html(Path(__file__).parents[1] / "components/attention/styles.css")
st.title("Attention")

left, right = st.columns([4, 1], gap="medium")
model = right.selectbox("Model", explainable_models())
with left:
    thread, screen = choose_thread()
if not thread.messages:
    st.info("There is no message to read yet.")
    st.stop()

with st.spinner("Reading…"):
    result = inspecting.read_closely(thread, model)
if result.validity == "not_assessed":
    show_text(result.reasons[0].phrase, "warning")
    st.stop()
show_probabilities(result)

st.subheader("Sentences")
st.caption(
    "The weight that each sentence has in the grade. Squashing attention has no softmax, so each stands alone."
)
show_sentence_map(thread, result, screen)

st.subheader("Words")
with st.container(horizontal=True, vertical_alignment="bottom"):
    order = st.segmented_control(
        "Order", ["Most attended first", "As written"], default="Most attended first", required=True
    )
    pages = -(-len(thread.messages) // PAGE_SIZE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
positions = list(range(len(thread.messages))) if order == "As written" else inspecting.most_attended(result)
with st.spinner("Integrating gradients…"):
    explained = inspecting.explain(
        thread, result, positions[(page - 1) * PAGE_SIZE : page * PAGE_SIZE], model
    )
show_words(explained, screen)
st.caption(
    "“Moves the grade” is the fall in the expected grade, from 0 (none) to 3 (serious), without that message."
)
