"""Opening the files that a person hands over."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import Reading, ReadOptions, limits, read
from engine.readers.fields import as_text
from engine.readers.parts import are_parts, joined
from engine.services.column_memory import recall_columns, remember_columns
from engine.threads import Thread


def read_files(
    paths: Iterable[Path | str],
    options: ReadOptions | None = None,
    *,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Reading]:
    """Each file in turn, and those of a batch's folder with their assessments.

    A bad one raises or, given `on_error`, goes there while the others still load.
    """
    for path in map(Path, paths):
        try:
            yield from _readings(path, options or ReadOptions())
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)


def read_upload(data: bytes, name: str, options: ReadOptions) -> Reading:
    return read(data, name, replace(options, recall=recall_columns))


def threads_in(readings: Iterable[Reading]) -> list[Thread]:
    """In input order. A post in one file and its comments in another make one thread."""
    threads: list[Thread] = []
    places: dict[tuple[str | None, str], int] = {}
    for reading in readings:
        for thread in reading.threads:
            key = (thread.platform, thread.id)
            place = places.setdefault(key, len(threads)) if reading.platform_ids else len(threads)
            if place < len(threads) and are_parts(threads[place], thread):
                threads[place] = joined(threads[place], thread)
            else:
                threads.append(thread)
    return threads


def file_contents(path: Path, check_size: Callable[[str, int], None] = limits.check_file_size) -> bytes:
    with opening(path):
        check_size(path.name, path.stat().st_size)
        return path.read_bytes()


@contextmanager
def opening(path: Path) -> Iterator[None]:
    file = as_text(str(path))
    try:
        yield
    except FileNotFoundError:
        raise InputError(N_("{file} does not exist."), file=file) from None
    except IsADirectoryError:
        raise InputError(N_("{file} is a folder: name the files in it."), file=file) from None
    except OSError as error:
        raise InputError(N_("{file} can't be opened: {cause}."), file=file, cause=error.strerror) from None


def _readings(path: Path, options: ReadOptions) -> Iterator[Reading]:
    if path.is_dir():
        from engine.batch.folder import is_batch
        from engine.batch.output import read_batch

        if is_batch(path):
            yield from read_batch(path)
            return
    reading = read_upload(file_contents(path, limits.check_upload_size), path.name, options)
    if options.columns:
        remember_columns(reading)
    yield reading
