"""Shows what was read from an upload, and asks for its encoding where that is unclear."""

from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.chips import meta, table
from dashboard.components.language import _, labels, say
from dashboard.components.text import as_html, show_text
from engine.phrases import N_, Phrase
from engine.readers import EncodingNeeded, Receipt
from engine.readers.io import ENCODINGS, find_encoding
from engine.readers.receipt import Skip
from engine.readers.tables import is_packed


def show_receipt(receipt: Receipt) -> None:
    """Show what was read and skipped, then each guess and warning."""
    losses = [line for line in receipt.skips() if line.template == Skip.BROKEN.value]
    st.html(meta(*(say(line) for line in [*receipt.summary(), *receipt.skips()] if line not in losses)))
    for guess in receipt.guesses.lines():
        show_text(guess, "info")
    for warning in (*losses, *receipt.warnings):
        show_text(warning, "warning")


def ask_encoding(file: str, question: EncodingNeeded, **widget: Any) -> str | None:
    """Show the text in each encoding that could be right, and return the one that is chosen."""
    if question.previews:
        template = N_("The encoding of {file} is unclear. Which of these reads right?")
        show_text(Phrase(template, {"file": file}), "warning")
        rows = ([as_html(_(ENCODINGS[name])), as_html(text)] for name, text in question.previews.items())
        st.html(table([_("Encoding"), _("The text would read")], rows))
    else:
        template = N_("{file} could not be read as text. If it is text, choose its encoding.")
        show_text(Phrase(template, {"file": file}), "error")
    names = list(question.previews or ENCODINGS)
    return st.radio(_("Encoding"), names, None, labels(ENCODINGS), horizontal=True, **widget)


def settle_encoding(file: UploadedFile, chosen: str | None = None) -> tuple[bool, str | None]:
    """Return whether an upload can be read yet, and the encoding to give its reader, asking if it is unclear."""
    key = f"encoding-question-{file.file_id}-{chosen}"
    if key not in st.session_state:
        question = None
        try:
            if not is_packed(file.getvalue()):
                find_encoding(file.getvalue(), file.name, chosen)
        except EncodingNeeded as error:
            question = error
        st.session_state[key] = question
    if st.session_state[key] is None:
        return True, chosen
    answer = ask_encoding(file.name, st.session_state[key], key=f"{key}-answer", persist_state="session")
    return answer is not None, answer
