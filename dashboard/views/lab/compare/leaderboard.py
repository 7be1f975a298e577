"""Shows the measured leaderboard beside the paper's figures."""

import streamlit as st

from dashboard.components.download import offer_download
from dashboard.components.text import show_text
from dashboard.views.lab.figures import show_figure, show_paper_table
from engine.lab.evaluation.charts import interval_figure
from engine.lab.evaluation.results import FIGURES, LEADERBOARD_FILE, leaderboard


def show_leaderboard() -> None:
    """Show a chosen figure for every model, as a chart and as a table."""
    board = leaderboard()
    show_text(board.description, "caption")
    figure = st.selectbox("Figure", FIGURES, format_func=FIGURES.__getitem__, width=320)
    measured, paper = {row.model: row.figures[figure] for row in board.ranked(figure)}, board.in_paper(figure)
    notes = [
        board.description,
        *[f"The diamonds are not a like-for-like result. {board.paper.data}."] * bool(paper),
    ]
    show_figure(interval_figure(measured, FIGURES[figure], paper), notes, "leaderboard")
    if paper:
        show_text(notes[-1], "caption")
    show_paper_table(board.table(figure), "The leaderboard", notes[:1], "leaderboard-table")
    for model, why in board.not_measured.items():
        show_text(f"{model} is not measured. {why}", "caption")
    offer_download(
        "Download the results",
        LEADERBOARD_FILE.read_bytes,
        LEADERBOARD_FILE.name,
        "application/json",
        to=["researcher"],
    )
