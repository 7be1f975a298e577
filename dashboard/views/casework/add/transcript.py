"""Adds a chat that has no file. It is pasted, typed or read from screenshots, then checked in a table."""

from dataclasses import asdict, dataclass, field
from datetime import date

import pandas as pd
import streamlit as st

from dashboard.components.actions import Action
from dashboard.components.chips import section
from dashboard.components.language import _, labels
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.receipts import show_receipt
from dashboard.components.text import show_text
from dashboard.views.casework.add.files import ask_day_order, day_order_question
from dashboard.views.casework.add.saving import Saving, ask_filing, save, show_added
from engine.casework.importing import Added
from engine.casework.transcription import rows_from_screenshot, rows_from_text
from engine.errors import InputError
from engine.phrases import N_
from engine.readers import DayOrderNeeded, ReadOptions
from engine.readers.formats import screenshots
from engine.readers.formats.transcripts import TranscriptRow, read_rows
from engine.threads import Source

_KINDS = {"sticker": N_("Sticker"), "media": N_("Photo or video"), "unsent": N_("Unsent message")}


@dataclass
class _Table:
    """Holds the transcript that is being checked.

    The editor starts from `rows` and shows `edited`. A new `version` resets the editor, and a new count of
    `pastes` the box for pasting. `screenshots` are the ids of the uploads that have been read.
    """

    rows: list[TranscriptRow] = field(default_factory=list)
    edited: list[TranscriptRow] = field(default_factory=list)
    pictures: list[Source] = field(default_factory=list)
    screenshots: set[str] = field(default_factory=set)
    version: int = 0
    pastes: int = 0
    question: str | None = None
    saving: Saving | None = None
    added: Added | None = None

    def extend(self, rows: list[TranscriptRow]) -> None:
        self.rows = self.edited = self.edited + rows
        self.version += 1
        self.added = None

    def emptied(self, added: Added | None = None) -> "_Table":
        return _Table(version=self.version + 1, pastes=self.pastes, added=added)


def add_transcript() -> None:
    """Show the tab for pasted text and screenshots."""
    table: _Table = st.session_state.setdefault("transcript", _Table())
    # The table is emptied only once it is safely stored, since it may be the only copy.
    if added := table.saving and table.saving.added:
        table = st.session_state["transcript"] = table.emptied(added)
    if table.added:
        show_added(table.added, "open-transcript")
    pasting, reading = st.columns(2, gap="medium")
    with pasting:
        _offer_paste(table)
    with reading:
        _offer_screenshots(table)
    st.html(
        section(_("Check the table"), _("Correct it against the original, or type the chat straight in."))
    )
    _edit(table)
    if table.edited:
        _offer_saving(table)


def _offer_paste(table: _Table) -> None:
    name = _("Pasted text")
    example = _("Mei: is the party still on?\nJo: who asked you")
    text = st.text_area(name, height=150, placeholder=example, key=f"paste-{table.pastes}")
    order = None
    if table.question:
        show_text(day_order_question(table.question), "warning")
        order = ask_day_order(None, key=f"paste-order-{table.pastes}")

    def paste() -> None:
        table.question = None
        if not text.strip():
            return
        try:
            table.extend(rows_from_text(text, name, ReadOptions(day_order=order)))
            table.pastes += 1
        except DayOrderNeeded as question:
            table.question = question.example

    pasting = Action("paste", paste, on=table.pastes, errors="paste", busy=_("Reading…"))
    pasting.button_below_fields(_("Put the text in the table"))
    if order:
        pasting.start()
        st.rerun()
    show_notices("paste")


def _offer_screenshots(table: _Table) -> None:
    installed = screenshots.is_installed()
    files = st.file_uploader(
        _("Screenshots"), ["png", "jpg", "jpeg", "webp"], True, key="screenshots", disabled=not installed
    )
    if not installed:
        st.caption(_("Reading screenshots needs an extra package. Install it, then start Upstander again:"))
        st.code(screenshots.INSTALL, language=None)
        return
    st.caption(_("Keep the original pictures. Upstander records their hashes, but doesn't store them."))
    show_text(
        _("Reads Chinese, Japanese and English. It drops Vietnamese letters: type those chats."), "warning"
    )
    unread = [file for file in files if file.file_id not in table.screenshots]

    def recognise() -> None:
        for file in unread:
            with errors_at("screenshots"):
                rows, picture = rows_from_screenshot(file.getvalue(), file.name, owner=_("Phone's owner"))
                table.extend(rows)
                table.pictures.append(picture)
                table.screenshots.add(file.file_id)

    reading = Action("recognise", recognise, on=None, busy=_("Reading…"))
    reading.button_below_fields(_("Read the screenshots into the table"), disabled=not unread)
    show_notices("screenshots")


def _edit(table: _Table) -> None:
    key = f"table-{table.version}"
    # Streamlit forgets a widget's edits while another page is open.
    if key not in st.session_state:
        table.rows = table.edited
    frame = pd.DataFrame(map(asdict, table.rows), columns=list(asdict(TranscriptRow())), dtype="string")
    config = {
        "author": st.column_config.TextColumn(_("Author"), width=150, default=""),
        "time": st.column_config.TextColumn(_("Time"), width=170, default="", help="2024-03-09 21:05"),
        "text": st.column_config.TextColumn(_("Message"), width="large", default=""),
        "kind": st.column_config.SelectboxColumn(
            _("If it isn't text"), options=list(_KINDS), format_func=labels(_KINDS), width=150
        ),
    }
    edited = st.data_editor(
        frame, column_config=config, num_rows="dynamic", hide_index=True, placeholder="", key=key
    )
    table.edited = [
        TranscriptRow(author=author, time=time, text=text, kind=kind or None)
        for author, time, text, kind in edited.fillna("").itertuples(index=False)
    ]


def _offer_saving(table: _Table) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.text_input(_("Title (optional)"), width=320, key="transcript-title")
        day = st.date_input(
            _("Date, for times without one"),
            None,
            date(2000, 1, 1),
            format="YYYY-MM-DD",
            width=220,
            key="day",
        )
        filing = ask_filing("transcript")
    name = _("Transcribed text")
    options = ReadOptions(
        day_order=st.session_state.get("table-order"), year=st.session_state.get("table-year")
    )
    try:
        parsed = read_rows(table.edited, name, options, title=title, day=day, pictures=table.pictures)
    except DayOrderNeeded as question:
        show_text(day_order_question(question.example), "warning")
        ask_day_order(None, key="table-order")
        return
    except InputError as error:
        show_text(error.phrase, "error")
        return
    show_receipt(parsed.receipt)
    guesses = parsed.receipt.guesses
    if order := options.day_order or guesses.day_order:
        ask_day_order(order, key="table-order")
    if guesses.year:
        st.number_input(
            _("Year of the first date without one"), 1970, 2100, guesses.year, width=240, key="table-year"
        )
    busy = table.saving is not None and table.saving.under_way

    def add() -> None:
        (table.saving,) = save([parsed], filing, [table.saving])

    def empty() -> None:
        st.session_state["transcript"] = table.emptied()

    with st.container(horizontal=True):
        adding = Action("add-transcript", add, on=table.version)
        adding.button_below_fields(_("Add to the inbox"), type="primary", disabled=busy)
        Action("empty-transcript", empty, on=table.version).button(_("Empty the table"), disabled=busy)
