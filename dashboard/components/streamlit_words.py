"""Translates the words that Streamlit itself puts on a page, for which it has no setting.

`streamlit_words.js` replaces them as they appear. The style sheet hides those that nobody needs.
"""

from pathlib import Path

import streamlit as st

from dashboard.components.language import _, current_language
from engine.phrases import N_

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

_STOPPED = N_("Upstander isn't answering. Start it again if it has stopped, and then reload this page.")
_OUT_OF_RANGE = N_("This value is outside the allowed range.")

# By the elements that hold them, none of which shows users' text. Where Streamlit's words aren't the template
# itself, they stand before it.
_TEXTS: dict[str, list[str | tuple[str, str]]] = {
    "[data-testid=stFileUploaderDropzone] button": [("Upload", N_("Choose files"))],
    "[data-testid=stFileUploaderDropzoneInstructions]": [("{size} per file", N_("Up to {size} a file"))],
    "[data-testid=stFileUploaderDropzone] > :not(:has([data-testid=stFileChips]))": [
        ("Drag and drop {files} here", N_("Drop here"))
    ],
    "[data-testid=stTooltipErrorContent], [data-testid=stFileChip] [role=alert]": [
        ("{error}files are not allowed.", N_("This kind of file can't be used here.")),
        ("{error}File must be {size} or smaller.", N_("Up to {size} a file")),
        ("{value} allowed range.{advice}", _OUT_OF_RANGE),
        "Error",
    ],
    "[role=option][data-key=__creatable__]": [N_("Add: {name}")],
    "[role=option][data-key^=__select_]": [N_("Select all"), ("Select {count} matches", N_("Select all"))],
    "[role=listbox][data-empty]": [
        N_("No results"),
        (
            "You can only select up to {count} {options}. Remove an option first.",
            N_("Choose at most {count}."),
        ),
    ],
    "[data-testid=stMainMenuList]": [N_("System"), N_("Light"), N_("Dark"), N_("About"), N_("Print")],
    "[data-testid=stStatusWidget], [data-testid=stConnectionStatus]": [
        N_("Stop"),
        N_("Connecting"),
        N_("Error"),
    ],
    "[data-testid=stSkipToContent]": [N_("Skip to main content")],
    "[data-testid=stDataFrameColumnMenu] [role=menuitem]": [
        *(N_("Sort ascending"), N_("Sort descending"), N_("Hide column")),
        *(N_("Pin column"), N_("Unpin column"), ("Autosize", N_("Fit the width"))),
    ],
    "[data-testid=stDataFrameColumnVisibilityMenu] label:first-of-type": ["Select all"],
    "[role=dialog] :is(h2, [slot=title])": ["About", N_("Connection error"), N_("Page not found")],
    "[role=dialog]:not(:has([data-testid=stVerticalBlock]))": [
        ("Is Streamlit still running?{advice}", _STOPPED),
        ("Streamlit server is not responding.{advice}", _STOPPED),
        ("Connection timed out.", _STOPPED),
        ("{what}. Running the app's main page.", "Page not found"),
    ],
}

# Tooltips, placeholders and what a screen reader says.
_LABELS: list[str | tuple[str, str]] = [
    *((words, N_("Choose")) for words in ("Choose an option", "Choose options", "Open")),
    *((words, N_("Choose or type")) for words in ("Choose or add {what}", "Add an option", "Add options")),
    *((words, N_("Choose a date")) for words in ("Choose date", "Choose date range", "Choose date and time")),
    *((f"Clear {what}", N_("Clear")) for what in ("value", "all", "entry", "date{s}", "selection")),
    *((words, N_("Search")) for words in ("Search", "Type to search")),
    *((words, N_("Close")) for words in ("Close", "Close fullscreen", "Close Search", "Dismiss")),
    *((words, N_("Copy")) for words in ("Copy to clipboard", "Copy column name", "Copy Vega-Lite spec")),
    ("No options to select", "No results"),
    *((words, "Choose files") for words in ("Add files", "file upload", "add icon")),
    *((words, "Main menu") for words in ("Sidebar", "App pages")),
    ("Navigate to home page", "Inbox"),
    N_("Theme"),
    ("Show/hide columns", N_("Columns")),
    ("Delete row(s)", N_("Delete rows")),
    ("Running...", N_("Working…")),
    ("Help for {name}", N_("Help")),
    *(N_("Fullscreen"), N_("Show data"), N_("Show chart"), N_("Download as PNG"), N_("Add row")),
    *(N_("Previous page"), N_("Next page"), N_("Page {number}"), N_("Remove {name}"), N_("Main menu")),
    *(N_("Collapse sidebar"), N_("Expand sidebar"), N_("Increment"), N_("Decrement")),
]


def translate_streamlit() -> None:
    """Add the script that puts Streamlit's own words into the interface's language."""
    is_english = current_language() == "en"

    def pairs(entries: list[str | tuple[str, str]]) -> list[tuple[str, str]]:
        both = ((entry, entry) if isinstance(entry, str) else entry for entry in entries)
        # Streamlit's advice on a lost connection is wrong in English too.
        return [(words, _(template)) for words, template in both if not is_english or template == _STOPPED]

    data = {
        "language": current_language().replace("_", "-"),
        "texts": {selector: pairs(entries) for selector, entries in _TEXTS.items()},
        "labels": pairs(_LABELS),
    }
    st.components.v2.component("words", js=_SCRIPT)(key="listener-words", data=data)
