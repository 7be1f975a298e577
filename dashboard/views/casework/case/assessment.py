"""Shows a case's grade, reasons and cues, and takes a worker's own grade and rating."""

from collections.abc import Mapping
from typing import Literal, cast

import streamlit as st

from dashboard.components.account import is_a, worker
from dashboard.components.actions import Action
from dashboard.components.chips import chip, cue_chips, meta, new_chip, section, table
from dashboard.components.language import _, labels
from dashboard.components.links import link
from dashboard.components.notices import show_notices
from dashboard.components.screen import Screen, shown_workers
from dashboard.components.text import as_html
from dashboard.components.unsaved import UnsavedText
from engine.assessments import GRADE_NAMES, SEVERITY_NAMES, Reason, shown_grade
from engine.casework import decisions, ratings
from engine.casework.case import Case, review_lines
from engine.casework.ratings import CRITERIA, SCALE, Rating, Ratings, rated_grade
from engine.phrases import N_
from engine.threads import SEVERITIES, Severity
from engine.workspace.schema import CaseSummary
from engine.workspace.settings import Preferences
from engine.workspace.standings import Concern


def show_grade(case: Case, screen: Screen) -> None:
    """Show a case's grade with who gave it and why, and offer to change it."""
    summary, grade = case.summary, case.summary.grade
    reasons = "".join(f"<li>{_reason(case, reason, screen)}</li>" for reason in case.assessment.reasons)
    notes = "".join(f"<p>{as_html(note)}</p>" for note in _notes(summary))
    with st.container(border=True, key="card-grade", gap="xsmall"):
        st.html(
            f'{meta(_("Grade"))}<div class="up-grade up-{grade}">{as_html(_(GRADE_NAMES[grade]))}</div>'
            f"{meta(*_whose(case))}"
            f'<ul class="up-reasons">{reasons}</ul><div class="up-meta">{notes}</div>'
        )
        show_notices("grade")
        with st.container(horizontal=True, vertical_alignment="center"):
            _ask_grade(summary)
            if summary.validity != "not_assessed" and is_a("researcher"):
                st.html(
                    link(as_html(_("What the model looked at")), "attention", style="up-small", id=summary.id)
                )


def _whose(case: Case) -> list[str]:
    """Say who gave the grade, and what the others said."""
    summary, own = case.summary, case.overrules.grade

    def worded(severity: Severity | None) -> str:
        return _(GRADE_NAMES[shown_grade(severity, summary.cues)])

    model = _("The model said: {verdict}").format(verdict=worded(summary.model_severity))
    if case.has_workers_grade:
        return [_("Set by a worker"), model]
    parts = [_("Machine output from {model}").format(model=summary.model)]
    if summary.severity != summary.model_severity:
        parts = [_("Corrected by a worker"), model]
    if own:
        parts.append(_("Before new lines arrived, a worker said: {grade}").format(grade=worded(own)))
    return parts


def _reason(case: Case, reason: Reason, screen: Screen) -> str:
    evidence = link(as_html(_("Show messages")), "case", id=case.summary.id, show=reason.code)
    return (
        f"{as_html(screen.reason(reason, case.assessment.target))} {evidence if reason.message_ids else ''}"
    )


def _notes(case: CaseSummary) -> list[str]:
    if case.validity == "not_assessed":
        return [_("Not assessed never means safe.")]
    if case.language == "zh":
        return [_("Severity was measured only for Chinese, on public comment threads.")]
    return [_("Severity was measured only for Chinese, so in this language the grade is a rough guide.")]


def _ask_grade(case: CaseSummary) -> None:
    choice, reason = f"own-grade-{case.id}", UnsavedText("grade", case.id)

    def save() -> None:
        grade = None if st.session_state[choice] == "model" else st.session_state[choice]
        decisions.overrule_grade(case.id, grade, reason.read(), who=worker(), seen=case.revision)
        reason.clear()
        st.session_state["grade-popover"] = False

    names: dict[Severity | Literal["model"], str] = {
        "model": N_("The model's grade"),
        **{each: SEVERITY_NAMES[each] for each in SEVERITIES},
    }
    popover = st.popover(_("Change grade"), size="small", key="grade-popover", on_change="rerun")
    with popover, st.form("overrule-grade", border=False):
        st.radio(_("Your grade"), names, format_func=labels(names), key=choice)
        st.text_input(_("Why this grade?"), **reason.options)
        saving = Action("grade", save, on=case.id, errors="grade", saves_typing=True)
        saving.submit_button(_("Save grade"), type="primary")


_QUOTES = 4
_QUOTE_CHARACTERS = 200


def usual_checklist() -> str:
    """Return the steps for a case with a sign of danger, for an organisation that has not written its own."""
    return "\n".join(
        [
            _("Read the quoted messages in their context."),
            _("If a life may be at risk, call the emergency services now."),
            _("Tell your safeguarding lead today."),
            _("Log what you did on this page."),
        ]
    )


def show_cues(case: Case, screen: Screen, chosen: Preferences) -> None:
    """Quote the messages with cues and, if any is a sign of danger, show what to do and who to call."""
    cued = [each for each in case.concerns.values() if each.score.cues]
    cued.sort(
        key=lambda each: (
            not (each.position in case.new and each.score.is_dangerous),
            not each.score.urgent_cues,
            not each.score.is_dangerous,
            -each.position,
        )
    )
    if not cued:
        return
    urgent = case.summary.urgent
    title = _("Urgent: someone may be in danger") if urgent else _("Possible warning signs")
    tone = "urgent" if urgent else "medium"
    more = ""
    if len(cued) > _QUOTES:
        label = _("Show all: {count}").format(count=len(cued))
        more = f'<div class="up-cue">{link(as_html(label), "case", id=case.summary.id, show="cues")}</div>'
    steps = _steps(chosen) if any(each.score.is_dangerous for each in cued) else ""
    quotes = f'<div>{section(title, tone=tone)}<div class="up-cues">{_quotes(case, cued, screen)}{more}</div></div>'
    st.html(f'<div class="up-alarm up-{tone}">{quotes}{steps}</div>')


def _quotes(case: Case, cued: list[Concern], screen: Screen) -> str:
    # One of each kind comes first, so that many threats don't push out one cry for help.
    firsts = {concern.score.cues: concern.position for concern in reversed(cued)}.values()
    positions = sorted((concern.position for concern in cued), key=lambda each: each not in firsts)
    html = ""
    for line in sorted(
        review_lines(case, positions[:_QUOTES]), key=lambda line: positions.index(line.position)
    ):
        message = line.message
        quote = f'<q dir="auto">{screen.html(message.text, offensive=True, most=_QUOTE_CHARACTERS)}</q>'
        context = link(quote, "case", style="up-quoted", id=case.summary.id, message=message.id)
        who, when = screen.name(message.author), f"{message.time:%Y-%m-%d %H:%M}" if message.time else None
        if message.forwarded_from is not None:
            who = _("Forwarded by {name}").format(name=who)
        html += f"""<div class="up-cue">
            <div class="up-row">{cue_chips(line.score.cues or ())}</div>
            <div>{context} {new_chip(line.position in case.new)} {meta(who, when)}</div>
        </div>"""
    return html


def _steps(chosen: Preferences) -> str:
    steps = (chosen.checklist or usual_checklist()).splitlines()
    items = "".join(f"<li>{as_html(step)}</li>" for step in steps if step.strip())
    contacts = as_html(chosen.contacts) or link(as_html(_("Add your contacts in Settings")), "settings")
    return (
        f"<div>{section(_('What to do'), tone='plain')}<ol>{items}</ol>"
        f'{section(_("Who to call"), tone="plain")}<div class="up-text">{contacts}</div></div>'
    )


CRITERION_NAMES: Mapping[str, str] = {
    "intent": N_("Intent"),
    "repetition": N_("Repetition"),
    "aggression": N_("Aggression"),
}
_QUESTIONS = {
    "intent": N_("Intent: how narrowly is it aimed? 1 is a large group, 3 is one person."),
    "repetition": N_("Repetition: how many join in against the same person? 1 is few, 3 is most."),
    "aggression": N_(
        "Aggression: how hard does it attack their body, character or identity? 1 is mildly, 3 is harshly."
    ),
}
_ANSWERS = {True: N_("Yes"), False: N_("No")}


def show_rubric(case_id: str) -> None:
    """Ask the rubric's questions, and show every rater's answers."""
    st.caption(_("Each rater answers under their own name, shown in the sidebar."))
    question = _("Is this bullying at all?")
    bullying = st.segmented_control(
        question, _ANSWERS, format_func=labels(_ANSWERS), key=f"bullying-{case_id}"
    )
    scores = [
        st.segmented_control(_(_QUESTIONS[name]), SCALE, key=f"{name}-{case_id}")
        for name in (CRITERIA if bullying else ())
    ]

    def save() -> None:
        # An answer that was changed just before the click is in the state, but not yet in `scores`.
        asked = CRITERIA if st.session_state[f"bullying-{case_id}"] else ()
        answers = tuple(st.session_state.get(f"{name}-{case_id}") for name in asked)
        ratings.rate(case_id, worker(), cast(Rating, answers or None))

    saving = Action("rate", save, on=case_id)
    saving.button(_("Save rating"), disabled=bullying is None or None in scores)
    _show_ratings(ratings.ratings_of(case_id))


def _show_ratings(given: Ratings) -> None:
    together = given.consensus
    if together is None:
        return
    unrated, shown = ["–"] * len(CRITERIA), shown_workers()
    rows = [
        [
            as_html(shown(rater)),
            *(scores or unrated),
            sum(scores) if scores else "–",
            _grade(rated_grade(scores)),
        ]
        for rater, scores in given.by_rater.items()
    ]
    agreement = ""
    if together.agreement is not None:
        pooled = [f"{score:.3g}" for score in together.scores] if together.scores else unrated
        rows.append(
            [f"<b>{as_html(_('Together'))}</b>", *pooled, together.total or "–", _grade(together.severity)]
        )
        agreement = _("Pairs of raters who reach the same grade: {share}").format(
            share=f"{together.agreement:.0%}"
        )
    headings = [_("Rater"), *map(_, CRITERION_NAMES.values()), _("Sum"), _("Grade")]
    st.html(table(headings, rows) + meta(agreement))
    st.caption(_("A sum of 3 to 5 is slight, 6 or 7 medium, 8 or 9 serious. The inbox ignores ratings."))


def _grade(severity: Severity) -> str:
    return chip(_(SEVERITY_NAMES[severity]), severity)
