"""Overruling the flag and the cues of one message."""

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.language import _, labels
from dashboard.components.messages import model_verdict
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.screen import Screen
from dashboard.components.text import show_text
from engine.assessments import CUE_NAMES, CUES
from engine.services import casework, review
from engine.services.review import Review
from engine.workspace.conversation import Line

_QUOTE_CHARACTERS = 600


def offer_correction(case: Review, screen: Screen) -> None:
    """Open while the address says `correct`."""
    if "correct" not in st.query_params:
        return
    positions = review.positions_of(case, [st.query_params.get("message", "")])
    for line in review.lines(case, positions.values()):
        st.dialog(_("Change flag or cues"), on_dismiss=_close)(_form)(case, line, screen)


def _form(case: Review, line: Line, screen: Screen) -> None:
    concern = case.concerns.get(line.position)
    was_flagged, had = (concern.flagged, concern.cues) if concern else (False, ())
    st.html(f'<q class="up-text" dir="auto">{screen.html(line.message.text, most=_QUOTE_CHARACTERS)}</q>')
    show_text(model_verdict(line), "caption")
    key = f"{case.summary.id}-{line.position}"

    def save() -> None:
        flagged, cues, reason = (st.session_state[f"{part}-{key}"] for part in ("abusive", "cues", "why"))
        with errors_at("correction"):
            casework.overrule_message(
                case.summary.id,
                line.message.id,
                flagged=flagged,
                cues=None if set(cues) == set(had) else cues,
                reason=reason,
                who=worker(),
                seen=case.summary.revision,
            )
            _close()

    with st.form("correction", border=False):
        st.toggle(_("The author abuses someone"), was_flagged, key=f"abusive-{key}")
        names = labels(CUE_NAMES)
        st.pills(_("Cues"), CUES, selection_mode="multi", default=had, format_func=names, key=f"cues-{key}")
        st.text_input(_("Why? (optional)"), key=f"why-{key}")
        saved = st.form_submit_button(_("Save correction"), type="primary", on_click=save, key="correct")
    # A click in a dialog reruns the dialog alone, which would leave the page and its revision stale.
    if saved:
        st.rerun()
    show_notices("correction")


def _close() -> None:
    st.query_params.pop("correct", None)
