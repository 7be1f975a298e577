"""Opening the files that a person hands over."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import Reading, ReadOptions, limits, read
from engine.services.column_memory import recall_columns, remember_columns
from engine.threads import Thread, instant


def read_files(
    paths: Iterable[Path | str],
    options: ReadOptions | None = None,
    *,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Reading]:
    """Each file in turn. A bad one raises or, given `on_error`, goes there while the others still load."""
    for path in map(Path, paths):
        try:
            reading = read_upload(file_contents(path), path.name, options or ReadOptions())
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
        else:
            if options and options.columns:
                remember_columns(reading)
            yield reading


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
            if place < len(threads) and _are_parts(threads[place], thread):
                threads[place] = _joined(threads[place], thread)
            else:
                threads.append(thread)
    return threads


def _are_parts(first: Thread, second: Thread) -> bool:
    return {message.id for message in first.messages}.isdisjoint(message.id for message in second.messages)


def _joined(first: Thread, second: Thread) -> Thread:
    messages = first.messages + second.messages
    if all(message.time for message in messages):
        messages = tuple(sorted(messages, key=lambda message: instant(message.time) if message.time else 0))
    return replace(
        first,
        messages=tuple(sorted(messages, key=lambda message: message.id != first.id)),
        title=first.title or second.title,
        profiles={**second.profiles, **first.profiles},
        markers=first.markers + second.markers,
    )


def file_contents(path: Path) -> bytes:
    try:
        limits.check_file_size(path.name, path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(N_("{file} does not exist."), file=str(path)) from None
    except IsADirectoryError:
        raise InputError(N_("{file} is a folder: name the files in it."), file=str(path)) from None
    except OSError as error:
        raise InputError(
            N_("{file} can't be opened: {cause}."), file=str(path), cause=error.strerror
        ) from None
