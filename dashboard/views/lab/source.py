"""Chooses labelled data: an uploaded file, the rated cases, a labelling set, a public set or the example."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.components.account import preferences, require
from dashboard.components.own_jobs import own_jobs
from dashboard.components.receipts import settle_encoding, show_receipt
from dashboard.components.text import show_text
from dashboard.views.lab.controls import kept, kept_upload, show_refusal
from engine.errors import InputError, UpstanderError
from engine.lab.data.dataset import Dataset, TaskName
from engine.lab.data.public import PUBLIC_SETS
from engine.lab.data.sources import DataSource, Outline, example_source, open_sheet, own_cases, public_source
from engine.lab.labelling.results import labelled_source
from engine.lab.labelling.sets import LabellingSet, sets_of
from engine.readers import DayOrder
from engine.readers.io import ENCODINGS
from engine.workspace.settings import set_preference

KIND = "lab-kind"
LABELLING_SET = "A labelling set"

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
    kinds |= {"A labelled file": _upload, "The rated cases": _cases}
    if task != "threads" and _own_sets():
        kinds[LABELLING_SET] = lambda _: choose_labelling_set("lab-labelling")
    kinds["A public set"] = _public
    if task is None:
        kinds["An example"] = _example
    kind = kept(
        st.pills,
        "Data",
        kinds,
        next(iter(kinds)),
        key=KIND,
        required=True,
        wrap=True,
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


def _own_sets() -> dict[str, LabellingSet]:
    account = require("researcher")
    return {one.id: one for one in sets_of(account) if one.belongs_to(account)}


def choose_labelling_set(key: str) -> DataSource:
    """Ask for one of the account's labelling sets, and return its labels as they are now."""
    found = _own_sets()
    if not found:
        raise InputError("You have no labelling set yet; those are made on the Label page.")
    chosen = found[
        kept(
            st.selectbox,
            "Labelling set",
            found,
            next(iter(found)),
            key=key,
            format_func=lambda id: found[id].title,
        )
    ]
    st.caption(
        "Disagreements that aren't settled are left out, and a set of very few threads is cut into runs of messages. "
        "The hardest messages are labelled first, so a model scores lower on them than on all messages."
    )
    return labelled_source(chosen.id, require("researcher"))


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
    opened = _open_upload("Labelled threads, or a sheet of messages with columns of labels", "lab-file")
    if opened is None:
        return None
    source, outline, file_id = opened
    task = task or _choose_task(
        "messages" if outline and "severity" not in outline.columns else "threads", f"task-{file_id}"
    )
    source = replace(source, task=task)
    return _with_columns(source, outline, file_id) if outline else source


def upload_threads(label: str, *, key: str, labelled: bool = False) -> DataSource | None:
    """Ask for a file to read as whole threads. Of a `labelled` sheet, also ask which column says what is abusive."""
    opened = _open_upload(label, key)
    if opened is None:
        return None
    source, outline, file_id = opened
    if outline is None:
        return source
    columns = dict(_with_columns(replace(source, task="threads"), outline, file_id).columns)
    if labelled:
        usual = outline.headings[outline.columns["abusive"]] if "abusive" in outline.columns else ""
        columns["abusive"] = kept(
            st.selectbox,
            "Abusive or not",
            ["", *outline.headings],
            usual,
            key=f"abusive-{file_id}",
            format_func=lambda heading: heading or "No such column",
        )
    return replace(source, columns=columns)


def _open_upload(label: str, key: str) -> tuple[DataSource, Outline | None, str] | None:
    """Ask for a file and how to read it. Return it with its outline, if it is a sheet, and the upload's id."""
    file = kept_upload(label, key=key)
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
    if st.session_state.get(f"{key}-sheet", (None,))[0] != source:
        sheet = open_sheet(source.content, source.name, encoding)
        st.session_state[f"{key}-sheet"] = (source, sheet and sheet.outline())
    return source, st.session_state[f"{key}-sheet"][1], file.file_id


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
    thread = kept(
        right.selectbox,
        "Thread or case",
        ["", *outline.headings],
        "" if usual is None else outline.headings[usual],
        format_func=lambda heading: heading or "No thread column",
        help="A thread's messages stay on one side of a split, and count as one in intervals and tests.",
        key=f"thread-{key}",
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
