"""Two explanations of one thread, each with its model's grade and its own test of faithfulness."""

import streamlit as st

from dashboard.components.attention.exports import offer
from dashboard.components.attention.heat_map import show_sentence_map
from dashboard.components.attention.models import can_read, choose_model, choose_rival, grade_row, show_limits
from dashboard.components.attention.words import show_words
from dashboard.components.chips import chip, meta, table
from dashboard.components.screen import Screen
from dashboard.components.text import show_text
from engine.explain.explanation import Explanation
from engine.explain.faithfulness import VERDICTS
from engine.explain.methods import METHODS
from engine.services import explanation_files
from engine.services.inspecting import Inspection
from engine.threads import Thread

_PAGE_SIZES = (8, 20, 50)
_STRONGEST, _WRITTEN = "Strongest first", "As written"
_OWN_WORDS = (
    "A message's score is explained from its own words. In a Chinese crowd's thread, the abuse shown beside the "
    "grade is also read in the light of the other comments, so the two can differ."
)
_TONES = {"better": "success", "mixed": "slight", "no better": "warning", "untested": "plain"}


def show_side_by_side(thread: Thread, screen: Screen) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    cards = [column.container(border=True, key=f"card-side-{at}") for at, column in enumerate(st.columns(2))]
    rows = [card.container(horizontal=True) for card in cards]
    with rows[0]:
        first = choose_model(thread)
    with cards[0]:
        if not can_read(first):
            return
    with controls:
        output = st.selectbox("Explain", first.outputs, format_func=_output_name, width=300, help=_OWN_WORDS)
        positions = _choose_messages(first, output)
    with rows[1]:
        second = choose_rival(first, output)

    explanations: list[Explanation] = []
    for side, (inspection, card, row) in enumerate(zip((first, second), cards, rows, strict=True)):
        methods = inspection.methods(output)
        with card:
            if not can_read(inspection):
                continue
            if not methods:
                show_text(f"{inspection.model} doesn't give {_output_name(output).lower()}.", "info")
                continue
            # Beside itself, a model starts on its second method.
            default = min(side * (second.model == first.model), len(methods) - 1)
            method = row.selectbox(
                "Method", methods, default, lambda name: METHODS[name].title, key=f"method-{side}-{default}"
            )
            st.html(grade_row(inspection.result))
            show_limits(inspection.result)
            explanations.append(_explain(inspection, method, output, positions))
            _show_faithfulness(explanations[-1])
    show_words(thread, explanations, screen)
    offer(explanation_files.of_words(thread, explanations, screen.replacements), thread)
    for side, (explanation, column) in enumerate(zip(explanations, st.columns(2), strict=False)):
        if explanation.weighs_sentences:
            with column:
                show_sentence_map(thread, explanation, screen, key=f"sentences-{side}")


def _output_name(output: str | None) -> str:
    return "The thread's grade" if output is None else f"Each message's {output}"


def _choose_messages(inspection: Inspection, output: str | None) -> list[int]:
    count = len(inspection.thread.messages)
    orders = [_STRONGEST, _WRITTEN] if inspection.can_rank(output) else [_WRITTEN]
    order = st.segmented_control("Messages", orders, default=orders[0], required=True)
    size = _PAGE_SIZES[0]
    if count > size:
        size = st.segmented_control("At once", _PAGE_SIZES, default=size, required=True)
    pages = -(-count // size)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=150) if pages > 1 else 1
    positions = list(range(count)) if order == _WRITTEN else inspection.ranking(output)
    return positions[(page - 1) * size : page * size]


def _explain(inspection: Inspection, method: str, output: str | None, positions: list[int]) -> Explanation:
    bar = st.empty()

    def report(share: float) -> None:
        bar.progress(share, "Weighing the words, and testing that by deleting them…")

    explanation = inspection.explain(method, output, positions, report)
    bar.empty()
    return explanation


def _show_faithfulness(explanation: Explanation) -> None:
    top, random = explanation.faithfulness.top, explanation.faithfulness.random
    verdict = explanation.faithfulness.verdict
    rows = [
        [f"<b>{name}</b> {meta(meaning)}", f"<b>{own:.3f}</b>", f"{chance:.3f}"]
        for name, meaning, own, chance in (
            (
                "Comprehensiveness",
                "without them; higher is better",
                top.comprehensiveness,
                random.comprehensiveness,
            ),
            ("Sufficiency", "with them alone; lower is better", top.sufficiency, random.sufficiency),
        )
    ]
    score = "the expected grade, 0 to 3" if explanation.output is None else "the probability"
    gap = explanation.gap
    note = (
        ""
        if gap is None
        else meta(f"The gradients add up to within {gap:.0%} of the change that they explain.")
    )
    st.html(
        f'<div class="up-faithful"><div class="up-row"><b>Faithfulness</b>{chip(VERDICTS[verdict], _TONES[verdict])}'
        f"</div>{table([f'Fall in {score}', 'Top words', 'Random'], rows)}{note}</div>"
    )
