"""Shows Vietnamese lines in standard spelling, and measures or trains a normaliser on rated lines."""

from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.chips import table
from dashboard.components.download import offer_download
from dashboard.components.receipts import settle_encoding, show_receipt
from dashboard.components.text import as_html, show_text
from dashboard.views.lab.controls import kept, kept_upload, show_refusal
from dashboard.views.lab.jobs import offer_starting, show_jobs
from engine.errors import UpstanderError
from engine.lab.evaluation.metrics import Estimate
from engine.lab.normalization.data import read_rated, workbook_columns
from engine.lab.normalization.jobs import KIND, start_training, trained_normalisers
from engine.lab.normalization.metrics import RatedFileSummary, summarise
from engine.models.card import read_card
from engine.models.registry import MODELS, SPELLING
from engine.models.vietnamese.normalize import Normalised, commonest_changes, lines_in, normalise
from engine.readers import Receipt
from engine.readers.formats.spreadsheet import SHEET
from engine.readers.io import decode, find_encoding
from engine.workspace import jobs
from engine.workspace.models import models_learning

_PAGE = 25
_SHOWN_CHARACTERS = 2000
_PROGRESS_EVERY = 1000
_SAMPLE = """hnay ko ai cho t ngồi chung hết, buồn wá 😢
Linh ơi m xem cái này chưa https://example.org/ko-dc
hom nay troi dep qua
mn đừng nói v nữa, bạn ấy có làm j đâu
I told u it was a joke"""


def show_before_after(model: str) -> None:
    """Normalise typed or uploaded lines, and show them beside the originals."""
    left, right = st.columns([3, 2])
    typed = left.text_area(
        "A comment a line", _SAMPLE, height=170, key="normalising-text", persist_state="page"
    )
    with right:
        file = kept_upload("Or a text file or a workbook. It isn't stored.", key="normalising-file")
    is_readable, encoding = settle_encoding(file) if file else (True, None)
    if not is_readable:
        return
    columns = _columns_of(file) if file else None
    column = (
        file
        and columns
        and kept(right.selectbox, "Column", columns, next(iter(columns)), key=f"column-{file.file_id}")
    )
    key = (_identity(model), file.file_id if file else typed, encoding, column)
    if st.session_state.get("normalising-key") != key:
        lines = typed.split("\n")
        if columns and column:
            lines = columns[column]
            st.session_state["normalising-receipt"] = Receipt.of_rows(SHEET.title, lines, encoding=None)
        elif file:
            lines = lines_in(file.getvalue(), file.name, encoding)
            found = find_encoding(file.getvalue(), file.name, encoding)
            st.session_state["normalising-receipt"] = Receipt.of_rows("Lines of text", lines, encoding=found)
        st.session_state.update({"normalising-lines": _normalise(lines, model), "normalising-key": key})
    results: list[Normalised] = st.session_state["normalising-lines"]
    if file:
        show_receipt(st.session_state["normalising-receipt"])
    if not any(one.original.strip() for one in results):
        st.info("There is no text yet.")
        return

    changed = [(number, one) for number, one in enumerate(results, 1) if one.changes]
    with st.container(horizontal=True, vertical_alignment="center"):
        words = sum(len(one.changes) for _, one in changed)
        st.caption(f"Lines: {len(results):,} · Lines changed: {len(changed):,} · Words changed: {words:,}")
        only_changed = kept(st.toggle, "Changed lines only", None, False, key="normalising-changed")
        offer_download(
            "Normalised text",
            lambda: "".join(one.text + "\n" for one in results),
            f"{Path(file.name).stem if file else 'text'}-normalised.txt",
            "text/plain",
            to=["researcher"],
        )
    _show_lines(changed if only_changed else list(enumerate(results, 1)))
    if len(changed) > _PAGE:
        with st.expander("The commonest changes"):
            headings = ("Written", "Read as", "Times")
            st.dataframe(
                [dict(zip(headings, row, strict=True)) for row in commonest_changes(results)], width=520
            )


def _identity(model: str) -> tuple[str, str]:
    """Return what tells a normaliser from a removed one that had its name."""
    return model, read_card(Path(model)).version


def _columns_of(file: UploadedFile) -> dict[str, list[str]] | None:
    if st.session_state.get("normalising-columns", (None,))[0] != file.file_id:
        st.session_state["normalising-columns"] = (file.file_id, workbook_columns(file.getvalue(), file.name))
    return st.session_state["normalising-columns"][1]


def _normalise(lines: Sequence[str], model: str) -> list[Normalised]:
    slot, results = st.empty(), []
    for done, result in enumerate(normalise(lines, model=model), 1):
        results.append(result)
        if done % _PROGRESS_EVERY == 0:
            slot.progress(done / len(lines), f"Read {done:,} of {len(lines):,} lines")
    slot.empty()
    return results


def _show_lines(numbered: Sequence[tuple[int, Normalised]]) -> None:
    box, pages = st.container(), ceil(len(numbered) / _PAGE)
    page = st.pagination(pages, max_visible_pages=5, key=f"normalising-page-{pages}") if pages > 1 else 1
    rows = "".join(
        f'<tr><td>{number}</td><td dir="auto">{before}</td><td dir="auto">{after}</td></tr>'
        for number, result in numbered[(page - 1) * _PAGE : page * _PAGE]
        for before, after in [_marked(result)]
    )
    head = "<tr><th>Line</th><th>As written</th><th>As read</th></tr>"
    box.html(f'<table class="up-table up-respelled">{head}{rows}</table>')


def _marked(result: Normalised) -> tuple[str, str]:
    before, after, room = "", "", _SHOWN_CHARACTERS
    for written, read in result.pieces():
        if written == read:
            before, after = before + as_html(written[:room]), after + as_html(read[:room])
        else:
            before, after = f"{before}<del>{as_html(written)}</del>", f"{after}<ins>{as_html(read)}</ins>"
        if (room := room - len(written)) < 0:
            return before + "…", after + "…"
    return before, after


_FIGURES = {
    "sentence_f1": "F1 per sentence",
    "bleu_4": "BLEU-4",
    "word_errors_removed": "Word errors removed",
    "correct_words_changed": "Correct words changed",
}


def show_rated_file(model: str) -> None:
    """Measure the normaliser and the raters on an uploaded file, and offer to train on it."""
    st.caption(
        "A table with the columns `original` and `normalized` measures the normaliser and can train another. "
        "With `rater1` and `rater2` in place of `normalized`, it also shows how well the two agree."
    )
    file = kept_upload("CSV, a workbook or JSON. It is stored only if you train on it.", key="rated-file")
    if file is None:
        return
    is_readable, encoding = settle_encoding(file)
    if not is_readable:
        return
    # A training job gets only the file, so it gets it in UTF-8.
    data = decode(file.getvalue(), file.name, encoding)[0].encode() if encoding else file.getvalue()
    if st.session_state.get("rated-key") != (key := (_identity(model), file.file_id, encoding)):
        with st.spinner("Measuring"):
            receipt, found = read_rated(data, file.name).receipt, summarise(data, file.name, model)
        st.session_state.update({"rated-receipt": receipt, "rated-summary": found, "rated-key": key})
    show_receipt(st.session_state["rated-receipt"])
    summary: RatedFileSummary = st.session_state["rated-summary"]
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
    with st.expander("By the line's length"):
        _show_figures(summary.by_length, "Tokens in the line")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = models_learning(SPELLING)
        name = kept(
            st.selectbox,
            "Model to train",
            names,
            names[0],
            key="normalising-learner",
            format_func=lambda one: f"{one}: {MODELS[one].summary}",
        )
        presets = list(MODELS[name].presets)
        preset = kept(st.selectbox, "Preset", presets, presets[0], key="normalising-preset", width=140)
        offer_starting(KIND, "Train on this file", lambda: start_training(data, file.name, name, preset))


def show_training_runs() -> None:
    """Show the chosen normaliser job's progress, or its figures once it is done."""
    if job := show_jobs(KIND):
        name = job.arguments["model"]
        if name not in trained_normalisers():
            show_text(f"{name} has been removed.", "info")
            return
        show_text(f"{name} is saved, and can be chosen as the normaliser above.", "success")
        result = jobs.result_of(job.id)
        _show_figures(
            {name: {key: Estimate(**one) for key, one in own.items()} for name, own in result.items()}
        )
        st.caption("On the tenth of the file's lines that training never saw.")


def _show_figures(by_row: Mapping[str, Mapping[str, Estimate]], heading: str = "Normaliser") -> None:
    rows = (
        [as_html(name), *(figures[key] for key in _FIGURES), f"{figures['bleu_4'].count:,}"]
        for name, figures in by_row.items()
    )
    st.html(table([heading, *_FIGURES.values(), "Lines"], rows))


def show_normalising() -> None:
    """Show the tab for Vietnamese normalisation."""
    st.html(Path(__file__).with_name("normalization.css"))
    st.caption(
        "Puts chat Vietnamese into standard spelling. Names, links, emoji, punctuation and other languages stay as "
        "they are. A reading is a guess, and the original stays the evidence."
    )
    folders = trained_normalisers()
    name = kept(st.selectbox, "Normaliser", folders, next(iter(folders)), key="normaliser", width=320)
    for title, show in (("Before and after", show_before_after), ("Your own rated lines", show_rated_file)):
        st.subheader(title, anchor=False)
        # In a container of its own, a section that grows doesn't shift and reset the fields of the next.
        with st.container():
            try:
                show(folders[name])
            except UpstanderError as error:
                show_refusal(error)
    show_training_runs()
