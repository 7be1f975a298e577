"""Shows a pupil's chronology: what was aimed at them, what they wrote that worries, and what was done."""

from collections.abc import Callable, Mapping
from itertools import groupby

import streamlit as st

from dashboard.components.chips import chip, meta, section
from dashboard.components.fields import ask_page
from dashboard.components.language import _, labels, say
from dashboard.components.links import link
from dashboard.components.screen import Screen, shown_workers
from dashboard.components.text import as_html
from dashboard.views.casework.messages import divider, marker_html, message_html
from dashboard.views.casework.screens import CaseScreens
from engine.casework.decisions import describe
from engine.casework.pupils import Entry, Part, PupilRecord
from engine.phrases import N_
from engine.threads import Marker
from engine.workspace.audit import Event
from engine.workspace.standings import Concern, Line

_PAGE = 40
_PARTS: Mapping[Part, str] = {
    "received": N_("Aimed at them"),
    "wrote": N_("Written by them"),
    "work": N_("Decided and done"),
}


def show_chronology(record: PupilRecord, screens: CaseScreens) -> None:
    """Show a page of the chronology, the newest day first and each day in its own order."""
    st.html(section(_("Chronology"), _("From all of their cases, the newest day first.")))
    if not record.chronology:
        st.caption(_("Nothing was flagged. The model misses some abuse, and often whom it is aimed at."))
        return
    part = st.pills(
        _("Show only"), _PARTS, format_func=labels(_PARTS), label_visibility="collapsed", key="part"
    )
    wanted = {part, "near"} if part == "received" else {part}
    entries = [entry for entry in reversed(record.chronology) if part is None or entry.part in wanted]
    place = st.container()
    entries = entries[ask_page(len(entries), _PAGE, key=f"chronology-{record.person}-{part}")]
    setting = screens.load(
        (entry.case_id for entry in entries),
        ((entry.case_id, entry.what.position) for entry in entries if isinstance(entry.what, Concern)),
    )
    notes = (entry.what.text for entry in entries if isinstance(entry.what, Event))
    typed, called = screens.typed([*(case.label for case in setting.cases.values()), *notes]), shown_workers()
    body = ""
    for day, newest_first in groupby(entries, lambda entry: entry.time and entry.time.date()):
        for case_id, run in groupby(reversed(list(newest_first)), lambda entry: entry.case_id):
            when = day.isoformat() if day else _("No date")
            body += divider(f"{when} · {typed.plain(setting.cases[case_id].label)}")
            for entry in run:
                if isinstance(entry.what, Concern):
                    body += _message(
                        entry, setting.lines[case_id, entry.what.position], screens.screen(case_id)
                    )
                elif isinstance(entry.what, Marker):
                    body += marker_html(entry.what, screens.screen(case_id))
                else:
                    body += _event(case_id, entry.what, typed, called)
    place.html(f'<div class="up-conversation">{body or divider(_("No messages."))}</div>')


def _message(entry: Entry, line: Line, screen: Screen) -> str:
    author = f'<span class="up-author">{as_html(screen.name(line.message.author))}</span>'
    context = link(as_html(_("Show in context")), "case", id=entry.case_id, message=line.message.id)
    return message_html(line, screen, author=author, actions=context)


def _event(case_id: str, event: Event, typed: Screen, called: Callable[[str], str]) -> str:
    tone = "urgent" if event.kind in ("danger", "attacks") else "person"
    heading = chip(say(describe(event.naming(called))), tone)
    heading += meta(f"{event.at.astimezone():%H:%M}", event.who and called(event.who))
    to_case = link(as_html(_("Open the case")), "case", id=case_id)
    return f"""<div class="up-message">
        <div class="up-row">{heading}<span class="up-actions">{to_case}</span></div>
        <div class="up-text" dir="auto">{typed.html(event.text)}</div>
    </div>"""
