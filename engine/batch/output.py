"""Opens a finished batch as the files that went into it, each thread with its assessment."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from engine.assessments import Assessment
from engine.batch.folder import Folder
from engine.batch.schema import from_tables
from engine.errors import InputError
from engine.phrases import N_
from engine.readers import ParsedFile, Receipt
from engine.threads import Source, Thread

_MESSAGES_AT_ONCE = 50_000


def read_batch(path: Path) -> Iterator[ParsedFile]:
    """Yield a batch's files. A long one comes in pieces, so that the whole batch is never in memory."""
    folder = Folder(path)
    manifest = folder.manifest()
    parts = range(manifest.parts or 0)
    if manifest.totals is None or not all(map(folder.has_part, parts)):
        raise InputError("{folder} is an unfinished batch: run its upstander batch again.", folder=path)
    if not manifest.totals.threads:
        raise InputError("{folder} is a batch in which no thread was scored.", folder=path)
    scored = (one for number in parts for one in _part(folder, number))
    for (source, platform_ids), group in groupby(scored, key=lambda one: one[:2]):
        pairs, size = [], 0
        for *_, thread, assessment in group:
            pairs.append((thread, assessment))
            if (size := size + len(thread.messages)) >= _MESSAGES_AT_ONCE:
                yield _parsed_file(source, platform_ids, pairs)
                pairs, size = [], 0
        if pairs:
            yield _parsed_file(source, platform_ids, pairs)


def _part(folder: Folder, number: int) -> Iterator[tuple[Source, bool, Thread, Assessment]]:
    files = [folder.part_file(table, number) for table in ("threads", "messages")]
    try:
        yield from from_tables(*(pq.ParquetFile(file).read() for file in files))
    except (pa.ArrowException, OSError, KeyError, ValueError):
        raise InputError(
            "{file} or its messages are damaged: delete it and run its upstander batch again.", file=files[0]
        ) from None


def _parsed_file(source: Source, platform_ids: bool, pairs: list[tuple[Thread, Assessment]]) -> ParsedFile:
    threads, assessments = zip(*pairs, strict=True)
    return ParsedFile(
        threads=threads,
        receipt=Receipt.of(threads, format=N_("Scored by upstander batch")),
        source=source,
        platform_ids=platform_ids,
        original=b"",
        assessments=assessments,
    )
