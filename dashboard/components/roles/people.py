"""The participants, listed by what they did."""

import pandas as pd
import streamlit as st

from dashboard.components.language import _
from dashboard.components.roles.person import show_person
from dashboard.components.roles.quotes import View
from engine.roles.portraits import most_involved

_LISTED = 300


def show_people(view: View) -> None:
    people = view.scenario.analysis.people
    if people["name"].isna().all():
        st.info(_("These files name no authors, so there are no people to list."))
        return
    found = most_involved(people, st.text_input(_("Find a participant"), key=view.key("find")))
    if found.empty:
        st.info(_("Nobody has that name."))
        return
    listed = found.head(_LISTED)
    marks = view.scenario.marks
    confirmed = {person: view.words.name(mark.role) for person, mark in marks.items() if mark.confirmed}
    columns = {
        _("Participant"): listed.index.map(view.name),
        _("Messages"): listed.messages,
        _("Attacks made"): listed.attacks,
        _("Attacks received"): listed.attacked,
        _("Times they spoke up"): listed.defences,
        _("Confirmed role"): [confirmed.get(person, "") for person in listed.index],
    }
    st.dataframe(
        pd.DataFrame(columns).reset_index(drop=True), hide_index=True, height=min(38 + 35 * len(listed), 283)
    )
    if len(found) > _LISTED:
        template = _("Listed: the {shown} most involved of {count}. Search for anyone else.")
        st.caption(template.format(shown=_LISTED, count=f"{len(found):,}"))
    labels = view.labels(listed.index)
    person = st.selectbox(
        _("Review a participant"), labels, format_func=labels.__getitem__, key=view.key("person")
    )
    show_person(view, person)
