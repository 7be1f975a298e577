"""The counts and the ranked lists."""

from collections.abc import Sequence

import streamlit as st

from dashboard.components import chips
from dashboard.components.account import preferences
from dashboard.components.chips import GRADE_NAMES, chip, meta
from dashboard.components.fields import ask_page
from dashboard.components.inbox.bulk import show_tick
from dashboard.components.language import _, say
from dashboard.components.links import link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.assessments import CUES
from engine.services.inbox import Entry, Inbox, entries
from engine.workspace.queue import Filters

_QUOTE_CHARACTERS = 160


def show_counts(inbox: Inbox, filters: Filters) -> None:
    tiles = [_tile(_("Urgent"), len(inbox.urgent), "urgent", "", chosen=False)]
    for grade, name in GRADE_NAMES.items():
        tiles.append(
            _tile(_(name), inbox.grades.get(grade, 0), grade, grade, chosen=grade in filters.severities)
        )
    tiles.append(_tile(_("Overdue"), inbox.overdue, "urgent", "overdue", chosen=filters.overdue))
    st.html(f'<div class="up-counts">{"".join(tiles)}</div>')


def _tile(name: str, count: int, tone: str, only: str, *, chosen: bool) -> str:
    """A click shows only those cases, and a second click all again."""
    style = f"up-count up-{tone if count else 'zero'} {'up-chosen' if chosen else ''}"
    return link(
        f"<b>{count:,}</b>{meta(name)}", "inbox", style=style, only=only if only and not chosen else "all"
    )


def show_group(name: str, heading: str, case_ids: Sequence[str], filters: Filters, *, per_page: int) -> None:
    """`heading` is HTML."""
    if not case_ids:
        return
    with st.container(gap="xsmall", key=f"group-{name}"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.html(heading)
            # Other filters mean another list, which starts on its first page.
            key = f"page-{name}-{hash(repr(filters))}"
            page = ask_page(len(case_ids), per_page, key=key, persist_state="session")
        chosen = preferences()
        for entry in entries(case_ids[page], filters.search):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
                show_tick(entry.summary)
                st.html(_entry(entry, Screen(entry.names, chosen), searched=bool(filters.search)))


def _entry(entry: Entry, screen: Screen, *, searched: bool) -> str:
    case = entry.summary
    overruled = meta(_("Set by a worker")) if case.severity != case.model_severity else ""
    untested = chip(_("Untested language"), "not_assessed") if case.validity == "unvalidated" else ""
    why = " ".join(say(reason.phrase) for reason in entry.reasons if reason.code not in CUES)
    quote = ""
    if entry.quote:
        offensive = bool(case.flagged_count or case.cues) or case.validity == "not_assessed"
        words = screen.html(entry.quote.text, offensive=offensive, most=_QUOTE_CHARACTERS)
        quote = f'<q class="up-quote up-clip" dir="auto" lang="{case.language}">{words}</q>'
    content = f"""
        <div>{chips.grade_chips(case)}{overruled}{chips.demo_chip(case)}</div>
        <div>
            <div class="up-row">
                <span class="up-label up-clip" dir="auto">{screen.html(case.label)}</span>
                {chips.cue_chips(case.cues)}{untested}
            </div>
            <span class="up-why up-clip">{as_html(why)}</span>{quote}
        </div>
        <div>
            <span class="up-row">{meta(case.assignee)}{chips.status_chip(case)}</span>
            {meta(_("Messages: {count}").format(count=f"{case.message_count:,}"))}{chips.deadline(case)}
        </div>"""
    found = {"message": entry.quote.id} if searched and entry.quote else {}
    tone = "urgent" if case.urgent else chips.grade_of(case)
    return link(content, "case", style=f"up-entry up-{tone}", id=case.id, **found)
