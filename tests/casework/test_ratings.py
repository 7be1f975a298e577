import pytest

from engine.casework.ratings import band, consensus, krippendorff_alpha


def test_the_bands_are_the_paper_s():
    assert [band(total) for total in range(3, 10)] == ["slight"] * 3 + ["medium"] * 2 + ["serious"] * 2


def test_four_of_five_decide_a_score_but_three_of_five_are_averaged():
    together = consensus([(3, 3, 1), (3, 3, 1), (3, 3, 1), (3, 1, 1), (1, 1, 1)])
    assert (together.scores, together.total, together.severity) == ((3, 2.2, 1), 6, "medium")
    assert together.agreement == pytest.approx(4 / 10)


def test_a_half_rounds_up():
    assert consensus([(2, 2, 2), (3, 2, 2)]).total == 7


@pytest.mark.parametrize(("noes", "severity"), [(0, "serious"), (1, "serious"), (2, "none")])
def test_it_is_bullying_if_at_least_half_say_so(noes, severity):
    assert consensus([(3, 3, 3), *[None] * noes]).severity == severity


def test_alpha_matches_a_calculation_by_hand():
    # Values 1 1 2 3: the ordered pairs' squared differences are 2 within cases and 22 over all.
    assert krippendorff_alpha([[1, 1], [2, 3], [3]]) == pytest.approx(1 - (2 / 4) / (22 / 12))
    assert krippendorff_alpha([[1, 1, 1], [3, 3]]) == 1
    assert krippendorff_alpha([[2, 2], [1]]) is None
