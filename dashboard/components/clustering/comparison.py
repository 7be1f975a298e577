"""The methods side by side."""

from functools import partial

import plotly.express as px
import streamlit as st

from dashboard.components.clustering.memory import on_request
from dashboard.components.clustering.source import Source
from dashboard.components.download import offer_download
from engine.clustering.methods import METHODS, MOST_CLUSTERS
from engine.services.clustering import Comparison, compare

_USUAL_CLUSTERS = 9
# Each measure's heading, number format and meaning.
_MEASURES = {
    "cost": ("Gower cost ↓", "%.2f", "The sum of distances to each cluster's medians and modes."),
    "davies_bouldin": ("Davies-Bouldin ↓", "%.3f", "Clusters' spread against their centres' distance."),
    "silhouette": ("Silhouette ↑", "%.3f", "How much nearer rows are to their own cluster than to the next."),
    "dunn": ("Dunn ↑", "%.3f", "The least distance between clusters over the greatest within one."),
    "ari": ("ARI ↑", "%.3f", "Agreement with the known classes: 0 is chance and 1 is perfect."),
    "smallest": ("Smallest cluster", "%g", "Its number of rows."),
    "clusters": ("Clusters found", "%g", "Some methods leave clusters empty."),
    "seconds": ("Seconds", "%.2f", "The time of one fit."),
}


def show_comparison(source: Source, suggested: int | None) -> None:
    st.subheader("Which method?", anchor=False)
    most = min(MOST_CLUSTERS, source.table.different_rows)
    with st.container(horizontal=True):
        clusters = st.number_input("K", 2, most, min(max(suggested or _USUAL_CLUSTERS, 2), most), width=140)
        seeds = st.number_input("Seeds", 1, 20, 3, width=140)
    names = st.pills(
        "Methods",
        METHODS,
        selection_mode="multi",
        default=[name for name, method in METHODS.items() if not method.slow],
        format_func=lambda name: METHODS[name].title + " (slow)" * METHODS[name].slow,
    )
    if not names:
        st.info("Choose at least one method.")
        return
    methods = [method for name, method in METHODS.items() if name in names]
    comparison = on_request(
        "Compare the methods",
        (source.key, clusters, seeds, set(names)),
        lambda progress: compare(
            source.table, methods, clusters=clusters, seeds=seeds, classes=source.classes, progress=progress
        ),
    )
    if comparison:
        _show_measures(comparison)
        _show_clusters(comparison)


def _show_measures(comparison: Comparison) -> None:
    medians = comparison.medians.dropna(axis=1, how="all")
    measures = [name for name in _MEASURES if name in medians]
    columns = {
        name: st.column_config.NumberColumn(heading, format=format, help=meaning)
        for name, (heading, format, meaning) in _MEASURES.items()
    }
    st.dataframe(medians, hide_index=True, column_config={"method": "Method", **columns})
    st.caption(
        "Medians over the seeds, all by Gower's distance, whose cost DEK minimises. Silhouette, Davies-Bouldin "
        "and Dunn reward splitting off a few outliers, so read them beside the smallest cluster."
    )
    measure = st.selectbox(
        "Every seed's result for", measures, format_func=lambda name: _MEASURES[name][0], width=280
    )
    figure = px.strip(
        comparison.runs, measure, "method", hover_data="seed", labels={measure: _MEASURES[measure][0]}
    )
    figure.update_traces(marker={"size": 10, "opacity": 0.7})
    figure.update_yaxes(title=None, autorange="reversed", showgrid=True)
    figure.update_layout(margin={"t": 0, "b": 0})
    st.plotly_chart(figure, height=80 + 30 * len(medians), config={"displayModeBar": False})


def _show_clusters(comparison: Comparison) -> None:
    st.subheader("What is in the clusters?", anchor=False)
    method = st.selectbox("Medians and modes in the lowest-cost run of", list(comparison.best), width=280)
    st.dataframe(comparison.centres(method))
    downloads = {"runs": comparison.runs.to_csv(index=False), "labels": comparison.labels().to_csv()}
    with st.container(horizontal=True):
        for name, text in downloads.items():
            offer_download(
                f"Download the {name}",
                partial(str, text),
                f"clustering-{name}.csv",
                "text/csv",
                to=["researcher"],
            )
