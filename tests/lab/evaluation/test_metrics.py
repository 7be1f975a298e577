import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from engine.lab.evaluation.metrics import auc, estimate, f1_overall, rate

RANDOM = np.random.default_rng(0)


def test_f1_overall_is_the_mean_of_scikit_learns_macro_and_weighted():
    truth, predicted = RANDOM.choice(4, 200, p=[0.5, 0.2, 0.2, 0.1]), RANDOM.integers(3, size=200)
    expected = np.mean([f1_score(truth, predicted, average=how) for how in ("macro", "weighted")])
    assert f1_overall(truth, predicted) == pytest.approx(expected)


def test_auc_agrees_with_scikit_learn_on_tied_scores():
    truth = RANDOM.integers(2, size=300)
    scores = truth + RANDOM.integers(4, size=300)
    assert auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))


def test_the_interval_of_a_rate_matches_the_textbook_one():
    figure = estimate(rate, [True, False] * 200)
    assert (figure.low, figure.value, figure.high) == pytest.approx((0.451, 0.5, 0.549), abs=0.012)


def test_rows_of_one_group_count_as_one_draw():
    figure = estimate(rate, [True, False] * 200, groups=list(range(16)) * 25)
    assert figure.high - figure.low == pytest.approx(2 * 1.96 * 0.5 / 4, abs=0.07)
