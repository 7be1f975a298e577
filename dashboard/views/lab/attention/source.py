"""Chooses the episode or typed text to inspect, and the models that read it."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.components.account import log_view, preferences
from dashboard.components.chips import chip, meta
from dashboard.components.screen import Screen
from dashboard.components.text import show_text
from engine.assessments import Assessment
from engine.casework.case import list_cases, review
from engine.lab.explain import inspect
from engine.lab.explain.inspect import Inspection, first_rival, models_to_inspect
from engine.privacy.pseudonyms import CAN_MISS
from engine.threads import Thread
from engine.workspace import accounts

_STORED, _TYPED = "Stored thread", "Typed text"
_LISTED = 300
_EXAMPLE = """明天的報告誰要先講？
你這個白痴，連這個都不會，真的很噁心
笑死，廢物就是廢物
不要這樣說他啦，他已經很努力了
腦殘還有人護航，滾出去"""


def choose_thread() -> tuple[Thread, Screen]:
    """Stops the page where there is nothing to read."""
    whole, screen = _choose_case()
    if not whole.messages:
        st.info("There is no message to read yet.")
        st.stop()
    thread, cut = inspect.shortened(whole)
    if cut:
        st.info(
            f"Messages read here only as far as character {inspect.LONGEST_MESSAGE:,}: {cut}. "
            "`upstander score --explain` reads them to the end."
        )
    return thread, screen


def may_show_text(screen: Screen) -> bool:
    """Charts and editable tables can't blur their words, so they wait to be asked for."""
    return not screen.blurs or st.toggle(
        "Show the words, which can't be blurred here", key="attention-unblur"
    )


def _choose_case() -> tuple[Thread, Screen]:
    wanted, chosen = st.query_params.get("id"), preferences()
    cases = {case.id: case for case in list_cases()[:_LISTED]}
    if wanted:
        cases[wanted] = review(wanted).summary
    left, right = st.columns([1, 3])
    source = left.segmented_control(
        "Read",
        [_STORED, _TYPED],
        default=_STORED if cases else _TYPED,
        required=True,
        key="attention-source",
        persist_state="page",
    )
    if source == _TYPED:
        text = right.text_area(
            "One message a line. Nothing typed here is stored.",
            _EXAMPLE,
            height=140,
            max_chars=inspect.MOST_TYPED_CHARACTERS,
            key="attention-text",
            persist_state="page",
        )
        return inspect.typed_thread(text), Screen({}, chosen)
    if not cases:
        st.info("No thread is stored yet. Add some, or type a few lines.")
        st.stop()

    def label(case_id: str) -> str:
        case = cases[case_id]
        return (
            f"Case {case_id}"
            if chosen.pseudonymise or accounts.is_on()
            else f"{case.title or case.file} ({case_id})"
        )

    row = right.container(horizontal=True)
    case_id = row.selectbox("Thread", list(cases), list(cases).index(wanted) if wanted else 0, label)
    if case_id != wanted:
        st.query_params["id"] = case_id
        st.rerun()
    log_view([case_id], "lab")
    episodes, number = inspect.stored_episodes(case_id)
    if len(episodes) > 1:
        names = [
            f"{at + 1}: {len(episode.messages)} messages" + ", the worst" * (at == number)
            for at, episode in enumerate(episodes)
        ]
        number = row.selectbox(
            "Episode", range(len(episodes)), number, names.__getitem__, key=f"episode-{case_id}", width=260
        )
    if accounts.is_on():
        st.caption(f"Names and contact details are replaced before a model reads the thread. {CAN_MISS}")
        return episodes[number], Screen({}, replace(chosen, pseudonymise=False))
    return episodes[number], Screen(review(case_id).names, chosen)


def choose_model(thread: Thread) -> Inspection:
    return _choose_model(thread, "Model", models_to_inspect()[0], "attention-model")


def choose_rival(first: Inspection, output: str | None = None) -> Inspection:
    """A message's score is at first set beside itself, since the softmax model only grades threads."""
    default = first_rival(first.result.language) if output is None else first.model
    return _choose_model(first.thread, "Beside", default, f"attention-rival-{default}")


def can_read(inspection: Inspection) -> bool:
    """Says why, if it can't."""
    if not inspection.readable:
        show_text(inspection.result.reasons[0].phrase, "warning")
    return inspection.readable


def show_limits(result: Assessment) -> None:
    for reason in result.reasons:
        if reason.code in ("unvalidated", "unread_messages", "cut_short"):
            show_text(reason.phrase, "caption")


def grade_row(result: Assessment) -> str:
    chips = "".join(
        chip(f"{severity} {chance:.0%}", severity if severity == result.severity else "plain")
        for severity, chance in (result.probabilities or {}).items()
    )
    return f'<div class="up-row">{chips or meta("It scores messages, and grades no thread.")}</div>'


def _choose_model(thread: Thread, label: str, default: str, key: str) -> Inspection:
    names = models_to_inspect()
    model = st.selectbox(label, names, names.index(default), key=key, persist_state="page")
    inspection = Inspection(model, thread, _memory(thread))
    with st.spinner("Reading…"):
        return inspection.read()


def _memory(thread: Thread) -> dict[Hashable, Any]:
    """What has been worked out for this thread, until another is chosen."""
    if st.session_state.get("attention-memory", (None,))[0] != (key := hash(thread.messages)):
        st.session_state["attention-memory"] = (key, {})
    return st.session_state["attention-memory"][1]
