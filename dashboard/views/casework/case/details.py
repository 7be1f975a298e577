"""Shows who took part in a case, the files that it came from, and who has seen it."""

from functools import partial

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.chips import meta, table
from dashboard.components.download import offer_download
from dashboard.components.fields import ask_page
from dashboard.components.language import _, local_time
from dashboard.components.links import link
from dashboard.components.screen import Screen, shown_workers
from dashboard.components.text import as_html
from dashboard.navigation import page_file
from dashboard.views.casework.pictures import show_kept_picture
from engine.casework.case import Case, cases_from, original_file
from engine.casework.people import conduct_in
from engine.casework.pictures import kept_pictures
from engine.workspace.audit import ACTION_NAMES, access_log

_PAGE = 25


def show_people(case: Case, screen: Screen) -> None:
    """Show a table of the participants, with what each wrote and received."""
    from engine.workspace.scenarios import confirmed_roles

    everyone, roles = conduct_in(case), confirmed_roles(case.summary.id)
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
            as_html(screen.phrase(roles[each.author])) if each.author in roles else "–",
        ]
        for each in everyone[page]
    ]
    place.html(table(headings, rows))
    st.caption(
        _("“Aimed at them” counts flagged messages that seem to be aimed at a person. It can be wrong.")
    )
    if scenario := case.summary.scenario:
        if preferences().pseudonymise:
            from engine.roles.scenarios import scenario_labels

            scenario = scenario_labels()[scenario]
        st.page_link(
            page_file("scenario"), label=_("Confirm or change roles"), query_params={"name": scenario}
        )
    else:
        st.caption(_("To confirm roles, first give this case a scenario under More."))


def show_sources(case: Case, screen: Screen) -> None:
    """List the files that the case came from, and offer those that are kept."""
    for index, source in enumerate(case.sources):
        with st.container(border=True, key=f"card-source-{index}"):
            added = _("Added {time}").format(time=local_time(source.added))
            st.html(
                f'<div class="up-text"><b>{screen.html(source.file)}</b></div>{meta(added, source.reader)}'
                f'<div class="up-text up-caption">SHA-256 {source.hash}</div>'
            )
            if kept_pictures([source]):
                show_kept_picture(case.summary.id, source)
            if source.kept:
                offer_download(
                    _("Download the original"),
                    partial(original_file, source.hash),
                    source.file,
                    help=None
                    if kept_pictures([source])
                    else _("As it was added, with real names and its other threads, but without media."),
                    to=["worker"],
                    log=("original", partial(cases_from, source.hash)),
                    key=f"original-{index}",
                )
            else:
                st.caption(
                    _(
                        "Only its hash is kept: it is a picture or a batch, or held other chats or a deleted case."
                    )
                )


_LISTED = 200


def show_accesses(case_id: str) -> None:
    """Show who has opened or exported a case, newest first."""
    shown = shown_workers()
    rows = (
        [local_time(access.at), as_html(shown(access.who)), as_html(_(ACTION_NAMES[access.action]))]
        for access in reversed(access_log(case_id)[-_LISTED:])
    )
    st.html(table([_("When"), _("Who"), _("What")], rows))
    st.caption(_("The latest {count} at most. `upstander access-log` lists them all.").format(count=_LISTED))
