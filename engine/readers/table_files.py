"""Opens a file that should hold a table, if it is a workbook."""

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import archives, workbooks
from engine.readers.tables import Table


def sheets_in(data: bytes, file: str) -> list[Table] | None:
    """A workbook's sheets, or None for a file that is no workbook."""
    if data.startswith(archives.ZIP):
        with archives.open_zip(data, file) as archive:
            if not workbooks.is_workbook(archive):
                raise InputError(N_("{file} is an archive: unpack the table first."), file=file)
            workbooks.check_extent(archive, file)
    return (
        workbooks.workbook_tables(data, file)
        if data.startswith((archives.ZIP, workbooks.OLD_EXCEL))
        else None
    )
