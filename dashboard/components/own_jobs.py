"""An account's background jobs, which may hold its uploads and so are shown to nobody else."""

import streamlit as st

from dashboard.components.account import logged_name, require
from engine.workspace import audit, jobs, models
from engine.workspace.jobs import Job

# A short chat is added in about a second, and somebody is waiting for it.
_POLL_SECONDS = 0.4


def claim(job_id: str) -> str:
    """Record a job as the current account's.

    Call it after every start: under sign-in, a job that nobody has claimed is shown to nobody.
    """
    account = require("worker", "researcher")
    audit.log_access(jobs.cases_of(job_id), "lab", who=logged_name(account))
    if account.name:
        jobs.set_owner(job_id, account.name)
        if (job := jobs.get_job(job_id)) and job.kind in models.TRAINING_JOBS:
            models.set_owner(job.arguments["model"], account.name)
    return job_id


def own_jobs(*kinds: str) -> list[Job]:
    """Return the current account's jobs, the newest first."""
    name = require("worker", "researcher").name
    return [job for job in jobs.list_jobs(*kinds) if name in (None, job.owner)]


@st.fragment(run_every=_POLL_SECONDS)
def show_progress(job_id: str, label: str) -> None:
    """Show a job's progress. The whole page reruns when the job ends."""
    job = jobs.get_job(job_id)
    if not (job and job.active):
        st.rerun()
    st.progress(job.share, f"{label} {job.share:.0%}")
