"""Previews what was read, then scores and stores it and says what came of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import streamlit as st

from dashboard.components import fields
from dashboard.components.language import _, say
from dashboard.components.links import go_to
from dashboard.components.notices import show_notices
from dashboard.components.own_jobs import claim
from dashboard.components.text import show_text
from dashboard.views.casework.imports import ask_about_repeats
from engine.casework import importing, merging
from engine.casework.importing import Added
from engine.casework.inbox import choices
from engine.readers import ParsedFile
from engine.workspace import jobs

_ROWS = 200


def show_preview(parsed: ParsedFile) -> None:
    """Show a file's first messages as they were read."""
    messages = ((thread, message) for thread in parsed.threads for message in thread.messages)
    rows = [
        {
            "thread": thread.title or thread.id,
            "author": thread.name_of(message.author) if message.author else "",
            "time": ("≈ " * message.time_guessed + f"{message.time:%Y-%m-%d %H:%M}") if message.time else "",
            "text": message.text,
        }
        for thread, message in islice(messages, _ROWS)
    ]
    st.dataframe(
        rows,
        height=min(len(rows), 5) * 33 + 36,
        row_height=33,
        column_config={
            "thread": st.column_config.TextColumn(_("Thread"), width=190)
            if len(parsed.threads) > 1
            else None,
            "author": st.column_config.TextColumn(_("Author"), width=130),
            "time": st.column_config.TextColumn(_("Time"), width=140, help=_("≈ marks a guessed time.")),
            "text": st.column_config.TextColumn(_("Message"), width="large"),
        },
    )


@dataclass(frozen=True)
class Saving:
    """One file's place in an import."""

    job_id: str
    number: int

    @property
    def under_way(self) -> bool:
        """Whether the import is still running."""
        job = jobs.get_job(self.job_id)
        return job is not None and job.active

    @property
    def added(self) -> Added | None:
        """What the file changed, or None until the import has finished."""
        job = jobs.get_job(self.job_id)
        return importing.added_by(self.job_id)[self.number] if job and job.state == "done" else None


@dataclass(frozen=True)
class Filing:
    """Names the group and the scenario that new cases belong to, if any."""

    group: str | None
    scenario: str | None


def ask_filing(key: str) -> Filing:
    """Ask for the group and the scenario that the new cases belong to."""
    known = choices()
    about = _("A name for threads about one incident, so that their roles can be analysed together.")
    return Filing(
        fields.ask_group(_("Group (optional)"), known.groups, width=240, key=f"{key}-group"),
        fields.ask_scenario(
            _("Scenario (optional)"), known.scenarios, help=about, width=240, key=f"{key}-scenario"
        ),
    )


def save(
    parsed_files: Sequence[ParsedFile], filing: Filing, earlier: Iterable[Saving | None]
) -> list[Saving]:
    """Start adding the files, and clear the warnings of the `earlier` tries that stopped short."""
    for stopped in {saving.job_id for saving in earlier if saving}:
        jobs.delete(stopped)
    job_id = claim(importing.start_import(parsed_files, filing.scenario, filing.group))
    return [Saving(job_id, number) for number in range(len(parsed_files))]


def show_added(added: Added, key: str) -> None:
    """Say what a file changed, and ask about any of its cases that may repeat another."""
    case_ids = merging.current_ids(added.case_ids)
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(" ".join(map(say, added.phrases)), "success")
        if len(case_ids) == 1 and st.button(_("Open the case"), key=key):
            go_to("case", id=case_ids[0])
    show_notices(key)
    ask_about_repeats(merging.current_ids(added.doubtful), place=key)
