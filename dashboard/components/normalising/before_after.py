"""Typed or uploaded lines beside their readings."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path

import streamlit as st

from dashboard.components.download import offer_download
from dashboard.components.text import as_html
from engine.models.normalisers.rewriting import Normalised
from engine.services.normalising import commonest_changes, lines_in, normalise

_PAGE = 25
_SHOWN_CHARACTERS = 2000
_PROGRESS_EVERY = 1000
_SAMPLE = """hnay ko ai cho t ngồi chung hết, buồn wá 😢
Linh ơi m xem cái này chưa https://example.org/ko-dc
hom nay troi dep qua
mn đừng nói v nữa, bạn ấy có làm j đâu
I told u it was a joke"""


def show_before_after(model: str) -> None:
    left, right = st.columns([3, 2])
    typed = left.text_area("A comment a line", _SAMPLE, height=170, key="normalising-text")
    file = right.file_uploader("Or a text file. It isn't stored.", key="normalising-file")
    key = (model, file.file_id if file else typed)
    if st.session_state.get("normalising-key") != key:
        lines = lines_in(file.getvalue(), file.name) if file else typed.split("\n")
        st.session_state.update({"normalising-readings": _read(lines, model), "normalising-key": key})
    readings: list[Normalised] = st.session_state["normalising-readings"]
    if not any(one.original.strip() for one in readings):
        st.info("There is no text yet.")
        return

    changed = [(number, one) for number, one in enumerate(readings, 1) if one.changes]
    with st.container(horizontal=True, vertical_alignment="center"):
        words = sum(len(one.changes) for _, one in changed)
        st.caption(f"Lines: {len(readings):,} · Lines changed: {len(changed):,} · Words changed: {words:,}")
        only_changed = st.toggle("Changed lines only")
        offer_download(
            "Normalised text",
            lambda: "".join(one.text + "\n" for one in readings),
            f"{Path(file.name).stem if file else 'text'}-normalised.txt",
            "text/plain",
            to=["researcher"],
        )
    _show_lines(changed if only_changed else list(enumerate(readings, 1)))
    if len(changed) > _PAGE:
        with st.expander("The commonest changes"):
            columns = ("Written", "Read as", "Times")
            st.dataframe(
                [dict(zip(columns, row, strict=True)) for row in commonest_changes(readings)], width=520
            )


def _read(lines: Sequence[str], model: str) -> list[Normalised]:
    slot, readings = st.empty(), []
    for done, reading in enumerate(normalise(lines, model=model), 1):
        readings.append(reading)
        if done % _PROGRESS_EVERY == 0:
            slot.progress(done / len(lines), f"Read {done:,} of {len(lines):,} lines")
    slot.empty()
    return readings


def _show_lines(numbered: Sequence[tuple[int, Normalised]]) -> None:
    box, pages = st.container(), ceil(len(numbered) / _PAGE)
    page = st.pagination(pages, max_visible_pages=5, key=f"normalising-page-{pages}") if pages > 1 else 1
    rows = "".join(
        f'<tr><td>{number}</td><td dir="auto">{before}</td><td dir="auto">{after}</td></tr>'
        for number, reading in numbered[(page - 1) * _PAGE : page * _PAGE]
        for before, after in [_marked(reading)]
    )
    head = "<tr><th>Line</th><th>As written</th><th>As read</th></tr>"
    box.html(f'<table class="up-table up-respelled">{head}{rows}</table>')


def _marked(reading: Normalised) -> tuple[str, str]:
    before, after, room = "", "", _SHOWN_CHARACTERS
    for written, read in reading.pieces():
        if written == read:
            before, after = before + as_html(written[:room]), after + as_html(read[:room])
        else:
            before, after = f"{before}<del>{as_html(written)}</del>", f"{after}<ins>{as_html(read)}</ins>"
        if (room := room - len(written)) < 0:
            return before + "…", after + "…"
    return before, after
