"""Chooses what the Attention page reads: an episode of a stored case, or typed text."""

from dataclasses import replace

import streamlit as st

from dashboard.components.account import log_view, preferences
from dashboard.components.screen import Screen
from engine.reports.pseudonyms import CAN_MISS
from engine.services import sign_in, stretches
from engine.services.cases import list_cases
from engine.services.review import review
from engine.threads import Thread

_STORED, _TYPED = "Stored thread", "Typed text"
_LISTED = 300
_EXAMPLE = """明天的報告誰要先講？
你這個白痴，連這個都不會，真的很噁心
笑死，廢物就是廢物
不要這樣說他啦，他已經很努力了
腦殘還有人護航，滾出去"""


def choose_thread() -> tuple[Thread, Screen]:
    """Stops the page where there is nothing to read."""
    whole, screen = _choose()
    if not whole.messages:
        st.info("There is no message to read yet.")
        st.stop()
    thread, cut = stretches.shortened(whole)
    if cut:
        st.info(
            f"Messages read here only as far as character {stretches.LONGEST_MESSAGE:,}: {cut}. "
            "`upstander score --explain` reads them to the end."
        )
    return thread, screen


def may_show_text(screen: Screen) -> bool:
    """Charts and editable tables can't blur their words, so they wait to be asked for."""
    return not screen.blurs or st.toggle(
        "Show the words, which can't be blurred here", key="attention-unblur"
    )


def _choose() -> tuple[Thread, Screen]:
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
            max_chars=stretches.MOST_TYPED_CHARACTERS,
            key="attention-text",
            persist_state="page",
        )
        return stretches.typed_thread(text), Screen({}, chosen)
    if not cases:
        st.info("No thread is stored yet. Add some, or type a few lines.")
        st.stop()

    def label(case_id: str) -> str:
        case = cases[case_id]
        return (
            f"Case {case_id}"
            if chosen.pseudonymise or sign_in.is_on()
            else f"{case.title or case.file} ({case_id})"
        )

    row = right.container(horizontal=True)
    case_id = row.selectbox("Thread", list(cases), list(cases).index(wanted) if wanted else 0, label)
    if case_id != wanted:
        st.query_params["id"] = case_id
        st.rerun()
    log_view([case_id], "lab")
    episodes, number = stretches.stored_episodes(case_id)
    if len(episodes) > 1:
        names = [
            f"{at + 1}: {len(episode.messages)} messages" + ", the worst" * (at == number)
            for at, episode in enumerate(episodes)
        ]
        number = row.selectbox(
            "Episode", range(len(episodes)), number, names.__getitem__, key=f"episode-{case_id}", width=260
        )
    if sign_in.is_on():
        st.caption(f"Names and contact details are replaced before a model reads the thread. {CAN_MISS}")
        return episodes[number], Screen({}, replace(chosen, pseudonymise=False))
    return episodes[number], Screen(review(case_id).names, chosen)
