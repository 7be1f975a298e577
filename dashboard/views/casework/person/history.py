"""Shows one person's cases and messages. `screens` are by case id."""

from collections.abc import Mapping
from functools import partial
from itertools import groupby

import streamlit as st

from dashboard.components.actions import Action
from dashboard.components.chips import meta, section
from dashboard.components.fields import ask_page
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from dashboard.views.casework.messages import divider, message_html
from engine.casework.people import Incident, Timeline, find_people, merge_alias, separate_account

_PAGE = 50
_CASES_NAMED = 10

Screens = Mapping[str, Screen]


def show_name(person: Timeline, screens: Screens) -> None:
    """Show the person's name, with counts of their cases and worrying messages."""
    first = person.appearances[0]
    wrote = sum(incident.wrote for incident in person.incidents)
    counts = meta(
        _("Cases: {count}").format(count=len(person.cases)),
        _("Worrying messages that they wrote: {count}").format(count=wrote),
        _("Aimed at them: {count}").format(count=person.received),
    )
    st.html(
        f'<h1 class="up-title" dir="auto">{as_html(screens[first.case_id].name(first.author))}</h1>{counts}'
    )


def show_incidents(person: Timeline, screens: Screens) -> None:
    """Show the worrying messages that the person wrote or received, by case and day."""
    st.html(section(_("Timeline"), _("Worrying messages by or at this person, oldest first.")))
    if not person.incidents:
        st.caption(_("Nothing was flagged. The model misses some abuse, and often whom it is aimed at."))
        return
    place = st.container()
    page = ask_page(len(person.incidents), _PAGE)
    body = ""
    for (case_id, day), run in groupby(person.incidents[page], _occasion):
        screen = screens[case_id]
        body += divider(" · ".join(filter(None, [day, screen.plain(person.cases[case_id].label)])))
        body += "".join(_incident(incident, screen) for incident in run)
    place.html(f'<div class="up-conversation">{body}</div>')


def show_accounts(person: Timeline, screens: Screens, *, may_merge: bool) -> None:
    """List the person's accounts, and offer to separate one or to add another."""
    accounts = {each.account_id: each for each in reversed(person.appearances)}
    with st.container(border=True, key="card-accounts"):
        st.html(section(_("Where they appear")))
        for account_id, account in reversed(accounts.items()):
            case_ids = [each.case_id for each in person.appearances if each.account_id == account_id]
            links = "".join(
                link(screens[id].html(person.cases[id].label), "case", style="up-clip", id=id)
                for id in case_ids[-_CASES_NAMED:]
            )
            with st.container(horizontal=True):
                st.html(
                    f'<b class="up-text">{as_html(screens[account.case_id].name(account.author))}</b>{links}'
                )
                if len(accounts) > 1:
                    separating = Action("separate", partial(separate_account, account_id), on=account_id)
                    separating.button(_("Not the same person"), size="small")
    with st.container(border=True, key="card-aliases"):
        st.html(section(_("Other names")))
        st.caption(_("Equal names in two files count as two people until you say that they are one."))
        if may_merge:
            _offer_aliases(person.appearances[0].person)
        else:
            st.caption(_("Switch off “Hide names” to merge."))


def _offer_aliases(person: str) -> None:
    name = st.text_input(_("Find another account by name"), key="alias").strip()
    others = [(each, case) for each, case in find_people(name) if each.person != person] if name else []
    for other, case in others:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(
                f'<b class="up-text">{as_html(other.name)}</b><div class="up-clip">{meta(case.label)}</div>'
            )
            pair = other.person, person
            Action("alias", partial(merge_alias, *pair), on=pair).button(_("Same person"), size="small")
    if name and not others:
        st.caption(_("Nobody else has that name."))


def _occasion(incident: Incident) -> tuple[str, str | None]:
    time = incident.line.message.time
    return incident.case_id, time.date().isoformat() if time else None


def _incident(incident: Incident, screen: Screen) -> str:
    message = incident.line.message
    author = f'<span class="up-author">{as_html(screen.name(message.author))}</span>'
    context = link(as_html(_("Show in context")), "case", id=incident.case_id, message=message.id)
    return message_html(incident.line, screen, author=author, actions=context)
