"""Runs the feature-density study on labelled messages, at once or as a background job."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from engine.errors import InputError
from engine.export.spreadsheets import to_csv
from engine.lab.data.dataset import Dataset, dataset_of
from engine.lab.data.sources import DataSource
from engine.lab.density import results
from engine.lab.density.classifiers import CLASSIFIERS
from engine.lab.density.grid import Cache, StudyGrid, run_grid
from engine.lab.density.preprocessing import PREPROCESSINGS, Pipeline, pipeline_for
from engine.lab.density.results import Findings, findings_of
from engine.lab.density.sample import COURT, Sample, court_dataset, sample_of
from engine.lab.jobs import source_in, start_on
from engine.progress import Progress
from engine.workspace import jobs
from engine.workspace.job_process import Work
from engine.workspace.jobs import folder_of


@dataclass(frozen=True, kw_only=True)
class Options:
    """Holds a researcher's choices for a study.

    With no `preprocessings` or `classifiers`, all are tried. With no `language`, that of most messages is
    used.
    """

    harmful: Sequence[str] = ()
    language: str | None = None
    preprocessings: Sequence[str] = ()
    classifiers: Sequence[str] = ()
    folds: int = 5
    by_case: bool = True
    seed: int = 0


@dataclass(frozen=True)
class Study:
    """Holds a study that has been checked and can run."""

    sample: Sample
    pipeline: Pipeline
    preprocessings: Sequence[str]
    classifiers: Sequence[str]

    def grid(self, cache: Cache, progress: Progress) -> StudyGrid:
        """Run the study and return its predictions."""
        return run_grid(
            self.sample, self.pipeline, self.preprocessings, self.classifiers, cache=cache, progress=progress
        )

    def run(self, cache: Cache, progress: Progress) -> Findings:
        """Run the study and return its findings."""
        return findings_of(self.grid(cache, progress))


def messages_in(dataset: Dataset, folder: Path | str | None = None) -> Dataset:
    """Return a dataset's labelled messages, each with its case. `folder` is where a public set came from."""
    if folder and dataset.name == COURT:
        return court_dataset(Path(folder))
    if dataset.task == "threads":
        threads = dataset.threads or [item.thread for item in dataset.items]
        return dataset_of(threads, "messages", name=dataset.name)
    return dataset


def plan(messages: Dataset, options: Options) -> Study:
    """Check the options against the messages, and return the study to run."""
    classifiers = _known_names(options.classifiers, CLASSIFIERS, "a classifier")
    sample = sample_of(
        messages,
        harmful=options.harmful,
        language=options.language,
        folds=options.folds,
        by_case=options.by_case,
        seed=options.seed,
    )
    pipeline = pipeline_for(sample.language)
    kind = f"a preprocessing for {messages.name}, which is in {sample.language}"
    return Study(
        sample, pipeline, _known_names(options.preprocessings, pipeline.preprocessings, kind), classifiers
    )


def preprocessed(text: str, language: str) -> dict[str, list[str]]:
    """Return a text's elements under each preprocessing that its language has."""
    pipeline = pipeline_for(language)
    (tokens,) = pipeline.parse([text])
    return {name: list(PREPROCESSINGS[name].elements(tokens)) for name in pipeline.preprocessings}


def grid_csv(findings: Findings) -> bytes:
    """Return the table of all scores as CSV."""
    return to_csv(*results.cells(findings))


def _known_names(wanted: Sequence[str], known: Collection[str], kind: str) -> list[str]:
    names = {name.strip().lower(): name for name in wanted}
    for unknown in names.keys() - map(str.lower, known):
        raise InputError(
            "{name} is not {kind}: choose from {known}.",
            name=names[unknown],
            kind=kind,
            known=", ".join(known),
        )
    return [name for name in known if not names or name.lower() in names]


KIND = "density"


def start_study(source: DataSource, messages: Dataset, options: Options) -> str:
    """Start a study as a background job and return the job's id. Bad options are refused before it starts."""
    planned = plan(messages, options)
    title = f"{messages.name}, {len(planned.preprocessings)} × {len(planned.classifiers)}"
    return start_on(KIND, title, source, messages, {"options": asdict(options)})


def run_study_job(work: Work, *, source: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Run a study inside its job, reusing the steps that earlier studies finished."""
    work.progress(0, 1, "Reading the data")
    data = source_in(source, work.files)
    planned = plan(messages_in(data.load(), data.folder), Options(**options))
    cache = Cache(work.folder / "steps", [folder_of(job.id) / "steps" for job in jobs.list_jobs(KIND)])
    return asdict(planned.run(cache, work.progress))


def findings_from(job_id: str) -> Findings:
    """Return the findings of a finished job."""
    return TypeAdapter(Findings).validate_python(jobs.result_of(job_id))
