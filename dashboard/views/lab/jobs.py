"""Shows background jobs: their progress, their curves, and the buttons that start, cancel, resume and delete them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from dashboard.components.actions import Action
from dashboard.components.notices import show_notices
from dashboard.components.own_jobs import claim, own_jobs
from dashboard.components.text import show_text
from dashboard.views.lab.controls import in_page_terms
from engine.errors import InputError
from engine.workspace import jobs
from engine.workspace.jobs import RESUMABLE, Job

_MEASURES = {"loss": "Training loss", "validation": "Validation score (higher is better)"}
_STOPPED = {
    "cancelled": "Cancelled. It can go on from its last checkpoint.",
    "interrupted": "Its process ended before it was done. It can go on from its last checkpoint.",
}


def show_jobs(*kinds: str) -> Job | None:
    """Show one job of those kinds, the newest unless another is chosen, and return it once it is done."""
    found = {job.id: job for job in own_jobs(*kinds)}
    if not found:
        return None
    st.divider()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Run",
            found,
            format_func=lambda id: f"{found[id].title} · {found[id].started.astimezone():%d %b %H:%M:%S}",
            key=f"job-{kinds[0]}-{next(iter(found))}",
        )
        job = found[chosen]
        _show_buttons(job)
    if job.active:
        _follow(job.id)
        return None
    if job.state == "done":
        return job
    show_text(_STOPPED.get(job.state, in_page_terms(job.note)), "error" if job.state == "failed" else "info")
    show_curves(job)
    return None


def show_curves(job: Job) -> None:
    """Draw a job's training loss and validation score by epoch."""
    rows = [
        {"network": network, "measure": measure, "epoch": epoch, "value": value}
        for network, curves in job.curves.items()
        for measure, points in curves.items()
        for epoch, value in points
    ]
    if not rows:
        return
    table = pd.DataFrame(rows)
    legend = alt.Legend(orient="right", labelLimit=200) if len(job.curves) > 1 else None
    for column, (measure, title) in zip(
        st.columns(len(_MEASURES), gap="medium"), _MEASURES.items(), strict=True
    ):
        if measure not in set(table.measure):
            continue
        chart = (
            alt.Chart(table[table.measure == measure], title=title)
            .mark_line(point=measure != "loss")
            .encode(
                alt.X("epoch:Q", title="Epoch").scale(domainMin=0),
                alt.Y("value:Q", title=None).scale(zero=False),
                alt.Color("network:N", title=None, legend=legend).scale(domain=list(job.curves)),
                tooltip=["network", "epoch", "value"],
            )
        )
        column.altair_chart(chart, height=320, alt=f"{title} by epoch")


def offer_starting(kind: str, label: str, start: Callable[[], str], *, disabled: bool = False) -> None:
    """Draw the button that starts a job of this kind, and any refusal. `start` returns the job's id."""

    def claimed() -> str:
        try:
            return claim(start())
        except InputError as error:
            raise InputError("{words}", words=in_page_terms(error)) from error

    starting = Action(
        f"start-{kind}",
        claimed,
        on=None,
        then=lambda _id: st.toast("It has started: its progress is below."),
        errors=kind,
        busy="Starting…",
        by=["researcher"],
    )
    starting.button_below_fields(label, type="primary", icon=":material/play_arrow:", disabled=disabled)
    show_notices(kind)


def _show_buttons(job: Job) -> None:
    def button(label: str, icon: str, change: Callable[[str], None], **options: Any) -> None:
        action = Action(f"{icon}-run", partial(change, job.id), on=job.id, by=["researcher"])
        action.button(label, icon=f":material/{icon}:", **options)

    if job.active:
        button("Cancel", "stop", jobs.cancel, disabled=job.state == "stopping")
        return
    if job.state in RESUMABLE:
        button("Resume", "resume", jobs.resume, type="primary")
    with st.popover("Delete", icon=":material/delete:", key=f"deleting-{job.id}"):
        st.caption("Its results, checkpoints and uploaded files go for good. A finished model stays.")
        button("Delete this run", "delete", jobs.delete)


@st.fragment(run_every=1.5)
def _follow(job_id: str) -> None:
    """Show an active job's progress, and rerun the whole page when it ends."""
    job = jobs.get_job(job_id)
    if not (job and job.active):
        st.rerun()
    st.progress(job.share)
    doing = "Stopping" if job.state == "stopping" else job.note or "Starting"
    show_text(f"{doing}… It goes on if you close this page.", "caption")
    show_curves(job)
