"""The grade, the reasons for it, and a worker's own grade."""

from typing import Literal

import streamlit as st

from dashboard.components.account import is_a, worker
from dashboard.components.chips import GRADE_NAMES, grade_of, meta
from dashboard.components.language import _, labels, say
from dashboard.components.links import link
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.text import as_html
from engine.assessments import SEVERITY_NAMES, Reason
from engine.phrases import N_
from engine.services import casework
from engine.services.review import Review
from engine.threads import SEVERITIES, Severity
from engine.workspace.records import CaseSummary


def show_grade(case: Review) -> None:
    summary = case.summary
    grade = grade_of(summary)
    reasons = "".join(f"<li>{_reason(summary.id, reason)}</li>" for reason in case.grade.reasons)
    notes = "".join(f"<p>{as_html(note)}</p>" for note in _notes(summary))
    with st.container(border=True, key="card-grade", gap="xsmall"):
        st.html(
            f'{meta(_("Grade"))}<div class="up-grade up-{grade}">{as_html(_(GRADE_NAMES[grade]))}</div>'
            f'{meta(*_whose(case))}<ul class="up-reasons">{reasons}</ul><div class="up-meta">{notes}</div>'
        )
        show_notices("grade")
        with st.container(horizontal=True, vertical_alignment="center"):
            _ask_grade(summary)
            if summary.validity != "not_assessed" and is_a("researcher"):
                st.html(link(as_html(_("What the model looked at")), "attention", id=summary.id))


def _whose(case: Review) -> list[str]:
    summary, own = case.summary, case.overrules.grade
    if own is None:
        return [_("Machine output from {model}").format(model=summary.model)]
    if own != summary.severity:
        earlier = _("Before new lines arrived, a worker said: {grade}").format(grade=_(SEVERITY_NAMES[own]))
        return [_("Machine output from {model}").format(model=summary.model), earlier]
    verdict = _(GRADE_NAMES[summary.model_severity or "not_assessed"])
    return [_("Set by a worker"), _("The model said: {verdict}").format(verdict=verdict)]


def _reason(case_id: str, reason: Reason) -> str:
    evidence = link(as_html(_("Show messages")), "case", id=case_id, show=reason.code)
    return f"{as_html(say(reason.phrase))} {evidence if reason.message_ids else ''}"


def _notes(case: CaseSummary) -> list[str]:
    if case.validity == "not_assessed":
        return [_("Not assessed never means safe.")]
    if case.language == "zh":
        return [_("Severity was measured only for Chinese, on public comment threads.")]
    return [_("Severity was measured only for Chinese, so in this language the grade is a rough guide.")]


def _ask_grade(case: CaseSummary) -> None:
    choice, reason = f"own-grade-{case.id}", f"own-grade-reason-{case.id}"

    def save() -> None:
        grade = None if st.session_state[choice] == "model" else st.session_state[choice]
        with errors_at("grade"):
            casework.overrule_grade(
                case.id, grade, st.session_state[reason], who=worker(), seen=case.revision
            )
            st.session_state.update({reason: "", "grade-popover": False})

    names: dict[Severity | Literal["model"], str] = {
        "model": N_("The model's grade"),
        **{each: SEVERITY_NAMES[each] for each in SEVERITIES},
    }
    popover = st.popover(_("Change grade"), size="small", key="grade-popover", on_change="rerun")
    with popover, st.form("overrule-grade", border=False):
        st.radio(_("Your grade"), names, format_func=labels(names), key=choice)
        st.text_input(_("Why this grade?"), key=reason)
        st.form_submit_button(_("Save grade"), type="primary", on_click=save, key="save-grade")
