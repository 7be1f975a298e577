"""Sets up a comparison: its data, its models, the researcher's own system and how to test them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from hashlib import sha256

import streamlit as st

from dashboard.components.own_jobs import own_jobs
from dashboard.components.text import show_text
from dashboard.views.lab.classifier import ask_classifier
from dashboard.views.lab.controls import forget, kept, kept_upload, show_refusal
from dashboard.views.lab.jobs import offer_starting
from dashboard.views.lab.source import KIND, choose_run_data
from dashboard.views.lab.training import PRESET_NAMES
from engine.errors import UpstanderError
from engine.lab.data.dataset import Dataset
from engine.lab.data.own_columns import slice_columns, with_own_columns
from engine.lab.data.sources import DataSource
from engine.lab.evaluation import compare
from engine.lab.evaluation.compare import Experiment
from engine.lab.evaluation.label_mapping import HARMLESS, is_harmless
from engine.lab.evaluation.predict import BULLYING, as_asked_of
from engine.lab.evaluation.systems import HubClassifier, Outputs, PredictionFile
from engine.lab.jobs import source_of, start_comparing
from engine.models.hub.files import labels_of
from engine.workspace.jobs import Job
from engine.workspace.models import models_learning, own_models

_OFFERED = 4
_MOST_SEEDS = 20
_MOST_MAPPED = 30
_MODELS, _SEED, _HELD_OUT = "compare-models", "compare-seed", "compare-held-out"


def show_setup() -> None:
    """Show the form for a comparison. After a link from Train, it starts with that run's data, model and seed."""
    run = _linked_run()
    left, right = st.columns(2, gap="large")
    if chosen := choose_run_data("compare", left, right, carried=source_of(run) if run else None):
        with right:
            st.subheader("Models", anchor=False)
            _offer_comparison(*chosen, run)


def _linked_run() -> Job | None:
    run = next((job for job in own_jobs("train") if job.id == st.query_params.get("run")), None)
    if run and st.session_state.get("compare-linked") != run.id:
        st.session_state["compare-linked"] = run.id
        forget(KIND, _MODELS, _SEED, _HELD_OUT)
    return run


def _offer_comparison(source: DataSource, data: Dataset, run: Job | None) -> None:
    if not data.items:
        show_text(f"{data.name} has no labelled {data.task}.", "warning")
        return
    trained = compare.models_for(data)
    own = [name for name in ([run.arguments["model"]] if run else own_models()) if name in trained]
    usual = list(dict.fromkeys([trained[0], *own[1 - _OFFERED :]])) if own else trained[:_OFFERED]
    models = kept(
        st.multiselect,
        "Trained models",
        trained,
        usual,
        key=_MODELS,
        help="The others are tested against the first.",
    )
    rivals = kept(
        st.multiselect,
        "Models to train now, on the same split",
        models_learning(data.task),
        [],
        key="compare-rivals",
    )
    with st.expander("Your own system"):
        classifiers, predictions, label_map = _ask_own_system(data)
    data = _with_columns(source, data)
    experiment = replace(_ask_how(data, models, rivals, run), label_map=label_map)
    start = partial(start_comparing, source, data, [*models, *classifiers], experiment, predictions)
    offer_starting("compare", "Compare", start, disabled=not (models or rivals or classifiers or predictions))


def _ask_how(data: Dataset, models: list[str], rivals: list[str], run: Job | None) -> Experiment:
    options, preset, seeds = run.arguments["options"] if run else {}, "quick", 1
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = partial(st.number_input, width=140)
        seed = kept(number, "Seed", None, options.get("seed", 0), key=_SEED, min_value=0, max_value=2**31)
        if rivals:
            seeds = kept(
                number,
                "Training runs",
                None,
                seeds,
                key="compare-seeds",
                min_value=1,
                max_value=_MOST_SEEDS,
                help="Each model is trained with this many seeds on the one split, for a mean and a spread.",
            )
            preset = kept(
                st.segmented_control,
                "Preset",
                PRESET_NAMES,
                preset,
                key="compare-preset",
                required=True,
                format_func=PRESET_NAMES.__getitem__,
            )
    columns = slice_columns(data)
    slices = columns and kept(
        st.multiselect, "Slice by", columns, [], key="compare-slices", placeholder="Only language and length"
    )
    held_out = bool(rivals or data.parts) or kept(
        st.toggle,
        "Only the test part",
        None,
        compare.learned_from(models, data),
        key=_HELD_OUT,
        help="The fifth that Train keeps for testing, given the same data and seed.",
    )
    return Experiment(train=rivals, preset=preset, seed=seed, seeds=seeds, held_out=held_out, slices=slices)


def _with_columns(source: DataSource, data: Dataset) -> Dataset:
    if st.session_state.get("compare-columns", (None,))[0] != source:
        st.session_state["compare-columns"] = (source, with_own_columns(data, [source]))
    return st.session_state["compare-columns"][1]


def _ask_own_system(data: Dataset) -> tuple[list[str], dict[str, bytes], dict[str, str]]:
    """Return the classifier's name, the file of predictions and what their labels mean, as far as they are given."""
    name = ask_classifier(labels_of, key="compare-classifier")
    outputs = {name: HubClassifier(name).outputs()} if name else {}
    file = kept_upload(
        "Or its predictions: a sheet with an `id`, and a `score`, a `prediction` or a column for each label",
        key="compare-predictions",
    )
    if file:
        try:
            if st.session_state.get("compare-answers", (None,))[0] != file.file_id:
                st.session_state["compare-answers"] = (
                    file.file_id,
                    PredictionFile(file.name, file.getvalue()),
                )
            outputs[file.name] = st.session_state["compare-answers"][1].outputs()
        except UpstanderError as error:
            show_refusal(error)
    return [name] if name else [], {file.name: file.getvalue()} if file else {}, _ask_meanings(outputs, data)


def _ask_meanings(outputs: Mapping[str, Outputs], data: Dataset) -> dict[str, str]:
    """Ask what the systems' labels stand for, and show how they will be read."""
    theirs = list(dict.fromkeys(label for own in outputs.values() for label in own.labels))[:_MOST_MAPPED]
    if not theirs:
        return {}
    ours = [*data.labels, *[BULLYING] * (data.task == "threads")]
    ours += [HARMLESS] * (not any(map(is_harmless, ours)))
    st.markdown("**What its labels mean**")
    label_map = {}
    for number, label in enumerate(theirs):
        if number % 3 == 0:
            columns = st.columns(3)
        with columns[number % 3].container(gap="xxsmall"):
            show_text(label, "caption")
            label_map[label] = kept(
                st.selectbox,
                f"The meaning of label {number + 1}",
                ["", *ours],
                "",
                key=f"compare-means-{sha256(ascii(label).encode()).hexdigest()[:12]}",
                format_func=lambda meaning: meaning or "As it is named",
                label_visibility="collapsed",
            )
    label_map = {label: meaning for label, meaning in label_map.items() if meaning}
    for name, own in outputs.items():
        try:
            _, places = as_asked_of(name, own, data, label_map)
        except UpstanderError:
            show_text(f"Choose which labels of {name} are the data's.", "warning")
            continue
        read = (
            f"{' + '.join(own.labels[at] for at in used)} as {label}"
            for label, used in places.items()
            if used
        )
        show_text(f"From {name}, we read {', '.join(read)}.", "caption")
    return label_map
