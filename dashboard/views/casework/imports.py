"""Shows the imports that are under way or stopped short, and asks the questions that an import leaves."""

from collections.abc import Collection

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.language import _, say
from dashboard.components.links import link
from dashboard.components.notices import errors_at, notify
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


def show_imports() -> None:
    """Show each unfinished import, with a button that stops or dismisses it."""
    # The container is always there, so that an import doesn't shift and reset the widgets after it.
    with st.container(key="notices_imports"):
        for job in unfinished_imports():
            with st.container(
                border=True, horizontal=True, vertical_alignment="center", key=f"card-{job.id}"
            ):
                if job.active:
                    with st.container():
                        show_progress(job.id, _("Grading and saving. It goes on if you leave this page."))
                    st.button(
                        _("Stop"),
                        on_click=jobs.cancel,
                        args=[job.id],
                        disabled=job.state == "stopping",
                        key=f"stop-{job.id}",
                    )
                else:
                    stopped = _(
                        "An import stopped early. What it saved is kept: add the file again to finish."
                    )
                    show_text(f"{stopped} {job.note}", "warning")
                    st.button(_("Dismiss"), on_click=jobs.delete, args=[job.id], key=f"dismiss-{job.id}")


def ask_about_repeats(case_ids: Collection[str], *, place: str, current: str | None = None) -> str | None:
    """Ask whether any of these cases is the same conversation as another, and return the id that a merge leaves.

    The outcome goes to the notices at `place`. `current` is the case whose page this is, which needs no link.
    """
    for question in merging.questions_about(case_ids)[:_QUESTIONS_SHOWN]:
        pair = question.case_id, question.earlier_id
        key = "-".join((*pair, place))
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"card-twin-{key}"):
            st.html(_worded(question, current))
            pressed = st.button(_("Yes, merge them"), key=f"merge-{key}")
            st.button(_("No, keep them apart"), on_click=_keep_apart, args=[*pair, place], key=f"apart-{key}")
        if pressed:
            with errors_at(place), st.spinner(_("Merging and grading again…")):
                merged = merging.merge_cases(*pair, who=worker())
                notify(place, Phrase(N_("They are now one case. You can undo this under “Merge and split”.")))
                return merged
            st.rerun()
    return None


def _worded(question: Question, current: str | None) -> str:
    asked = as_html(_("Is this the same conversation as another case?"))
    evidence = as_html(" ".join(map(say, question.phrases)))
    names = {question.earlier_id: _("Open the earlier case"), question.case_id: _("Open the later case")}
    links = " · ".join(link(as_html(name), "case", id=id) for id, name in names.items() if id != current)
    return f"<b>{asked}</b> {evidence} {links}"


def _keep_apart(case_id: str, other_id: str, place: str) -> None:
    with errors_at(place):
        merging.keep_apart(case_id, other_id, who=worker())
        notify(place, Phrase(N_("They stay two cases.")))
