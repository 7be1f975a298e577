"""Cross-validates every classifier under every preprocessing, keeping finished steps on disk."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.lab.density.classifiers import CLASSIFIERS, IndicativePattern, indicative_patterns
from engine.lab.density.features import Features
from engine.lab.density.preprocessing import PREPROCESSINGS, ParsedToken, Pipeline
from engine.lab.density.sample import Flags, Sample
from engine.permissions import private_folder
from engine.progress import Progress

_RELEASE = version("upstander")


@dataclass(frozen=True)
class CachedStep:
    """Holds a step's result, and the processor time that it first took."""

    value: Any
    seconds: float


@dataclass(frozen=True)
class Cache:
    """Keeps the results of finished steps on disk.

    Without a `folder` nothing is kept. Steps found in `earlier` folders are copied, as those may be deleted.
    """

    folder: Path | None = None
    earlier: Sequence[Path] = ()

    def step(self, inputs: object, work: Callable[[], Any]) -> CachedStep:
        """Return the kept result for these inputs, or do the work and keep it.

        `inputs` are all that the result depends on. They and the result must fit in JSON.
        """
        name = f"{fingerprint([_RELEASE, inputs])}.json"
        if self.folder and (step := _read(self.folder / name)):
            return step
        step = next(filter(None, (_read(folder / name) for folder in self.earlier)), None) or _timed(work)
        if self.folder:
            _write(step, self.folder / name)
        return step


def fingerprint(value: object) -> str:
    """Return a short hash of a JSON value."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _timed(work: Callable[[], Any]) -> CachedStep:
    started = time.process_time()
    return CachedStep(work(), time.process_time() - started)


def _read(file: Path) -> CachedStep | None:
    """A file that was cut short counts as missing."""
    try:
        return CachedStep(*json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None


def _write(step: CachedStep, file: Path) -> None:
    try:
        private_folder(file.parent)
        file.write_text(json.dumps([step.value, step.seconds]), encoding="ascii")
    except OSError as error:
        raise InputError(
            "{folder} can't be used as a cache: {cause}.", folder=file.parent, cause=error.strerror
        ) from None


_PARSED_AT_ONCE = 100


@dataclass(frozen=True, kw_only=True)
class Trial:
    """Holds the results of one preprocessing.

    `predicted` has, for each classifier, every message's label from the fold that tested it.
    """

    preprocessing: str
    distinct: int
    total: int
    predicted: dict[str, Flags]
    seconds: dict[str, float]
    indicative_patterns: list[IndicativePattern]


@dataclass(frozen=True)
class StudyGrid:
    """Holds a trial for each preprocessing.

    `seconds` is the processor time of all its steps, as they first ran.
    """

    sample: Sample
    parser: str
    trials: list[Trial]
    seconds: float


def run_grid(
    sample: Sample,
    pipeline: Pipeline,
    preprocessings: Sequence[str],
    classifiers: Sequence[str],
    *,
    cache: Cache,
    progress: Progress,
) -> StudyGrid:
    """Parse the sample, then cross-validate each classifier under each preprocessing."""
    starts = range(0, len(sample.texts), _PARSED_AT_ONCE)
    total = len(starts) + len(preprocessings) * (len(classifiers) + 1)
    spent: list[float] = []

    def step(note: str, inputs: object, work: Callable[[], list]) -> list:
        progress(len(spent), total, note)
        finished = cache.step(inputs, work)
        spent.append(finished.seconds)
        return finished.value

    parses: list[list[ParsedToken]] = []
    for start in starts:
        texts = sample.texts[start : start + _PARSED_AT_ONCE]
        parsed = step(f"Parsing with {pipeline.name}", [pipeline.name, texts], partial(pipeline.parse, texts))
        parses += ([ParsedToken(*token) for token in tokens] for tokens in parsed)
    _check_words(sample, parses)
    split = [sample.seed, *(column.tolist() for column in (sample.harmful, sample.cases, sample.folds))]
    trials = []
    for name in preprocessings:
        documents = [list(PREPROCESSINGS[name].elements(tokens)) for tokens in parses]
        features, key = Features(sample, documents), fingerprint([documents, split])
        found = step(f"{name}: finding patterns", key, partial(_pattern_records, features))
        predicted, seconds = {}, {}
        for classifier in classifiers:
            note = f"{name}: {CLASSIFIERS[classifier].title}"
            labels = step(note, [key, classifier], partial(_cross_validated, classifier, features))
            predicted[classifier], seconds[classifier] = np.array(labels), spent[-1]
        trials.append(
            Trial(
                preprocessing=name,
                distinct=len(features.elements),
                total=features.total,
                predicted=predicted,
                seconds=seconds,
                indicative_patterns=[IndicativePattern(**pattern) for pattern in found],
            )
        )
    return StudyGrid(sample, pipeline.name, trials, sum(spent))


def _cross_validated(classifier: str, features: Features) -> list[bool]:
    folds = features.sample.folds
    predicted = np.zeros(len(folds), bool)
    for fold in range(features.sample.fold_count):
        predicted[folds == fold] = CLASSIFIERS[classifier].classify(features, fold)
    return predicted.tolist()


def _pattern_records(features: Features) -> list[dict[str, object]]:
    return [asdict(pattern) for pattern in indicative_patterns(features)]


def _check_words(sample: Sample, parses: Sequence[Sequence[ParsedToken]]) -> None:
    if len({fold for fold, tokens in zip(sample.folds, parses, strict=True) if tokens}) < 2:
        raise InputError("{file} has hardly any words: is that the column of messages?", file=sample.name)
