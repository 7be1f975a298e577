"""Shows the counts and the ranked lists with their bulk actions, or a welcome in an empty workspace."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st

from dashboard.components import chips
from dashboard.components.account import log_view, preferences, worker
from dashboard.components.actions import Action
from dashboard.components.chips import chip, meta
from dashboard.components.fields import (
    ask_assignee,
    ask_closing,
    ask_group,
    ask_page,
    ask_scenario,
    closing_answers,
)
from dashboard.components.language import _, labels
from dashboard.components.links import go_to, link
from dashboard.components.notices import notify, show_notices
from dashboard.components.promise import promise
from dashboard.components.screen import Screen, inbox_screens, shown_labels, shown_workers
from dashboard.components.text import as_html
from dashboard.components.unsaved import UnsavedText
from engine.assessments import CUES, GRADE_NAMES
from engine.casework import decisions
from engine.casework.case import list_cases, set_scenario
from engine.casework.decisions import Seen
from engine.casework.inbox import Choices, Entry, Filters, Inbox, entries
from engine.demo import demo_cases, load_demo, remove_demo
from engine.errors import UpstanderError
from engine.phrases import N_
from engine.workspace.schema import DECISIONS, STATUS_NAMES, CaseSummary


def ticked() -> dict[str, int]:
    """Return each ticked case's revision when it was ticked."""
    return st.session_state.setdefault("ticked", {})


def show_tick(case: CaseSummary) -> None:
    """Show the checkbox that selects a case for a bulk action."""

    def toggle() -> None:
        if ticked().pop(case.id, None) is None:
            ticked()[case.id] = case.revision

    key = f"tick-{case.id}"
    st.session_state[key] = case.id in ticked()
    st.checkbox(
        _("Select case {id}").format(id=case.id), key=key, on_change=toggle, label_visibility="collapsed"
    )


def keep_ticks_within(case_ids: Collection[str]) -> None:
    """Untick the cases that the filters hide, so that no action reaches them."""
    for case_id in ticked().keys() - case_ids:
        del ticked()[case_id]


def show_bulk_actions(filters: Filters, choices: Choices, total: int) -> None:
    """Show the bar that decides on, assigns or groups the ticked cases."""
    if not ticked():
        return
    reason, handover = UnsavedText("bulk"), UnsavedText("handover")

    def decide(seen: Seen) -> None:
        status = st.session_state["bulk-status"]
        decisions.decide(seen, status, reason.read(), who=worker(), **closing_answers("bulk", status))
        reason.clear()

    def assign(seen: Seen) -> None:
        decisions.assign(seen, st.session_state["bulk-assignee"], who=worker(), handover=handover.read())
        handover.clear()

    def move(seen: Seen) -> None:
        decisions.set_group(seen, st.session_state["bulk-group-name"], who=worker())

    def group(seen: Seen) -> None:
        set_scenario(list(seen), st.session_state["bulk-scenario"])

    with st.bottom, st.container(horizontal=True, vertical_alignment="center", border=True, key="card-bulk"):
        st.markdown(f"**{_('Selected: {count}').format(count=len(ticked()))}**", width="content")
        with st.popover(_("Decide"), type="primary"), st.form("bulk-decision", border=False):
            st.pills(_("Status"), DECISIONS, format_func=labels(STATUS_NAMES), key="bulk-status")
            st.text_area(_("Reason"), **reason.options)
            ask_closing("bulk")
            _offer_for_ticked("bulk-decide", _("Save decision"), decide)
        with st.popover(_("Assign")), st.form("bulk-assignment", border=False):
            ask_assignee([worker(), *choices.assignees], key="bulk-assignee")
            hint = _("Needed if another worker has any of these cases.")
            st.text_area(_("Handover note"), placeholder=hint, **handover.options)
            _offer_for_ticked("bulk-assign", _("Save"), assign)
        with st.popover(_("Group")), st.form("bulk-moving", border=False):
            ask_group(_("Group"), choices.groups, key="bulk-group-name")
            _offer_for_ticked("bulk-move", _("Save"), move)
        with st.popover(_("Scenario")), st.form("bulk-grouping", border=False):
            ask_scenario(_("Scenario"), choices.scenarios, key="bulk-scenario")
            _offer_for_ticked("bulk-group", _("Save"), group)
        st.space("stretch")
        label = _("Select all: {count}").format(count=total)
        st.button(label, type="tertiary", on_click=_tick_all, args=[filters], key="bulk-all")
        st.button(_("Clear selection"), type="tertiary", on_click=ticked().clear)


def _tick_all(filters: Filters) -> None:
    ticked().update({case.id: case.revision for case in list_cases(filters)})


def _offer_for_ticked(name: str, label: str, change: Callable[[Seen], None]) -> None:
    """Draw the button that submits a form for the cases that are ticked now."""
    seen = dict(ticked())

    def do() -> None:
        try:
            change(seen)
        except UpstanderError:
            # The page now shows the error beside the cases as they are, so a second try is an informed one.
            ticked().update({case.id: case.revision for case in list_cases() if case.id in ticked()})
            raise
        ticked().clear()

    done = _("Cases changed: {count}.").format(count=len(seen))
    action = Action(
        name, do, on=sorted(seen), then=lambda _done: st.toast(done), errors=name, saves_typing=True
    )
    action.submit_button(label)
    show_notices(name)


_QUOTE_CHARACTERS = 160


def show_counts(inbox: Inbox, filters: Filters) -> None:
    """Show how many cases are urgent, overdue and of each grade, and how much is coming due."""
    tiles = [
        _tile(_("Urgent"), inbox.urgent_count, "urgent", "urgent", chosen=filters.urgent),
        _tile(_("Overdue"), inbox.overdue, "urgent", "overdue", chosen=filters.overdue),
        _tile(_("To do"), inbox.to_do_count, "person", "to_do", chosen=filters.to_do),
    ]
    for grade, name in GRADE_NAMES.items():
        tiles.append(
            _tile(_(name), inbox.grades.get(grade, 0), grade, grade, chosen=grade in filters.severities)
        )
    st.html(f'<div class="up-counts">{"".join(tiles)}</div>')


def show_outdated_note() -> None:
    """Point to rescoring while some cases have scores from an earlier model or policy."""
    from engine.casework.rescoring import outdated_cases

    if count := len(outdated_cases()):
        note = meta(_("Cases scored by another model or an earlier version: {count}.").format(count=count))
        st.html(
            f'<div class="up-small">{note} {link(as_html(_("Score them again in Settings")), "settings")}</div>'
        )


def _tile(name: str, count: int, tone: str, only: str, *, chosen: bool) -> str:
    """Return a count as a link. A click shows only those cases, and a second click all again."""
    style = f"up-count up-{tone if count else 'zero'} {'up-chosen' if chosen else ''}"
    style += " up-wide" * (only in ("danger", "none"))
    return link(f"<b>{count:,}</b>{meta(name)}", "inbox", style=style, only="all" if chosen else only)


def ask_group_page(name: str, heading: str, count: int, filters: Filters, per_page: int) -> slice:
    """Show a list's `heading`, which is HTML, and ask which of its pages to show."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.html(heading)
        # Other filters mean another list, which starts on its first page.
        return ask_page(count, per_page, key=f"page-{name}-{hash(repr(filters))}", persist_state="session")


def show_group(name: str, heading: str, case_ids: Sequence[str], filters: Filters, *, per_page: int) -> None:
    """Show a page of one ranked list. `heading` is HTML."""
    if not case_ids:
        return
    with st.container(gap="xsmall", key=f"group-{name}"):
        listed = entries(
            case_ids[ask_group_page(name, heading, len(case_ids), filters, per_page)], filters.search
        )
        # A search can reach any line of any case, so it is logged on every visit.
        quoted, searched = [entry.summary.id for entry in listed if entry.quote], bool(filters.search)
        log_view(quoted, "search" if searched else "listing", daily=not searched)
        screens, workers = inbox_screens(listed, preferences()), shown_workers()
        groups = shown_labels(entry.summary.group for entry in listed if entry.summary.group)
        for entry in listed:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
                show_tick(entry.summary)
                case = entry.summary
                filed = meta(case.group and groups(case.group), case.assignee and workers(case.assignee))
                st.html(_entry(entry, screens[case.id], filed, searched=searched))


def _entry(entry: Entry, screen: Screen, filed: str, *, searched: bool) -> str:
    """Return a case's row. `filed` is the HTML of its group and assignee."""
    case = entry.summary
    overruled = meta(_("Corrected by a worker")) if case.severity != case.model_severity else ""
    untested = chip(_("Untested language"), "not_assessed") if case.validity == "unvalidated" else ""
    why = " ".join(screen.reason(reason, case.target) for reason in entry.reasons if reason.code not in CUES)
    target = ""
    if case.target:
        target = chip(_("Seems to be attacked: {name}").format(name=screen.name(case.target)), "info")
    new = chip(_("New sign of danger"), "urgent") if case.danger_since else ""
    if case.new_messages:
        new += chip(_("New messages: {count}").format(count=f"{case.new_messages:,}"), "person")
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
                {new}{target}{chips.cue_chips(case.cues)}{untested}
            </div>
            <span class="up-why up-clip">{as_html(why)}</span>{quote}
        </div>
        <div>
            <span class="up-row">{filed}{chips.status_chip(case)}</span>
            {meta(_("Messages: {count}").format(count=f"{case.message_count:,}"))}{chips.deadline(case)}
        </div>"""
    found = {"message": entry.quote.id} if searched and entry.quote else {}
    tone = "none" if case.due is None else "urgent" if case.urgent else case.grade
    return link(content, "case", style=f"up-entry up-{tone}", id=case.id, **found)


_INVENTED = N_("The demo's threads and people are invented: a language model wrote them. Some are abusive.")


def show_welcome() -> None:
    """Introduce the dashboard, and offer to add threads or load the demo."""
    steps = [
        (_("Add threads"), _("Drop in chat exports or sheets, in Chinese, English, Japanese or Vietnamese.")),
        (_("Read the worst first"), _("Threads are ranked, with the words behind each grade highlighted.")),
        (_("You decide"), _("A grade only points you to a thread. Log your decision and print a report.")),
    ]
    cards = "".join(
        f'<div class="up-count up-person"><b>{number}</b><strong>{as_html(title)}</strong>{meta(text)}</div>'
        for number, (title, text) in enumerate(steps, 1)
    )
    st.html(f'<div class="up-welcome">{as_html(promise())}</div><div class="up-steps">{cards}</div>')
    with st.container(horizontal=True):
        if st.button(_("Add threads"), type="primary", icon=":material/upload_file:"):
            go_to("add")
        loading = Action("demo", load_demo, on=None, busy=_("Reading and grading the demo…"))
        loading.button(_("Try the demo"), icon=":material/play_circle:")
    st.caption(_(_INVENTED))


def show_demo_note() -> None:
    """Say that the demo's cases are invented, and offer to remove them."""

    def remove() -> None:
        notify("page", *remove_demo(who=worker()).phrases, style="info")

    if not demo_cases():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_(_INVENTED))
        removing = Action("remove-demo", remove, on=None, busy=_("Erasing…"))
        removing.button(_("Remove the demo"), type="tertiary", icon=":material/delete:")
