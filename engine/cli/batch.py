"""Defines `upstander batch`."""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.models import ModelOption
from engine.cli.output import tell
from engine.cli.reading import ColumnOption, DayOrderOption, EncodingOption, YearOption, read_options
from engine.errors import InputError
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.batch.run import Outcome

app = typer.Typer()

_SHOWN = 10
_LOG_SECONDS = 10


@app.command()
def batch(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files, or folders of files.")],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Gets threads/ and messages/, in Parquet.")],
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="An existing Dask scheduler. It and its workers get the text."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="How many local workers. By default, one for each core.")
    ] = None,
    unencrypted: Annotated[
        bool,
        typer.Option("--allow-unencrypted", help="Let the text reach other computers without TLS."),
    ] = False,
    model: ModelOption = None,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Score files of any size into Parquet. If it is stopped, run it again and it goes on."""
    from engine.batch.cluster import check_ready, is_on_this_computer
    from engine.batch.run import BatchJob, run_batch
    from engine.workspace.files import recall_columns

    check_ready(scheduler, unencrypted=unencrypted)
    if scheduler and workers:
        raise InputError("--workers is for local workers: a scheduler has its own.")
    if scheduler:
        where = "off this computer"
        if is_on_this_computer(scheduler):
            may_leave = unencrypted or scheduler.startswith("tls://")
            where = "which may be on other computers" if may_leave else "on this computer"
        sealed = "" if scheduler.startswith("tls://") else ", unencrypted"
        tell(f"The messages' text is sent to the scheduler at {scheduler} and its workers, {where}{sealed}.")
    options = replace(read_options(encoding, day_order, year, column), recall=recall_columns)
    job = BatchJob(
        inputs=inputs,
        out=out,
        options=options,
        model=model,
        scheduler=scheduler,
        workers=workers,
        unencrypted=unencrypted,
    )
    try:
        with _bar() if sys.stderr.isatty() else _log() as progress:
            outcome = run_batch(job, progress)
    except KeyboardInterrupt:
        tell("Stopped. Run the same command again to go on.")
        raise typer.Exit(130) from None
    tell(*_account(outcome, out))
    if outcome.totals.set_aside["file"] or not outcome.totals.threads:
        raise typer.Exit(2)


def _account(outcome: "Outcome", out: Path) -> Iterator[str]:
    from engine.batch.folder import MANIFEST, SET_ASIDE, Folder

    files = defaultdict(list)
    for file, remarks in outcome.remarks.items():
        for remark in remarks:
            files[remark].append(file)
    for remark, (first, *others) in islice(files.items(), _SHOWN):
        yield f"{first}{f' and {len(others):,} more' if others else ''}: {remark}"
    if len(files) > _SHOWN:
        yield f"Every file's skips, guesses and warnings are in {out / MANIFEST}."
    totals = outcome.totals
    counts = {
        "Parts kept from an earlier run": outcome.kept,
        "Files that repeat another, read once": outcome.repeated_files,
        "Threads that repeat another word for word, scored once": totals.repeats,
        "Threads that share an id with a different one, told apart by key": totals.shared_ids,
    }
    yield from (f"{what}: {count:,}" for what, count in counts.items() if count)
    for whole_files in (False, True):
        items = (one for one in Folder(out).set_aside() if (one.kind == "file") == whole_files)
        for one in islice(items, _SHOWN):
            place = f", line or record {one.place}" if one.place else ""
            yield one.reason if whole_files else f"{one.file}{place}: {one.reason}"
    if kinds := [f"{kind}s: {count:,}" for kind, count in totals.set_aside.items() if count]:
        yield f"Set aside and not scored, all listed in {out / SET_ASIDE}: {', '.join(kinds)}"
    yield f"In {out}: threads: {totals.threads:,}, messages: {totals.messages:,}"


@contextmanager
def _bar() -> Iterator[Progress]:
    from tqdm import tqdm

    bars: dict[str, tqdm] = {}

    def show(done: float, total: float, stage: str = "") -> None:
        if stage not in bars:
            while bars:
                bars.popitem()[1].close()
            unit = "B" if stage in ("checking", "reading") else " messages"
            bars[stage] = tqdm(
                desc=stage.capitalize(),
                initial=done,
                total=total or None,
                unit=unit,
                unit_scale=True,
                leave=False,
                smoothing=0,
            )
        bars[stage].update(done - bars[stage].n)

    try:
        yield show
    finally:
        for bar in bars.values():
            bar.close()


@contextmanager
def _log() -> Iterator[Progress]:
    """Yield a callback that prints a line now and then, and when scoring starts, for a file or a pipe."""
    last, scoring = time.monotonic(), False

    def show(done: float, total: float, stage: str = "") -> None:
        nonlocal last, scoring
        if time.monotonic() - last >= _LOG_SECONDS or (stage == "scoring" and not scoring):
            last, scoring = time.monotonic(), scoring or stage == "scoring"
            unit = "bytes" if stage in ("checking", "reading") else "messages"
            of = f" of {total:,} {unit} ({done / total:.0%})" if total else f" {unit}"
            tell(f"{stage.capitalize()}: {done:,}{of}")

    yield show
