"""What a Dask worker does with a shard. It raises nothing, since Dask would log the threads with the error."""

import pickle
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from distributed import Client, Future, get_worker

from engine.batch.folder import Part
from engine.batch.ledger import Queued
from engine.batch.tables import to_tables
from engine.errors import UpstanderError
from engine.models.card import BUNDLED, CARD_FILE
from engine.models.registry import folder_of
from engine.models.storage import CONFIG_FILE, WEIGHTS_FILE, SavedModel
from engine.services import scoring

_loading = threading.Lock()
_models: dict[str, SavedModel] = {}


def model_for_workers(client: Client, model: str | None, *, same_disk: bool) -> tuple[str, Future | None]:
    """The `model` and the `files` that `score_shard` takes."""
    folder = folder_of(model)
    if folder.parent == BUNDLED:
        return folder.name, None
    if same_disk:
        return str(folder), None
    files = {name: (folder / name).read_bytes() for name in (CARD_FILE, CONFIG_FILE, WEIGHTS_FILE)}
    # As a task, which the scheduler can run again for a worker that comes later.
    return folder.name, client.submit(dict, files, pure=False)


def score_shard(
    shard: bytes, topic: str, label: str, model: str, files: Mapping[str, bytes] | None
) -> Part | str:
    """The model is `label`: by its name or folder here, or else made of `files`."""
    try:
        saved = _model(label, model, files)
    except Exception as error:
        return str(error) if isinstance(error, UpstanderError) else f"{label} can't be loaded: {error!r}"
    worker = get_worker()
    task = worker.get_current_task()
    return _score(saved, pickle.loads(shard), lambda done, _: worker.log_event(topic, (task, done)))


def _score(saved: SavedModel, queued: Sequence[Queued], progress: Callable[[int, int], None] | None) -> Part:
    """A thread that crashes the model is found by halving, and costs the others nothing."""
    try:
        threads = [one.thread() for one in queued]
        assessments = scoring.assess_with(saved, threads, progress=progress)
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
                saved = scoring.open_model(folder if files else model)
            if saved.card.label != label:
                template = "A worker has {found}, not {label}: install this release of Upstander on it."
                raise UpstanderError(template, found=saved.card.label, label=label)
            _models.clear()
            _models[label] = saved
        return _models[label]
