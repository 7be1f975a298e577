"""Stores the workspace's settings and each account's preferences."""

from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, select

from engine.workspace.database import reading, writing
from engine.workspace.schema import settings

_PERSONAL = ("worker", "language", "blur", "pseudonymise", "public_sets_folder")


@dataclass(frozen=True, slots=True, kw_only=True)
class Preferences:
    """Holds the settings that pages read.

    The first five are each account's own. `retention_days` of None keeps cases for ever.
    """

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
    """Return a setting, within the caller's transaction."""
    row = db.execute(select(settings.c.value).where(settings.c.key == key)).first()
    return row.value if row else default


def put(db: Connection, key: str, value: object) -> None:
    """Store a setting, within the caller's transaction."""
    db.execute(settings.insert().prefix_with("OR REPLACE"), {"key": key, "value": value})


def key_of(preference: str, account: str | None) -> str:
    """Return the key under which a preference is stored for an account."""
    return f"{preference}:{account}" if account and preference in _PERSONAL else preference


def load_preferences(db: Connection, account: str | None = None) -> Preferences:
    """Return an account's preferences, within the caller's transaction."""
    names = {key_of(field.name, account): field.name for field in fields(Preferences)}
    rows = db.execute(select(settings).where(settings.c.key.in_(names)))
    return Preferences(**{names[row.key]: row.value for row in rows})


def preferences(account: str | None = None) -> Preferences:
    """Return an account's preferences, with the defaults for those that were never set."""
    with reading() as db:
        return load_preferences(db, account)


def set_preference(account: str | None, name: str, value: object) -> None:
    """Store one of an account's preferences."""
    set_setting(key_of(name, account), value)


def get_setting(key: str, default: Any = None) -> Any:
    """Return a setting, or `default` if it was never set."""
    with reading() as db:
        return get(db, key, default)


def set_setting(key: str, value: object) -> None:
    """Store anything that JSON can hold. A setting outlives every case, so keep users' text out of it."""
    with writing() as db:
        put(db, key, value)
