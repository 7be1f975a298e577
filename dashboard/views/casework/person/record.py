"""Shows who a pupil is: their names and accounts, the worker's summary, and what is still to be done."""

from collections import defaultdict
from functools import partial

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action, key_for
from dashboard.components.chips import chip, cue_chips, meta, section, status_chip
from dashboard.components.language import _, say
from dashboard.components.links import link
from dashboard.components.screen import shown_workers
from dashboard.components.text import as_html, show_text
from dashboard.views.casework.person.finding import pupil_html
from dashboard.views.casework.screens import CaseScreens
from engine.assessments import CUES
from engine.casework import pupils
from engine.casework.naming import split_code_names
from engine.casework.platforms import platform_name
from engine.casework.pupils import PupilRecord
from engine.workspace.cases import Appearance

_MOST_ACCOUNTS, _CASES_NAMED, _MOST_ACTIONS, _NAMES_SHOWN = 20, 5, 10, 12


def show_name(record: PupilRecord, screens: CaseScreens) -> None:
    """Show the pupil's names, with counts of their cases and worrying messages."""
    name = screens.name_of(record)
    known = [] if screens.chosen.pseudonymise else pupils.names_of([record.person])[record.person]
    others = [one for one in known if one != name][:_NAMES_SHOWN]
    found = {cue for _id, one in record.concerns("received", "wrote", "near") for cue in one.score.cues or ()}
    signs = (
        meta(_("Possible warning signs")) + cue_chips(cue for cue in CUES if cue in found) if found else ""
    )
    counts = meta(
        _("Cases: {count}").format(count=len(record.case_ids)),
        _("Aimed at them: {count}").format(count=record.received),
        _("Worrying messages that they wrote: {count}").format(count=len(record.concerns("wrote"))),
        say(record.extent) if record.extent else None,
    )
    also = (
        f"<div>{meta(_('Also known as: {names}').format(names=' · '.join(others)))}</div>" if others else ""
    )
    st.html(
        f'<h1 class="up-title" dir="auto">{as_html(name)}</h1>{also}{counts}<div class="up-row">{signs}</div>'
    )


def show_plan(record: PupilRecord, screens: CaseScreens) -> None:
    """Show the worker's summary, and the actions that are open in the pupil's cases."""
    actions = pupils.open_actions(record)
    if not (record.summary or actions):
        return
    typed, called = (
        screens.typed([record.summary, *(one.what for one in actions[:_MOST_ACTIONS])]),
        shown_workers(),
    )
    with st.container(border=True, key="card-plan"):
        if record.summary:
            st.html(section(_("Worker's summary")))
            show_text(typed.plain(record.summary))
        if actions:
            rows = "".join(
                f'<div class="up-event">{link(typed.html(one.what), "case", id=one.case_id)}<div class="up-row">'
                f"{meta(called(one.who), one.due.isoformat())}{chip(_('Overdue'), 'serious') if one.overdue else ''}"
                "</div></div>"
                for one in actions[:_MOST_ACTIONS]
            )
            st.html(section(_("Still to do"), _more(len(actions) - _MOST_ACTIONS)) + rows)


def _more(count: int) -> str:
    return _("Not listed: {count}").format(count=count) if count > 0 else ""


def show_accounts(record: PupilRecord, screens: CaseScreens) -> None:
    """List the pupil's accounts with their latest cases, and offer to separate one or to add another."""
    accounts = defaultdict[int, list[Appearance]](list)
    for each in record.appearances:
        accounts[each.account_id].append(each)
    listed = list(accounts.values())[-_MOST_ACCOUNTS:]
    cases = screens.load(each.case_id for own in listed for each in own[-_CASES_NAMED:]).cases
    typed = screens.typed(text for case in cases.values() for text in (case.label, case.platform or ""))
    with st.container(border=True, key="card-accounts"):
        st.html(section(_("Where they appear"), _more(len(accounts) - len(listed))))
        for own in listed:
            latest = own[-1]
            name = as_html(screens.screen(latest.case_id).name(latest.author))
            about = meta(
                platform_name(cases[latest.case_id].platform, typed.plain), _more(len(own) - _CASES_NAMED)
            )
            links = "".join(
                f'<div class="up-row">{link(typed.html(case.label, most=60), "case", id=case.id)}'
                f"{status_chip(case)}</div>"
                for case in (cases[each.case_id] for each in own[-_CASES_NAMED:])
            )
            with st.container(gap="xsmall"):
                st.html(f'<b class="up-text">{name}</b> {about}{links}')
                if len(accounts) > 1:
                    separate = partial(_separate, latest.account_id)
                    Action("separate", separate, on=latest.account_id).button(
                        _("Not the same person"), size="small"
                    )
        if screens.chosen.pseudonymise:
            st.caption(_("Switch off “Hide names” to merge."))
        else:
            _offer_aliases(record.person)
        st.caption(_("Equal names in two files count as two people until you say that they are one."))


def _separate(account_id: int) -> None:
    pupils.separate_account(account_id, who=worker())


def _merge(alias: str, person: str) -> None:
    pupils.merge_alias(alias, person, who=worker())
    st.session_state["alias"] = ""


def _offer_aliases(person: str) -> None:
    name = st.text_input(_("Find another account by name"), key="alias", icon=":material/search:").strip()
    others = [each for each in pupils.find_pupils(name) if each.person != person]
    for other in others:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(pupil_html(other))
            pair = other.person, person
            Action("alias", partial(_merge, *pair), on=pair).button(_("Same person"), size="small")
    if name and not others:
        st.caption(_("Nobody else has that name."))


def show_names(record: PupilRecord, screens: CaseScreens) -> None:
    """Offer to give the record the pupil's real name and their nicknames."""
    if screens.chosen.pseudonymise:
        return
    key = key_for("names", (record.person, record.typed_names))

    def save() -> None:
        pupils.set_names(
            record.person, split_code_names(st.session_state[key]), who=worker(), seen=record.typed_names
        )

    with st.container(border=True, key="card-aliases"), st.form("names", border=False):
        st.html(section(_("Other names")))
        st.text_input(
            _("Full name first, then nicknames, with commas between"), ", ".join(record.typed_names), key=key
        )
        Action("names", save, on=record.person, saves_typing=True).submit_button(_("Save names"))
