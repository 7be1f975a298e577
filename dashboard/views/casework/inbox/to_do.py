"""Lists the actions and reviews that are coming due."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from dashboard.components import chips
from dashboard.components.account import preferences, worker
from dashboard.components.actions import Action
from dashboard.components.chips import chip, meta, section
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.screen import inbox_screens, shown_labels, shown_workers
from dashboard.components.text import as_html
from dashboard.views.casework.inbox.listing import ask_group_page
from engine.casework import actions
from engine.casework.inbox import DAYS_AHEAD, Filters, ToDo, entries

_PER_PAGE = 5


def show_to_do(to_do: Sequence[ToDo], filters: Filters) -> None:
    """Show a page of the actions and reviews, each with the button that finishes it."""
    if not to_do:
        return
    note = _("Overdue, or due within {count} days.").format(count=DAYS_AHEAD)
    with st.container(gap="xsmall", key="group-to-do"):
        heading = section(_("Actions and reviews"), note)
        tasks = to_do[ask_group_page("to-do", heading, len(to_do), filters, _PER_PAGE)]
        cases = {entry.summary.id: entry for entry in entries([task.case_id for task in tasks])}
        screens, workers = inbox_screens(list(cases.values()), preferences()), shown_workers()
        typed = shown_labels(task.what for task in tasks if task.what)
        for task in (task for task in tasks if task.case_id in cases):
            entry = cases[task.case_id]
            what = as_html(typed(task.what) if task.what else _("Review the case"))
            title = screens[task.case_id].html(entry.summary.label)
            content = f"""
                <div>{chips.due_on(task.due)}</div>
                <div>
                    <span class="up-label up-clip" dir="auto">{what}</span>
                    <span class="up-meta up-clip" dir="auto">{title}</span>
                </div>
                <div class="up-row">
                    {meta(task.who and workers(task.who))}{chips.demo_chip(entry.summary)}
                    {chip(_("Action") if task.action_id else _("Review"))}
                </div>"""
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
                st.html(link(content, "case", style="up-task", id=task.case_id))
                finishing = Action("finish", partial(_finish, task), on=(task.case_id, task.action_id))
                finishing.button(_("Done"), icon=":material/check:")


def _finish(task: ToDo) -> None:
    if task.action_id:
        actions.mark_done(task.action_id, who=worker())
    else:
        actions.mark_reviewed(task.case_id, who=worker())
