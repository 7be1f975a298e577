"""A finished comparison, from the headline figures down to the slices."""

from functools import partial

import streamlit as st

from dashboard.components.download import offer_download
from dashboard.components.lab import charts
from dashboard.components.lab.mistakes import show_confusions, show_disagreements
from dashboard.components.lab.tables import show_table, show_warnings
from dashboard.components.text import show_text
from engine.services.comparing import EXPORTS
from engine.training import comparison_tables as tables
from engine.training.comparison import Comparison
from engine.workspace.jobs import Job


def show_results(job: Job, result: Comparison) -> None:
    show_text(result.description, "caption")
    show_warnings(result.warnings)
    overall = {card.model: card.figures["f1_overall"] for card in result.models}
    st.altair_chart(
        charts.interval_chart(overall, "Overall F1: the mean of macro and weighted F1"),
        height=70 + 34 * len(overall),
        alt="Each model's overall F1",
    )
    show_table(tables.summary(result))
    if len(result.models) > 1:
        st.subheader("Is the difference real?", anchor=False)
        show_table(tables.paired_tests(result))
        st.caption(
            "A paired permutation test on overall F1, by thread. It doesn't cover the luck of a training seed."
        )

    st.subheader("Confusions", anchor=False)
    show_confusions(job, result)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Calibration", anchor=False)
        st.caption("A well-calibrated model follows the diagonal. Larger dots rest on more items.")
        st.altair_chart(charts.reliability_chart(result), height=380, alt="Probabilities against frequencies")
    if len(result.models) > 1:
        with right:
            st.subheader("Disagreements", anchor=False)
            show_disagreements(job, result)

    st.subheader("Each label", anchor=False)
    show_table(tables.by_label(result))
    _show_curves(result)
    st.subheader("By language and length", anchor=False)
    show_table(tables.by_slice(result))
    _offer_exports(job, result)


def _show_curves(result: Comparison) -> None:
    labels = [label for label, figures in result.models[0].labels.items() if figures.roc]
    if labels:
        label = st.selectbox("ROC and precision-recall for", labels, len(labels) - 1, width=320)
        left, right = st.columns(2, gap="large")
        left.altair_chart(charts.roc_chart(result, label), height=380, alt="ROC curves")
        right.altair_chart(
            charts.precision_recall_chart(result, label), height=380, alt="Precision-recall curves"
        )


def _offer_exports(job: Job, result: Comparison) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for suffix, export in EXPORTS.items():
            offer_download(
                f"Download {suffix.upper()}",
                partial(export, result),
                f"comparison-{job.id}.{suffix}",
                to=["researcher"],
            )
        show_text(", ".join(f"{package} {number}" for package, number in result.versions.items()), "caption")
