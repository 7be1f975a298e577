"""Shows the Overview's choices, figures, chart, tables and downloads."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import streamlit as st

from dashboard.components.chips import meta, section, table
from dashboard.components.download import offer_download
from dashboard.components.language import _, current_language, translator
from dashboard.components.text import as_html
from engine.casework.overview.counts import Cohort
from engine.casework.overview.figures import (
    FINDING_COLOURS,
    Overview,
    group_labels,
    month_name,
    months_spanned,
)
from engine.workspace.accounts import KIND_NAMES


def ask_overview(cohorts: Sequence[Cohort]) -> Overview:
    """Ask for the months and the group, and return their overview. Real cases are counted without the demo's."""
    labels, months = group_labels(cohorts, translator()), months_spanned(cohorts)
    named = partial(month_name, language=current_language())
    real = [cohort for cohort in cohorts if not cohort.caseload.demo]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.selectbox(_("From month"), months, format_func=named, width=170)
        last = st.selectbox(_("To month"), months, index=len(months) - 1, format_func=named, width=170)
        group = st.selectbox(
            _("Group"),
            labels,
            index=None,
            placeholder=_("All groups"),
            format_func=labels.__getitem__,
            width=260,
        )
        if 0 < len(real) < len(cohorts) and not st.toggle(_("Count the invented demo too")):
            cohorts = real
    first, last = sorted([first, last])
    chosen = [one for one in cohorts if first <= one.month <= last and group in (None, one.group or "")]
    return Overview(
        cohorts=chosen,
        months=months_spanned(chosen),
        labels=labels,
        group=group,
        translate=translator(),
        language=current_language(),
    )


def offer_exports(overview: Overview) -> None:
    """Show the buttons for the printed page and the slides."""

    def make(suffix: str) -> bytes:
        from engine.casework.overview import exports

        return exports.printed_page(overview) if suffix == "pdf" else exports.slides(overview)

    for label, suffix in ((_("One page (PDF)"), "pdf"), (_("Slides (PowerPoint)"), "pptx")):
        name = f"overview-{date.today()}.{suffix}"
        offer_download(label, partial(make, suffix), name, to=KIND_NAMES, key=f"overview-{suffix}")


def show_key_figures(overview: Overview) -> None:
    """Show a tile for each key figure."""
    tiles = "".join(
        f'<div class="up-count">{as_html(figure.name)}<b>{as_html(figure.value)}</b>{meta(figure.out_of)}</div>'
        for figure in overview.key_figures
    )
    st.html(f'<div class="up-counts up-key-figures">{tiles}</div>')


def show_findings(overview: Overview) -> None:
    """Show each month's share of confirmed, flagged and other cases."""
    st.html(section(overview.headline))
    chart = overview.chart(ink="#E4E9E7" if st.context.theme.type == "dark" else "#1F2A2A")
    wide = len(overview.columns) > 4
    st.altair_chart(
        chart, height=230, width="stretch" if wide else 200 * len(overview.columns), alt=overview.headline
    )
    entries = "".join(
        f'<span><i style="background:{FINDING_COLOURS[finding]}"></i>{meta(name)}</span>'
        for finding, name in overview.legend.items()
    )
    st.html(f'<div class="up-row up-findings">{entries}</div>')


def show_breakdowns(overview: Overview) -> None:
    """Show the time to a first decision, the kinds and the outcomes side by side."""
    for column, breakdown in zip(st.columns(3, gap="medium"), overview.breakdowns, strict=True):
        bars = "".join(
            f'<div class="up-portion" style="--share:{portion.share:.1%}">'
            f"<span>{as_html(portion.name)}</span><span>{as_html(portion.written)}</span></div>"
            for portion in breakdown.portions
        )
        heading = section(breakdown.title, breakdown.out_of if bars else "")
        column.html(heading + (bars or meta(_("No case is closed yet."))))


def show_tables(overview: Overview) -> None:
    """Show the figures by month and by group."""
    for one in overview.tables():
        rows = (list(map(as_html, row)) for row in one.rows)
        st.html(
            f'{section(one.title)}<div class="up-caseload" tabindex="0">{table(one.headings, rows)}</div>'
        )
