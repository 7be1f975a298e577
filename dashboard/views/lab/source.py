"""Chooses labelled data: an uploaded file, the workspace's rated cases, a public set or the example."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.components.account import preferences, require
from dashboard.components.own_jobs import own_jobs
from dashboard.components.receipts import settle_encoding, show_receipt
from dashboard.components.text import show_text
from dashboard.views.lab.controls import kept, kept_upload, show_refusal
from engine.errors import UpstanderError
from engine.lab.data.dataset import Dataset, TaskName
from engine.lab.data.public import PUBLIC_SETS
from engine.lab.data.sources import DataSource, Outline, example_source, open_sheet, own_cases, public_source
from engine.readers import DayOrder
from engine.readers.io import ENCODINGS
from engine.workspace.settings import set_preference

KIND = "lab-kind"

_TASKS: dict[TaskName, str] = {"threads": "Thread severity", "messages": "Message labels"}
_DAY_ORDERS: dict[DayOrder, str] = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


def choose_data(
    task: TaskName | None = None, carried: DataSource | None = None
) -> tuple[DataSource, Dataset] | None:
    """Ask for labelled data, and return it once it loads. Call this only once on a page.

    Given a `task`, only data with that kind of label is offered. Data that is `carried` over from a training run
    comes first.
    """
    kinds: dict[str, Callable[[TaskName | None], DataSource | None]] = (
        {"As in training": lambda _: _carried(carried)} if carried else {}
    )
    kinds |= {"A labelled file": _upload, "The rated cases": _cases, "A public set": _public}
    if task is None:
        kinds["An example"] = _example
    kind = kept(
        st.segmented_control,
        "Data",
        kinds,
        next(iter(kinds)),
        key=KIND,
        required=True,
        label_visibility="collapsed",
    )
    try:
        source = kinds[kind](task)
        if source is None:
            return None
        data = loaded(source)
    except UpstanderError as error:
        show_refusal(error)
        return None
    if kinds[kind] is _upload and data.receipt:
        show_receipt(data.receipt)
    return source, data


def choose_run_data(
    kind: str, left: DeltaGenerator, right: DeltaGenerator, carried: DataSource | None = None
) -> tuple[DataSource, Dataset] | None:
    """Ask for a run's data on the left. A guide stands on the right until there is data, or a run of this kind."""
    with left:
        st.subheader("Data", anchor=False)
        chosen = choose_data(carried=carried)
    if not chosen and not own_jobs(kind):
        with right:
            _show_data_guide()
    return chosen


def _show_data_guide() -> None:
    """Explain which data can be used, in the place where the choices will go."""
    with st.container(border=True, key="card-data-guide"):
        st.markdown(
            """
            **Choose data to begin.** With none at hand, try *An example*.

            - **Thread severity** comes from any file that Upstander reads, with a `severity` for each thread:
              `none`, `slight`, `medium` or `serious`.
            - **Message labels** come from a sheet with a message a row, and one column of classes or a column of yes
              and no for each label.
            """
        )
        st.code("text,insult,threat\nSee you at lunch,0,0\nYou are such a loser,1,0", language=None)


def loaded(source: DataSource, place: str = "lab-data") -> Dataset:
    """Return the source's data, which is read once and kept for as long as the source stays the same."""
    if st.session_state.get(place, (None,))[0] != source:
        with st.spinner("Reading the data…"):
            st.session_state[place] = (source, source.load())
    return st.session_state[place][1]


def _choose_task(default: TaskName = "threads", key: str = "lab-task") -> TaskName:
    return kept(st.radio, "Labels", _TASKS, default, key=key, format_func=_TASKS.__getitem__, horizontal=True)


def _carried(source: DataSource) -> DataSource:
    show_text(f"{source.name}, read just as it was for training.", "caption")
    return source


def _cases(task: TaskName | None) -> DataSource:
    st.caption(
        "Severity is the raters' consensus or a worker's correction; the model's own verdicts are never used."
    )
    return own_cases(task or _choose_task())


def _example(task: TaskName | None) -> DataSource:
    st.caption(
        "School messages in four languages, abusive or not. They are model-written and model-labelled, so use them "
        "to try the page, and not to judge a model."
    )
    return example_source()


def _public(task: TaskName | None) -> DataSource | None:
    names = [name for name, public in PUBLIC_SETS.items() if task in (None, public.task)]
    name = kept(
        st.selectbox,
        "Set",
        names,
        names[0],
        key="lab-set",
        format_func=lambda name: f"{name}: {PUBLIC_SETS[name].summary}",
    )
    folder = st.text_input(
        "The folder that holds it",
        preferences().public_sets_folder,
        help="The sets don't come with Upstander. The researcher's guide lists their files and terms.",
        key="lab-folder",
        on_change=lambda: set_preference(
            require("researcher").name, "public_sets_folder", st.session_state["lab-folder"]
        ),
    )
    # A path copied from a file manager comes in quotes.
    folder = folder.strip().strip("\"'")
    return public_source(name, folder) if folder else None


def _upload(task: TaskName | None) -> DataSource | None:
    file = kept_upload("Labelled threads, or a sheet of messages with columns of labels", key="lab-file")
    if file is None:
        return None
    with st.expander("How to read it"), st.container(horizontal=True):
        encoding = st.selectbox(
            "Encoding",
            ENCODINGS,
            None,
            ENCODINGS.__getitem__,
            placeholder="Detect",
            key=f"code-{file.file_id}",
            persist_state="session",
        )
        day_order = st.selectbox(
            "Dates",
            _DAY_ORDERS,
            None,
            _DAY_ORDERS.__getitem__,
            placeholder="Detect",
            key=f"days-{file.file_id}",
            persist_state="session",
        )
    is_readable, encoding = settle_encoding(file, encoding)
    if not is_readable:
        return None
    source = DataSource(name=file.name, content=file.getvalue(), encoding=encoding, day_order=day_order)
    if st.session_state.get("lab-sheet", (None,))[0] != source:
        sheet = open_sheet(source.content, source.name, encoding)
        st.session_state["lab-sheet"] = (source, sheet and sheet.outline())
    outline = st.session_state["lab-sheet"][1]
    task = task or _choose_task(
        "messages" if outline and "severity" not in outline.columns else "threads", f"task-{file.file_id}"
    )
    source = replace(source, task=task)
    return _with_columns(source, outline, file.file_id) if outline else source


def _with_columns(source: DataSource, outline: Outline, key: str) -> DataSource:
    left, right = st.columns(2)
    text = left.selectbox(
        "Message text",
        outline.headings,
        outline.columns.get("text"),
        placeholder="None",
        key=f"text-{key}",
        persist_state="session",
    )
    usual = outline.thread
    if source.task == "threads":
        usual = outline.columns.get("thread", outline.columns.get("title"))
    thread = right.selectbox(
        "Thread or case",
        ["", *outline.headings],
        0 if usual is None else usual + 1,
        lambda heading: heading or "No thread column",
        help="A thread's messages stay on one side of a split, and count as one in intervals and tests.",
        key=f"thread-{key}-{source.task}",
        persist_state="session",
    )
    columns = {"thread": thread} | ({"text": text} if text else {})
    if source.task == "threads":
        return replace(source, columns=columns)
    labels = st.multiselect(
        "Label columns",
        outline.headings,
        outline.labels,
        help="One column of classes, or a column of yes and no for each label.",
        key=f"labels-{key}",
        persist_state="session",
    )
    return replace(source, columns=columns, labels=labels)
