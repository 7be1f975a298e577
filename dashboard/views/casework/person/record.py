"""Shows who a pupil is: their names and accounts, the worker's summary, and what is still to be done."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import streamlit as st

from dashboard.components.account import log_view, worker
from dashboard.components.actions import Action, key_for
from dashboard.components.chips import chip, meta, section, status_chip
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.screen import Screen, shown_workers
from dashboard.components.text import as_html, show_text
from dashboard.views.casework.person.finding import pupil_html
from engine.casework import pupils
from engine.casework.naming import split_code_names
from engine.casework.pupils import PupilRecord
from engine.workspace.cases import Appearance
from engine.workspace.settings import Preferences

_MOST_ACCOUNTS, _CASES_NAMED, _MOST_ACTIONS, _NAMES_SHOWN = 20, 5, 10, 12


class RecordView:
    """Holds a record with the worker's preferences. Only the cases that are shown are loaded, and logged as seen."""

    def __init__(self, record: PupilRecord, chosen: Preferences) -> None:
        self.record, self.chosen = record, chosen
        self._screens: dict[str, Screen] = {}

    def load(self, case_ids: Iterable[str], positions: Iterable[tuple[str, int]] = ()) -> pupils.Setting:
        """Load some cases and messages in order to show them."""
        setting = pupils.setting_of(case_ids, positions)
        log_view(setting.cases, "quotations")
        for case_id in setting.names.keys() - self._screens.keys():
            self._screens[case_id] = Screen(setting.names[case_id], self.chosen)
        return setting

    def screen(self, case_id: str) -> Screen:
        """Return the screen for the messages and people of a case that was loaded."""
        return self._screens[case_id]

    def typed(self, texts: Iterable[str]) -> Screen:
        """Return the screen for these titles and notes, which may name people of any case."""
        return Screen({}, self.chosen, typed=list(texts))


def show_name(view: RecordView) -> None:
    """Show the pupil's names, with counts of their cases and worrying messages."""
    record, first = view.record, view.record.appearances[0]
    if view.chosen.pseudonymise:
        view.load([first.case_id])
        name, others = view.screen(first.case_id).name(first.author), []
    else:
        name, *others = pupils.names_of([record.person])[record.person][:_NAMES_SHOWN]
    counts = meta(
        _("Cases: {count}").format(count=len(record.case_ids)),
        _("Aimed at them: {count}").format(count=record.received),
        _("Worrying messages that they wrote: {count}").format(count=len(record.concerns("wrote"))),
    )
    also = (
        f"<div>{meta(_('Also known as: {names}').format(names=' · '.join(others)))}</div>" if others else ""
    )
    st.html(f'<h1 class="up-title" dir="auto">{as_html(name)}</h1>{also}{counts}')


def show_plan(view: RecordView) -> None:
    """Show the worker's summary, and the actions that are open in the pupil's cases."""
    record = view.record
    actions = pupils.open_actions(record)
    if not (record.summary or actions):
        return
    typed, called = (
        view.typed([record.summary, *(one.what for one in actions[:_MOST_ACTIONS])]),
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


def show_accounts(view: RecordView) -> None:
    """List the pupil's accounts with their latest cases, and offer to separate one or to add another."""
    accounts = defaultdict[int, list[Appearance]](list)
    for each in view.record.appearances:
        accounts[each.account_id].append(each)
    listed = list(accounts.values())[-_MOST_ACCOUNTS:]
    cases = view.load(each.case_id for own in listed for each in own[-_CASES_NAMED:]).cases
    typed = view.typed(text for case in cases.values() for text in (case.label, case.platform or ""))
    with st.container(border=True, key="card-accounts"):
        st.html(section(_("Where they appear"), _more(len(accounts) - len(listed))))
        for own in listed:
            latest = own[-1]
            name = as_html(view.screen(latest.case_id).name(latest.author))
            about = meta(typed.plain(cases[latest.case_id].platform or ""), _more(len(own) - _CASES_NAMED))
            links = "".join(
                f'<div class="up-row">{link(typed.html(case.label, most=60), "case", id=case.id)}'
                f"{status_chip(case)}</div>"
                for case in (cases[each.case_id] for each in own[-_CASES_NAMED:])
            )
            with st.container(horizontal=True):
                st.html(f'<b class="up-text">{name}</b> {about}{links}')
                if len(accounts) > 1:
                    separate = partial(_separate, latest.account_id)
                    Action("separate", separate, on=latest.account_id).button(
                        _("Not the same person"), size="small"
                    )
        if view.chosen.pseudonymise:
            st.caption(_("Switch off “Hide names” to merge."))
        else:
            _offer_aliases(view.record.person)
        st.caption(_("Equal names in two files count as two people until you say that they are one."))


def _separate(account_id: int) -> None:
    pupils.separate_account(account_id, who=worker())


def _merge(alias: str, person: str) -> None:
    pupils.merge_alias(alias, person, who=worker())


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


def show_names(view: RecordView) -> None:
    """Offer to give the record the pupil's real name and their nicknames."""
    if view.chosen.pseudonymise:
        return
    record = view.record
    key = key_for("names", (record.person, record.typed_names))

    def save() -> None:
        pupils.set_names(record.person, split_code_names(st.session_state[key]), who=worker())

    with st.container(border=True, key="card-aliases"), st.form("names", border=False):
        st.html(section(_("Other names")))
        st.text_input(
            _("Full name first, then nicknames, with commas between"), ", ".join(record.typed_names), key=key
        )
        Action("names", save, on=record.person, saves_typing=True).submit_button(_("Save names"))
