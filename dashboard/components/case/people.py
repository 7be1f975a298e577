"""Who took part: what each person did, and a role only where a worker has confirmed one."""

import streamlit as st

from dashboard.components.chips import table
from dashboard.components.fields import ask_page
from dashboard.components.language import _, say
from dashboard.components.links import link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.services.people import conduct_in
from engine.services.review import Review

_PAGE = 25


def show_people(case: Review, screen: Screen) -> None:
    from engine.services.scenarios import confirmed_roles

    everyone, roles = conduct_in(case.summary.id), confirmed_roles(case.summary.id)
    if not everyone:
        st.caption(_("This file doesn't say who wrote its messages."))
        return
    place = st.container()
    page = ask_page(len(everyone), _PAGE, key=f"people-{case.summary.id}")
    headings = [_("Person"), _("Messages"), _("Flagged"), _("Aimed at them"), _("Confirmed role")]
    rows = [
        [
            link(as_html(screen.name(each.author)), "person", id=case.people[each.author]),
            each.messages,
            each.flagged or "–",
            each.received or "–",
            as_html(say(roles[each.author])) if each.author in roles else "–",
        ]
        for each in everyone[page]
    ]
    place.html(table(headings, rows))
    st.caption(_("“Aimed at them” counts worrying messages that answer or name a person, so it misses some."))
    if scenario := case.summary.scenario:
        st.page_link("views/scenario.py", label=_("Confirm or change roles"), query_params={"name": scenario})
    else:
        st.caption(_("To confirm roles, first give this case a scenario under More."))
