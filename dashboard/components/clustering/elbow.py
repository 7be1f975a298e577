"""The elbow plot."""

import plotly.express as px
import streamlit as st

from dashboard.components.clustering.memory import on_request
from dashboard.components.clustering.source import Source
from engine.services.clustering import elbow_curve


def show_elbow(source: Source) -> int | None:
    """The K at the elbow, once it has been asked for."""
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
