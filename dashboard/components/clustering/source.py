"""Which table is clustered: a scenario's participants, or an upload."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.clustering.memory import remembered
from dashboard.components.roles.choosing import visible_scenarios
from dashboard.components.text import show_text
from engine.clustering.columns import classes_in, mixed_table
from engine.clustering.mixed import MixedTable
from engine.clustering.numerals import Decimal
from engine.clustering.sheets import Sheet, read_sheet
from engine.readers.decoding import ENCODINGS
from engine.services.clustering import scenario_table

_HEADER = {"Detect": None, "Headings": True, "Data": False}
_DECIMAL: dict[str, Decimal | None] = {"Detect": None, "Point": ".", "Comma": ","}


@dataclass(frozen=True)
class Source:
    """`key` changes whenever the table does, and with it every result."""

    table: MixedTable
    key: object
    classes: pd.Series | None = None


def choose_source() -> Source | None:
    names = visible_scenarios()
    kinds = ["A scenario", "My own table"]
    kind = st.segmented_control(
        "What to cluster", kinds, default=kinds[not names], required=True, label_visibility="collapsed"
    )
    return _scenario(names) if kind == kinds[0] else _upload()


def _scenario(names: dict[str, str]) -> Source | None:
    if not names:
        st.info("There are no scenarios yet. Group some threads into one on the Scenario page.")
        return None
    name = st.selectbox("Scenario", names, width=420)
    with st.spinner("Working out the participants' features"):
        table = scenario_table(names[name])
    return Source(table, table.fingerprint)


def _upload() -> Source | None:
    file = st.file_uploader("A CSV file or a workbook, with a row per case. It isn't stored.")
    if file is None:
        return None
    with st.expander("How to read it"), st.container(horizontal=True):
        header = _HEADER[st.selectbox("First row", _HEADER, key=f"header-{file.file_id}")]
        decimal = _DECIMAL[st.selectbox("Decimal mark", _DECIMAL, key=f"decimal-{file.file_id}")]
        encoding = st.selectbox("Encoding", ENCODINGS, None, key=f"code-{file.file_id}", placeholder="Detect")
    sheet = _sheet(file, encoding, header)
    headings = list(sheet.cells.columns)
    left, middle, right = st.columns(3)
    categorical = left.multiselect("Categories written as numbers", headings, placeholder="None")
    ignored = middle.multiselect("Columns to leave out", headings, placeholder="None")
    known = right.selectbox("Known classes, for ARI", headings, None, placeholder="None")
    ignore = [*ignored, known] if known else ignored
    key = (file.file_id, encoding, header, decimal, categorical, ignored, known)
    table, notes = remembered(
        "table", key, lambda: mixed_table(sheet, categorical=categorical, ignore=ignore, decimal=decimal)
    )
    for note in notes:
        show_text(note, "caption")
    return Source(table, key, classes_in(sheet, known) if known else None)


def _sheet(file: UploadedFile, encoding: str | None, header: bool | None) -> Sheet:
    key = (file.file_id, encoding, header)
    return remembered(
        "sheet", key, lambda: read_sheet(file.getvalue(), file.name, encoding=encoding, header=header)
    )
