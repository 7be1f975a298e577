"""Moves people's work and the source files from one case to another that is the same conversation."""

from collections.abc import Mapping

from sqlalchemy import Connection

from engine.workspace import erasure, evidence
from engine.workspace.scenarios import role_marks
from engine.workspace.tables import cases, events, job_cases, overrules, ratings, sources, trainings


def absorb(db: Connection, case_id: str, into: str, ids: Mapping[str, str]) -> None:
    """`ids` gives each message's id in the case that stays. Where both have a verdict, that one's holds."""
    case, kept = evidence.case_row(db, case_id), evidence.case_row(db, into)
    for table in (events, overrules, role_marks):
        for row in db.execute(table.select().where(table.c.case_id == case_id)).all():
            this = (
                table.update()
                .prefix_with("OR IGNORE")
                .filter_by(case_id=case_id, kind=row.kind, subject=row.subject)
            )
            subject = row.subject if row.kind == "author" else ids.get(row.subject, row.subject)
            db.execute(this.values(case_id=into, subject=subject))
    for table in (sources, ratings, trainings, job_cases):
        db.execute(table.update().prefix_with("OR IGNORE").filter_by(case_id=case_id).values(case_id=into))
    evidence.update_case(
        db,
        into,
        status="escalated" if case.status == "escalated" else kept.status,
        held=kept.held or case.held,
        assignee=kept.assignee or case.assignee,
        scenario=kept.scenario or case.scenario,
    )
    db.execute(cases.delete().where(cases.c.id == case_id))
    erasure.forget_leftovers(db)
