"""Hands shards of threads to Dask's workers, and scores them there."""

import pickle
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from queue import SimpleQueue

from distributed import Client, Future, KilledWorker, get_worker

from engine.batch.cluster import check_private
from engine.batch.folder import Part
from engine.batch.ledger import Ledger, Queued, Shard
from engine.batch.schema import to_tables
from engine.errors import ModelError, UpstanderError
from engine.models.card import BUNDLED, CARD_FILE
from engine.models.hsan.behaviours import BEHAVIOURS_FILE
from engine.models.registry import folder_of
from engine.models.storage import CONFIG_FILE, WEIGHTS_FILE, SavedModel
from engine.progress import Progress
from engine.scoring import pipeline
from engine.scoring.group_names import with_hurtful_names

# Runs on a worker, with pickled threads and a topic for progress. It returns why, if it has no model.
Work = Callable[..., Part | str]

_POLL_SECONDS = 0.05
_SHARDS_A_THREAD = 2


class Dispatcher:
    """Keeps a cluster's workers supplied with shards, and collects their results.

    `arguments` go to `work` after the threads and the topic. `progress` gets the messages done, and whether the
    scheduler has any worker. Unless `unencrypted` is set, a worker that text would reach in clear ends the run.
    """

    def __init__(
        self,
        client: Client,
        work: Work,
        arguments: Sequence[object],
        progress: Callable[[int, bool], None],
        *,
        unencrypted: bool = False,
    ) -> None:
        self._unencrypted = unencrypted
        self._client, self._work, self._arguments, self._progress = client, work, arguments, progress
        self._topic = f"upstander-{uuid.uuid4().hex}"
        self._finished = 0
        self._under_way: dict[object, int] = {}
        self._heard: SimpleQueue[tuple[float, tuple[str, int]]] = SimpleQueue()
        self._threads, self._counted = 0, -1.0

    def parts(self, shards: Sequence[Shard], ledger: Ledger) -> Iterator[tuple[Shard, Part]]:
        """Yield each shard with its result.

        The largest go first, so that no worker is left alone with one at the end.
        """
        try:
            self._client.subscribe_topic(self._topic, self._heard.put)
            yield from self._parts(sorted(shards, key=lambda shard: (shard.messages, -shard.number)), ledger)
        except (CancelledError, OSError) as error:
            raise UpstanderError("The scheduler is gone: run the command again to go on.") from error

    def _parts(self, waiting: list[Shard], ledger: Ledger) -> Iterator[tuple[Shard, Part]]:
        running: dict[Future, Shard] = {}
        suspects = []
        while waiting or running:
            while waiting and len(running) < _SHARDS_A_THREAD * max(self._worker_threads(), 1):
                shard = waiting.pop()
                running[self._submit(ledger.queued(shard))] = shard
            for future in self._done(list(running)):
                shard = running.pop(future)
                if part := self._result(future, shard.messages):
                    yield shard, part
                else:
                    suspects.append(shard)
        for shard in suspects:
            yield shard, self._one_by_one(ledger.queued(shard))

    def _one_by_one(self, threads: Sequence[Queued]) -> Part:
        """Score threads singly to find the one that kills workers, since Dask blames all that they held."""
        parts = []
        for queued in threads:
            (future,) = self._done([self._submit([queued])])
            if (part := self._result(future, queued.messages)) is None:
                reason = "The thread ended every worker that tried it, perhaps for want of memory."
                part = Part(*to_tables([]), [queued.failure(reason)])
                self._finished += queued.messages
            parts.append(part)
        return Part.of(parts)

    def _submit(self, threads: Sequence[Queued]) -> Future:
        # As bytes, which Dask neither searches nor shows.
        future = self._client.submit(
            self._work, pickle.dumps(threads), self._topic, *self._arguments, pure=False
        )
        self._under_way[future.key] = 0
        return future

    def _done(self, futures: list[Future]) -> list[Future]:
        while not (done := [future for future in futures if future.done()]):
            self._report()
            time.sleep(_POLL_SECONDS)
        return done

    def _result(self, future: Future, messages: int) -> Part | None:
        """Return a task's part, or None if it kept killing its workers."""
        del self._under_way[future.key]
        try:
            result = future.result()
        except (CancelledError, OSError):
            raise
        except Exception as error:
            if isinstance(error, KilledWorker) and error.task == future.key:
                return None
            template = "The cluster could not score ({cause}): it needs this release of Upstander everywhere."
            raise UpstanderError(template, cause=f"{type(error).__name__}: {error}") from error
        finally:
            future.release()
        if isinstance(result, str):
            raise ModelError("{cause}", cause=result)
        self._finished += messages
        self._report()
        return result

    def _report(self) -> None:
        while not self._heard.empty():
            _, (key, done) = self._heard.get()
            if key in self._under_way:
                self._under_way[key] = done
        self._progress(self._finished + sum(self._under_way.values()), self._worker_threads() > 0)

    def _worker_threads(self) -> int:
        if time.monotonic() > self._counted + 1:
            threads = self._client.nthreads()
            # A scheduler on this computer may have workers on others.
            for address in () if self._unencrypted else threads:
                check_private(address)
            self._threads, self._counted = sum(threads.values()), time.monotonic()
        return self._threads


_loading = threading.Lock()
_models: dict[str, SavedModel] = {}


def model_for_workers(client: Client, model: str | None, *, same_disk: bool) -> tuple[str, Future | None]:
    """Return the `model` and the `files` that `score_shard` takes."""
    folder = folder_of(model)
    if folder.parent == BUNDLED:
        return folder.name, None
    if same_disk:
        return str(folder), None
    names = [CARD_FILE, CONFIG_FILE, WEIGHTS_FILE] + [BEHAVIOURS_FILE] * (folder / BEHAVIOURS_FILE).is_file()
    files = {name: (folder / name).read_bytes() for name in names}
    # As a task, which the scheduler can run again for a worker that comes later.
    return folder.name, client.submit(dict, files, pure=False)


def score_shard(
    shard: bytes, topic: str, label: str, model: str, files: Mapping[str, bytes] | None
) -> Part | str:
    """Score pickled threads on a worker, or return why it has no model.

    The model must have the version `label`. It is loaded from `files`, or else by its name or folder.
    """
    try:
        saved = _model(label, model, files)
    except Exception as error:
        return str(error) if isinstance(error, UpstanderError) else f"{label} can't be loaded: {error!r}"
    worker = get_worker()
    task = worker.get_current_task()
    return _score(saved, pickle.loads(shard), lambda done, *_: worker.log_event(topic, (task, done)))


def _score(saved: SavedModel, queued: Sequence[Queued], progress: Progress | None) -> Part:
    """Score threads. One that crashes the model is found by halving, and costs the others nothing."""
    try:
        threads = with_hurtful_names(saved, [one.thread() for one in queued])
        assessments = pipeline.assess_with(saved, threads, progress=progress)
        return Part(*to_tables(list(zip(queued, threads, assessments, strict=True))), [])
    except Exception as error:
        if len(queued) == 1:
            reason = f"The model failed on the thread: {ascii(error)[:200]}"
            return Part(*to_tables([]), [queued[0].failure(reason)])
    half = len(queued) // 2
    return Part.of([_score(saved, some, None) for some in (queued[:half], queued[half:])])


def _model(label: str, model: str, files: Mapping[str, bytes] | None) -> SavedModel:
    with _loading:
        if label not in _models:
            with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
                for name, content in (files or {}).items():
                    Path(folder, name).write_bytes(content)
                saved = pipeline.open_model(folder if files else model)
            if pipeline.version_of(saved.card) != label:
                template = "A worker has {found}, not {label}: install this release of Upstander on it."
                raise UpstanderError(template, found=pipeline.version_of(saved.card), label=label)
            _models.clear()
            _models[label] = saved
        return _models[label]
