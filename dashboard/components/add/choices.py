"""The questions that a file raises, and the guesses about it that a person can change."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import streamlit as st

from dashboard.components.add.uploads import Upload
from dashboard.components.language import _, labels
from dashboard.components.text import show_text
from engine.phrases import N_, Phrase
from engine.readers import ColumnsNeeded, DayOrder, DayOrderNeeded, EncodingNeeded, Reading
from engine.readers.columns import FIELDS
from engine.readers.decoding import ENCODINGS
from engine.readers.receipt import DAY_ORDERS

_MAIN_FIELDS = ("text", "author", "time", "date", "thread")
_FIELDS_PER_ROW = 5
_TIMES_OFFERED = 2_000


def show_question(upload: Upload) -> None:
    """Why the file isn't read yet, with the choice that would settle it if there is one."""
    match upload.error:
        case DayOrderNeeded(example=example):
            show_text(day_order_question(example), "warning")
            _choose_day_order(upload, None)
        case ColumnsNeeded(headings=headings, columns=columns, rows=rows):
            show_text(
                _("Which column holds the messages? Your choice is remembered for sheets like this."),
                "warning",
            )
            st.dataframe([dict(zip(headings, row, strict=False)) for row in rows])
            _choose_columns(upload, headings, columns, _MAIN_FIELDS)
            _choose_encoding(upload, None)
        case EncodingNeeded():
            template = N_("{file} could not be read as text. If it is text, choose its encoding.")
            show_text(Phrase(template, {"file": upload.file.name}), "error")
            _choose_encoding(upload, None)
        case error if error:
            show_text(error.phrase, "error")
            if upload.options.encoding:
                _choose_encoding(upload, None)


def offer_changes(upload: Upload, reading: Reading) -> None:
    receipt, options = reading.receipt, upload.options
    with st.expander(_("Change how this file is read"), key=upload.key("changes")):
        with st.container(horizontal=True):
            if order := options.day_order or receipt.guesses.day_order:
                _choose_day_order(upload, order)
            if receipt.guesses.year:
                label = _("Year of the first date without one")
                st.number_input(
                    label, 1970, 2100, receipt.guesses.year, width=240, **_changes(upload, "year")
                )
            if receipt.encoding:
                _choose_encoding(upload, receipt.encoding)
        if receipt.guesses.names:
            label = _("Names that have a space in them")
            st.multiselect(
                label, options.names, options.names, accept_new_options=True, **_changes(upload, "names")
            )
        if receipt.headings:
            _choose_columns(upload, receipt.headings, receipt.columns, list(FIELDS))
        if receipt.guesses.estimated_times or options.times:
            _correct_times(upload, reading)


def day_order_question(example: str) -> Phrase:
    return Phrase(
        N_("A date such as {example} could be day first or month first. Which is it?"), {"example": example}
    )


def ask_day_order(current: DayOrder | None, **widget: Any) -> DayOrder | None:
    orders = list(DAY_ORDERS)
    index = orders.index(current) if current else None
    return st.radio(_("Dates are written as"), orders, index, labels(DAY_ORDERS), horizontal=True, **widget)


def _changes(upload: Upload, option: str, **also: Any) -> dict[str, Any]:
    """A widget's arguments, for its value to become this option."""
    key = upload.key(option)
    return {"key": key, "on_change": lambda: upload.read(**{option: st.session_state[key]}, **also)}


def _choose_day_order(upload: Upload, current: DayOrder | None) -> None:
    ask_day_order(current, **_changes(upload, "day_order"))


def _choose_encoding(upload: Upload, found: str | None) -> None:
    names, current = list(ENCODINGS), upload.options.encoding or found
    st.selectbox(
        _("Encoding, if the text looks garbled"),
        names,
        names.index(current) if current in names else None,
        labels(ENCODINGS),
        placeholder=_("Choose"),
        width=300,
        **_changes(upload, "encoding", columns={}),
    )


def _choose_columns(
    upload: Upload, headings: Sequence[str], columns: Mapping[str, str], fields: Sequence[str]
) -> None:
    def choose(field: str, key: str) -> None:
        upload.read(columns=dict.fromkeys(FIELDS, "") | dict(columns) | {field: st.session_state[key] or ""})

    for start in range(0, len(fields), _FIELDS_PER_ROW):
        for field, place in zip(
            fields[start:], st.columns(_FIELDS_PER_ROW, vertical_alignment="bottom"), strict=False
        ):
            key = upload.key(f"column-{field}-{upload.options.encoding}")
            st.session_state[key] = columns.get(field)
            place.selectbox(
                _(FIELDS[field]),
                headings,
                None,
                placeholder=_("None"),
                key=key,
                on_change=choose,
                args=(field, key),
            )


def _correct_times(upload: Upload, reading: Reading) -> None:
    if upload.estimated is None:
        guessed = (m for thread in reading.threads for m in thread.messages if m.time_guessed)
        upload.estimated = [
            {"id": m.id, "time": m.time, "text": m.text} for m in islice(guessed, _TIMES_OFFERED)
        ]
    rows, key = upload.estimated, upload.key("times")

    def correct() -> None:
        edits = {rows[n]["id"]: edit.get("time") for n, edit in st.session_state[key]["edited_rows"].items()}
        upload.read(times={id: datetime.fromisoformat(time) if time else None for id, time in edits.items()})

    st.caption(_("Estimated times: correct the ones that you know, or clear them."))
    config = {
        "id": None,
        "time": st.column_config.DatetimeColumn(_("Time (UTC)"), format="YYYY-MM-DD HH:mm", step=60),
        "text": st.column_config.TextColumn(_("Message"), width="large", disabled=True),
    }
    st.data_editor(rows, column_config=config, key=key, on_change=correct)
