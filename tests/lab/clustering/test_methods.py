import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

from engine.errors import InputError
from engine.lab.clustering.compare import quality
from engine.lab.clustering.methods import METHODS
from engine.lab.clustering.table import MixedTable
from tests.mixed_tables import planted

QUICK = [name for name, method in METHODS.items() if not method.slow]


@pytest.mark.parametrize("name", METHODS)
def test_every_method_finds_planted_groups_despite_gaps(name):
    frame, groups = planted(gaps=0.02)
    labels = METHODS[name].run(MixedTable("t", frame, ["code"]), 3, 0).labels
    assert adjusted_rand_score(groups, labels) > 0.9


@pytest.mark.parametrize("name", QUICK)
def test_a_seed_gives_the_same_labels_again_numbered_from_the_largest(name):
    table = MixedTable("t", pd.DataFrame(np.random.default_rng(0).random((60, 3))))
    first, second = (METHODS[name].run(table, 4, 7) for _ in range(2))
    assert first.labels.tolist() == second.labels.tolist()
    assert first.sizes.tolist() == sorted(first.sizes, reverse=True)
    assert first.sizes.min() > 0


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize(("cells", "labels"), [([1] * 6, [0] * 6), ([1] * 4 + [5] * 2, [0] * 4 + [1] * 2)])
def test_identical_rows_stay_together(name, cells, labels):
    assert METHODS[name].run(MixedTable("t", pd.DataFrame({"a": cells})), 3, 0).labels.tolist() == labels


def test_multiple_means_tells_two_rings_apart():
    points, rings = make_circles(300, noise=0.03, factor=0.4, random_state=0)
    labels = METHODS["kmm"].run(MixedTable("t", pd.DataFrame(points)), 2, 0).labels
    assert adjusted_rand_score(rings, labels) == 1


def test_a_method_that_needs_every_pair_refuses_a_large_table():
    with pytest.raises(InputError, match=r"big\.csv is too large for the method Hierarchical"):
        METHODS["hierarchical"].run(MixedTable("big.csv", pd.DataFrame({"a": range(6000)})), 2, 0)


def test_the_indices_match_a_case_worked_by_hand():
    table = MixedTable("t", pd.DataFrame({"a": [0, 1, 2, 6, 8, 10]}))
    result = quality(table, np.array([0, 0, 0, 1, 1, 1]), pd.Series(["x", "x", None, "y", "y", "y"]))
    silhouettes = [1 - 1.5 / 8, 1 - 1 / 7, 1 - 1.5 / 6, 1 - 3 / 5, 1 - 2 / 7, 1 - 3 / 9]
    assert result.cost == pytest.approx(0.2 + 0.4)
    assert result.davies_bouldin == pytest.approx((2 / 3 + 4 / 3) / 7)
    assert result.silhouette == pytest.approx(np.mean(silhouettes))
    assert result.dunn == pytest.approx(4 / 4)
    assert (result.ari, result.smallest, result.clusters) == (1, 3, 2)


def test_one_cluster_has_a_cost_but_no_index():
    result = quality(MixedTable("t", pd.DataFrame({"a": [0, 1, 4]})), np.zeros(3, int))
    assert result.cost == 1
    assert np.isnan([result.davies_bouldin, result.silhouette, result.dunn, result.ari]).all()
