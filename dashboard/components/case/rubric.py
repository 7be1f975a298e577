"""Rating a case on intent, repetition and aggression."""

from collections.abc import Mapping
from typing import cast

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.chips import chip, meta, table
from dashboard.components.language import _, labels
from dashboard.components.notices import errors_at
from dashboard.components.text import as_html
from engine.assessments import SEVERITY_NAMES
from engine.phrases import N_
from engine.services import rating
from engine.services.rating import Ratings
from engine.threads import Severity
from engine.triage.rubric import CRITERIA, SCALE, Rating, grade_of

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
    st.caption(_("Each rater answers under their own name, shown in the sidebar."))
    question = _("Is this bullying at all?")
    bullying = st.segmented_control(
        question, _ANSWERS, format_func=labels(_ANSWERS), key=f"bullying-{case_id}"
    )
    scores = [
        st.segmented_control(_(_QUESTIONS[name]), SCALE, key=f"{name}-{case_id}")
        for name in (CRITERIA if bullying else ())
    ]
    if st.button(_("Save rating"), disabled=bullying is None or None in scores, key="rate"):
        with errors_at("page"):
            rating.rate(case_id, worker(), cast(Rating, tuple(scores) or None))
        st.rerun()
    _show_ratings(rating.ratings_of(case_id))


def _show_ratings(ratings: Ratings) -> None:
    together = ratings.consensus
    if together is None:
        return
    unrated = ["–"] * len(CRITERIA)
    rows = [
        [as_html(rater), *(scores or unrated), sum(scores) if scores else "–", _grade(grade_of(scores))]
        for rater, scores in ratings.by_rater.items()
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
