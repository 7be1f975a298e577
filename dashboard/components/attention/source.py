"""Chooses what the Attention page reads: an episode of a stored case, or typed text."""

import streamlit as st

from dashboard.components.screen import Screen
from engine.services import inspecting
from engine.services.cases import list_cases
from engine.services.review import review
from engine.services.settings import preferences
from engine.threads import Thread

_STORED, _TYPED = "Stored thread", "Typed text"
_LISTED = 300
_EXAMPLE = "明天的報告誰要先講？\n你這個白痴，連這個都不會，真的很噁心\n不要這樣說他啦，他已經很努力了"


def choose_thread() -> tuple[Thread, Screen]:
    wanted, chosen = st.query_params.get("id"), preferences()
    cases = {case.id: case for case in list_cases()[:_LISTED]}
    if wanted:
        cases[wanted] = review(wanted).summary
    source = st.segmented_control(
        "Read", [_STORED, _TYPED], default=_STORED if cases else _TYPED, required=True
    )
    if source == _TYPED:
        text = st.text_area(
            "One message a line. Nothing typed here is stored.",
            _EXAMPLE,
            max_chars=inspecting.MOST_TYPED_CHARACTERS,
        )
        return inspecting.typed_thread(text), Screen({}, chosen)
    if not cases:
        st.info("No thread is stored yet. Add some, or type a few lines.")
        st.stop()

    def label(case_id: str) -> str:
        case = cases[case_id]
        return f"Case {case_id}" if chosen.pseudonymise else f"{case.title or case.file} ({case_id})"

    left, right = st.columns([3, 2])
    case_id = left.selectbox("Thread", list(cases), list(cases).index(wanted) if wanted else 0, label)
    if case_id != wanted:
        st.query_params["id"] = case_id
    episodes, number = inspecting.stored_episodes(case_id)
    if len(episodes) > 1:
        names = [
            f"{at + 1}: {len(episode.messages)} messages" + ", the worst" * (at == number)
            for at, episode in enumerate(episodes)
        ]
        number = right.selectbox("Episode", range(len(episodes)), number, names.__getitem__)
    return episodes[number], Screen(review(case_id).names, chosen)
