"""Getting threads in, from whatever a worker was handed."""

import streamlit as st

from dashboard.components.add.files import add_files
from dashboard.components.add.saving import show_imports
from dashboard.components.add.transcript import add_transcript
from dashboard.components.language import _

st.title(_("Add threads"), anchor=False)
st.caption(_("Everything stays on this computer, and nothing is saved until you add it."))
show_imports()
files, transcript = st.tabs([_("Files"), _("Pasted text and screenshots")])
with files:
    add_files()
with transcript:
    add_transcript()
