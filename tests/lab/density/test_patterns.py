from collections import defaultdict
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.lab.density import classifiers
from engine.lab.density.features import mine
from tests.labelled_messages import features, planted


def brute_force(messages, cases):
    found = defaultdict(set)
    for number, message in enumerate(messages):
        for places in (one for size in range(1, 6) for one in combinations(range(len(message)), size)):
            if all(after - before <= 4 for before, after in pairwise(places)):
                rest = ("…" * (after - before > 1) + message[after] for before, after in pairwise(places))
                found[message[places[0]] + "".join(rest)].add(number)
    return {pattern: rows for pattern, rows in found.items() if len(set(cases[list(rows)])) >= 2}


@given(st.lists(st.text("abc", max_size=8), min_size=1, max_size=5).filter(any))
def test_mining_finds_what_brute_force_finds_in_two_cases(messages):
    cases = np.arange(len(messages)) // 2
    patterns = mine([np.array(["abc".index(letter) for letter in one], np.int64) for one in messages], cases)
    columns = enumerate(patterns.found.toarray().T)
    mined = {"".join(patterns.spelling(at, "abc")): set(np.flatnonzero(column)) for at, column in columns}
    assert mined == brute_force(messages, cases)


def test_a_weight_compares_rates_and_needs_two_training_cases():
    rows = [(f"c{number}", f"w{number}", number < 10) for number in range(30)]
    for number in (0, 1, 2, 10, 11):
        rows[number] = (f"c{number}", f"w{number} shared", number < 10)
    found = features(rows)
    # It is in 30% of the harmful messages and 10% of the others.
    assert classifiers.pattern_weights(found, np.ones(30, bool)) == pytest.approx([(0.3 - 0.1) / (0.3 + 0.1)])
    assert classifiers.pattern_weights(found, ~np.isin(np.arange(30), [1, 2, 10, 11])) == [0]


def test_a_pattern_that_occurs_in_both_classes_can_be_deleted():
    words = {0: "both", 1: "both", 10: "both", 2: "harmful", 3: "harmful", 11: "harmless", 12: "harmless"}
    found = features([(f"c{at}", f"w{at} {words.get(at, '')}", at < 10) for at in range(30)])
    weights = classifiers.pattern_weights(found, np.ones(30, bool), ambiguous=False)
    by_word = {found.patterns.spelling(at, found.elements)[0]: weight for at, weight in enumerate(weights)}
    assert by_word == {"both": 0, "harmful": 1, "harmless": -1}


def test_the_thresholds_maximise_f1_or_balance_precision_and_recall():
    scores, harmful = np.arange(8.0), np.array([0, 0, 0, 0, 1, 1, 0, 1], bool)
    assert (classifiers.best_f1(scores, harmful), classifiers.break_even(scores, harmful)) == (3, 4)


def test_the_most_telling_patterns_lead_with_each_planted_word():
    indicative_patterns = classifiers.indicative_patterns(features(planted()))
    assert indicative_patterns[0] == classifiers.IndicativePattern(["loser"], 1, 20, 0)
    assert next(one for one in indicative_patterns if one.weight < 0) == classifiers.IndicativePattern(
        ["friend"], -1, 0, 40
    )
