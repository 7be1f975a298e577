import numpy as np
import pytest

from engine.models.hsan.calibration import brevity, fit_calibration, language_rows, rarely_reached


def test_a_level_beyond_the_sample_is_found_from_its_tail():
    values = -np.log((np.arange(2000) + 0.5) / 2000)
    assert rarely_reached(values, 20_000) == pytest.approx(np.log(20_000), abs=0.3)


def test_each_language_gets_back_its_true_log_odds_from_an_overconfident_network():
    random = np.random.default_rng(0)
    rows = language_rows(["zh", "ja"] * 3000)
    network = random.normal(0, 6, len(rows))
    true = network / 3 + np.where(rows == rows[0], 1.0, -1.0)
    labels = random.random(len(rows)) < 1 / (1 + np.exp(-true))
    signals = np.stack([network, 0 * network, 0 * network, 0 * network + 1], axis=1)[:, None]
    sets = np.arange(len(rows)) // 1000
    one = np.ones((len(rows), 1))
    calibration = fit_calibration(
        signals,
        one,
        rows=rows,
        targets=labels[:, None] * one,
        sets=sets,
        members=one,
        texts=[""] * len(rows),
        outputs=["abuse"],
    )
    assert np.abs(calibration.logits(signals, rows)[:, 0] - true).mean() < 0.2


def test_a_fragment_needs_more_evidence_to_be_urgent_and_a_full_line_none():
    needed = brevity(["a" * 10, "a" * 40, "好" * 14, "a" * 400])
    assert needed == pytest.approx([2 * np.log(4), 0, 0, 0])
