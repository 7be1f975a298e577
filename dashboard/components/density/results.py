"""A finished study."""

import pandas as pd
import streamlit as st

from dashboard.components.density.charts import density_chart, grid_chart
from dashboard.components.download import offer_download
from dashboard.components.text import show_text
from engine.density import tables
from engine.density.findings import CHANCE, FEWEST_TO_CORRELATE, Findings
from engine.density.patterns import GAP, WIDEST_GAP
from engine.services.density import grid_csv

_MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall", "accuracy": "Accuracy"}
_WEIGHT = {"Weight": st.column_config.NumberColumn(format="%+.2f")}


def show_findings(findings: Findings) -> None:
    show_text(findings.advice, "success" if findings.beats_chance else "warning")
    show_text(" ".join([findings.description, *findings.notes]), "caption")
    st.subheader("Feature density", anchor=False)
    st.caption(
        "Distinct elements over all elements. Brackets hold 95% intervals, from resampling whole cases."
    )
    st.dataframe(_frame(tables.densities(findings)), hide_index=True, height="content")
    _show_grid(findings)
    _show_correlations(findings)
    _show_patterns(findings)


@st.fragment
def _show_grid(findings: Findings) -> None:
    st.subheader("Classifiers against preprocessings", anchor=False)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        measure = st.segmented_control(
            "Measure",
            _MEASURES,
            default="f1",
            required=True,
            format_func=_MEASURES.__getitem__,
            label_visibility="collapsed",
        )
        offer_download(
            "Download the grid",
            lambda: grid_csv(findings),
            "feature-density.csv",
            "text/csv",
            to=["researcher"],
        )
    st.altair_chart(
        grid_chart(findings, measure),
        height=70 + 30 * len(findings.correlations),
        alt=f"{_MEASURES[measure]} of each classifier under each preprocessing",
    )
    st.caption(
        f"Precision, recall and F1 are means over the two classes. Guessing gets an F1 of {CHANCE} at most, and "
        f"always answering the larger class {findings.majority_f1:.3f}. Point at a cell for its interval."
    )


def _show_correlations(findings: Findings) -> None:
    st.subheader("Density against F1", anchor=False)
    if len(findings.densities) < FEWEST_TO_CORRELATE:
        st.caption(f"A correlation needs at least {FEWEST_TO_CORRELATE} preprocessings.")
        return
    st.caption(
        "Pearson's r over the preprocessings, with its two-sided p. They are few and alike, so read p loosely. "
        "The paper's r comes from other data, Japanese school forums."
    )
    with st.container(horizontal=True):
        for correlation in findings.correlations:
            chart = density_chart(findings, correlation)
            st.altair_chart(chart, width=240, height=250, alt=f"{correlation.classifier}: F1 by density")


@st.fragment
def _show_patterns(findings: Findings) -> None:
    st.subheader("The most telling patterns", anchor=False)
    names = list(findings.patterns)
    name = st.selectbox("Under", names, names.index(findings.recommended), width=200)
    patterns = _frame(tables.patterns(findings, name))
    sides = {"Towards harmful": patterns.Weight > 0, "Towards harmless": patterns.Weight < 0}
    for column, (title, rows) in zip(st.columns(2), sides.items(), strict=True):
        column.markdown(f"**{title}**")
        column.dataframe(patterns[rows], hide_index=True, height="content", column_config=_WEIGHT)
    st.caption(
        f"Elements in order, where {GAP} skips up to {WIDEST_GAP}. A weight runs from −1, only in harmless messages, "
        "to 1. The counts are messages. Patterns that show where the messages came from are a warning about the data."
    )


def _frame(table: tables.Table) -> pd.DataFrame:
    return pd.DataFrame(table[1], columns=table[0])
