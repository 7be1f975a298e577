"""Looks after the screenshots that a worker chose to keep with a case.

They are stored as original files, so they are backed up, held and deleted as those are.
"""

from collections.abc import Iterable

from engine.casework import retention
from engine.casework.case import original_file
from engine.phrases import N_, Phrase
from engine.readers.formats.screenshots import READER, Picture
from engine.workspace.audit import log_access
from engine.workspace.cases import source_files
from engine.workspace.database import reading
from engine.workspace.schema import SourceFile


def kept_pictures(sources: Iterable[SourceFile]) -> list[SourceFile]:
    """Return those of a case's sources that are screenshots whose pictures are stored."""
    return list({one.hash: one for one in sources if one.kept and one.reader == READER}.values())


def has_pictures(case_id: str) -> bool:
    """Return whether any screenshot is kept with a case."""
    with reading() as db:
        return bool(kept_pictures(source_files(db, case_id)))


def load_picture(source: SourceFile) -> Picture:
    """Return a kept screenshot as it was added."""
    return Picture(source.file, original_file(source.hash))


def note_look(case_id: str, *, who: str) -> None:
    """Log that someone looked at one of a case's screenshots."""
    log_access([case_id], "picture", who=who)


def erase_picture(hash: str, *, who: str) -> list[Phrase]:
    """Erase a kept screenshot from every case that has it, and return what to tell the person."""
    return [Phrase(N_("The picture is erased.")), *retention.erase_original(hash, who=who).phrases]
