"""The buttons that save a view as SVG, PNG or JSON. A file is made only when its button is clicked."""

from functools import partial

import streamlit as st

from dashboard.components.language import current_language
from engine.services.explanation_files import MEDIA_TYPES, Export


def offer(export: Export) -> None:
    with st.container(horizontal=True, gap="small"):
        for suffix, media_type in MEDIA_TYPES.items():
            st.download_button(
                suffix.upper(),
                partial(export.file, suffix, current_language()),
                f"{export.stem}.{suffix}",
                media_type,
                icon=":material/download:",
                on_click="ignore",
            )
