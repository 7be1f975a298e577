"""The workspace's settings."""

from typing import Any

from engine.workspace import settings
from engine.workspace.database import reading, writing
from engine.workspace.settings import Preferences


def preferences(account: str | None = None) -> Preferences:
    with reading() as db:
        return settings.preferences(db, account)


def set_preference(account: str | None, name: str, value: object) -> None:
    set_setting(settings.key_of(name, account), value)


def get_setting(key: str, default: Any = None) -> Any:
    with reading() as db:
        return settings.get(db, key, default)


def set_setting(key: str, value: object) -> None:
    """`value` is anything that JSON can hold. It outlives every case, so keep users' text out of it."""
    with writing() as db:
        settings.put(db, key, value)
