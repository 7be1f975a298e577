"""Precision, recall and F1 as the paper has them: the mean over the harmful and the harmless class.

They are worked out from each case's counts, so that resampling whole cases is quick for hundreds of cells.
"""

import numpy as np

from engine.density.sample import Flags
from engine.training.metrics import Column


def case_counts(truth: Flags, predicted: Flags, cases: Column) -> Column:
    """[case, true class, predicted class]"""
    case = np.unique(cases, return_inverse=True)[1]
    return np.bincount(case * 4 + truth * 2 + predicted, minlength=(case.max() + 1) * 4).reshape(-1, 2, 2)


def precision(counts: Column) -> float:
    return _hits_over(counts, called=1)


def recall(counts: Column) -> float:
    return _hits_over(counts, called=0)


def f1(counts: Column) -> float:
    """Given [case, classifier, true class, predicted class], the mean over classifiers."""
    return _hits_over(counts, called=0.5)


def accuracy(counts: Column) -> float:
    return float(np.trace(counts.sum(axis=0)) / counts.sum())


def _hits_over(counts: Column, *, called: float) -> float:
    """Each class's hits, over a blend of how often it was called and how often it was true."""
    table = counts.sum(axis=0)
    totals = called * table.sum(axis=-2) + (1 - called) * table.sum(axis=-1)
    return float((table.diagonal(axis1=-2, axis2=-1) / np.maximum(totals, 1e-9)).mean())
