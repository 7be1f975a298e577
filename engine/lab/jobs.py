"""Runs the model lab's work as background jobs. Each kind has a function that starts it and one that does it."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from engine.casework import rescoring
from engine.lab.data.dataset import Dataset
from engine.lab.data.own_columns import with_own_columns
from engine.lab.data.sources import DataSource
from engine.lab.evaluation import compare
from engine.lab.evaluation.compare import Experiment
from engine.lab.evaluation.systems import PredictionFile
from engine.lab.training import adapt, train
from engine.lab.training.train import Run
from engine.workspace import jobs
from engine.workspace.job_process import Work
from engine.workspace.jobs import Job
from engine.workspace.models import TRAINING_JOBS, choose_inbox_model, own_folder, owners

JobArguments = Mapping[str, Any]

_FILE, _PREDICTIONS = "data", "predictions/"


def start_training(source: DataSource, data: Dataset, name: str, **options: Any) -> str:
    """Check a run and start it, and return the job's id. `source` loads `data`, and `options` go to `Run`."""
    model = fresh_name(name)
    train.check(Run(name=name, out=Path(model), **options), data)
    arguments = {"model": model, "name": name, "options": options}
    return start_on("train", f"{model} on {data.name}", source, data, arguments)


def run_training(work: Work, *, source: JobArguments, model: str, name: str, options: JobArguments) -> None:
    """Do a training job."""
    work.progress(0, 1, "Reading the data")
    run = Run(name=name, out=own_folder(model), **options)
    train.train_model(run, source_in(source, work.files).load(), watch=work.watch, scratch=work.folder)


def start_comparing(
    source: DataSource,
    data: Dataset,
    models: Sequence[str],
    experiment: Experiment,
    predictions: Mapping[str, bytes] | None = None,
) -> str:
    """Start a comparison, and return the job's id.

    `models` are the names or folders of those that are trained already, and `predictions` are files by name.
    """
    files = {_PREDICTIONS + name: content for name, content in (predictions or {}).items()}
    entrants = _entrants(models, files)
    compare.check_experiment(entrants, data, experiment)
    options = asdict(experiment)
    arguments = {"models": models, "rivals": options.pop("train"), **options}
    title = f"{', '.join([*entrants, *experiment.train])} on {data.name}"
    return start_on("compare", title, source, data, arguments, files)


def run_comparison(
    work: Work, *, source: JobArguments, models: Sequence[str], rivals: Sequence[str], **options: Any
) -> dict[str, Any]:
    """Do a comparison job, and return its result as JSON. `options` go to `Experiment`."""
    work.progress(0, 1, "Reading the data")
    experiment, origin = Experiment(train=rivals, **options), source_in(source, work.files)
    data, scratch = origin.load(), work.folder / "rivals"
    if experiment.slices:
        data = with_own_columns(data, [origin])
    result = compare.run_experiment(_entrants(models, work.files), data, experiment, scratch, work.progress)
    if rivals:
        shutil.rmtree(scratch)
    return asdict(result)


def _entrants(models: Sequence[str], files: Mapping[str, bytes]) -> dict[str, compare.Entrant]:
    names = [key.removeprefix(_PREDICTIONS) for key in files if key.startswith(_PREDICTIONS)]
    entrants = {model: compare.entrant_named(model) for model in models}
    return entrants | {name: PredictionFile(name, files[_PREDICTIONS + name]) for name in names}


def start_adapting(source: DataSource, data: Dataset, *, seed: int = 0) -> str:
    """Start adapting the bundled model to the data, and return the job's id."""
    adapt.usable(data.threads, data.name)
    model = fresh_name(adapt.STEM)
    return start_on("adapt", f"{model} from {data.name}", source, data, {"model": model, "seed": seed})


def run_adaptation(work: Work, *, source: JobArguments, model: str, seed: int) -> dict[str, Any]:
    """Do an adaptation job, and return its before-and-after figures as JSON."""
    data, out = source_in(source, work.files).load(), own_folder(model)
    return asdict(adapt.adapt_model(data.threads, data.name, out, seed=seed, progress=work.progress))


def switch_inbox_model(name: str) -> None:
    """Make this the inbox's model, and score the stored cases with it in the background."""
    choose_inbox_model(name)
    rescoring.start_rescoring()


def source_of(job: Job) -> DataSource:
    """Return the data source that a job was started on."""
    return source_in(job.arguments["source"], jobs.files_of(job.id))


def fresh_name(stem: str) -> str:
    """Return a name for a new model of the workspace, which no folder has and no job has reserved."""
    reserved = {job.arguments["model"] for job in jobs.list_jobs(*TRAINING_JOBS)} | set(owners())
    names = (f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in reserved and not own_folder(name).exists())


def start_on(
    kind: str,
    title: str,
    source: DataSource,
    data: Dataset,
    arguments: JobArguments,
    files: Mapping[str, bytes] | None = None,
) -> str:
    """Start a job on a data source, and return its id.

    The job's function gets the `arguments`, and a `source` to pass to `source_in`. It keeps any further `files`.
    """
    described = {name: value for name, value in asdict(source).items() if name != "content"}
    files = {_FILE: source.content, **(files or {})}
    return jobs.start(kind, title, {"source": described, **arguments}, files=files, threads=data.threads)


def source_in(described: JobArguments, files: Mapping[str, bytes]) -> DataSource:
    """Rebuild the data source that `start_on` stored with a job."""
    return DataSource(content=files[_FILE], **described)
