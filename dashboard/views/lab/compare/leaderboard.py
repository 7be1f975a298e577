"""Shows the measured leaderboard beside the paper's figures."""

import streamlit as st

from dashboard.components.download import offer_download
from dashboard.components.text import show_text
from dashboard.views.lab.figures import interval_chart, show_table
from engine.lab.evaluation.results import FIGURES, LEADERBOARD_FILE, leaderboard


def show_leaderboard() -> None:
    """Show a chosen figure for every model, as a chart and as a table."""
    board = leaderboard()
    show_text(board.description, "caption")
    figure = st.selectbox("Figure", FIGURES, format_func=FIGURES.__getitem__, width=320)
    measured, paper = {row.model: row.figures[figure] for row in board.ranked(figure)}, board.in_paper(figure)
    st.altair_chart(
        interval_chart(measured, FIGURES[figure], paper),
        height=110 + 26 * len(measured | paper),
        alt=f"{FIGURES[figure]} of each model",
    )
    if paper:
        show_text(f"The diamonds are not a like-for-like result. {board.paper.data}.", "caption")
    show_table(board.table(figure))
    for model, why in board.not_measured.items():
        show_text(f"{model} is not measured. {why}", "caption")
    offer_download(
        "Download the results",
        LEADERBOARD_FILE.read_bytes,
        LEADERBOARD_FILE.name,
        "application/json",
        to=["researcher"],
    )
