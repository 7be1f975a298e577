"""Sets up a training run, and shows what came of it."""

from collections.abc import Mapping

import streamlit as st

from dashboard.components.text import show_text
from dashboard.navigation import page_file
from dashboard.views.lab.controls import kept
from dashboard.views.lab.figures import balance_chart, show_table, show_warnings
from dashboard.views.lab.jobs import offer_starting, show_curves, show_jobs
from dashboard.views.lab.source import choose_run_data
from engine.lab import jobs
from engine.lab.data.dataset import Dataset
from engine.lab.data.sources import DataSource
from engine.lab.evaluation.metrics import Estimate, title_of
from engine.models.card import Card
from engine.models.registry import MODELS, ModelEntry
from engine.workspace import models

PRESET_NAMES = {"quick": "Quick", "full": "Full", "paper": "The paper's"}
_USUAL_TRIALS = 6
_DOWNLOADED = " Its encoder is downloaded from huggingface.co, unless `base` names a folder. No text is sent."


def show_training() -> None:
    """Show the form for a training run, and the chosen run's progress or result."""
    left, right = st.columns(2, gap="large")
    if chosen := choose_run_data("train", left, right):
        with right:
            st.subheader("Model", anchor=False)
            seed, hold_out = _offer_run(*chosen)
        with left:
            _show_balance(chosen[1], seed, hold_out)
    if job := show_jobs("train"):
        name = job.arguments["model"]
        if card := models.own_models().get(name):
            show_text(f"It is saved as {name}, in {models.own_folder(name)}", "success")
            st.page_link(
                page_file("compare"),
                query_params={"tab": "data", "run": job.id},
                label="Compare it with other models",
                icon=":material/arrow_forward:",
            )
            show_figures(card)
        else:
            show_text(f"{name} has been removed.", "info")
        show_curves(job)


def show_figures(card: Card) -> None:
    """Show the figures on a model's card, and the settings that its search tried."""
    for part, figures in card.figures.items():
        rows = [[title_of(name), str(Estimate(**one)), one["count"]] for name, one in figures.items()]
        show_table(([f"On: {part}", "Value (95% interval)", "Items"], rows))
    if tried := card.training.get("search"):
        st.caption("The search kept the settings with the best overall F1 on the validation part.")
        show_table(
            ([name.replace("_", " ") for name in tried[0]], [list(map(str, one.values())) for one in tried])
        )


def _show_balance(data: Dataset, seed: int, hold_out: bool) -> None:
    split = data.split(seed, test=hold_out)
    parts = {"Training": split.train, "Validation": split.validation, "Test": split.test}
    counts = {f"{part} ({len(items):,})": data.balance(items) for part, items in parts.items() if items}
    if not counts:
        show_text(f"{data.name} has no labelled {data.task}.", "warning")
        return
    height = 115 + 28 * len(data.balance(()))
    st.altair_chart(balance_chart(counts), height=height, alt=f"The number of {data.task} with each label")
    show_warnings(data.warnings())


def _offer_run(source: DataSource, data: Dataset) -> tuple[int, bool]:
    """Show the model's form, and return what decides the split: the seed, and whether to hold out a test part."""
    names = models.models_learning(data.task)
    # The first model that needs no download.
    usual = next(name for name in names if not MODELS[name].hub)
    name = kept(st.selectbox, "Model", names, usual, key="train-model", label_visibility="collapsed")
    entry = MODELS[name]
    st.caption(f"{entry.summary}.{_DOWNLOADED if entry.hub else ''}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        presets = [preset for preset in PRESET_NAMES if preset in entry.presets]
        preset = kept(
            st.segmented_control,
            "Preset",
            presets,
            presets[0],
            key="train-preset",
            required=True,
            format_func=PRESET_NAMES.__getitem__,
        )
        seed = kept(
            st.number_input, "Seed", None, 0, key="train-seed", min_value=0, max_value=2**31, width=140
        )
    changes = _ask_changes(name, preset)
    _show_reach({**entry.presets[preset], **changes}, data)
    search = _ask_search(entry)
    hold_out = bool(data.parts) or kept(
        st.toggle, "Keep a fifth for testing", None, True, key="train-hold-out"
    )
    options = {"preset": preset, "seed": seed, "changes": changes, "search": search, "hold_out": hold_out}
    offer_starting("train", "Train", lambda: jobs.start_training(source, data, name, **options))
    return seed, hold_out


def _ask_changes(name: str, preset: str) -> dict[str, object]:
    values, changes = MODELS[name].presets[preset], {}
    if values:
        columns, meanings = st.expander("Settings").columns(3), MODELS[name].settings.meanings()
        for number, (setting, value) in enumerate(values.items()):
            usual = "" if value is None else str(value)
            typed = (
                columns[number % 3]
                .text_input(
                    f"`{setting}`",
                    usual,
                    help=meanings[setting],
                    key=f"{name}-{preset}-{setting}",
                    persist_state="page",
                )
                .strip()
            )
            if typed not in ("", usual):
                changes[setting] = typed
    return dict(changes)


def _show_reach(settings: Mapping[str, object], data: Dataset) -> None:
    item = data.task.removesuffix("s")
    if "tokens" in settings:
        show_text(f"It reads only the first {settings['tokens']} tokens of each {item}.", "caption")
    elif "sentences" in settings:
        reach = f"{settings['sentences']} sentences of each {item}, and {settings['words']} words of each sentence"
        content = settings["content_sentences"] if data.task == "threads" else 0
        apart = f" Of those sentences, {content} are kept for the first message." * (str(content) != "0")
        show_text(f"It reads only the first {reach}.{apart}", "caption")


def _ask_search(entry: ModelEntry) -> int:
    if not (entry.grid and kept(st.toggle, "Search the HSAN paper's grid", None, False, key="train-search")):
        return 0
    st.caption(
        "; ".join(f"`{setting}`: {', '.join(map(str, values))}" for setting, values in entry.grid.items())
    )
    return kept(
        st.number_input,
        "Most runs",
        None,
        _USUAL_TRIALS,
        key="train-trials",
        min_value=2,
        max_value=50,
        width=140,
    )
