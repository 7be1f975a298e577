"""Shows the Add threads page, which takes files, pasted text and screenshots."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.language import _
from dashboard.components.promise import where_data_stays
from dashboard.views.casework.add.files import add_files
from dashboard.views.casework.add.transcript import add_transcript, take_screenshots
from dashboard.views.casework.imports import show_imports, unfinished_imports
from engine.casework.importing import expect_import

st.title(_("Add threads"), anchor=False)
st.caption(f"{where_data_stays()} {_('A file is saved only when you add it.')}")
show_imports(unfinished_imports())
names = [_("Files"), _("Pasted text and screenshots")]


def take_pictures(pictures: Sequence[UploadedFile], are_all: bool) -> None:
    """Pass the screenshots among the dropped files to the other tab, and open it if nothing else was dropped."""
    take_screenshots(pictures)
    if are_all:
        st.session_state["add-tab"] = names[1]


files, transcript = st.tabs(names, key="add-tab", on_change="rerun")
with files:
    add_files(take_pictures)
with transcript:
    add_transcript()
expect_import()
