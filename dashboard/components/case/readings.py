"""Vietnamese messages in standard spelling, for a worker who asks for it."""

from collections.abc import Sequence

import streamlit as st

from dashboard.components.language import _
from dashboard.components.screen import Screen
from engine.services.normalising import is_vietnamese, normalise
from engine.services.review import Review
from engine.workspace.conversation import Line


def offer_readings(case: Review, lines: Sequence[Line], screen: Screen) -> dict[int, str]:
    """By position, for the messages whose reading differs."""
    if case.summary.language != "vi" and not any(is_vietnamese(line.message.text) for line in lines):
        return {}
    hint = _("Shows Vietnamese short forms and teen spelling written out, under each message.")
    if not st.toggle(_("Standard spelling"), key="standard-spelling", help=hint):
        return {}
    # Names are hidden first: respelled, one might no longer be found.
    texts = [screen.plain(line.message.text) for line in lines]
    readings = normalise(texts, names=list(case.names.values()))
    return {line.position: one.text for line, one in zip(lines, readings, strict=True) if one.changes}
