"""Abuse over time. A click on a bar opens the conversation there."""

import streamlit as st

from dashboard.components.chips import section
from dashboard.components.language import _
from dashboard.components.links import go_to, visit
from engine.services import review
from engine.services.review import Review

# They differ in lightness as well as in hue.
_COLOURS = ["#c0392b", "#c3ccca"]


def show_abuse_over_time(case: Review) -> None:
    if case.summary.validity == "not_assessed" and not case.concerns:
        return
    steps = review.abuse_over_time(case)
    if len(steps) < 2:
        return
    import altair as alt

    kinds = [_("Flagged or with a cue"), _("Other messages")]
    rows = [
        {"step": index, "when": step.label, "kind": kind, "count": count, "order": order}
        for index, step in enumerate(steps)
        for order, (kind, count) in enumerate(zip(kinds, (step.worrying, step.other), strict=True))
    ]
    axis = alt.Axis(labelAngle=0, labelOverlap=True, labelSeparation=24, labelFlush=True, ticks=False)
    chart = (
        alt.Chart(alt.Data(values=rows), height=210)
        .mark_bar(cursor="pointer")
        .encode(
            x=alt.X("when:O", sort=None, title=None, axis=axis),
            y=alt.Y("count:Q", title=None, axis=alt.Axis(tickCount=3, tickMinStep=1)),
            color=alt.Color("kind:N", scale=alt.Scale(domain=kinds, range=_COLOURS)).legend(
                orient="top", title=None
            ),
            order="order:Q",
            tooltip=[alt.Tooltip("when:O", title=_("Time")), alt.Tooltip("count:Q", title=_("Messages"))],
        )
        .add_params(alt.selection_point("bar", fields=["step"]))
        .configure(background="transparent")
    )
    st.html(section(_("Abuse over time")))
    key = f"chart-{case.summary.id}-{visit()}"
    event = st.altair_chart(chart, on_select="rerun", key=key, alt=_("Abuse over time"))
    for point in event.selection.get("bar", []):
        position = steps[point["step"]].position
        for line in review.lines(case, [] if position is None else [position]):
            go_to("case", id=case.summary.id, message=line.message.id)
