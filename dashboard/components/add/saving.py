"""Scoring and storing what was read, and saying what came of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import streamlit as st

from dashboard.components.fields import ask_name
from dashboard.components.language import _, say
from dashboard.components.links import go_to
from dashboard.components.own_jobs import claim
from dashboard.components.text import show_text
from engine.readers import Reading
from engine.services import imports, jobs
from engine.services.adding import Added
from engine.services.cases import scenario_names


@dataclass(frozen=True)
class Saving:
    """One file's place in an import."""

    job_id: str
    number: int

    @property
    def under_way(self) -> bool:
        job = jobs.get_job(self.job_id)
        return job is not None and job.active

    @property
    def added(self) -> Added | None:
        job = jobs.get_job(self.job_id)
        return imports.added_by(self.job_id)[self.number] if job and job.state == "done" else None


def ask_scenario(key: str) -> str | None:
    about = _("A name for threads about one incident, so that their roles can be analysed together.")
    return ask_name(_("Scenario (optional)"), scenario_names(), help=about, width=320, key=key)


def save(readings: Sequence[Reading], scenario: str | None, earlier: Iterable[Saving | None]) -> list[Saving]:
    """`earlier` are the tries that stopped short, whose warnings this one answers."""
    for stopped in {saving.job_id for saving in earlier if saving}:
        jobs.delete(stopped)
    job_id = claim(imports.start_import(readings, scenario))
    return [Saving(job_id, number) for number in range(len(readings))]


def show_added(added: Added, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(" ".join(map(say, added.phrases)), "success")
        cases = [*added.new, *added.extended, *added.unchanged]
        if len(cases) == 1 and st.button(_("Open the case"), key=key):
            go_to("case", id=cases[0])
