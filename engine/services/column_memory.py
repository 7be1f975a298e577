"""How a person mapped a sheet's columns, kept for the next sheet with the same headings.

The workspace holds a hash of the headings and the columns' numbers, so no one's words.
"""

import hashlib
from collections.abc import Sequence

from engine.readers import Reading
from engine.readers.columns import FIELDS


def remember_columns(reading: Reading) -> None:
    from engine.services.settings import set_setting

    headings, columns = reading.receipt.headings, reading.receipt.columns
    # Columns that are only numbered say nothing about the next sheet.
    if not all(heading.isdecimal() for heading in headings):
        set_setting(_key(headings), {field: headings.index(heading) for field, heading in columns.items()})


def recall_columns(headings: Sequence[str]) -> dict[str, str]:
    """Never creates a workspace, since reading a file stores nothing."""
    from engine.services.settings import get_setting
    from engine.workspace.database import database_path

    numbers = get_setting(_key(headings)) if database_path().exists() else None
    return (
        {field: headings[numbers[field]] if field in numbers else "" for field in FIELDS} if numbers else {}
    )


def _key(headings: Sequence[str]) -> str:
    return "columns:" + hashlib.sha256("\0".join(headings).encode()).hexdigest()
