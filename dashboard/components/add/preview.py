"""What was read, for a person to check before it is saved."""

from itertools import islice

import streamlit as st

from dashboard.components.chips import meta
from dashboard.components.language import _, say
from dashboard.components.text import show_text
from engine.readers import Reading, Receipt

_ROWS = 200


def show_receipt(receipt: Receipt) -> None:
    st.html(meta(*map(say, [*receipt.summary(), *receipt.skips()])))
    for guess in receipt.guesses.lines():
        show_text(guess, "info")
    for warning in receipt.warnings:
        show_text(warning, "warning")


def show_preview(reading: Reading) -> None:
    messages = ((thread, message) for thread in reading.threads for message in thread.messages)
    rows = [
        {
            "thread": thread.title or thread.id,
            "author": thread.name_of(message.author) if message.author else "",
            "time": ("≈ " * message.time_guessed + f"{message.time:%Y-%m-%d %H:%M}") if message.time else "",
            "text": message.text,
        }
        for thread, message in islice(messages, _ROWS)
    ]
    st.dataframe(
        rows,
        height=min(len(rows), 5) * 33 + 36,
        row_height=33,
        column_config={
            "thread": st.column_config.TextColumn(_("Thread"), width=190)
            if len(reading.threads) > 1
            else None,
            "author": st.column_config.TextColumn(_("Author"), width=130),
            "time": st.column_config.TextColumn(_("Time"), width=140, help=_("≈ marks a guessed time.")),
            "text": st.column_config.TextColumn(_("Message"), width="large"),
        },
    )
