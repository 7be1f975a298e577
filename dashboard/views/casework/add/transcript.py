"""Adds a chat that has no file. It is pasted, typed or read from screenshots, then checked in a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.actions import Action, key_for
from dashboard.components.chips import section
from dashboard.components.language import _, labels
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.receipts import show_receipt
from dashboard.components.text import show_text
from dashboard.views.casework.add.files import ask_day_order, day_order_question
from dashboard.views.casework.add.saving import Saving, ask_filing, save, show_added
from dashboard.views.casework.pictures import REMINDER, picture_html, style_pictures
from engine.casework.importing import Added
from engine.casework.transcription import Part, Worksheet, rows_from_text
from engine.errors import InputError
from engine.phrases import N_
from engine.readers import DayOrderNeeded, ReadOptions
from engine.readers.formats import screenshots
from engine.readers.formats.screenshots import Picture
from engine.readers.formats.transcripts import TranscriptRow, read_rows

_KINDS = {
    "sticker": N_("Sticker"),
    "media": N_("Photo or video"),
    "unsent": N_("Unsent message"),
    "reaction": N_("Reaction"),
    "joined": N_("Joined or added"),
    "left": N_("Left the group"),
    "removed": N_("Removed someone"),
    "renamed": N_("Renamed the group"),
}
_ROW_HEIGHT = 44


@dataclass
class _Table:
    """Holds the transcript that is being checked.

    A new `version` resets the fields below it, a new count of `pastes` the box for pasting, and one of `drops` the
    uploader. `unread` pictures wait here, since any click stops the page in the middle of reading them.
    """

    sheet: Worksheet = field(default_factory=Worksheet)
    unread: list[Picture] = field(default_factory=list)
    shown: dict[str, str] = field(default_factory=dict)
    version: int = 0
    pastes: int = 0
    drops: int = 0
    question: str | None = None
    saving: Saving | None = None
    added: Added | None = None

    @property
    def is_saving(self) -> bool:
        return self.saving is not None and self.saving.under_way

    def emptied(self, added: Added | None = None) -> "_Table":
        return _Table(
            unread=self.unread, version=self.version + 1, pastes=self.pastes, drops=self.drops, added=added
        )


def _table() -> _Table:
    table: _Table = st.session_state.setdefault("transcript", _Table())
    # The table is emptied only once it is safely stored, since it may be the only copy.
    if added := table.saving and table.saving.added:
        table = st.session_state["transcript"] = table.emptied(added)
    return table


def take_screenshots(files: Sequence[UploadedFile]) -> None:
    """Have these uploads read into the table when it is next shown."""
    table = _table()
    table.unread += [Picture(file.name, file.getvalue()) for file in files]
    table.added = None


def add_transcript() -> None:
    """Show the tab for pasted text and screenshots."""
    table = _table()
    if table.added:
        show_added(table.added, "open-transcript")
    pasting, reading = st.columns(2, gap="medium")
    with pasting:
        _offer_paste(table)
    with reading:
        _offer_screenshots(table)
    hint = (
        screenshots.CAUTION
        if table.sheet.pictures
        else N_("Correct it against the original, or type the chat straight in.")
    )
    st.html(section(_("Check the table"), _(hint)))
    style_pictures()
    for part in table.sheet.parts:
        if part.picture:
            _edit_beside_picture(table, part, part.picture)
        else:
            _edit(part)
    if table.sheet.rows or table.sheet.pictures:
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
            table.sheet.append(rows_from_text(text, name, ReadOptions(day_order=order)))
            table.pastes, table.added = table.pastes + 1, None
        except DayOrderNeeded as question:
            table.question = question.example

    pasting = Action("paste", paste, on=table.pastes, errors="paste", busy=_("Reading…"))
    pasting.button_below_fields(_("Put the text in the table"), disabled=table.is_saving)
    if order:
        pasting.start()
        st.rerun()
    show_notices("paste")


def _offer_screenshots(table: _Table) -> None:
    key, installed = f"screenshots-{table.drops}", screenshots.is_installed()

    def take() -> None:
        take_screenshots(st.session_state[key])
        _table().drops += 1

    types = ["png", "jpg", "jpeg", "webp"]
    st.file_uploader(_("Screenshots"), types, True, key=key, on_change=take, disabled=not installed)
    if installed:
        st.caption(_("Add one chat's screenshots, from the first to the last. They may overlap."))
    else:
        st.caption(_("Reading screenshots needs an extra package. Install it, then start Upstander again:"))
        st.code(screenshots.INSTALL, language=None)
    bar = st.empty()
    if table.unread and not table.is_saving:
        _read_unread(table, bar)
    show_notices("screenshots")


def _read_unread(table: _Table, bar: Any) -> None:
    names = {"owner": _(screenshots.OWNER), "other": _(screenshots.OTHER)}
    count = len(table.unread)
    with errors_at("screenshots"):
        try:
            screenshots.check_count(count + len(table.sheet.pictures))
        except InputError:
            table.unread.clear()
            raise
    while table.unread:
        bar.progress(1 - len(table.unread) / count, _("Reading…"))
        with errors_at("screenshots"):
            table.sheet.add(table.unread.pop(0), **names)
    bar.empty()


def _edit_beside_picture(table: _Table, part: Part, picture: Picture) -> None:
    sheet, hash = table.sheet, picture.source.hash
    if hash not in table.shown:
        table.shown[hash] = picture_html(picture)
    with st.container(border=True, key=f"card-picture-{hash[:12]}"):
        image, rows = st.columns([1, 3], gap="small")
        image.html(table.shown[hash])
        with rows:
            with st.container(horizontal=True, vertical_alignment="center"):
                show_text(picture.name, "caption")
                options: dict[str, Any] = {"type": "tertiary", "disabled": table.is_saving}
                if picture != sheet.pictures[0]:
                    moving = Action("move-picture", lambda: sheet.move_up(picture), on=hash)
                    moving.button(_("Move up"), icon=":material/arrow_upward:", **options)
                removing = Action("drop-picture", lambda: sheet.remove(picture), on=hash)
                removing.button(_("Leave this picture out"), icon=":material/close:", **options)
            if not part.read:
                st.caption(_("No message was found here that the other pictures don't have."))
            _edit(part)


def _edit(part: Part) -> None:
    key = f"table-{part.id}"
    # Streamlit forgets a widget's edits while another page is open.
    if key not in st.session_state:
        part.opened = part.rows
    config = {
        "author": st.column_config.TextColumn(_("Author"), width=120, default=""),
        "text": st.column_config.TextColumn(_("Message"), width=330, default=""),
        "time": st.column_config.TextColumn(_("Time"), width=130, default="", help="2024-03-09 21:05"),
        "kind": st.column_config.SelectboxColumn(
            _("If it isn't text"), options=list(_KINDS), format_func=labels(_KINDS), width=115
        ),
        "quote": st.column_config.TextColumn(_("Replies to"), width=130, default=""),
        "subject": st.column_config.TextColumn(_("Who was removed or added"), width=130, default=""),
        "forwarded_from": st.column_config.TextColumn(
            _("Forwarded from"),
            width=130,
            help=_("For a forward whose writer is unknown, put a question mark."),
        ),
    }
    cells = [
        {name: getattr(row, name) for name in config}
        | ({"forwarded_from": "?"} if row.forwarded_from == "" else {})
        for row in part.opened
    ]
    edited = st.data_editor(
        pd.DataFrame(cells, columns=list(config), dtype="string"),
        column_config=config,
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        height="content" if part.picture else "auto",
        row_height=_ROW_HEIGHT if part.picture else None,
        key=key,
    )
    part.rows = [_row(cell) for cell in edited.fillna("").to_dict("records")]


def _row(cells: dict[Any, Any]) -> TranscriptRow:
    writer = cells["forwarded_from"].strip()
    changes: dict[str, Any] = {
        "kind": cells["kind"] or None,
        "forwarded_from": writer.strip("?？") if writer else None,
    }
    return TranscriptRow(**cells | changes)


def _offer_saving(table: _Table) -> None:
    sheet, version = table.sheet, table.version
    with st.container(horizontal=True, vertical_alignment="bottom"):
        owner = (
            st.text_input(_("Whose phone is it?"), width=200, key=f"phone-owner-{version}")
            if sheet.pictures
            else ""
        )
        title = st.text_input(
            _("Title (optional)"), placeholder=sheet.title, width=240, key=f"transcript-title-{version}"
        )
        day = st.date_input(
            _("Date, for times without one"),
            None,
            date(2000, 1, 1),
            format="YYYY-MM-DD",
            help=_("It is also the day that “Today” means in a screenshot."),
            width=220,
            key=f"day-{version}",
        )
        filing = ask_filing("transcript")
    options = ReadOptions(
        day_order=st.session_state.get("table-order"), year=st.session_state.get("table-year")
    )
    name, sources = _("Transcribed text"), [picture.source for picture in sheet.pictures]
    try:
        parsed = read_rows(
            sheet.rows_with_owner(owner), name, options, title=title or sheet.title, day=day, pictures=sources
        )
    except DayOrderNeeded as question:
        show_text(day_order_question(question.example), "warning")
        ask_day_order(None, key="table-order")
        return
    except InputError as error:
        show_text(error.phrase, "error")
        return
    show_receipt(replace(parsed.receipt, warnings=(*parsed.receipt.warnings, *sheet.warnings)))
    guesses = parsed.receipt.guesses
    if order := options.day_order or guesses.day_order:
        ask_day_order(order, key="table-order")
    if guesses.year:
        st.number_input(
            _("Year of the first date without one"), 1970, 2100, guesses.year, width=240, key="table-year"
        )
    kept = tuple(picture.data for picture in sheet.pictures) if sheet.pictures and _ask_to_keep(table) else ()

    def add() -> None:
        (table.saving,) = save([replace(parsed, kept_pictures=kept)], filing, [table.saving])

    def empty() -> None:
        st.session_state["transcript"] = table.emptied()

    with st.container(horizontal=True):
        adding = Action("add-transcript", add, on=version)
        adding.button_below_fields(_("Add to the inbox"), type="primary", disabled=table.is_saving)
        Action("empty-transcript", empty, on=version).button(_("Empty the table"), disabled=table.is_saving)


def _ask_to_keep(table: _Table) -> bool:
    """Ask whether to store the pictures. The answer is asked anew whenever one is added, moved or left out."""
    show_text(_(REMINDER), "warning")
    hashes = [picture.source.hash for picture in table.sheet.pictures]
    keeps = st.checkbox(
        _("Keep the pictures with the case"), key=key_for("keep-pictures", (table.version, hashes))
    )
    if not keeps:
        st.caption(_("Keep the original pictures. Upstander records their hashes, but doesn't store them."))
    return keeps
