"""The feature-density study on a researcher's labelled messages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.density import tables
from engine.density.cache import Cache
from engine.density.classifiers import CLASSIFIERS
from engine.density.court import COURT, court_dataset
from engine.density.findings import Findings, findings_of
from engine.density.grid import Grid, Progress, run_grid
from engine.density.pipelines import Pipeline, pipeline_for
from engine.density.preprocessing import PREPROCESSINGS
from engine.density.sample import Sample, sample_of
from engine.errors import InputError
from engine.reports.spreadsheets import to_csv
from engine.training.datasets import Dataset, dataset_of


@dataclass(frozen=True, kw_only=True)
class Options:
    """With no `preprocessings` or `classifiers`, all are tried. With no `language`, that of most messages."""

    harmful: Sequence[str] = ()
    language: str | None = None
    preprocessings: Sequence[str] = ()
    classifiers: Sequence[str] = ()
    folds: int = 5
    by_case: bool = True
    seed: int = 0


@dataclass(frozen=True)
class Study:
    """A study that has been checked and can run."""

    sample: Sample
    pipeline: Pipeline
    preprocessings: Sequence[str]
    classifiers: Sequence[str]

    def grid(self, cache: Cache, progress: Progress) -> Grid:
        return run_grid(
            self.sample, self.pipeline, self.preprocessings, self.classifiers, cache=cache, progress=progress
        )

    def run(self, cache: Cache, progress: Progress) -> Findings:
        return findings_of(self.grid(cache, progress))


def messages_in(dataset: Dataset, folder: Path | str | None = None) -> Dataset:
    """Its labelled messages, each with its case. `folder` is where a public set came from."""
    if folder and dataset.name == COURT:
        return court_dataset(Path(folder))
    if dataset.task == "threads":
        threads = dataset.threads or [item.thread for item in dataset.items]
        return dataset_of(threads, "messages", name=dataset.name)
    return dataset


def plan(messages: Dataset, options: Options) -> Study:
    classifiers = _chosen(options.classifiers, CLASSIFIERS, "a classifier")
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
        sample, pipeline, _chosen(options.preprocessings, pipeline.preprocessings, kind), classifiers
    )


def preprocessed(text: str, language: str) -> dict[str, list[str]]:
    """Its elements under each preprocessing that the language has."""
    pipeline = pipeline_for(language)
    (tokens,) = pipeline.parse([text])
    return {name: list(PREPROCESSINGS[name].elements(tokens)) for name in pipeline.preprocessings}


def grid_csv(findings: Findings) -> bytes:
    return to_csv(*tables.cells(findings))


def _chosen(wanted: Sequence[str], known: Collection[str], kind: str) -> list[str]:
    names = {name.strip().lower(): name for name in wanted}
    for unknown in names.keys() - map(str.lower, known):
        raise InputError(
            "{name} is not {kind}: choose from {known}.",
            name=names[unknown],
            kind=kind,
            known=", ".join(known),
        )
    return [name for name in known if not names or name.lower() in names]
