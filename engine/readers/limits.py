"""Refuses input that is past a size limit, before the memory is spent."""

from engine.errors import InputError
from engine.phrases import N_

FILE_BYTES = 200 * 2**20
UNPACKED_BYTES = 2**30
THREAD_MESSAGES = 500_000
MESSAGE_CHARACTERS = 100_000
THREAD_CHARACTERS = 200_000_000
NESTING = 200
SHEET_CELLS = 20_000_000


def check_file_size(file: str, size: int) -> None:
    """Refuse a file that is too large, and suggest splitting it."""
    if size > FILE_BYTES:
        raise InputError(N_("{file} is larger than the limit of 200 MB: split it into parts."), file=file)


def check_upload_size(file: str, size: int) -> None:
    """Refuse a file that is too large, and suggest a batch or, for an app's download, leaving out its media."""
    if size > FILE_BYTES and file.lower().endswith(".zip"):
        template = N_(
            "{file} is larger than the limit of 200 MB: download it again without media, or unpack it and add "
            "only the chat's own files."
        )
        raise InputError(template, file=file)
    if size > FILE_BYTES:
        template = N_("{file} is larger than the limit of 200 MB: score it with “upstander batch” instead.")
        raise InputError(template, file=file)


def check_document_size(file: str, size: int) -> None:
    """Refuse a batch's file that is too large for a format that must be read whole."""
    if size > FILE_BYTES:
        raise InputError(
            "{file} is larger than 200 MB, which only JSON Lines or delimited text may be, "
            "by itself or compressed: unpack it, or split it into parts.",
            file=file,
        )


def check_thread_length(file: str, length: int) -> None:
    """Refuse a thread with too many characters."""
    if length > THREAD_CHARACTERS:
        raise InputError("{file} has a thread longer than the limit of 200,000,000 characters.", file=file)


def check_unpacked_size(file: str, size: int) -> None:
    """Refuse a compressed file that unpacks to too many bytes."""
    if size > UNPACKED_BYTES:
        raise InputError(
            N_("{file} unpacks to more than the limit of 1 GB: export it again without media."), file=file
        )


def check_message_count(file: str, count: int) -> None:
    """Refuse a thread with too many messages."""
    if count > THREAD_MESSAGES:
        raise InputError(N_("{file} has a thread of more than the limit of 500,000 messages."), file=file)


def check_message_length(file: str, length: int) -> None:
    """Refuse a message with too many characters."""
    if length > MESSAGE_CHARACTERS:
        raise InputError(N_("{file} has a message longer than the limit of 100,000 characters."), file=file)


def check_cell_count(file: str, count: int) -> None:
    """Refuse a sheet that spans too many cells."""
    if count > SHEET_CELLS:
        raise InputError(
            N_("{file} has a sheet that spans more than the limit of 20,000,000 cells."), file=file
        )


def too_long(file: str) -> InputError:
    """Return the error for a line with too many characters."""
    return InputError("{file} has a line longer than the limit of 200,000,000 characters.", file=file)


def too_deep(file: str) -> InputError:
    """Return the error for JSON that is nested too deeply."""
    return InputError(N_("{file} is nested deeper than the limit of 200 levels."), file=file)
