"""Imports that are under way or stopped short, whichever window started them."""

import streamlit as st

from dashboard.components.language import _
from dashboard.components.own_jobs import own_jobs, show_progress
from dashboard.components.text import show_text
from engine.workspace import jobs
from engine.workspace.jobs import Job


def unfinished_imports() -> list[Job]:
    return [job for job in own_jobs(jobs.IMPORT) if job.state != "done"]


def show_imports() -> None:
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
