"""Reads the files that a person hands over, and remembers how they mapped a sheet's columns.

The workspace holds a hash of the headings and the columns' numbers, so no one's words.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.readers import ParsedFile, ReadOptions, limits, read
from engine.readers.accounts import join_pages
from engine.readers.builder import are_parts, joined
from engine.readers.columns import FIELDS
from engine.readers.formats import screenshots
from engine.readers.io import file_contents
from engine.threads import Thread


def remember_columns(parsed: ParsedFile) -> None:
    """Store how a sheet's columns were mapped, for the next sheet with the same headings."""
    from engine.workspace.settings import set_setting

    headings, columns = parsed.receipt.headings, parsed.receipt.columns
    # Columns that are only numbered say nothing about the next sheet.
    if not all(heading.isdecimal() for heading in headings):
        set_setting(_key(headings), {field: headings.index(heading) for field, heading in columns.items()})


def recall_columns(headings: Sequence[str]) -> dict[str, str]:
    """Return the stored mapping for these headings.

    It never creates a workspace, since reading a file stores nothing.
    """
    from engine.workspace.database import database_path
    from engine.workspace.settings import get_setting

    numbers = get_setting(_key(headings)) if database_path().exists() else None
    return (
        {field: headings[numbers[field]] if field in numbers else "" for field in FIELDS} if numbers else {}
    )


def _key(headings: Sequence[str]) -> str:
    return "columns:" + hashlib.sha256("\0".join(headings).encode()).hexdigest()


def read_files(
    paths: Iterable[Path | str],
    options: ReadOptions | None = None,
    *,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[ParsedFile]:
    """Yield each file as it is read, and the files of a batch's folder with their assessments.

    The pages of one chat come as one file, and so do all the screenshots. A bad one raises or, given `on_error`,
    goes there while the others still load.
    """
    return join_pages(_each_file(paths, options, on_error))


def _each_file(
    paths: Iterable[Path | str], options: ReadOptions | None, on_error: Callable[[InputError], None] | None
) -> Iterator[ParsedFile]:
    @contextmanager
    def reporting() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)

    def conversation_in(pictures: Sequence[Path]) -> Iterator[ParsedFile]:
        screenshots.check_count(len(pictures))
        found = []
        for path in pictures:
            with reporting():
                data = file_contents(path, limits.check_file_size)
                found.append(screenshots.read_screenshot(screenshots.Picture(path.name, data)))
        if found:
            yield screenshots.read_screenshots(found, given)

    given, files = options or ReadOptions(), [(path, _is_picture(path)) for path in map(Path, paths)]
    pictures = [path for path, is_picture in files if is_picture]
    for path, is_picture in files:
        with reporting():
            if not is_picture:
                yield from _parsed_files(path, given)
            elif path is pictures[0]:
                yield from conversation_in(pictures)


def _is_picture(path: Path) -> bool:
    # A pipe can be read only once, and a file that can't be opened is reported when its turn comes.
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return screenshots.is_picture(file.read(16))
    return False


def read_upload(data: bytes, name: str, options: ReadOptions) -> ParsedFile:
    """Read a file's bytes, with the column mapping that is stored for its headings."""
    return read(data, name, replace(options, recall=recall_columns))


def threads_in(parsed_files: Iterable[ParsedFile]) -> list[Thread]:
    """Return the files' threads in input order.

    A post in one file and its comments in another make one thread.
    """
    threads: list[Thread] = []
    places: dict[tuple[str | None, str], int] = {}
    for parsed in parsed_files:
        for thread in parsed.threads:
            key = (thread.platform, thread.id)
            place = places.setdefault(key, len(threads)) if parsed.platform_ids else len(threads)
            if place < len(threads) and are_parts(threads[place], thread):
                threads[place] = joined(threads[place], thread)
            else:
                threads.append(thread)
    return threads


def _parsed_files(path: Path, options: ReadOptions) -> Iterator[ParsedFile]:
    if path.is_dir():
        from engine.batch.folder import is_batch
        from engine.batch.output import read_batch

        if is_batch(path):
            yield from read_batch(path)
            return
    parsed = read_upload(file_contents(path, limits.check_upload_size), path.name, options)
    if options.columns:
        remember_columns(parsed)
    yield parsed
