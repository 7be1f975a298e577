"""Shows the Add threads page, which takes files, pasted text and screenshots."""

import streamlit as st

from dashboard.components.language import _
from dashboard.components.promise import where_data_stays
from dashboard.views.casework.add.files import add_files
from dashboard.views.casework.add.transcript import add_transcript
from dashboard.views.casework.imports import show_imports

st.title(_("Add threads"), anchor=False)
st.caption(f"{where_data_stays()} {_('A file is saved only when you add it.')}")
show_imports()
files, transcript = st.tabs([_("Files"), _("Pasted text and screenshots")])
with files:
    add_files()
with transcript:
    add_transcript()
