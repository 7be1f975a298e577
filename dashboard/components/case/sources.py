"""The files that a case came from."""

from functools import partial

import streamlit as st

from dashboard.components.chips import meta
from dashboard.components.download import offer_download
from dashboard.components.language import _, local_time
from dashboard.components.screen import Screen
from engine.services.cases import cases_from, original_file
from engine.services.review import Review


def show_sources(case: Review, screen: Screen) -> None:
    for index, source in enumerate(case.sources):
        with st.container(border=True, key=f"card-source-{index}"):
            added = _("Added {time}").format(time=local_time(source.added))
            st.html(
                f'<div class="up-text"><b>{screen.html(source.file)}</b></div>{meta(added, source.reader)}'
                f'<div class="up-text up-caption">SHA-256 {source.hash}</div>'
            )
            if source.kept:
                offer_download(
                    _("Download the original"),
                    partial(original_file, source.hash),
                    source.file,
                    help=_("As it was added, with real names and its other threads, but without media."),
                    to=["worker"],
                    log=("original", partial(cases_from, source.hash)),
                    key=f"original-{index}",
                )
            else:
                st.caption(
                    _("Only its hash is kept: it is a picture, came from a batch, or held a deleted case.")
                )
