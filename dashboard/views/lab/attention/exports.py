"""The buttons that save a view as SVG, PNG or JSON."""

from functools import partial

import streamlit as st

from dashboard.components.download import offer_download
from dashboard.components.language import current_language
from engine.lab.explain.charts import MEDIA_TYPES, Export
from engine.lab.explain.inspect import TYPED
from engine.threads import Thread


def offer(export: Export, thread: Thread | None = None) -> None:
    """`thread` is the one that the view quotes."""
    case_ids = [thread.id] if thread and thread.id != TYPED else []
    with st.container(horizontal=True, gap="small"):
        for suffix, media_type in MEDIA_TYPES.items():
            offer_download(
                suffix.upper(),
                partial(export.file, suffix, current_language()),
                f"{export.stem}.{suffix}",
                media_type,
                to=["researcher"],
                log=("lab_export", lambda: case_ids),
            )
