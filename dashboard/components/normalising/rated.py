"""A researcher's file of rated lines: its raters' agreement, a normaliser's figures on it, and training on it."""

from collections.abc import Mapping

import streamlit as st

from dashboard.components.chips import table
from dashboard.components.jobs import show_jobs
from dashboard.components.own_jobs import claim
from dashboard.components.text import as_html, show_text
from engine.models.registry import MODELS, SPELLING
from engine.services import jobs, normaliser_jobs
from engine.services.own_models import models_learning
from engine.services.rated_files import Summary, summarise
from engine.training.metrics import Estimate

_FIGURES = {
    "sentence_f1": "F1 per sentence",
    "bleu_4": "BLEU-4",
    "word_errors_removed": "Word errors removed",
    "correct_words_changed": "Correct words changed",
}


def show_rated_file(model: str) -> None:
    st.caption(
        "A table with the columns `original` and `normalized` measures the normaliser and can train another. "
        "With `rater1` and `rater2` in place of `normalized`, it also shows how well the two agree."
    )
    file = st.file_uploader(
        "CSV, a workbook or JSON. It is stored only if you train on it.", key="rated-file"
    )
    if file is None:
        return
    if st.session_state.get("rated-key") != (model, file.file_id):
        with st.spinner("Measuring"):
            found = summarise(file.getvalue(), file.name, model)
        st.session_state.update({"rated-summary": found, "rated-key": (model, file.file_id)})
    summary: Summary = st.session_state["rated-summary"]
    if summary.agreements:
        rows = (
            [
                as_html(" and ".join(one.raters)),
                one.about.capitalize(),
                one.kappa or "Undefined",
                one.same or "Undefined",
            ]
            for one in summary.agreements
        )
        st.html(table(["Raters", "On", "Cohen's kappa", "Same answer"], rows))
        st.caption(
            "For spellings, kappa is on whether a word needs changing, and the same answer is counted among the "
            "words that both changed. In brackets, 95% intervals."
        )
    if not summary.figures:
        return
    _show_figures(summary.figures)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Model to train",
            models_learning(SPELLING),
            format_func=lambda one: f"{one}: {MODELS[one].summary}",
        )
        preset = st.selectbox("Preset", MODELS[name].presets, width=140)
        if st.button("Train on this file", type="primary"):
            claim(normaliser_jobs.start(file.getvalue(), file.name, name, preset))


def show_training_runs() -> None:
    if job := show_jobs(normaliser_jobs.KIND):
        show_text(f"{job.arguments['model']} is saved, and can be chosen as the normaliser above.", "success")
        result = jobs.result_of(job.id)
        _show_figures(
            {name: {key: Estimate(**one) for key, one in own.items()} for name, own in result.items()}
        )
        st.caption("On the tenth of the file's lines that training never saw.")


def _show_figures(by_model: Mapping[str, Mapping[str, Estimate]]) -> None:
    rows = (
        [as_html(name), *(figures[key] for key in _FIGURES), f"{figures['bleu_4'].count:,}"]
        for name, figures in by_model.items()
    )
    st.html(table(["Normaliser", *_FIGURES.values(), "Lines"], rows))
