"""The Text lab's tab for Vietnamese normalisation."""

from pathlib import Path

import streamlit as st

from dashboard.components.normalising.before_after import show_before_after
from dashboard.components.normalising.rated import show_rated_file, show_training_runs
from dashboard.components.text import show_text
from engine.errors import UpstanderError
from engine.services.normaliser_jobs import trained_normalisers


def show_normalising() -> None:
    st.html(Path(__file__).with_name("styles.css"))
    st.caption(
        "Puts chat Vietnamese into standard spelling. Names, links, emoji, punctuation and other languages stay as "
        "they are. A reading is a guess, and the original stays the evidence."
    )
    folders = trained_normalisers()
    name = st.selectbox("Normaliser", folders, width=320)
    for title, show in (("Before and after", show_before_after), ("Your own rated lines", show_rated_file)):
        st.subheader(title, anchor=False)
        try:
            show(folders[name])
        except UpstanderError as error:
            show_text(error.phrase, "error")
    show_training_runs()
