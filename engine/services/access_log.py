"""Logs each view and export of a case. The entry is saved first: what can't be logged isn't shown."""

from collections.abc import Collection, Mapping

from engine.phrases import N_
from engine.workspace import accesses, evidence
from engine.workspace.accesses import Access, Action
from engine.workspace.database import reading, writing

ACTION_NAMES: Mapping[Action, str] = {
    "view": N_("Opened the case"),
    "quotations": N_("Saw quotations on a person's or a scenario's page"),
    "lab": N_("Used it for research"),
    "report": N_("Exported a report"),
    "pseudonymised_report": N_("Exported a report with names hidden"),
    "original": N_("Downloaded an original file"),
    "inbox_export": N_("Exported its row of the inbox"),
    "training_export": N_("Exported it as training data"),
    "lab_export": N_("Exported an explanation"),
    "backup": N_("Backed it up"),
    "deletion": N_("Deleted it"),
}


def log_access(case_ids: Collection[str], action: Action, *, who: str) -> None:
    if case_ids:
        with writing() as db:
            accesses.append(db, case_ids, action, who)


def access_log(case_id: str | None = None) -> list[Access]:
    """Oldest first. Without an id, of every case that there is or has been."""
    with reading() as db:
        found = accesses.history(db, case_id)
        if case_id is not None and not found:
            evidence.case_row(db, case_id)
        return found
