"""A backup is one SQLite file that holds the whole workspace, originals and settings included."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.errors import InputError
from engine.phrases import N_
from engine.workspace import database, migrations

_SCRATCH = ".partial-"


def replaced_copy() -> Path:
    """The workspace as it was before the last restore. It goes with the next deletion."""
    return database.folder() / "before-restore.sqlite"


def remove_copies() -> None:
    """Remove that copy, and whatever a killed backup or restore left in the workspace."""
    replaced_copy().unlink(missing_ok=True)
    for leftover in database.folder().glob(f"{_SCRATCH}*"):
        shutil.rmtree(leftover)


def scratch_folder(parent: Path) -> TemporaryDirectory[str]:
    return TemporaryDirectory(dir=parent, prefix=_SCRATCH)


def back_up(target: Path) -> None:
    """Safe while the workspace is in use. `target` appears whole or not at all."""
    database.prepare()
    try:
        if target.exists() and (_is_in_use(target) or _revision(target) is None):
            raise InputError(N_("{file} exists and is no backup, so choose another name."), file=target)
        _copy_to(target)
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(N_("{file} can't be written: {cause}."), file=target, cause=cause) from error


def restore(backup: Path, name: str) -> None:
    """Put a backup in the workspace's place, in one transaction. `name` is the file's name for people."""
    if not backup.is_file():
        raise InputError(N_("{file} does not exist."), file=name)
    revision = None if _is_in_use(backup) else _revision(backup, check=True)
    if revision is None:
        raise InputError(N_("{file} is not an Upstander backup, or is damaged."), file=name)
    if revision not in migrations.REVISIONS:
        raise InputError(N_("{file} was saved by a newer Upstander, so update Upstander first."), file=name)
    with database.explained(), closing(_open(backup)) as source:
        # Holding the source open lets the copy from before the last restore be the backup.
        source.execute("SELECT count(*) FROM cases").fetchall()
        _set_aside()
        with closing(database.connect()) as workspace:
            source.backup(workspace)
            workspace.execute("PRAGMA journal_mode = WAL")
            workspace.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _set_aside() -> None:
    path = database.database_path()
    if not path.exists():
        return
    try:
        _copy_to(replaced_copy())
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        path.replace(replaced_copy())
        for log in path.parent.glob(f"{path.name}-*"):
            log.unlink()


def _copy_to(target: Path) -> None:
    with scratch_folder(target.parent) as scratch:
        partial = Path(scratch) / "backup"
        partial.touch(mode=0o600)
        with closing(database.connect()) as workspace:
            workspace.execute("VACUUM INTO ?", [str(partial)])
        partial.replace(target)


def _is_in_use(path: Path) -> bool:
    return path.resolve() == database.database_path().resolve()


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def _revision(path: Path, *, check: bool = False) -> str | None:
    """None unless the file is a workspace's database, and with `check` a sound one."""
    try:
        with closing(_open(path)) as connection:
            if check and connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                return None
            connection.execute("SELECT platform_wide FROM cases LIMIT 1")
            return connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]
    except sqlite3.DatabaseError:
        return None
