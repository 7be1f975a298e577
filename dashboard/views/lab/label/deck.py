"""Shows one message at a time in its context, for one key each.

The browser holds the next messages and moves on at once, so no key waits for the server or lands on another
message. It sends each answer with its message's position until the server confirms it.
"""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import streamlit as st

from dashboard.components.account import log_view, preferences, require
from dashboard.components.actions import key_for
from dashboard.components.notices import errors_at, notify, show_notices
from dashboard.views.lab.controls import show_refusal
from engine.errors import UpstanderError
from engine.lab.labelling import rating, sets
from engine.phrases import Phrase

_FILES = {
    kind: Path(__file__).with_suffix(f".{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
}
_LATE = "Answers that came too late, since their message is now being settled or was deleted: {count}."
_ABOUT = {
    False: "Abusive means that it attacks, threatens, mocks or shuts out someone, as it is meant here. "
    "Banter between friends, and quoting abuse to object to it, are not.",
    True: "Settle these together, or ask a third rater. Once a message is shown here, the raters' own answers to it "
    "are final, so the agreement stays as it was.",
}


def show_deck(set_id: str, rater: str, *, settles: bool) -> None:
    """Show the rater's messages to label or, with `settles`, the disagreements."""
    if preferences().blur and not st.toggle(
        "Show the words, which can't be blurred here", key="label-unblur", persist_state="page"
    ):
        return
    log_view(sets.logged_ids(set_id), "lab")
    _deal(set_id, rater, settles)
    st.caption(_ABOUT[settles], width=832)


@st.fragment
def _deal(set_id: str, rater: str, settles: bool) -> None:
    key = key_for("deck", (set_id, rater, settles))
    save = partial(_save, key, set_id, rater, settles)
    # An answer whose callback was cut short is sent again unchanged, which calls nothing.
    save()
    try:
        account = require("researcher")
        deck = (
            rating.settling_deck(set_id, account)
            if settles
            else rating.labelling_deck(set_id, rater, account)
        )
    except UpstanderError as error:
        show_refusal(error)
        return
    received = st.session_state.get(f"{key}-received", 0)
    data = asdict(deck) | {"id": key, "rater": rater, "settles": settles, "received": received}
    component = st.components.v2.component(
        "deck", html=_FILES["html"], css=_FILES["css"], js=_FILES["js"], isolate_styles=False
    )
    component(key=key, data=data, on_sent_change=save)
    show_notices("deck")


def _save(key: str, set_id: str, rater: str, settles: bool) -> None:
    state = st.session_state
    sent, received = (state.get(key) or {}).get("sent") or (), state.get(f"{key}-received", 0)
    if new := [one for one in sent if one["number"] > received]:
        with errors_at("deck"):
            given = [(one["position"], one["answer"]) for one in new]
            late = rating.save_answers(set_id, rater, given, require("researcher"), settles=settles)
            state[f"{key}-received"] = new[-1]["number"]
            if late:
                notify("deck", Phrase(_LATE, {"count": late}), style="warning")
