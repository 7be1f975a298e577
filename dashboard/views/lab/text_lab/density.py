"""Sets up the feature-density study and shows its results."""

from functools import partial
from pathlib import Path
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from dashboard.components.actions import key_for
from dashboard.components.download import offer_download
from dashboard.components.text import as_html, show_text
from dashboard.views.lab.controls import kept, show_refusal
from dashboard.views.lab.jobs import offer_starting, show_jobs
from dashboard.views.lab.source import choose_data
from engine.errors import InputError
from engine.lab.data.dataset import Dataset, counts_in_words
from engine.lab.density import results
from engine.lab.density.classifiers import CLASSIFIERS
from engine.lab.density.features import GAP, WIDEST_GAP
from engine.lab.density.preprocessing import PREPROCESSINGS, pipeline_for
from engine.lab.density.results import CHANCE, FEWEST_TO_CORRELATE, Correlation, Findings
from engine.lab.density.sample import FEWEST_FOLDS, MOST_FOLDS, main_language
from engine.lab.density.study import (
    KIND,
    Options,
    findings_from,
    grid_csv,
    messages_in,
    preprocessed,
    start_study,
)
from engine.lab.evaluation.results import Table

_ACCENT, _OTHER = "#2f8780", "#c06a1b"
_TOOLTIP = ["preprocessing", "classifier", "density", "f1", "low", "high", "precision", "recall", "accuracy"]


def grid_chart(findings: Findings, measure: str) -> Any:
    """Return a heat map of the measure, from the lowest density to the highest, with each row's best in bold."""
    table = _cells(findings)
    best = table[measure] == table.groupby("classifier")[measure].transform("max")
    order = list(table.sort_values("density").preprocessing.unique())
    base = alt.Chart(table.assign(best=best)).encode(
        alt.X("preprocessing:N", sort=order, title="From low density to high").axis(
            orient="top", labelAngle=0, labelOverlap=False
        ),
        alt.Y("classifier:N", sort=list(table.classifier.unique()), title=None).axis(labelLimit=200),
        tooltip=_TOOLTIP,
    )
    shades = alt.Color(f"{measure}:Q", legend=None).scale(range=["#f6f9f8", "#4fa8a0"], zero=False)
    numbers = (
        base.transform_filter(alt.datum.best == bold)
        .mark_text(color="#1f2a2a", fontSize=13, fontWeight="bold" if bold else "normal")
        .encode(alt.Text(f"{measure}:Q", format=".3f"))
        for bold in (False, True)
    )
    return alt.layer(base.mark_rect(stroke="white").encode(shades), *numbers)


def density_chart(findings: Findings, correlation: Correlation) -> Any:
    """Return one classifier's F1 against feature density, on the scales that all classifiers share."""
    table, classifier = _cells(findings), CLASSIFIERS[correlation.classifier]
    measured = (
        "No r: nothing varies"
        if correlation.r is None
        else f"r = {correlation.r:+.2f}, p = {correlation.p:.2g}"
    )
    in_paper = (
        "The paper gives no r"
        if classifier.paper_r is None
        else f"In the paper, r = {classifier.paper_r:+.2f}"
    )
    title = alt.Title(classifier.title, subtitle=[measured, in_paper])
    base = alt.Chart(table[table.classifier == classifier.title]).encode(
        alt.X("density:Q", title="Density").scale(domain=[0, table.density.max()], nice=True),
        alt.Y("f1:Q", title="F1").scale(domain=[table.f1.min(), table.f1.max()], nice=True),
    )
    points = base.mark_circle(size=60, color=_ACCENT).encode(tooltip=_TOOLTIP)
    trend = base.transform_regression("density", "f1").mark_line(color=_OTHER, strokeWidth=1.5, clip=True)
    return (trend + points).properties(title=title).configure_title(fontSize=14, subtitleColor="gray")


def _cells(findings: Findings) -> pd.DataFrame:
    headings, rows = results.cells(findings)
    return pd.DataFrame(rows, columns=headings)


_MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall", "accuracy": "Accuracy"}
_WEIGHT = {"Weight": st.column_config.NumberColumn(format="%+.2f")}


def show_findings(findings: Findings) -> None:
    """Show all the results of a finished study."""
    show_text(findings.advice, "success" if findings.beats_chance else "warning")
    show_text(" ".join([findings.description, *findings.notes]), "caption")
    st.subheader("Feature density", anchor=False)
    st.caption(
        "Distinct elements over all elements. Brackets hold 95% intervals, from resampling whole cases."
    )
    st.dataframe(_frame(results.densities(findings)), hide_index=True, height="content")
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
            key="density-measure",
            persist_state="page",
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
    patterns = _frame(results.patterns(findings, name))
    sides = {"Towards harmful": patterns.Weight > 0, "Towards harmless": patterns.Weight < 0}
    for column, (title, rows) in zip(st.columns(2), sides.items(), strict=True):
        column.markdown(f"**{title}**")
        column.dataframe(patterns[rows], hide_index=True, height="content", column_config=_WEIGHT)
    st.caption(
        f"Elements in order, where {GAP} skips up to {WIDEST_GAP}. A weight runs from −1, only in harmless messages, "
        "to 1. The counts are messages. Patterns that show where the messages came from are a warning about the data."
    )


def _frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(table[1], columns=table[0])


LANGUAGES = {"ja": "Japanese", "zh": "Chinese", "en": "English", "vi": "Vietnamese"}

_LONGEST = 500
_EXAMPLES = {
    "ja": "山田さんは昨日も東京の学校に来なかったね。",
    "zh": "張偉昨天又沒有來台北上課。",
    "en": "Sam didn't come to school again yesterday.",
    "vi": "Hôm qua Lan lại không đến trường.",
}


@st.fragment
def show_sentence() -> None:
    """Show a typed sentence under every preprocessing."""
    st.subheader("One sentence, every way", anchor=False)
    left, right = st.columns([1, 4])
    language = left.selectbox(
        "Language",
        LANGUAGES,
        format_func=LANGUAGES.__getitem__,
        key="sentence-language",
        persist_state="page",
    )
    text = right.text_input(
        "Sentence", _EXAMPLES[language], max_chars=_LONGEST, key=f"sentence-{language}", persist_state="page"
    )
    try:
        with st.spinner("Parsing…"):
            found = preprocessed(text, language)
    except InputError as error:
        show_text(str(error), "info")
        return
    st.html(Path(__file__).with_name("density.css"))
    rows = "".join(_row(name, elements) for name, elements in found.items())
    st.html(f'<table class="up-elements" lang="{language}">{rows}</table>')
    if len(found) < len(PREPROCESSINGS):
        st.caption(f"This is all that the {LANGUAGES[language]} pipeline supports. Japanese has all eleven.")


def _row(name: str, elements: list[str]) -> str:
    cells = "".join(f"<span>{as_html(element)}</span>" for element in elements)
    return f'<tr><th scope="row">{name}</th><td>{PREPROCESSINGS[name].meaning}</td><td>{cells}</td></tr>'


def offer_study() -> None:
    """Ask for the data and the options, and offer to start the study."""
    chosen = choose_data("messages")
    if not chosen:
        return
    source, dataset = chosen
    if st.session_state.get("density-data", (None,))[0] != source:
        st.session_state["density-data"] = (source, messages_in(dataset, source.folder))
    messages = st.session_state["density-data"][1]
    show_text(f"Messages: {counts_in_words(messages.balance(messages.items))}.", "caption")
    try:
        options = _choose_options(messages)
        ready = (
            options.preprocessings and options.classifiers and (options.harmful or len(messages.labels) == 1)
        )
        offer_starting(
            "density", "Run the study", lambda: start_study(source, messages, options), disabled=not ready
        )
    except InputError as error:
        show_refusal(error)


def _choose_options(messages: Dataset) -> Options:
    harmful: list[str] = []
    if len(messages.labels) > 1:
        every = [] if messages.exclusive else list(messages.labels)
        harmful = kept(
            st.multiselect, "Labels that mean harmful", messages.labels, every, key="density-harmful"
        )
    found = main_language(messages.items)
    languages = list(dict.fromkeys([found, *LANGUAGES]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        language = kept(
            st.selectbox,
            "Parse as",
            languages,
            found,
            key=key_for("density-language", messages.name),
            format_func=lambda code: LANGUAGES.get(code, "Other"),
            width=180,
        )
        number = partial(st.number_input, width=140)
        folds = kept(
            number,
            "Folds",
            None,
            Options.folds,
            key="density-folds",
            min_value=FEWEST_FOLDS,
            max_value=MOST_FOLDS,
        )
        seed = kept(number, "Seed", None, 0, key="density-seed", min_value=0, max_value=2**31)
        by_case = kept(st.toggle, "Keep each thread or case in one fold", None, True, key="density-by-case")
    offered = list(pipeline_for(language).preprocessings)
    pills = partial(st.pills, selection_mode="multi")
    preprocessings = kept(pills, "Preprocessings", offered, offered, key="density-preprocessings")
    classifiers = kept(
        pills,
        "Classifiers",
        CLASSIFIERS,
        list(CLASSIFIERS),
        key="density-classifiers",
        format_func=lambda name: CLASSIFIERS[name].title,
        help="The CNNs and the random forest take most of the time.",
    )
    return Options(
        harmful=harmful,
        language=language,
        preprocessings=preprocessings,
        classifiers=classifiers,
        folds=folds,
        by_case=by_case,
        seed=seed,
    )


def show_density() -> None:
    """Show the tab for feature density."""
    sentence = st.container()
    st.subheader("Which suits your messages?", anchor=False)
    st.caption(
        "Every classifier is cross-validated under every preprocessing, harmful against harmless. "
        "The file stays in the workspace until you delete the run."
    )
    with st.container():
        offer_study()
    if job := show_jobs(KIND):
        show_findings(findings_from(job.id))
    # Last, since loading the parser takes some seconds.
    with sentence:
        show_sentence()
