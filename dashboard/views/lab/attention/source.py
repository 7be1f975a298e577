"""Chooses the episode or typed text to inspect, and the models that read it."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.components.account import log_view, preferences
from dashboard.components.chips import chip, meta
from dashboard.components.screen import Screen
from dashboard.components.text import show_text
from dashboard.navigation import end_page
from dashboard.views.lab.classifier import ask_classifier
from dashboard.views.lab.controls import case_label, choose, forget, kept
from engine.assessments import STANCE_NAMES, Assessment, MessageScore
from engine.casework.case import list_cases, review
from engine.lab.explain import inspect
from engine.lab.explain.charts import unread_notes
from engine.lab.explain.inspect import ATTENTION_PAIRS, Excerpt, Inspection, first_rival, models_to_inspect
from engine.lab.outside_models import obviously_abusive, open_any_model
from engine.models.base import Unread
from engine.models.hub.files import labels_of
from engine.privacy.pseudonyms import CAN_MISS
from engine.text import thread_language
from engine.workspace import accounts

_STORED, _TYPED = "Stored thread", "Typed text"
_MODEL, _RIVAL, _OWN = "attention-model", "attention-rival", "attention-own"
_UNKNOWN_LANGUAGES = "Upstander can't tell which languages this classifier was trained in."
_LISTED = 300
_EXAMPLE = """小安：明天的報告誰要先講？
阿虎：小安你這個白痴，連這個都不會，真的很噁心
莉莉：笑死，廢物就是廢物
家豪：不要這樣說他啦，他已經很努力了
阿虎：腦殘還有人護航，滾出去"""


def choose_excerpt() -> tuple[Excerpt, Screen]:
    """Return the chosen episode or typed text, and stop the page if there is nothing to read."""
    excerpt, screen = _choose_case()
    if not excerpt.thread.messages:
        st.info("There is no message to read yet.")
        end_page()
    excerpt = inspect.shortened(excerpt)
    if excerpt.cut:
        st.info(
            f"Messages read here only as far as character {inspect.LONGEST_MESSAGE:,}: {len(excerpt.cut)}."
        )
    _ask_own_classifier()
    return excerpt, screen


def _ask_own_classifier() -> None:
    """Ask for a Hugging Face classifier and its abusive labels. A new one becomes the model."""
    with st.expander("Your own classifier"):
        left, right = st.columns(2)
        with left:
            name = ask_classifier(open_any_model, key="attention-classifier")
        if name and name != st.session_state.get(_OWN, (None,))[0]:
            forget(_MODEL)
        abusive = name and kept(
            right.multiselect,
            "Its labels that mean abuse",
            labels_of(name),
            obviously_abusive(name),
            key="attention-abusive",
            help="Together they give each message's abuse, which can then stand beside Upstander's.",
        )
    st.session_state[_OWN] = (name, tuple(abusive or ()))


def may_show_text(screen: Screen) -> bool:
    """Tell whether a chart or an editable table may show words, which it can't blur."""
    return not screen.blurs or st.toggle(
        "Show the words, which can't be blurred here", key="attention-unblur", persist_state="page"
    )


def _choose_case() -> tuple[Excerpt, Screen]:
    wanted, chosen = st.query_params.get("id"), preferences()
    cases = {case.id: case for case in list_cases()[:_LISTED]}
    if wanted:
        cases[wanted] = review(wanted).summary
    row = st.container(horizontal=True, gap="medium")
    left, right = row.container(width="content"), row.container()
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
            "One message a line, each after a name and a colon if it is a chat. Nothing typed here is stored.",
            _EXAMPLE,
            height=140,
            max_chars=inspect.MOST_TYPED_CHARACTERS,
            key="attention-text",
            persist_state="page",
        )
        typed = inspect.typed_thread(text)
        return Excerpt(typed), Screen(
            {one.author: one.author for one in typed.messages if one.author}, chosen
        )
    if not cases:
        st.info("No thread is stored yet. Add some, or type a few lines.")
        end_page()

    row = right.container(horizontal=True)
    case_id = row.selectbox(
        "Thread",
        list(cases),
        list(cases).index(wanted) if wanted else 0,
        lambda id: case_label(cases[id], chosen),
    )
    if case_id != wanted:
        st.query_params["id"] = case_id
        st.rerun()
    log_view([case_id], "lab")
    thread, episodes, number = inspect.stored_episodes(case_id)
    if len(episodes) > 1:
        names = [
            f"{at + 1}: {len(episode)} messages" + ", the worst" * (at == number)
            for at, episode in enumerate(episodes)
        ]
        number = row.selectbox(
            "Episode",
            range(len(episodes)),
            number,
            names.__getitem__,
            key=f"episode-{case_id}",
            width=260,
            persist_state="page",
        )
    excerpt = inspect.excerpt_of(thread, episodes[number])
    if accounts.is_on():
        st.caption(f"Names and contact details are replaced before a model reads the thread. {CAN_MISS}")
        return excerpt, Screen({}, replace(chosen, pseudonymise=False))
    return excerpt, Screen(review(case_id).names, chosen)


def choose_model(excerpt: Excerpt) -> Inspection:
    """Ask which model to inspect, and return its inspection of the excerpt."""
    return _choose_model(excerpt, "Model", st.session_state[_OWN][0] or models_to_inspect()[0], _MODEL)


def choose_rival(first: Inspection, output: str | None = None) -> Inspection:
    """Return the second model's inspection. For a message's score it starts as the first model's."""
    default = first_rival(first.model, first.result.language) if output is None else first.model
    return _choose_model(first.excerpt, "Beside", default, _RIVAL)


def offer_pair(excerpt: Excerpt) -> None:
    """Offer the two networks that differ in their attention alone, if the excerpt's language has them."""
    if pair := ATTENTION_PAIRS.get(thread_language(excerpt.thread)):

        def choose_pair() -> None:
            choose(_MODEL, pair[0])
            forget(_RIVAL)

        st.button(
            "Squashing against softmax",
            icon=":material/compare:",
            on_click=choose_pair,
            help=f"Sets {pair[0]} beside {pair[1]}. Any other two models differ in more than their attention.",
        )


def can_read(inspection: Inspection) -> bool:
    """Tell whether the model can read the excerpt, and show why if it can't."""
    if not inspection.readable:
        show_text(inspection.result.reasons[0].phrase, "warning")
    return inspection.readable


def show_limits(inspection: Inspection, unread: Mapping[int, Unread]) -> None:
    """Show what limits an assessment, such as the messages that weren't read."""
    for reason in inspection.result.reasons:
        if reason.code == "unvalidated":
            show_text(reason.phrase if inspection.saved.card.languages else _UNKNOWN_LANGUAGES, "caption")
    if inspection.saved.entry.same_as:
        show_text(inspection.saved.entry.caution, "caption")
    for note in unread_notes(unread):
        show_text(note, "caption")


def grade_row(result: Assessment) -> str:
    """Return the HTML of each grade's probability, with the given grade in colour."""
    chips = "".join(
        chip(f"{severity} {chance:.0%}", severity if severity == result.severity else "plain")
        for severity, chance in (result.probabilities or {}).items()
    )
    return f'<div class="up-row">{chips or meta("It scores messages, and grades no thread.")}</div>'


def stance_chip(score: MessageScore, screen: Screen) -> str:
    """Return a message's stance, with the person whom it concerns, as HTML."""
    aim = f" → {screen.name(score.aimed_at)}" if score.aimed_at else ""
    return chip(STANCE_NAMES[score.stance] + aim) if score.stance else ""


def message_label(inspection: Inspection, screen: Screen, position: int) -> str:
    """Return a message's number and first words, for a list to choose from."""
    return f"{position + 1}: {screen.plain(inspection.thread.messages[position].text)[:80]}"


def _choose_model(excerpt: Excerpt, label: str, default: str, key: str) -> Inspection:
    own, abusive = st.session_state[_OWN]
    model = kept(st.selectbox, label, [*models_to_inspect(), *filter(None, [own])], default, key=key)
    inspection = Inspection(model, excerpt, _memory(excerpt), abusive if model == own else None)
    with st.spinner("Reading…"):
        return inspection.read()


def _memory(excerpt: Excerpt) -> dict[Hashable, Any]:
    """Return what has been worked out for this excerpt, which is kept until another is chosen."""
    if st.session_state.get("attention-memory", (None,))[0] != (key := hash(excerpt.thread.messages)):
        st.session_state["attention-memory"] = (key, {})
    return st.session_state["attention-memory"][1]
