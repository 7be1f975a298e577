"""The files on the page. Each is read once, and again only when a choice about it changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.add.saving import Saving
from engine.errors import InputError
from engine.readers import Reading, ReadOptions
from engine.services.reading import read_upload


@dataclass
class Upload:
    """Has a `reading` or an `error`. `estimated` are the rows first offered for correcting times."""

    file: UploadedFile
    options: ReadOptions = field(default_factory=ReadOptions)
    reading: Reading | None = None
    error: InputError | None = None
    saving: Saving | None = None
    estimated: list[dict[str, Any]] | None = None

    def read(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        try:
            self.reading, self.error = read_upload(self.file.getvalue(), self.file.name, self.options), None
        except InputError as error:
            self.reading, self.error = None, error

    @property
    def is_ready(self) -> bool:
        """Again, after an import that stopped early."""
        return bool(self.reading) and not (self.saving and (self.saving.under_way or self.saving.added))

    def key(self, widget: str) -> str:
        return f"{widget}-{self.file.file_id}"


def read_uploads(files: Sequence[UploadedFile], progress_text: str) -> list[Upload]:
    known: dict[str, Upload] = st.session_state.get("uploads", {})
    uploads = {file.file_id: known.get(file.file_id) or Upload(file) for file in files}
    st.session_state["uploads"] = uploads
    unread = [upload for upload in uploads.values() if not (upload.reading or upload.error)]
    bar = st.empty()
    for number, upload in enumerate(unread):
        bar.progress(number / len(unread), progress_text)
        upload.read()
    bar.empty()
    return list(uploads.values())
