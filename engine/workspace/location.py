"""Says where the workspace is unless the user chooses, and brings it there from where the first release kept it."""

import os
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from platformdirs import user_data_path

from engine.permissions import make_private

DATABASE_FILE = "workspace.sqlite"

# Where Windows really puts what the Microsoft Store's Python writes to the user's data folder.
_REDIRECTED = "Packages/PythonSoftwareFoundation.*/LocalCache/Local/upstander"


def usual_folder() -> Path:
    """Return the workspace's folder for a user who has chosen none."""
    data = user_data_path("upstander", appauthor=False)
    return windows_folder(Path.home(), data) if sys.platform == "win32" else data


def windows_folder(home: Path, earlier: Path) -> Path:
    """Return the workspace's folder on Windows, after moving the workspace at `earlier` there if it has none.

    The data folder won't do, since uninstalling the Store's Python deletes what it wrote there, and OneDrive
    uploads Documents and the Desktop. Neither reaches a folder directly in the user's home.
    """
    folder = home / "upstander-workspace"
    if (folder / DATABASE_FILE).exists():
        return folder
    # The Store's Python sees a redirected folder under both names, and only the real one can be moved.
    places = [*earlier.parent.glob(_REDIRECTED), earlier]
    found = max(places, key=_last_changed)
    if not _last_changed(found):
        return folder
    try:
        found.rename(folder)
    except OSError:
        # Another command has just moved it. Or else it is in use, and stays where it is until next time.
        return found if _last_changed(found) else folder
    make_private(folder)
    # A damaged workspace is for the command itself to report, or to restore.
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(folder / DATABASE_FILE)) as db, db:
        for place in (earlier, found):
            relocate_trainings(db, str(place / "models"), folder / "models")
    return folder


def relocate_trainings(db: sqlite3.Connection, models_were_in: str, models_folder: Path) -> None:
    """Point the record of which cases taught which model at the models' new folder."""
    db.execute(
        "UPDATE OR IGNORE trainings SET model = :new || substr(model, length(:old) + 2) "
        "WHERE substr(model, 1, length(:old) + 1) IN (:old || '/', :old || '\\')",
        {"old": models_were_in, "new": f"{models_folder}{os.sep}"},
    )


def _last_changed(folder: Path) -> int:
    """Return when the folder's database last changed, or 0 if it has none."""
    try:
        return (folder / DATABASE_FILE).stat().st_mtime_ns
    except OSError:
        return 0
