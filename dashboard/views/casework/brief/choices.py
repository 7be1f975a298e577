"""Asks for a brief's summary, and lets the worker pick its messages."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action
from dashboard.components.chips import cue_chips, meta, section
from dashboard.components.fields import ask_page
from dashboard.components.language import _
from dashboard.components.links import button_to, link
from dashboard.components.notices import show_notices
from dashboard.components.screen import Screen
from dashboard.components.text import as_html, show_text
from dashboard.components.unsaved import UnsavedText
from dashboard.views.casework.exports import offer_brief
from dashboard.views.casework.screens import CaseScreens
from engine.casework import picks
from engine.casework.picks import Place, Subject
from engine.workspace.standings import Line

_PAGE, _QUOTE_CHARACTERS = 12, 300


def show_heading(subject: Subject, screens: CaseScreens) -> None:
    """Show the way back, what the brief is about, and the menu that makes it."""
    record = subject.record
    if record:
        name = screens.name_of(record)
    else:
        label = screens.load([subject.id]).cases[subject.id].label
        name = screens.typed([label]).plain(label)
    with st.container(horizontal=True, vertical_alignment="center"):
        origin = "person" if record else "case"
        button_to(_("Back"), origin, {"id": subject.id}, icon=":material/arrow_back:", type="tertiary")
        st.space("stretch")
        offer_brief(subject)
    about = _("Two pages: your summary, the pattern, the messages that you pick, and decisions and actions.")
    st.html(f'<h1 class="up-title">{as_html(_("Brief: {name}").format(name=name))}</h1>{meta(about)}')


def ask_summary(subject: Subject, screens: CaseScreens) -> None:
    """Ask for the summary, which is saved as soon as the worker leaves its box."""
    if screens.chosen.pseudonymise:
        show_text(screens.typed([subject.summary]).plain(subject.summary))
        st.caption(_("Switch off “Hide names” to write the summary."))
        return
    box = UnsavedText("summary", subject.id)

    def save() -> None:
        picks.set_summary(subject, box.read(), who=worker())
        box.clear()

    saving = Action("summary", save, on=subject.id, errors="summary", saves_typing=True)
    st.text_area(
        _("Your summary, saved when you leave the box"),
        box.kept or subject.summary,
        key=box.options["key"],
        placeholder=_("What happened, how the pupil is, and what you ask of the meeting"),
        height=120,
        on_change=saving.start,
    )
    # A draft that came back after a reload, or that was refused, changes nothing when its box is left.
    if box.kept and box.kept.strip() != subject.summary:
        show_text(
            _("This draft isn't saved. The brief has: {text}").format(text=subject.summary or "–"), "warning"
        )
        saving.button(_("Save summary"))
    show_notices("summary")


def show_candidates(subject: Subject, screens: CaseScreens) -> None:
    """List the worrying messages, the most pressing first, or any that a search finds."""
    st.html(section(_("Pick messages"), _("The most pressing first. Search to find any other.")))
    label = (
        _("Find in this conversation") if subject.record is None else _("Find in this pupil's conversations")
    )
    words = st.text_input(
        label,
        placeholder=label,
        icon=":material/search:",
        label_visibility="collapsed",
        key=f"find-{subject.id}",
    ).strip()
    places = subject.ranked if subject.concerns and not words else picks.messages_saying(subject, words)
    if not places:
        st.caption(_("No messages."))
    _show_rows("candidate", subject, places, screens, key=words)


def show_picked(subject: Subject, screens: CaseScreens) -> None:
    """List the picked messages in order of time."""
    st.html(section(_("In the brief"), _("Picked: {count}").format(count=len(subject.picks))))
    if not subject.picks:
        st.info(_("Until you pick some, the brief takes the most pressing messages and the newest."))
    elif subject.record:
        st.caption(_("A message that you pick here is also picked for its case's brief."))
    _show_rows("picked", subject, subject.picks, screens)


def _show_rows(
    name: str, subject: Subject, places: Sequence[Place], screens: CaseScreens, key: str = ""
) -> None:
    rows = st.container(gap="xsmall")
    places = places[ask_page(len(places), _PAGE, max_visible_pages=5, key=f"{name}-{subject.id}-{hash(key)}")]
    lines = screens.load((), places).lines
    for place in places:
        line, picked = lines[place], place in subject.picks
        with rows, st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(_row(place.case_id, line, screens.screen(place.case_id)))
            change = place.case_id, line.message.id, not picked
            Action(name, partial(_set_picked, *change), on=change).button(
                _("Take out") if picked else _("Pick"),
                icon=":material/close:" if picked else ":material/add:",
                size="small",
                width=104,
            )


def _set_picked(case_id: str, message_id: str, picked: bool) -> None:
    picks.set_picked(case_id, message_id, picked, who=worker())


def _row(case_id: str, line: Line, screen: Screen) -> str:
    message, worrying = line.message, line.score.is_worrying
    when = f"{message.time:%Y-%m-%d %H:%M}" if message.time else f"#{line.position + 1}"
    forwarded = meta(_("Forwarded, written by someone else")) if message.forwarded_from is not None else ""
    return f"""<div class="up-message {"up-worrying" if worrying else ""}">
        <div class="up-row">
            <bdi class="up-author">{as_html(screen.name(message.author))}</bdi>
            {link(when, "case", style="up-small", id=case_id, message=message.id)}
            {forwarded}{cue_chips(line.score.cues or ())}
        </div>
        <div class="up-text" dir="auto">{screen.html(message.text, offensive=worrying, most=_QUOTE_CHARACTERS)}</div>
    </div>"""
