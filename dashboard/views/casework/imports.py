"""Shows the imports that are under way or stopped short, and asks the questions that an import leaves."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action
from dashboard.components.language import _, say
from dashboard.components.links import link
from dashboard.components.notices import notify
from dashboard.components.own_jobs import own_jobs, show_progress
from dashboard.components.text import as_html, show_text
from engine.casework import merging
from engine.phrases import N_, Phrase
from engine.workspace import jobs
from engine.workspace.jobs import Job
from engine.workspace.matching import Question

_QUESTIONS_SHOWN = 5


def unfinished_imports() -> list[Job]:
    """Return this person's imports that are running or stopped early, whichever window started them."""
    return [job for job in own_jobs(jobs.IMPORT) if job.state != "done"]


def show_imports(imports: Iterable[Job]) -> None:
    """Show each unfinished import, with a button that stops or dismisses it."""
    # The container is always there, so that an import doesn't shift and reset the widgets after it.
    with st.container(key="notices_imports"):
        for job in imports:
            with st.container(
                border=True, horizontal=True, vertical_alignment="center", key=f"card-{job.id}"
            ):
                if job.active:
                    with st.container():
                        show_progress(job.id, _("Grading and saving. It goes on if you leave this page."))
                    stop = Action("stop-import", partial(jobs.cancel, job.id), on=job.id)
                    stop.button(_("Stop"), disabled=job.state == "stopping")
                else:
                    stopped = _(
                        "An import stopped early. What it saved is kept: add the file again to finish."
                    )
                    show_text(f"{stopped} {job.note}", "warning")
                    Action("dismiss-import", partial(jobs.delete, job.id), on=job.id).button(_("Dismiss"))


def ask_about_repeats(
    case_ids: Collection[str],
    *,
    place: str,
    current: str | None = None,
    after_merging: Callable[[str], object] | None = None,
) -> None:
    """Ask whether any of these cases is the same conversation as another.

    The outcome goes to the notices at `place`. `current` is the case whose page this is, which needs no link.
    `after_merging` gets the id of the case that a merge leaves.
    """
    for question in merging.questions_about(case_ids)[:_QUESTIONS_SHOWN]:
        pair = question.case_id, question.earlier_id
        on = (*pair, place)
        with st.container(border=True, key=f"card-duplicate-{'-'.join(on)}"):
            st.html(_worded(question, current))
            with st.container(horizontal=True):
                merge_action(*pair, place=place, then=after_merging).button(_("Yes, merge them"))
                apart = Action("keep-apart", partial(_keep_apart, *pair, place), on=on, errors=place)
                apart.button(_("No, keep them apart"))


def merge_action(case_id: str, other_id: str, *, place: str, then: Callable[[str], object] | None) -> Action:
    """Return the action that merges two cases, and gives `then` the id of the one that stays."""

    def merge() -> str:
        merged = merging.merge_cases(case_id, other_id, who=worker())
        notify(place, Phrase(N_("They are now one case. You can undo this under “Merge and split”.")))
        return merged

    return Action(
        "merge",
        merge,
        on=(case_id, other_id, place),
        then=then,
        errors=place,
        busy=_("Merging and grading again…"),
    )


def _worded(question: Question, current: str | None) -> str:
    asked = as_html(_("Is this the same conversation as another case?"))
    evidence = as_html(" ".join(map(say, question.phrases)))
    names = {question.earlier_id: _("Open the earlier case"), question.case_id: _("Open the later case")}
    links = " · ".join(link(as_html(name), "case", id=id) for id, name in names.items() if id != current)
    return f"<b>{asked}</b> {evidence} {links}"


def _keep_apart(case_id: str, other_id: str, place: str) -> None:
    merging.keep_apart(case_id, other_id, who=worker())
    notify(place, Phrase(N_("They stay two cases.")))
