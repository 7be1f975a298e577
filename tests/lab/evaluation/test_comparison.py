import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from engine.lab.evaluation.metrics import (
    Predictions,
    calibration_error,
    compare_paired,
    headline,
    holm,
    label_figures,
    length_slices,
    reliability,
)
from engine.lab.evaluation.results import verdict


def exclusive(truth, predicted, groups=None, probabilities=None):
    flags = np.eye(3, dtype=bool)
    probabilities = flags[predicted].astype(float) if probabilities is None else np.array(probabilities)
    groups = groups or [str(number) for number in range(len(truth))]
    return Predictions(("a", "b", "c"), True, flags[truth], probabilities, flags[predicted], groups)


def test_figures_for_several_labels_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.random((60, 3)) < [0.5, 0.2, 0.1]
    probabilities = 0.3 * truth + 0.7 * random.random((60, 3))
    predictions = Predictions(
        ("a", "b", "c"), False, truth, probabilities, probabilities > 0.5, list(map(str, range(60)))
    )
    figures, label = headline(predictions), label_figures(predictions)["b"]
    expected = {
        "accuracy": metrics.accuracy_score(truth, predictions.predicted),
        "f1_macro": metrics.f1_score(truth, predictions.predicted, average="macro"),
        "f1_weighted": metrics.f1_score(truth, predictions.predicted, average="weighted"),
    }
    assert {name: figures[name].value for name in expected} == pytest.approx(expected, abs=1e-4)
    assert label.recall.value == pytest.approx(
        metrics.recall_score(truth[:, 1], predictions.predicted[:, 1]), abs=1e-4
    )
    assert label.auc.value == pytest.approx(metrics.roc_auc_score(truth[:, 1], probabilities[:, 1]), abs=1e-4)
    assert metrics.auc(*zip(*label.roc, strict=True)) == pytest.approx(label.auc.value, abs=1e-3)


def test_a_label_without_examples_has_no_recall_or_curves():
    absent = label_figures(exclusive([0, 1, 1], [0, 2, 1]))["c"]
    assert (absent.support, absent.predicted, absent.recall, absent.auc, absent.roc) == (0, 1, None, None, ())


def test_three_hits_out_of_three_leave_doubt():
    recall = label_figures(exclusive([0, 0, 0, 1], [0, 0, 0, 1]))["a"].recall
    assert recall.low == pytest.approx(3 / (3 + 1.96**2), abs=1e-3)


def test_calibration_error_is_the_weighted_gap_between_confidence_and_accuracy():
    probabilities = [[0.95, 0.05, 0]] * 2 + [[0.55, 0.45, 0]] * 4
    bins = reliability(exclusive([0, 0, 0, 1, 1, 1], [0] * 6, probabilities=probabilities))
    assert calibration_error(bins) == pytest.approx((2 * 0.05 + 4 * 0.3) / 6, abs=1e-4)


def test_the_paired_test_agrees_with_an_exact_permutation_test():
    truth = np.array([0, 1, 2] * 4)
    first = np.array([0, 0, 0, 1, 1, 0, 2, 2, 2, 0, 1, 2])
    second = np.array([0, 1, 2, 0, 1, 2, 0, 1, 1, 0, 1, 2])

    def overall(predicted):
        return np.mean([metrics.f1_score(truth, predicted, average=way) for way in ("macro", "weighted")])

    differ = first != second

    def gain(one, other):
        left, right = first.copy(), second.copy()
        left[differ], right[differ] = one, other
        return overall(right) - overall(left)

    exact = stats.permutation_test((first[differ], second[differ]), gain, permutation_type="samples")
    (result,) = compare_paired(exclusive(truth, first), [exclusive(truth, second)], seed=0)
    assert result.difference.value == pytest.approx(exact.statistic, abs=1e-4)
    assert result.p_value == pytest.approx(exact.pvalue, abs=0.025)
    assert (result.gained, result.lost) == (6, 1)


def test_many_messages_of_two_threads_give_no_interval_and_no_test():
    truth, wrong, threads = [0, 1] * 15, [1, 0] * 15, ["one"] * 15 + ["two"] * 15
    (apart,) = compare_paired(exclusive(truth, wrong), [exclusive(truth, truth)], seed=0)
    (together,) = compare_paired(exclusive(truth, wrong, threads), [exclusive(truth, truth, threads)], seed=0)
    assert apart.p_value < 0.01 and verdict(apart.difference, apart.p_holm) == "better"
    assert (together.p_value, str(together.difference)) == (None, "1.000 (no interval)")
    assert verdict(together.difference, together.p_holm) == "too few threads to test"
    assert label_figures(exclusive(truth, truth, threads))["a"].recall.low is None


def test_the_paired_test_swaps_whole_threads():
    truth, threads = [0, 1] * 24, ["one"] * 30 + [str(number // 2) for number in range(18)]
    wrong_in_one = [1, 0] * 15 + truth[30:]
    (result,) = compare_paired(
        exclusive(truth, wrong_in_one, threads), [exclusive(truth, truth, threads)], seed=0
    )
    assert result.p_value == 1


def test_holm_s_correction_worked_by_hand():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_length_slices_are_thirds_and_equal_lengths_stay_together():
    thirds = length_slices([1, 2, 3, 4, 5, 6], "messages")
    assert list(thirds) == ["1–2 messages", "3–4 messages", "5–6 messages"]
    assert list(length_slices([8] * 5, "messages")) == ["8 messages"]
