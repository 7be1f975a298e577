"""Chooses the table to cluster, and shows its elbow plot and the methods side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import pandas as pd
import plotly.express as px
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.download import offer_download
from dashboard.components.text import show_text
from dashboard.views.lab.controls import kept, kept_upload
from dashboard.views.roles.choosing import visible_scenarios
from engine.lab.clustering.compare import (
    COMPARED_ROWS,
    ClusteringComparison,
    compare,
    elbow_curve,
    scenario_table,
)
from engine.lab.clustering.methods import METHODS, MOST_CLUSTERS
from engine.lab.clustering.table import (
    DecimalMark,
    MixedTable,
    RawTable,
    classes_in,
    mixed_table,
    read_raw_table,
)
from engine.progress import Progress
from engine.readers.io import ENCODINGS

Result = TypeVar("Result")


def cached(name: str, key: object, make: Callable[[], Result]) -> Result:
    """Return what `make` gives, which is kept in the session under `name` until the key changes."""
    if not _is_cached(name, key):
        st.session_state[f"clustering-{name}"] = (key, make())
    return st.session_state[f"clustering-{name}"][1]


def on_request(label: str, key: object, make: Callable[[Progress], Result]) -> Result | None:
    """Return the result of long work, which waits for its button and shows its progress."""
    slot = st.empty()
    if not (_is_cached(label, key) or slot.button(label, type="primary")):
        return None

    def progress(done: float, total: float, note: str = "") -> None:
        slot.progress(done / total, f"Fitted {done} of {total}")

    slot.progress(0.0, "Fitting")
    try:
        return cached(label, key, lambda: make(progress))
    finally:
        slot.empty()


def _is_cached(name: str, key: object) -> bool:
    stored = st.session_state.get(f"clustering-{name}")
    return stored is not None and stored[0] == key


_HEADER = {"Detect": None, "Headings": True, "Data": False}
_DECIMAL: dict[str, DecimalMark | None] = {"Detect": None, "Point": ".", "Comma": ","}


@dataclass(frozen=True)
class ChosenTable:
    """The table to cluster, with any known classes. `key` changes whenever it does, and with it every result."""

    table: MixedTable
    key: object
    classes: pd.Series | None = None


def choose_source() -> ChosenTable | None:
    """Ask for a scenario or a file, and return its table."""
    names = visible_scenarios()
    kinds = ["A scenario", "My own table"]
    kind = kept(
        st.segmented_control,
        "What to cluster",
        kinds,
        kinds[not names],
        key="cluster-kind",
        required=True,
        label_visibility="collapsed",
    )
    return _scenario(names) if kind == kinds[0] else _upload()


def _scenario(names: dict[str, str]) -> ChosenTable | None:
    if not names:
        st.info("There are no scenarios yet. Group some threads into one on the Scenario page.")
        return None
    name = kept(st.selectbox, "Scenario", names, next(iter(names)), key="cluster-scenario", width=420)
    with st.spinner("Working out the participants' features"):
        table = scenario_table(names[name])
    return ChosenTable(table, table.fingerprint)


def _upload() -> ChosenTable | None:
    file = kept_upload("A CSV file or a workbook, with a row per case. It isn't stored.", key="cluster-file")
    if file is None:
        return None
    with st.expander("How to read it"), st.container(horizontal=True):
        header = _HEADER[kept(st.selectbox, "First row", _HEADER, "Detect", key=f"header-{file.file_id}")]
        decimal = _DECIMAL[
            kept(st.selectbox, "Decimal mark", _DECIMAL, "Detect", key=f"decimal-{file.file_id}")
        ]
        encoding = kept(
            st.selectbox,
            "Encoding",
            ENCODINGS,
            None,
            key=f"code-{file.file_id}",
            index=None,
            format_func=ENCODINGS.__getitem__,
            placeholder="Detect",
        )
    sheet = _sheet(file, encoding, header)
    headings = list(sheet.cells.columns)
    left, middle, right = st.columns(3)
    among_columns = partial(kept, options=headings, placeholder="None")
    categorical = among_columns(
        left.multiselect, "Categories written as numbers", usual=[], key="cluster-categories"
    )
    ignored = among_columns(middle.multiselect, "Columns to leave out", usual=[], key="cluster-ignored")
    known = among_columns(
        right.selectbox, "Known classes, for ARI", usual=None, key="cluster-known", index=None
    )
    ignore = [*ignored, known] if known else ignored
    key = (file.file_id, encoding, header, decimal, categorical, ignored, known)
    table, notes = cached(
        "table", key, lambda: mixed_table(sheet, categorical=categorical, ignore=ignore, decimal=decimal)
    )
    for note in notes:
        show_text(note, "caption")
    return ChosenTable(table, key, classes_in(sheet, known) if known else None)


def _sheet(file: UploadedFile, encoding: str | None, header: bool | None) -> RawTable:
    key = (file.file_id, encoding, header)
    return cached(
        "sheet", key, lambda: read_raw_table(file.getvalue(), file.name, encoding=encoding, header=header)
    )


def show_rows(table: MixedTable) -> bool:
    """Show the table's size and first rows, and return whether there is anything to cluster."""
    summary = (
        f"Rows: {len(table):,} · Columns: {table.frame.shape[1]} · Categorical: {len(table.categorical)}"
    )
    with st.expander(summary):
        st.dataframe(table.frame.head(100))
    if table.different_rows < 3:
        st.info("There are fewer than three different rows, so there is nothing to cluster.")
        return False
    if len(table) > COMPARED_ROWS:
        st.info(
            f"This page uses a random sample of {COMPARED_ROWS:,} rows. `upstander cluster` labels them all."
        )
    return True


def show_elbow(source: ChosenTable) -> int | None:
    """Offer the elbow plot, and return the K at the elbow once it has been found."""
    st.subheader("How many clusters?", anchor=False)
    st.caption(
        "DEK's sum of squared Gower distances (SSE) for each K. The elbow is where the steep part ends."
    )
    curve = on_request(
        "Find the elbow", source.key, lambda progress: elbow_curve(source.table, seed=0, progress=progress)
    )
    if curve is None:
        return None
    figure = px.line(x=curve.sse.index, y=curve.sse, markers=True, labels={"x": "K", "y": "SSE"})
    figure.add_vline(
        curve.clusters, line_dash="dot", line_color="grey", annotation_text=f" Elbow: K = {curve.clusters}"
    )
    figure.update_layout(xaxis_dtick=1, yaxis_rangemode="tozero", margin={"t": 10, "b": 0})
    st.plotly_chart(figure, height=280, config={"displayModeBar": False})
    return curve.clusters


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


def show_comparison(source: ChosenTable, suggested: int | None) -> None:
    """Offer to run the methods side by side, and show their measures and clusters."""
    st.subheader("Which method?", anchor=False)
    most = min(MOST_CLUSTERS, source.table.different_rows)
    with st.container(horizontal=True):
        number = partial(st.number_input, width=140)
        clusters = kept(
            number,
            "K",
            None,
            max(suggested or _USUAL_CLUSTERS, 2),
            key="cluster-k",
            min_value=2,
            max_value=most,
        )
        seeds = kept(number, "Seeds", None, 3, key="cluster-seeds", min_value=1, max_value=20)
    names = kept(
        st.pills,
        "Methods",
        METHODS,
        [name for name, method in METHODS.items() if not method.slow],
        key="cluster-methods",
        selection_mode="multi",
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


def _show_measures(comparison: ClusteringComparison) -> None:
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
    measure = kept(
        st.selectbox,
        "Every seed's result for",
        measures,
        measures[0],
        key="cluster-measure",
        format_func=lambda name: _MEASURES[name][0],
        width=280,
    )
    figure = px.strip(
        comparison.runs, measure, "method", hover_data="seed", labels={measure: _MEASURES[measure][0]}
    )
    figure.update_traces(marker={"size": 10, "opacity": 0.7})
    figure.update_yaxes(title=None, autorange="reversed", showgrid=True)
    figure.update_layout(margin={"t": 0, "b": 0})
    st.plotly_chart(figure, height=80 + 30 * len(medians), config={"displayModeBar": False})


def _show_clusters(comparison: ClusteringComparison) -> None:
    st.subheader("What is in the clusters?", anchor=False)
    methods = list(comparison.best)
    method = kept(
        st.selectbox,
        "Medians and modes in the lowest-cost run of",
        methods,
        methods[0],
        key="cluster-shown",
        width=280,
    )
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
