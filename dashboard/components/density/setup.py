"""Chooses the data and the grid, and starts a study."""

import streamlit as st

from dashboard.components.density.sentence import LANGUAGES
from dashboard.components.lab.source import choose_data
from dashboard.components.own_jobs import claim
from dashboard.components.text import show_text
from engine.density.classifiers import CLASSIFIERS
from engine.density.pipelines import pipeline_for
from engine.density.sample import FEWEST_FOLDS, MOST_FOLDS, main_language
from engine.errors import InputError
from engine.services.density import Options, messages_in
from engine.services.density_jobs import start_study
from engine.training.datasets import Dataset


def offer_study() -> None:
    chosen = choose_data("messages")
    if not chosen:
        return
    source, dataset = chosen
    if st.session_state.get("density-data", (None,))[0] != source:
        st.session_state["density-data"] = (source, messages_in(dataset, source.folder))
    messages = st.session_state["density-data"][1]
    counts = ", ".join(f"{count:,} {label}" for label, count in messages.balance(messages.items).items())
    show_text(f"Labelled messages: {counts}.", "caption")
    try:
        options = _choose_options(messages)
        ready = (
            options.preprocessings and options.classifiers and (options.harmful or len(messages.labels) == 1)
        )
        if st.button("Run the study", type="primary", icon=":material/play_arrow:", disabled=not ready):
            claim(start_study(source, messages, options))
    except InputError as error:
        show_text(str(error), "error")


def _choose_options(messages: Dataset) -> Options:
    harmful: list[str] = []
    if len(messages.labels) > 1:
        every = None if messages.exclusive else messages.labels
        harmful = st.multiselect("Labels that mean harmful", messages.labels, every)
    found = main_language(messages.items)
    languages = list(dict.fromkeys([found, *LANGUAGES]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        language = st.selectbox(
            "Parse as", languages, 0, lambda code: LANGUAGES.get(code, "Other"), width=180
        )
        folds = st.number_input("Folds", FEWEST_FOLDS, MOST_FOLDS, Options.folds, width=140)
        seed = st.number_input("Seed", 0, 2**31, width=140)
        by_case = st.toggle("Keep each thread or case in one fold", True)
    offered = pipeline_for(language).preprocessings
    preprocessings = st.pills("Preprocessings", offered, selection_mode="multi", default=offered)
    classifiers = st.pills(
        "Classifiers",
        CLASSIFIERS,
        selection_mode="multi",
        default=list(CLASSIFIERS),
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
