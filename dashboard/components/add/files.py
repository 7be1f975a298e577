"""Adding files: several at once, each with its own receipt or its own trouble."""

import streamlit as st

from dashboard.components.add.choices import offer_changes, show_question
from dashboard.components.add.preview import show_preview, show_receipt
from dashboard.components.add.saving import ask_scenario, save, show_added
from dashboard.components.add.uploads import Upload, read_uploads
from dashboard.components.chips import chip, section, table
from dashboard.components.language import _
from dashboard.components.links import go_to
from dashboard.components.text import as_html
from engine.phrases import N_
from engine.readers import ColumnsNeeded, DayOrderNeeded
from engine.services.column_memory import remember_columns

_HOW_TO_EXPORT = {
    "LINE": N_("In the chat: menu, Settings, Export chat history. Add the .txt file."),
    "WhatsApp": N_("In the chat: menu, Export chat, Without media. Add the .txt or .zip file."),
    "Messenger, Instagram": N_("Accounts Centre, Download your information, in JSON. Add message_1.json."),
    "Telegram": N_("In Telegram Desktop: menu, Export chat history, in JSON. Add result.json."),
    "PTT": N_("Save the article's web page, or paste its text on the next tab."),
    "Excel, CSV": N_("One message a row. Columns for the author, the time and the thread help."),
    "Discord, Reddit, YouTube, Weibo, 5ch": N_("Add the file as the export tool saved it."),
}


def add_files() -> None:
    files = st.file_uploader(
        _("Drop exports, saved pages or spreadsheets here"), accept_multiple_files=True, key="files"
    )
    uploads = read_uploads(files, _("Reading…"))
    if not uploads:
        rows = ([as_html(app), as_html(_(steps))] for app, steps in _HOW_TO_EXPORT.items())
        st.html(section(_("How to get the file")) + table([_("Source"), _("What to do")], rows))
        return
    actions = st.container()
    for upload in uploads:
        _show_card(upload)
    with actions:
        _offer_saving(uploads)


def _offer_saving(uploads: list[Upload]) -> None:
    ready = [(upload, upload.reading) for upload in uploads if upload.reading and upload.is_ready]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not ready and any(upload.saving for upload in uploads):
            if st.button(_("Go to the inbox"), type="primary", key="inbox"):
                go_to("inbox")
            return
        scenario = ask_scenario("files-scenario")
        label = _("Add to the inbox (files: {count})").format(count=len(ready))
        pressed = st.button(label, type="primary", disabled=not ready, key="add-files")
    if pressed:
        savings = save([pair[1] for pair in ready], scenario, [pair[0].saving for pair in ready])
        for (upload, reading), saving in zip(ready, savings, strict=True):
            upload.saving = saving
            if upload.options.columns:
                remember_columns(reading)
        st.rerun()


def _show_card(upload: Upload) -> None:
    with st.container(border=True, key=upload.key("card")):
        st.html(
            f'<div class="up-row"><b class="up-text">{as_html(upload.file.name)}</b>{_state(upload)}</div>'
        )
        if upload.reading is None:
            show_question(upload)
            return
        show_receipt(upload.reading.receipt)
        if added := upload.saving and upload.saving.added:
            show_added(added, upload.key("open"))
        elif upload.is_ready:
            show_preview(upload.reading)
            offer_changes(upload, upload.reading)


def _state(upload: Upload) -> str:
    if upload.is_ready:
        return chip(_("Ready to add"), "info")
    if upload.saving:
        return chip(_("Added"), "success") if upload.saving.added else chip(_("Being added"), "info")
    asks = isinstance(upload.error, ColumnsNeeded | DayOrderNeeded)
    return chip(_("Needs your answer"), "warning") if asks else chip(_("Can't be read"), "error")
