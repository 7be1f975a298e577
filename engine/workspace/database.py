"""Opens the workspace: one SQLite file in WAL mode, in a folder that only its owner can read."""

import json
import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from engine.errors import BusyError, WorkspaceError
from engine.permissions import make_private, private_file, private_folder
from engine.phrases import N_
from engine.workspace import migrations
from engine.workspace.location import DATABASE_FILE, usual_folder

PATIENCE_SECONDS = 30

# What a workspace's folder holds by the time that it is upgraded.
_OWN_FILES = (
    *(f"{DATABASE_FILE}*", "before-restore*", "workspace.lock", "upgrade.lock", "token", "sign-in.toml"),
    *("jobs", "models", "drafts", "servers", ".partial-*"),
)

_PROBLEMS = {
    sqlite3.SQLITE_FULL: N_("The disk that holds {path} is full, so the last change was not saved."),
    sqlite3.SQLITE_IOERR: N_("The disk that holds {path} is full or failing, so nothing more was saved."),
    sqlite3.SQLITE_BUSY: N_("The workspace is busy with other work, so try again in a moment."),
    sqlite3.SQLITE_CORRUPT: N_("{path} is damaged, so restore a backup."),
    sqlite3.SQLITE_NOTADB: N_("{path} is damaged, so restore a backup."),
    sqlite3.SQLITE_READONLY: N_("{path} can't be opened for writing."),
    sqlite3.SQLITE_CANTOPEN: N_("{path} can't be opened for writing."),
}


def folder() -> Path:
    """Return the workspace's folder: `$UPSTANDER_WORKSPACE`, or else this system's usual one."""
    chosen = os.environ.get("UPSTANDER_WORKSPACE")
    return Path(chosen).expanduser().absolute() if chosen else usual_folder()


def database_path() -> Path:
    """Return the path of the workspace's database, which may not exist yet."""
    return folder() / DATABASE_FILE


def connect() -> sqlite3.Connection:
    """Open a bare connection, for the work that SQLite does outside any transaction."""
    create()
    connection = _connect_to(path := database_path())
    if sys.platform == "win32":
        # There SQLite's log files, which a first read opens, get the folder's access list and not the database's.
        with suppress(sqlite3.DatabaseError, OSError):
            connection.execute("PRAGMA schema_version").fetchall()
            for suffix in ("-wal", "-shm"):
                make_private(path.with_name(path.name + suffix))
    return connection


def _connect_to(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=PATIENCE_SECONDS, isolation_level=None)
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
    return connection


def _engine(creator: Callable[[], sqlite3.Connection]) -> Engine:
    # No pool: an idle connection would keep a restored or removed workspace's old file open.
    return create_engine(
        "sqlite://",
        creator=creator,
        poolclass=NullPool,
        hide_parameters=True,
        json_serializer=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
    )


_ENGINE = _engine(connect)


def upgrade_file(path: Path) -> None:
    """Migrate a database that is about to become the workspace's."""
    with _engine(partial(_connect_to, path)).connect() as db:
        _upgrade(db)


def prepare() -> None:
    """Create or upgrade the database, as the first transaction would."""
    with reading():
        pass


def reading() -> AbstractContextManager[Connection]:
    """Open a transaction that sees one consistent state and never waits for a writer."""
    return _transaction("BEGIN")


def writing() -> AbstractContextManager[Connection]:
    """Open a transaction whose changes are saved whole or not at all."""
    return _transaction("BEGIN IMMEDIATE")


@contextmanager
def changing_evidence(*, patience: float | None = 10) -> Iterator[None]:
    """Hold the lock for adding, rescoring, merging, deleting or restoring, which span several transactions.

    `patience` is the seconds to wait for it. Work that nobody sits and waits for gives None.
    """
    with explained():
        private_folder(folder())
        try:
            lock = FileLock(folder() / "workspace.lock", mode=0o600).acquire(
                -1 if patience is None else patience
            )
        except Timeout:
            raise BusyError(
                N_("Cases are being added or scored, so try again when that has finished.")
            ) from None
    with lock:
        yield


@contextmanager
def explained() -> Iterator[None]:
    """Turn the failures that a user can act on into one sentence."""
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        problem = _PROBLEMS.get(error_code(error))
        if problem is None:
            raise
        raise WorkspaceError(problem, path=database_path()) from error
    except OSError as error:
        raise WorkspaceError(
            N_("{path} can't be used as the workspace: {cause}."), path=folder(), cause=error.strerror
        ) from error


def error_code(error: Exception) -> int:
    """Return an error's primary SQLite result code, or 0 if it has none."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    return getattr(cause, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def _transaction(begin: str) -> Iterator[Connection]:
    with explained(), _ENGINE.connect() as db:
        if migrations.revision_of(db) != migrations.REVISIONS[-1]:
            _upgrade(db)
        db.exec_driver_sql(begin)
        yield db
        db.commit()


def _upgrade(db: Connection) -> None:
    from engine.workspace import standings

    with FileLock(folder() / "upgrade.lock", mode=0o600):
        db.exec_driver_sql("PRAGMA journal_mode = WAL")
        db.exec_driver_sql("BEGIN IMMEDIATE")
        if sys.platform == "win32":
            _close_own_files()
        migrations.upgrade(db)
        standings.fill_in(db)
        db.commit()


def _close_own_files() -> None:
    """Give the access lists to a new workspace's log, and to all that the first release made without any."""
    paths = list(folder().iterdir())
    own = [path for path in paths if any(map(path.match, _OWN_FILES))]
    for path in [folder()] if own == paths else own:
        with suppress(FileNotFoundError):
            make_private(path)


def create() -> None:
    """Make the workspace's folder and an empty database, unless there is one."""
    path = database_path()
    if path.exists():
        return
    private_folder(path.parent)
    # A folder that holds other things is not ours to close.
    if all(each.suffix == ".lock" for each in path.parent.iterdir()):
        make_private(path.parent)
    # Except on Windows, SQLite gives its log files the permissions of the database.
    private_file(path)
