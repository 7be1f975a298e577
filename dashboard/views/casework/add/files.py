"""Adds uploaded files, each with its own receipt and the questions that it raises."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.actions import Action
from dashboard.components.chips import chip, section, table
from dashboard.components.language import _, labels
from dashboard.components.links import button_to
from dashboard.components.receipts import ask_encoding, show_receipt
from dashboard.components.text import as_html, show_text
from dashboard.views.casework.add.saving import (
    Saving,
    ask_filing,
    save,
    show_added,
    show_preview,
)
from engine.errors import InputError
from engine.phrases import N_, Phrase
from engine.readers import ColumnsNeeded, DayOrder, DayOrderNeeded, EncodingNeeded, ParsedFile, ReadOptions
from engine.readers.accounts import ChatsNeeded, choose, join_pages, needs_choice, outline
from engine.readers.columns import FIELDS
from engine.readers.formats.screenshots import is_picture
from engine.readers.io import ENCODINGS
from engine.readers.receipt import DAY_ORDERS
from engine.workspace.files import read_upload, remember_columns


@dataclass
class Upload:
    """Holds an uploaded file as it was `parsed`, or the `error` that stopped it.

    `estimated` are the rows first offered for correcting times. An account's `download` is held only in memory,
    and `parsed` then has just the chats that a worker has ticked.
    """

    file: UploadedFile
    options: ReadOptions = field(default_factory=ReadOptions)
    parsed: ParsedFile | None = None
    error: InputError | None = None
    saving: Saving | None = None
    estimated: list[dict[str, Any]] | None = None
    download: ParsedFile | None = None
    readings: int = 0

    def read(self, **changes: Any) -> None:
        """Read the file again with these options changed."""
        self.options = replace(self.options, **changes)
        try:
            self.parsed, self.error = read_upload(self.file.getvalue(), self.file.name, self.options), None
        except InputError as error:
            self.parsed, self.error = None, error
        self.readings += 1
        self.download = self.parsed if self.parsed and needs_choice(self.parsed) else None
        if self.download:
            self.saving = None
            self.take_ticked()

    @property
    def chats_key(self) -> str:
        """The key of the table in which a download's chats are ticked."""
        return self.key(f"chats-{self.readings}")

    def take_ticked(self) -> None:
        """Make a download's ticked chats all that can be added. Once they are being saved, the choice stands."""
        if not (download := self.download) or self.saving:
            return
        edits = st.session_state.get(self.chats_key, {}).get("edited_rows", {})
        places = [int(place) for place, edit in edits.items() if edit.get("add")]
        self.parsed, self.error = (
            (choose(download, places), None) if places else (None, ChatsNeeded(download))
        )

    @property
    def is_ready(self) -> bool:
        """Whether the file can be added, which it can be again after an import that stopped early."""
        return bool(self.parsed) and not (self.saving and (self.saving.under_way or self.saving.added))

    def key(self, widget: str) -> str:
        """Return the key of one of this upload's widgets."""
        return f"{widget}-{self.file.file_id}"


def read_uploads(files: Sequence[UploadedFile], progress_text: str) -> list[Upload]:
    """Return the uploads, reading those that are new since the page last ran."""
    known: dict[str, Upload] = st.session_state.get("uploads", {})
    uploads = {file.file_id: known.get(file.file_id) or Upload(file) for file in files}
    st.session_state["uploads"] = uploads
    unread = [upload for upload in uploads.values() if not (upload.parsed or upload.error)]
    bar = st.empty()
    for number, upload in enumerate(unread):
        bar.progress(number / len(unread), progress_text)
        upload.read()
    bar.empty()
    return list(uploads.values())


_MAIN_FIELDS = ("text", "author", "time", "date", "thread")
_FIELDS_PER_ROW = 5
_TIMES_OFFERED = 2_000


def show_question(upload: Upload) -> None:
    """Say why the file isn't read yet, with the choice that would settle it if there is one."""
    match upload.error:
        case DayOrderNeeded(example=example):
            show_text(day_order_question(example), "warning")
            _choose_day_order(upload, None)
        case ColumnsNeeded(headings=headings, columns=columns, rows=rows, has_headings=has_headings):
            show_text(
                _("Which column holds the messages? Your choice is remembered for sheets like this."),
                "warning",
            )
            st.caption(_("If this is no sheet, its format is unknown: paste its text, or add screenshots."))
            st.dataframe([dict(zip(headings, row, strict=False)) for row in rows])
            _choose_first_row(upload, has_headings)
            _choose_columns(upload, headings, columns, _MAIN_FIELDS)
            _choose_encoding(upload, None)
        case ChatsNeeded():
            pass
        case EncodingNeeded() as question:
            key = upload.key(f"encoding-answer-{upload.options.encoding}")
            ask_encoding(
                upload.file.name,
                question,
                key=key,
                on_change=lambda: upload.read(encoding=st.session_state[key], columns={}),
            )
        case error if error:
            show_text(error.phrase, "error")
            if upload.options.encoding:
                _choose_encoding(upload, None)


def offer_changes(upload: Upload, parsed: ParsedFile) -> None:
    """Offer to change each guess that was made in reading the file."""
    receipt, options = parsed.receipt, upload.options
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
            _choose_first_row(upload, receipt.has_headings)
            _choose_columns(upload, receipt.headings, receipt.columns, list(FIELDS))
        if receipt.guesses.estimated_times or options.times:
            _correct_times(upload, parsed)


def day_order_question(example: str) -> Phrase:
    """Return the question about a date whose day order is unclear."""
    return Phrase(
        N_("A date such as {example} could be day first or month first. Which is it?"), {"example": example}
    )


def ask_day_order(current: DayOrder | None, **widget: Any) -> DayOrder | None:
    """Show the choice of day orders, and return the one that is chosen."""
    orders = list(DAY_ORDERS)
    index = orders.index(current) if current else None
    return st.radio(_("Dates are written as"), orders, index, labels(DAY_ORDERS), horizontal=True, **widget)


def _changes(upload: Upload, option: str, **also: Any) -> dict[str, Any]:
    """Return the arguments that make a widget's value this reading option."""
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


def _choose_first_row(upload: Upload, has_headings: bool | None) -> None:
    if has_headings is not None:
        label = _("The first row holds headings, not a message")
        st.checkbox(label, has_headings, **_changes(upload, "has_headings", columns={}))


def _choose_columns(
    upload: Upload, headings: Sequence[str], columns: Mapping[str, str], fields: Sequence[str]
) -> None:
    def choose(field: str, key: str) -> None:
        upload.read(columns=dict.fromkeys(FIELDS, "") | dict(columns) | {field: st.session_state[key] or ""})

    for start in range(0, len(fields), _FIELDS_PER_ROW):
        for name, place in zip(
            fields[start:], st.columns(_FIELDS_PER_ROW, vertical_alignment="bottom"), strict=False
        ):
            key = upload.key(f"column-{name}-{upload.options.encoding}-{upload.options.has_headings}")
            st.session_state[key] = columns.get(name)
            place.selectbox(
                _(FIELDS[name]),
                headings,
                None,
                placeholder=_("None"),
                key=key,
                on_change=choose,
                args=(name, key),
            )


def _choose_chats(upload: Upload, download: ParsedFile) -> None:
    show_text(ChatsNeeded(download).phrase, "info" if upload.parsed else "warning")
    rows = [
        {"add": False, "title": chat.title, "people": chat.people, "messages": chat.messages}
        | {"last": f"{chat.last:%Y-%m-%d}" if chat.last else ""}
        for chat in map(outline, download.threads)
    ]
    config = {
        "add": st.column_config.CheckboxColumn(_("Add"), width=80, pinned=True),
        "title": st.column_config.TextColumn(_("Chat")),
        "people": st.column_config.TextColumn(_("People"), width="large"),
        "messages": st.column_config.NumberColumn(_("Messages")),
        "last": st.column_config.TextColumn(_("Last message")),
    }
    st.data_editor(
        rows,
        column_config=config,
        disabled=list(config)[1:],
        key=upload.chats_key,
        on_change=upload.take_ticked,
    )


def _correct_times(upload: Upload, parsed: ParsedFile) -> None:
    if upload.estimated is None:
        guessed = (m for thread in parsed.threads for m in thread.messages if m.time_guessed)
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


_HOW_TO_EXPORT = {
    "LINE": N_("In the chat: menu, Settings, Export chat history. Add the .txt file."),
    "WhatsApp": N_("In the chat: menu, Export chat, Without media. Add the .txt or .zip file."),
    "Instagram, Messenger": N_(
        "Accounts Centre, Download your information. Add the .zip and choose the chats."
    ),
    "Snapchat": N_("Settings, My Data, with Export JSON files. Add the .zip and choose the chats."),
    "TikTok": N_("Settings, Account, Download your data. Add the .zip and choose the chats."),
    "Telegram": N_("In Telegram Desktop: menu, Export chat history. Add the .html or .json files."),
    "PTT": N_("Save the article's web page, or paste its text on the next tab."),
    "Excel, CSV": N_("One message a row. Columns for the author, the time and the thread help."),
    "Text, JSON": N_("One message a line, as in “Mei: hello”, or a list of messages with their text."),
    **dict.fromkeys(
        (
            "Discord, WeChat, QQ, iMessage, SMS, Google Chat",
            "Reddit, YouTube, Weibo, Douyin, Bilibili, Tieba, Xiaohongshu, Dcard, 5ch",
        ),
        N_("Add the file as the export tool saved it."),
    ),
}


def add_files(take_pictures: Callable[[Sequence[UploadedFile], bool], None]) -> None:
    """Show the tab for files: the uploader, then a card for each file.

    `take_pictures` gets each new drop's screenshots, and whether there is no other file.
    """

    def pass_on_pictures() -> None:
        pictures, others = _parted(st.session_state["files"])
        passed: set[str] = st.session_state.setdefault("passed-pictures", set())
        if new := [file for file in pictures if file.file_id not in passed]:
            passed.update(file.file_id for file in new)
            take_pictures(new, not others)

    label = _("Drop exports, screenshots, saved pages or spreadsheets here")
    files = st.file_uploader(label, accept_multiple_files=True, key="files", on_change=pass_on_pictures)
    pictures, others = _parted(files)
    if pictures:
        show_text(_("Screenshots go to the next tab, where you check what was read and add it."), "info")
    uploads = read_uploads(others, _("Reading…"))
    if not uploads:
        rows = ([as_html(app), as_html(_(steps))] for app, steps in _HOW_TO_EXPORT.items())
        st.html(section(_("How to get the file")) + table([_("App or format"), _("What to do")], rows))
        return
    actions = st.container()
    for upload in uploads:
        _show_card(upload)
    with actions:
        _offer_saving(uploads)


def _parted(files: Sequence[UploadedFile]) -> tuple[list[UploadedFile], list[UploadedFile]]:
    """Return the pictures and the other files."""
    ids = {file.file_id for file in files if is_picture(file.getvalue())}
    return [file for file in files if file.file_id in ids], [
        file for file in files if file.file_id not in ids
    ]


def _offer_saving(uploads: list[Upload]) -> None:
    offered = [upload for upload in uploads if upload.is_ready]

    def add() -> None:
        # A tick may have been taken back in the same moment as the click.
        for upload in offered:
            upload.take_ticked()
        if not (ready := [(upload, upload.parsed) for upload in offered if upload.parsed]):
            return
        files = list(join_pages(pair[1] for pair in ready))
        savings = save(files, filing, [pair[0].saving for pair in ready])
        # The pages of one chat follow each other, and are saved as one file.
        each = (saving for file, saving in zip(files, savings, strict=True) for _page in (file, *file.parts))
        for (upload, parsed), saving in zip(ready, each, strict=True):
            upload.saving = saving
            if upload.options.columns:
                remember_columns(parsed)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not offered and any(upload.saving for upload in uploads):
            button_to(_("Go to the inbox"), "inbox", type="primary", key="inbox")
            return
        filing = ask_filing("files")
        label = _("Add to the inbox (files: {count})").format(count=len(offered))
        Action("add-files", add, on=None).button_below_fields(label, type="primary", disabled=not offered)


def _show_card(upload: Upload) -> None:
    with st.container(border=True, key=upload.key("card")):
        st.html(
            f'<div class="up-row"><b class="up-text">{as_html(upload.file.name)}</b>{_state(upload)}</div>'
        )
        if upload.download and not upload.saving:
            _choose_chats(upload, upload.download)
        if upload.parsed is None:
            show_question(upload)
            return
        show_receipt(upload.parsed.receipt)
        if added := upload.saving and upload.saving.added:
            show_added(added, upload.key("open"))
        elif upload.is_ready:
            show_preview(upload.parsed)
            offer_changes(upload, upload.parsed)


def _state(upload: Upload) -> str:
    if upload.is_ready:
        return chip(_("Ready to add"), "info")
    if upload.saving:
        return chip(_("Added"), "success") if upload.saving.added else chip(_("Being added"), "info")
    asks = isinstance(upload.error, ChatsNeeded | ColumnsNeeded | DayOrderNeeded) or (
        isinstance(upload.error, EncodingNeeded) and upload.error.previews
    )
    return chip(_("Needs your answer"), "warning") if asks else chip(_("Can't be read"), "error")
