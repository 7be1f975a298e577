"""A small store of JSON values, and the settings that casework keeps in it."""

from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, select

from engine.workspace.tables import settings

_PERSONAL = ("worker", "language", "blur", "pseudonymise", "public_sets_folder")


@dataclass(frozen=True, slots=True, kw_only=True)
class Preferences:
    """The first five are each account's own. `retention_days` of None keeps cases for ever."""

    worker: str = ""
    language: str | None = None
    blur: bool = False
    pseudonymise: bool = False
    public_sets_folder: str = ""
    urgent_deadline_hours: int = 24
    deadline_hours: int = 120
    contacts: str = ""
    checklist: str = ""
    retention_days: int | None = None


def get(db: Connection, key: str, default: Any = None) -> Any:
    row = db.execute(select(settings.c.value).where(settings.c.key == key)).first()
    return row.value if row else default


def put(db: Connection, key: str, value: object) -> None:
    db.execute(settings.insert().prefix_with("OR REPLACE"), {"key": key, "value": value})


def key_of(preference: str, account: str | None) -> str:
    return f"{preference}:{account}" if account and preference in _PERSONAL else preference


def preferences(db: Connection, account: str | None = None) -> Preferences:
    names = {key_of(field.name, account): field.name for field in fields(Preferences)}
    rows = db.execute(select(settings).where(settings.c.key.in_(names)))
    return Preferences(**{names[row.key]: row.value for row in rows})
