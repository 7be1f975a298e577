"""Which thread first?"""

import streamlit as st

from dashboard.components.language import _
from engine.services.cases import list_cases

st.title(_("Inbox"))
st.dataframe([{"id": case.id, "title": case.title} for case in list_cases()])
