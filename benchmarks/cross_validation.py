"""Cross-validates thread classifiers over several seeds. Each training is kept under `runs/`, so a study resumes."""

import time
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from benchmarks.trials import size_and_speed
from engine.lab.data.dataset import thread_folds
from engine.lab.density.grid import Cache
from engine.lab.evaluation.metrics import RESAMPLES, Estimate, auc, f1_macro, f1_overall, f1_weighted, rate
from engine.lab.training.loop import TrainingLoop
from engine.models.base import prepare_thread
from engine.models.registry import MODELS, settings_for
from engine.models.zoo.base import Grader, LabelledDocuments, Labels, Problem
from engine.threads import SEVERITIES

CACHE = Cache(Path("runs/cross_validation"))
LABELS = Labels(names=SEVERITIES, exclusive=True, of_threads=True)
SATURATED = 0.9


class Folds:
    """A set of graded threads in five folds, each with 70% to train, 10% to validate and 20% to test."""

    def __init__(self, name, threads, language):
        self.name, self.language, self.splits = name, language, thread_folds(threads)
        self.tested = [thread for split in self.splits for thread in split.test]
        self.truth = np.array([SEVERITIES.index(thread.severity) for thread in self.tested])

    @cached_property
    def _documents(self):
        return {thread.id: prepare_thread(thread) for thread in self.tested}

    def outcome(self, name, seeds, preset="full", changes=None):
        """Train the model once for each seed and fold, and return its answers on the test parts."""
        settings = settings_for(name, preset, changes)
        folds = range(len(self.splits))
        runs = [[self.run(name, settings, seed, fold) for fold in folds] for seed in range(seeds)]
        return Outcome(self.truth, runs, asdict(settings))

    def run(self, name, settings, seed, fold):
        """Return the record of one training, from the cache if it is there."""
        inputs = [self.name, name, asdict(settings), seed, fold]
        # Each fold has a seed of its own, so that one lucky start isn't counted five times.
        own_seed = seed * len(self.splits) + fold
        return CACHE.step(inputs, lambda: self._train(name, settings, own_seed, self.splits[fold])).value

    def _train(self, name, settings, seed, split):
        torch.set_num_threads(1)
        train, validation, test = map(self._labelled, (split.train, split.validation, split.test))
        started, loop = time.process_time(), TrainingLoop(seed=seed)
        classifier = MODELS[name].model_class().learn(Problem(LABELS, train, validation), loop, settings)
        seconds = time.process_time() - started
        grades = classifier.predict(test.documents)
        return {
            "probabilities": [grade.probabilities.tolist() for grade in grades],
            "training_seconds": seconds,
            "validation": loop.history.get("network"),
            "attention": _attention(split.test, grades) if MODELS[name].attention else None,
            "cost": None
            if seed
            else size_and_speed(name, Grader(classifier, LABELS), split.test, self.language),
        }

    def _labelled(self, threads):
        targets = [[thread.severity == severity for severity in SEVERITIES] for thread in threads]
        documents = [self._documents[thread.id] for thread in threads]
        return LabelledDocuments(documents, np.array(targets, dtype=np.float32))


def _three_levels(truth, probabilities):
    return f1_overall(truth[truth > 0], 1 + probabilities[truth > 0, 1:].argmax(axis=1))


def _of_grades(metric):
    return lambda truth, probabilities: metric(truth, probabilities.argmax(axis=1))


# Each takes the threads' true grades and their probabilities [threads, grades].
METRICS = {
    "accuracy": _of_grades(lambda truth, given: rate(truth == given)),
    "f1_macro": _of_grades(f1_macro),
    "f1_weighted": _of_grades(f1_weighted),
    "four_level_f1_overall": _of_grades(f1_overall),
    "three_level_f1_overall": _three_levels,
    "bullying_or_not_macro_f1": _of_grades(lambda truth, given: f1_macro(truth > 0, given > 0)),
}


@dataclass(frozen=True)
class Outcome:
    """One model's trainings, by seed and then by fold. A figure pools the folds and averages the seeds."""

    truth: np.ndarray
    runs: list
    settings: dict

    @cached_property
    def probabilities(self):
        """The probabilities [seeds, threads, grades]."""
        return np.array([[row for run in folds for row in run["probabilities"]] for folds in self.runs])

    @property
    def trainings(self):
        """Every training's record."""
        return [run for folds in self.runs for run in folds]

    def by_seed(self, figure):
        """Return the pooled figure of each seed."""
        return [round(METRICS[figure](self.truth, own), 4) for own in self.probabilities]

    def figure(self, figure):
        """Return a figure with its interval."""
        return self._estimate(self.resampled[figure])

    def gain_over(self, other, figure):
        """Return the paired difference from a model with the same folds, whose threads are resampled alike."""
        return self._estimate(self.resampled[figure] - other.resampled[figure])

    @cached_property
    def resampled(self):
        """Each figure, followed by its value for each resample of both the threads and each fold's trainings."""
        return {figure: self._resample(figure) for figure in METRICS}

    def _resample(self, figure):
        seeds, count, _ = self.probabilities.shape
        sizes = [len(run["probabilities"]) for run in self.runs[0]]
        fold_of = np.repeat(np.arange(len(sizes)), sizes)
        of_threads, of_seeds = np.random.default_rng(0).spawn(2)
        values = [np.mean([METRICS[figure](self.truth, own) for own in self.probabilities])]
        for _ in range(RESAMPLES):
            rows = of_threads.integers(count, size=count)
            trainings = of_seeds.integers(seeds, size=(seeds, len(sizes)))
            drawn = self.probabilities[trainings[:, fold_of[rows]], rows]
            values.append(np.mean([METRICS[figure](self.truth[rows], own) for own in drawn]))
        return np.array(values)

    def _estimate(self, values):
        value, low, high = (
            round(float(one), 4) for one in (values[0], *np.quantile(values[1:], [0.025, 0.975]))
        )
        return Estimate(value, low, high, len(self.truth))


def _attention(threads, grades):
    """Return the share of saturated sentence weights, and how well they find the abusive messages of a thread.

    The AUC is taken within each thread and averaged, since softmax weights shrink with a thread's length.
    """
    weights, aucs = [], []
    for thread, grade in zip(threads, grades, strict=True):
        pairs = zip(thread.messages, grade.attention, strict=True)
        read = [(message.abusive, own[own > 0]) for message, own in pairs if own.any()]
        weights += [weight for _, own in read for weight in own]
        labelled = [(abusive, own.max()) for abusive, own in read if abusive is not None]
        if len({abusive for abusive, _ in labelled}) == 2:
            aucs.append(auc(*map(np.array, zip(*labelled, strict=True))))
    return {"saturated": rate(np.array(weights) > SATURATED), "auc": float(np.mean(aucs))}
