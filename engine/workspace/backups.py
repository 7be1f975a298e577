"""Backs up and restores the workspace, and manages the copy that each restore keeps of what it replaced.

A backup is a ZIP archive of `backup.json`, the database and the trained models. The archive's comment, which
ends the file, is the SHA-256 of every byte before it. The first release's backups are bare SQLite files.
"""

import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile

from engine import open_files
from engine.errors import InputError, WorkspaceError
from engine.permissions import private_file
from engine.phrases import N_, Phrase
from engine.workspace import audit, database, drafts, jobs, migrations
from engine.workspace.location import relocate_trainings

FORMAT_VERSION = 2

_MANIFEST, _DATABASE, _MODELS = "backup.json", "workspace.sqlite", "models"
_KEPT = "before-restore"
_CHECKSUM_LENGTH = 64
_SQLITE = b"SQLite format 3\0"
# The offset in SQLite's header of the byte that is 2 in WAL mode, which only a live workspace is in.
_JOURNAL_MODE_AT = 18
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNREADABLE = (BadZipFile, sqlite3.DatabaseError, KeyError, TypeError, ValueError)
_NOT_A_BACKUP = N_("{file} is not an Upstander backup, or is damaged.")
_TOO_NEW = N_("{file} was saved by a newer Upstander, so update Upstander first.")


@dataclass(frozen=True, kw_only=True)
class Contents:
    """Lists what a backup holds, without anyone's words.

    `cases` are ids, or None if the database was too damaged to say. `originals` are the original files' hashes,
    and `labelling_sets` are ids too.
    """

    cases: list[str] | None
    originals: list[str] = field(default_factory=list)
    labelling_sets: list[str] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        """Return the ids under which a use of the backup is logged."""
        return [*(self.cases or ()), *self.labelling_sets]


@dataclass(frozen=True, kw_only=True)
class KeptCopy:
    """Describes the backup that a restore made of the workspace that it replaced."""

    path: Path
    made: datetime
    contents: Contents

    @property
    def name(self) -> str:
        """Return the name by which a person removes it."""
        return self.path.name

    def may_hold(self, ids: Collection[str], hashes: Collection[str]) -> bool:
        """Return whether it has one of these cases, labelling sets or original files, or is too damaged to tell."""
        held = self.contents
        return held.cases is None or not (
            set(held.ids).isdisjoint(ids) and set(held.originals).isdisjoint(hashes)
        )


def back_up(target: Path, *, who: str) -> None:
    """Write a backup and log it. It is safe while the workspace is in use, and appears whole or not at all."""
    database.prepare()
    with database.explained(), drafts.writing_to(target):
        _check_replaceable(target)
        with drafts.draft_of(target) as file:
            contents = write_backup(file, target.parent)
            audit.log_access(contents.ids, "backup", who=who)


def write_backup(file: BinaryIO, spare_folder: Path) -> Contents:
    """Write a backup to an empty file. Meanwhile, a copy of the database takes up room in `spare_folder`."""
    with drafts.scratch_folder(spare_folder) as scratch, closing(database.connect()) as workspace:
        private_file(path := scratch / _DATABASE)
        with path.open("rb") as snapshot:
            with closing(sqlite3.connect(path)) as copy:
                copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
                # Without a name, the copy vanishes if the program is killed. Windows refuses this.
                with suppress(PermissionError):
                    path.unlink()
                workspace.execute("BEGIN")
                _check_sound(workspace)
                contents = _contents_of(workspace)
                workspace.backup(copy)
                workspace.execute("ROLLBACK")
            _write_archive(file, contents, {_DATABASE: snapshot})
    return contents


def restore(file: BinaryIO, name: str, *, who: str) -> list[Phrase]:
    """Put a backup in the workspace's place, and return what to tell the person. `name` is the file's name.

    The backup is checked and migrated before anything changes. The access log keeps all of its entries.
    """
    with database.explained(), drafts.scratch_folder(database.folder()) as staged:
        models_were_in = _unpack(file, name, staged)
        database.upgrade_file(staged / _DATABASE)
        with closing(sqlite3.connect(staged / _DATABASE, isolation_level=None)) as incoming:
            if models_were_in:
                relocate_trainings(incoming, models_were_in, _models_folder())
            kept = _replace_database(incoming, who)
        if models_were_in:
            _replace_models(staged, name)
    with database.reading() as db:
        jobs.remove_orphaned_folders(db)
    phrases = [Phrase(N_("{file} is restored."), {"file": name})]
    if not models_were_in:
        phrases.append(
            Phrase(N_("This older backup has no checksum and no models, so your trained models stay."))
        )
    if kept:
        phrases.append(Phrase(N_("What it replaced is kept in {copy} until you remove it."), {"copy": kept}))
    return phrases


def kept_copies() -> list[KeptCopy]:
    """Return the copies that restores have kept, oldest first."""
    paths = [*database.folder().glob(f"{_KEPT}-*.backup"), *database.folder().glob(f"{_KEPT}.sqlite")]
    copies = [
        KeptCopy(
            path=path,
            made=datetime.fromtimestamp(path.stat().st_mtime).astimezone(),
            contents=_listed_in(path) or Contents(cases=None),
        )
        for path in paths
    ]
    return sorted(copies, key=lambda copy: (copy.made, copy.name))


def remove_copy(name: str, *, who: str) -> list[Phrase]:
    """Remove one kept copy for good, log that for each case in it, and return what to tell the person."""
    with database.changing_evidence(), database.explained():
        copies = {copy.name: copy for copy in kept_copies()}
        if name not in copies:
            raise InputError(N_("There is no kept copy named {name}."), name=name)
        # The copy goes first, since a full disk may have no room for the log until then.
        open_files.remove(copies[name].path)
    phrases = [Phrase(N_("{name} is removed."), {"name": name})]
    try:
        audit.log_access(copies[name].contents.ids, "copy_removal", who=who)
    except WorkspaceError:
        phrases.append(Phrase(N_("The access log could not be written, so it doesn't show this.")))
    return phrases


# Writing


def _check_replaceable(target: Path) -> None:
    """Refuse any target but a new file or an earlier backup of this workspace."""
    # The disks of Windows and macOS ignore case.
    if target.name.lower().startswith((_DATABASE, _KEPT)):
        raise InputError(N_("{file} is a name that workspaces use, so choose another name."), file=target)
    if not target.exists():
        return
    contents = _listed_in(target)
    if contents is None:
        raise InputError(N_("{file} exists and is no backup, so choose another name."), file=target)
    if contents.ids and not audit.knows_any(contents.ids):
        raise InputError(N_("{file} is a backup of another workspace, so choose another name."), file=target)


def _write_archive(file: BinaryIO, contents: Contents, databases: Mapping[str, BinaryIO]) -> None:
    manifest = {"format_version": FORMAT_VERSION, "models_folder": str(_models_folder()), **asdict(contents)}
    with ZipFile(file, "w", strict_timestamps=False) as archive:
        archive.comment = bytes(_CHECKSUM_LENGTH)
        archive.writestr(_MANIFEST, json.dumps(manifest))
        for name, source in databases.items():
            with archive.open(name, "w", force_zip64=True) as member:
                shutil.copyfileobj(source, member)
        for path in _model_files():
            archive.write(path, path.relative_to(database.folder()))
    file.write(_checksum(file))
    file.flush()


def _checksum(file: BinaryIO) -> bytes:
    """Hash all of an archive but its comment, and leave the file at the start of that."""
    left = file.seek(0, os.SEEK_END) - _CHECKSUM_LENGTH
    file.seek(0)
    digest = hashlib.sha256()
    while left > 0 and (block := file.read(min(left, 2**20))):
        digest.update(block)
        left -= len(block)
    return digest.hexdigest().encode()


def _models_folder() -> Path:
    return database.folder() / _MODELS


def _model_files() -> list[Path]:
    """List every file in the models' folder, also where a model's own folder is a link."""
    paths = (path for entry in _models_folder().glob("*") for path in (entry, *entry.rglob("*")))
    return sorted(filter(Path.is_file, paths))


# Reading


def _check_sound(connection: sqlite3.Connection) -> None:
    """Raise SQLite's own error for a damaged database, whose pages it would copy without complaint."""
    if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        error = sqlite3.DatabaseError("The integrity check failed.")
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error


def _contents_of(connection: sqlite3.Connection) -> Contents:
    has_sets = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'labelling_sets'").fetchone()
    return Contents(
        cases=[case_id for (case_id,) in connection.execute("SELECT id FROM cases")],
        originals=[hash for (hash,) in connection.execute("SELECT hash FROM originals")],
        labelling_sets=[id for (id,) in connection.execute("SELECT id FROM labelling_sets")]
        if has_sets
        else [],
    )


def _listed_in(path: Path) -> Contents | None:
    """Return what a backup says that it holds, or None if the file is no backup."""
    if not path.is_file():
        return None
    with path.open("rb") as file, suppress(*_UNREADABLE):
        header = file.read(_JOURNAL_MODE_AT + 1)
        if not header.startswith(_SQLITE):
            with ZipFile(file) as archive:
                manifest = json.loads(archive.read(_MANIFEST))
            return Contents(
                cases=manifest["cases"],
                originals=manifest["originals"],
                labelling_sets=manifest.get("labelling_sets", []),
            )
        if header[_JOURNAL_MODE_AT:] == b"\1":
            with closing(_open_read_only(path)) as connection:
                return _contents_of(connection)
    return None


@contextmanager
def open_backup(path: Path) -> Iterator[BinaryIO]:
    """Open a file for `restore`. Another workspace's database is read with the changes in its write-ahead log."""
    if not path.is_file():
        raise InputError(N_("{file} does not exist."), file=path)
    if database.database_path().exists() and path.samefile(database.database_path()):
        raise InputError(_NOT_A_BACKUP, file=path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(N_("{file} can't be read: {cause}."), file=path, cause=error.strerror) from error
    with file:
        if not path.with_name(f"{path.name}-wal").exists():
            yield file
            return
        with database.explained(), drafts.scratch_folder(database.folder()) as scratch:
            with closing(_open_read_only(path)) as other:
                other.execute("VACUUM INTO ?", [str(scratch / _DATABASE)])
            with (scratch / _DATABASE).open("rb") as whole:
                yield whole


def _open_read_only(path: Path) -> sqlite3.Connection:
    # Slashes are escaped too, or SQLite would take a share's server for a host, which it refuses.
    return sqlite3.connect(f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode=ro", uri=True)


def _unpack(file: BinaryIO, name: str, staged: Path) -> str | None:
    """Check a backup and unpack it. Return where its models were kept, or None if it is too old to hold any."""
    models_were_in = None
    try:
        is_bare = file.read(len(_SQLITE)) == _SQLITE
        file.seek(0)
        if is_bare:
            with (staged / _DATABASE).open("wb") as copy:
                shutil.copyfileobj(file, copy)
        else:
            if _checksum(file) != file.read():
                raise InputError(_NOT_A_BACKUP, file=name)
            with ZipFile(file) as archive:
                manifest = json.loads(archive.read(_MANIFEST))
                if manifest["format_version"] > FORMAT_VERSION:
                    raise InputError(_TOO_NEW, file=name)
                archive.extractall(staged)
            models_were_in = manifest["models_folder"]
        with closing(sqlite3.connect(staged / _DATABASE)) as connection:
            _check_sound(connection)
            connection.execute("SELECT platform_wide FROM cases LIMIT 1")
            (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    except _UNREADABLE as error:
        if database.error_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise
        raise InputError(_NOT_A_BACKUP, file=name) from error
    if revision not in migrations.REVISIONS:
        raise InputError(_TOO_NEW, file=name)
    return models_were_in


# Restoring


def _replace_models(staged: Path, name: str) -> None:
    """Swap the workspace's models for the unpacked ones. Windows refuses while any of their files is open."""
    try:
        with suppress(FileNotFoundError):
            open_files.move(_models_folder(), staged / "replaced")
        with suppress(FileNotFoundError):
            open_files.move(staged / _MODELS, _models_folder())
    except PermissionError as error:
        raise WorkspaceError(
            N_(
                "{file} is restored without its models, so close what is using {folder} and restore it again."
            ),
            file=name,
            folder=_models_folder(),
        ) from error


def _replace_database(incoming: sqlite3.Connection, who: str) -> Path | None:
    """Keep a copy of the workspace, unless it is empty, and then overwrite its database. Return the copy."""
    kept = _name_for_copy()
    try:
        _overwrite(incoming, who, keep_in=kept)
    except sqlite3.DatabaseError as error:
        if database.error_code(error) not in _DAMAGE:
            raise
        _set_damaged_aside(incoming, kept)
        _overwrite(incoming, who, keep_in=None)
    return kept if kept.exists() else None


def _overwrite(incoming: sqlite3.Connection, who: str, *, keep_in: Path | None) -> None:
    """Copy `incoming` over the workspace's database in one transaction.

    SQLite holds the workspace's write lock from the first page on. The copy is kept and the log is carried over
    at that point, so that nothing which anyone saves meanwhile is missing from both.
    """
    is_locked = False

    def after_page(status: int, remaining: int, total: int) -> None:
        nonlocal is_locked
        if is_locked or status != sqlite3.SQLITE_OK:
            return
        is_locked = True
        with closing(database.connect()) as replaced:
            if keep_in and not _is_empty(replaced):
                with drafts.draft_of(keep_in) as file:
                    write_backup(file, keep_in.parent)
            case_ids = [*_contents_of(incoming).ids, *_contents_of(replaced).ids]
            audit.carry_over(replaced, incoming)
            audit.note_restore(incoming, case_ids, who)

    # A workspace that is damaged, or from a newer release, can still be replaced.
    with suppress(WorkspaceError):
        database.prepare()
    with closing(database.connect()) as workspace:
        incoming.backup(workspace, pages=1, progress=after_page)
        # The restore is saved by now, and a disk without room for this must not make it look otherwise.
        with suppress(sqlite3.OperationalError):
            workspace.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _is_empty(connection: sqlite3.Connection) -> bool:
    rows = (connection.execute(f"SELECT 1 FROM {name}").fetchone() for name in ("settings", "jobs"))
    return not (_contents_of(connection).ids or any(rows) or _model_files())


def _set_damaged_aside(incoming: sqlite3.Connection, kept: Path) -> None:
    """Move a damaged database into a kept copy byte for byte, and save what can be read of its log."""
    path = database.database_path()
    files = [each for each in (path, path.with_name(f"{path.name}-wal")) if each.exists()]
    with ExitStack() as stack, drafts.draft_of(kept) as file:
        sources: dict[str, BinaryIO] = {each.name: stack.enter_context(each.open("rb")) for each in files}
        _write_archive(file, Contents(cases=None), sources)
    with suppress(sqlite3.DatabaseError), closing(database.connect()) as damaged:
        audit.carry_over(damaged, incoming)
    for each in (path, path.with_name(f"{path.name}-wal"), path.with_name(f"{path.name}-shm")):
        open_files.remove(each)


def _name_for_copy() -> Path:
    stem = f"{_KEPT}-{datetime.now():%Y-%m-%d-%H%M%S}"
    names = (f"{stem}-{number}.backup" if number > 1 else f"{stem}.backup" for number in count(1))
    return next(path for name in names if not (path := database.folder() / name).exists())
