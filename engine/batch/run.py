"""Scores files of any size into a folder of Parquet. Run again, it goes on where it stopped."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from engine.batch import cluster
from engine.batch.folder import Folder, Manifest, SetAside, Totals, is_batch
from engine.batch.inputs import Input, find_files, identify, open_watched
from engine.batch.ledger import Ledger, Shard
from engine.errors import InputError
from engine.phrases import Phrase
from engine.progress import Progress
from engine.readers import ReadOptions
from engine.readers.io import opening
from engine.readers.streaming import Fault, PlacedThread, stream
from engine.scoring.pipeline import model_version

_SORTED_IN_A_MOMENT = 50_000
_ELSEWHERE = "give --out another folder, or delete that one."


@dataclass(frozen=True, kw_only=True)
class BatchJob:
    """Says what to score and where to put it.

    Without a `scheduler`, there are `workers` on this computer. `unencrypted` lets text cross a network in clear.
    """

    inputs: Sequence[Path]
    out: Path
    options: ReadOptions
    model: str | None = None
    scheduler: str | None = None
    workers: int | None = None
    unencrypted: bool = False


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Says how a batch ended. `kept` is the number of parts that an earlier run had written."""

    totals: Totals
    remarks: dict[str, list[str]]
    parts: int
    kept: int
    repeated_files: int


def run_batch(job: BatchJob, progress: Progress) -> Outcome:
    """Score the job's files into its folder, going on from where an earlier run stopped.

    `progress` is told the stage in its note. "checking" and "reading" count bytes; "sorting", which has no
    total, "scoring" and "waiting for a worker" count messages.
    """
    cluster.check_ready(job.scheduler, unencrypted=job.unencrypted)
    label, folder = model_version(job.model), Folder(job.out)
    try:
        files = find_files(job.inputs, job.out)
        with folder.taken():
            inputs = identify(files, lambda done, total, *_: progress(done, total, "checking"))
            manifest = _agreed(folder, label, job.options, inputs)
            kept = sum(map(folder.has_part, range(manifest.parts or 0)))
            if manifest.totals is None or kept != manifest.parts:
                order = {one["key"]: number for number, one in enumerate(manifest.inputs)}
                _carry_out(job, folder, manifest, sorted(inputs, key=lambda one: order[one.key]), progress)
            folder.remove_work()
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        template = "{folder} can't be written: {cause}. Mend that, and run the command again to go on."
        raise InputError(template, folder=job.out, cause=cause) from error
    assert manifest.totals and manifest.parts is not None
    return Outcome(
        totals=manifest.totals,
        remarks=manifest.remarks,
        parts=manifest.parts,
        kept=kept,
        repeated_files=len(files) - len(inputs),
    )


def _agreed(folder: Folder, label: str, options: ReadOptions, inputs: Sequence[Input]) -> Manifest:
    """Return the folder's manifest if it is for the same work, or else a new one if nothing is scored yet."""
    wanted = Manifest(
        model=label,
        options={
            "encoding": options.encoding,
            "day_order": options.day_order,
            "year": options.year,
            "columns": dict(options.columns),
        },
        inputs=[{"file": one.name, "bytes": one.size, "key": one.key} for one in inputs],
    )
    if is_batch(folder.path):
        earlier = folder.manifest()
        difference = _difference(earlier, wanted)
        if difference is None and earlier.parts != 0:
            return earlier
        if folder.has_parts():
            template = "{folder} holds a batch {difference}: " + _ELSEWHERE
            raise InputError(template, folder=folder.path, difference=difference)
    folder.start_again()
    folder.save(wanted)
    return wanted


def _difference(earlier: Manifest, wanted: Manifest) -> str | None:
    if earlier.model != wanted.model:
        return f"scored by {earlier.model}, not {wanted.model}"
    if earlier.options != wanted.options:
        given = ", ".join(f"{name} {value}" for name, value in earlier.options.items() if value)
        return f"read with other options ({given or 'none'})"
    before, now = ({one["key"]: one["file"] for one in each.inputs} for each in (earlier, wanted))
    if new := [file for key, file in now.items() if key not in before]:
        return f"from before {new[0]} changed" if new[0] in before.values() else f"made without {new[0]}"
    return next((f"that also has {file}" for key, file in before.items() if key not in now), None)


def _carry_out(
    job: BatchJob, folder: Folder, manifest: Manifest, inputs: Sequence[Input], progress: Progress
) -> None:
    with folder.scratch() as scratch, closing(Ledger(folder.work / "ledger.db")) as ledger:
        _read(inputs, job.options, ledger, scratch, progress)
        shards, plan = ledger.plan()
        if plan != manifest.plan and folder.has_parts():
            template = "{folder} holds a batch whose files were read differently: " + _ELSEWHERE
            raise InputError(template, folder=folder.path)
        manifest.parts, manifest.plan, manifest.remarks = len(shards), plan, ledger.remarks()
        manifest.totals = None
        folder.save(manifest)
        _score(job, manifest.model, folder, ledger, shards, scratch, progress)
        manifest.totals = _close(folder, ledger, shards)
        folder.save(manifest)


def _read(
    inputs: Sequence[Input], options: ReadOptions, ledger: Ledger, scratch: Path, progress: Progress
) -> None:
    done, total = 0, sum(file.size for file in inputs)

    def advance(position: int) -> None:
        progress(done + position, total, "reading")

    def found(file: Input) -> Iterator[Fault | PlacedThread | Phrase]:
        with opening(file.path):
            packed = open_watched(file.path, advance)
        with packed:
            messages = 0
            for item in stream(packed, file.name, file.key, options, scratch / "spool.db"):
                yield item
                messages += len(item.thread.messages) if isinstance(item, PlacedThread) else 0
                if messages > _SORTED_IN_A_MOMENT:
                    progress(messages, 0, "sorting")
        if file.has_changed():
            raise InputError("{file} changed while it was being read.", file=file.name)

    for file in inputs:
        if not ledger.has(file):
            try:
                ledger.enter(file, found(file))
            except InputError as error:
                ledger.refuse(file, str(error))
            except (OSError, sqlite3.Error):
                raise
            except Exception as error:
                ledger.refuse(file, f"{file.name} can't be read: {ascii(error)[:200]}")
        done += file.size


def _score(
    job: BatchJob,
    label: str,
    folder: Folder,
    ledger: Ledger,
    shards: Sequence[Shard],
    scratch: Path,
    progress: Progress,
) -> None:
    from engine.batch.workers import Dispatcher, model_for_workers, score_shard

    waiting = [shard for shard in shards if not folder.has_part(shard.number)]
    if not waiting:
        return
    total = sum(shard.messages for shard in shards)
    before = total - sum(shard.messages for shard in waiting)
    progress(before, total, "scoring")

    def advance(done: int, has_workers: bool) -> None:
        progress(before + done, total, "scoring" if has_workers else "waiting for a worker")

    if job.scheduler:
        connection = cluster.scheduler_client(job.scheduler)
    else:
        connection = cluster.local_client(min(job.workers or cluster.usual_workers(), len(waiting)), scratch)
    with connection as client:
        model = model_for_workers(client, job.model, same_disk=not job.scheduler)
        dispatcher = Dispatcher(client, score_shard, (label, *model), advance, unencrypted=job.unencrypted)
        for shard, part in dispatcher.parts(waiting, ledger):
            folder.write_part(shard.number, part)


def _close(folder: Folder, ledger: Ledger, shards: Iterable[Shard]) -> Totals:
    summaries = [folder.part_summary(shard.number) for shard in shards]
    kinds: Counter[str] = Counter()

    def counted(items: Iterable[SetAside]) -> Iterator[SetAside]:
        for item in items:
            kinds[item.kind] += 1
            yield item

    folder.write_set_aside(counted(chain(ledger.set_aside(), *(failed for *_, failed in summaries))))
    return Totals(
        threads=sum(threads for threads, _, _ in summaries),
        messages=sum(messages for _, messages, _ in summaries),
        set_aside={kind: kinds[kind] for kind in ("file", "thread", "record")},
        repeats=ledger.repeats(),
        shared_ids=ledger.shared_ids(),
    )
