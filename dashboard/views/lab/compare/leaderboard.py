"""Shows the measured leaderboard, and the paper's figures apart from it."""

import streamlit as st

from dashboard.components.download import offer_download
from dashboard.components.text import show_text
from dashboard.views.lab.controls import kept
from dashboard.views.lab.figures import show_figure, show_paper_table
from engine.lab.evaluation.charts import interval_figure, paper_figure
from engine.lab.evaluation.leaderboard import FIGURES, LEADERBOARD_FILE, MAIN_FIGURE, leaderboard


def show_leaderboard() -> None:
    """Show a chosen figure for the cross-validated models and for the rest, and then the paper's."""
    board = leaderboard()
    figure = kept(
        st.selectbox,
        "Figure",
        FIGURES,
        MAIN_FIGURE,
        key="leaderboard-figure",
        format_func=FIGURES.__getitem__,
        width=320,
    )
    st.subheader("Cross-validated", anchor=False)
    show_text(board.description, "caption")
    measured = {row.model: row.figures[figure] for row in board.ranked(figure)}
    show_figure(interval_figure(measured, FIGURES[figure]), [board.description], "leaderboard")
    show_paper_table(board.table(figure), "The leaderboard", [board.description], "leaderboard-table")

    st.subheader("One split, one seed", anchor=False)
    show_text(board.unranked_description, "caption")
    show_paper_table(
        board.unranked_table(figure), "Models trained once", [board.unranked_description], "trained-once"
    )
    for model, why in board.not_measured.items():
        show_text(f"{model} is not measured. {why}", "caption")

    st.subheader("The paper's figures, from other data", anchor=False)
    show_text(board.paper.description, "caption")
    show_figure(paper_figure(board.paper.overall_f1()), [board.paper.description], "paper")
    offer_download(
        "Download the results",
        LEADERBOARD_FILE.read_bytes,
        LEADERBOARD_FILE.name,
        "application/json",
        to=["researcher"],
    )
