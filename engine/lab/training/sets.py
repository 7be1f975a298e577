"""Gives labelled items and spelling pairs the one shape that a training run needs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

from engine.casework.training_data import note_training
from engine.lab.data.dataset import Dataset, key_of, note_seen
from engine.lab.evaluation.metrics import Estimate, f1_overall, headline, label_figures, thread_figures
from engine.lab.evaluation.predict import predict
from engine.lab.normalization.data import PairData
from engine.models.base import Corpus, Model, Normaliser
from engine.models.storage import SavedModel
from engine.scoring.pipeline import assess_with

# A language counts as known to a model when it has this share of the threads, or of one set.
_LANGUAGE_SHARE = 0.1


class TrainingSet(Protocol):
    """Data that has been split, with all that depends on its kind."""

    @property
    def corpus(self) -> Corpus:
        """What the model's `fit` is given."""

    def check(self) -> None:
        """Raise an error if there is too little to train on."""

    def contents(self) -> object:
        """Return a value whose `repr` changes whenever the training or validation data does."""

    def sizes(self) -> dict[str, object]:
        """Return the counts that the card lists."""

    def languages(self, model: Model) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the languages that the model learned, and those in which it learned severity."""

    def figures(self, saved: SavedModel) -> Mapping[str, Mapping[str, Estimate]]:
        """Measure the model on each held-out part, by the part's name."""

    def record_use(self, folder: Path, out: Path) -> None:
        """Record what the model has seen. It is now in `folder`, and is about to be copied to `out`."""


def training_set(data: Dataset | PairData, seed: int, *, hold_out: bool) -> TrainingSet:
    """Split the data for a run. Spelling pairs come already split."""
    return LabelledSet(data, seed, hold_out=hold_out) if isinstance(data, Dataset) else PairSet(data)


class LabelledSet(TrainingSet):
    """Labelled threads or messages, for a classifier."""

    def __init__(self, data: Dataset, seed: int, *, hold_out: bool) -> None:
        self.data, self.split = data, data.split(seed, test=hold_out)

    @cached_property
    def corpus(self) -> Corpus:
        return self.data.corpus(self.split)

    def check(self) -> None:
        self.data.check_trainable(self.split)

    def contents(self) -> object:
        items = (*self.split.train, *self.split.validation)
        sets = [(part.name, part.repeats, part.train, part.validation) for part in self.data.extras]
        return [(sorted(item.labels), item.thread.messages) for item in items], sets

    def sizes(self) -> dict[str, object]:
        return {
            f"training_{self.data.task}": len(self.split.train),
            f"validation_{self.data.task}": len(self.split.validation),
            "further_messages": {part.name: len(part.train) for part in self.data.extras},
        }

    def languages(self, model: Model) -> tuple[tuple[str, ...], tuple[str, ...]]:
        graded = _common([item.language for item in self.split.train]) if self.data.task == "threads" else ()
        sets = self.corpus.message_sets if model.outputs else ()
        scored = {name for part in sets for name in _common([one.language for one in part.train])}
        return tuple(sorted({*graded, *scored})), graded

    def figures(self, saved: SavedModel) -> Mapping[str, Mapping[str, Estimate]]:
        data, items = self.data, self.split.test or self.split.validation
        use = "also trained its grader" if saved.entry.fits_validation else "also chose the epoch"
        part = f"test {data.task}" if self.split.test else f"validation {data.task}, which {use}"
        if data.task == "threads":
            threads = [item.thread for item in items]
            return {part: thread_figures(threads, list(assess_with(saved, threads, detail="attention")))}
        predictions = predict(saved, data, items)
        aucs = {
            f"auc_of_{label}": one.auc
            for label, one in label_figures(predictions).items()
            if label in data.labels and one.auc
        }
        return {part: headline(predictions) | aucs}

    def record_use(self, folder: Path, out: Path) -> None:
        note_seen(self.corpus, folder)
        held_out = {item.group for item in self.split.test}
        used = [thread for thread in self.data.threads if key_of(thread.messages) not in held_out]
        note_training(str(out.absolute()), used)

    def validation_f1(self, saved: SavedModel) -> float:
        """Return the overall F1 on the validation part, by which a search picks its best settings."""
        predictions = predict(saved, self.data, self.split.validation)
        return round(f1_overall(predictions.truth, predictions.predicted), 4)


class PairSet(TrainingSet):
    """Vietnamese lines with their standard spelling, for a normaliser."""

    def __init__(self, data: PairData) -> None:
        self.data = data

    @property
    def corpus(self) -> Corpus:
        return Corpus(train=(), validation=(), pair_corpora=self.data.corpora)

    def check(self) -> None:
        """Do nothing: too few pairs are refused when they are loaded."""

    def contents(self) -> object:
        return self.data.corpora

    def sizes(self) -> dict[str, object]:
        return {
            "training_pairs": sum(len(one.train) for one in self.data.corpora),
            "validation_pairs": sum(len(one.validation) for one in self.data.corpora),
            "plain_lines": sum(len(one.plain) for one in self.data.corpora),
        }

    def languages(self, model: Model) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return ("vi",), ()

    def figures(self, saved: SavedModel) -> Mapping[str, Mapping[str, Estimate]]:
        from engine.lab.normalization.metrics import normaliser_figures

        assert isinstance(saved.model, Normaliser)
        return {part: normaliser_figures(saved.model, pairs) for part, pairs in self.data.tests.items()}

    def record_use(self, folder: Path, out: Path) -> None:
        """Do nothing: pairs never come from stored cases, and normalisers aren't checked for overlap."""


def _common(languages: Sequence[str]) -> tuple[str, ...]:
    counts = Counter(languages)
    return tuple(sorted(name for name, count in counts.items() if count >= _LANGUAGE_SHARE * len(languages)))
