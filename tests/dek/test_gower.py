import numpy as np
import pandas as pd
import pytest

from engine.dek import gower
from engine.dek.elbow import elbow
from engine.dek.estimator import Evolution, Genes
from engine.dek.gower import WeightedRows
from engine.lab.clustering.table import MixedTable


def test_distance_is_the_mean_difference_over_the_columns_that_both_rows_have():
    frame = pd.DataFrame({"age": [10, 20, 50, None], "code": [1, 1, 7, 2], "town": ["a", "b", None, "a"]})
    distances = MixedTable("t", frame, ["code"]).pairwise
    assert distances[0] == pytest.approx([0, (0.25 + 0 + 1) / 3, (1 + 1) / 2, (1 + 0) / 2])
    assert distances[2] == pytest.approx([1, (0.75 + 1) / 2, 0, 1])


def test_rows_with_no_column_in_common_are_as_far_apart_as_can_be():
    assert MixedTable("t", pd.DataFrame({"a": [1, None], "b": [None, 2]})).pairwise[0, 1] == 1


def test_the_objective_divides_by_the_corrected_logarithm():
    rows = WeightedRows.distinct(np.array([[0, 0.1, 0.1, 1]]), np.array([False]))
    centres = np.array([[0.0], [0.8]])
    assert rows.objective(centres, 0) == pytest.approx(0.4)
    assert rows.objective(centres, 2) == pytest.approx(0.4 / np.log(np.e + 2 * 0.8))


def test_a_centre_far_from_the_others_costs_less():
    factors = gower.separation_factors(np.array([[0.0], [0.2], [1.0]]), 1)
    assert factors == pytest.approx(1 / np.log(np.e + np.array([0.6, 0.5, 0.9])))


def test_a_category_is_the_place_of_its_largest_gene():
    genes = Genes(np.array([0, 3, 2]))
    assert genes.centres(np.array([[0.4, 0.1, 0.2, 0.9, 0.6, 0.5]])).tolist() == [[0.4, 2, 0]]
    assert genes.of(np.array([[0.4, 2, 0]])).tolist() == [[0.4, 0, 0, 1, 1, 0]]


def evolution(crossover):
    return Evolution(
        genes=Genes(np.zeros(3, int)),
        population=4,
        generations=1,
        mutation=0.5,
        crossover=crossover,
        separation=0,
        random=np.random.default_rng(0),
    )


@pytest.mark.parametrize(("crossover", "taken"), [(0, 1), (1, 3)])
def test_a_trial_takes_at_least_one_gene_from_the_mutant(crossover, taken):
    donors = np.array([np.full((4, 1, 3), value) for value in (0.5, 1, 0.5)])
    trials = evolution(crossover).trials(np.zeros((4, 1, 3)), donors)
    assert (trials == 0.75).sum(axis=(1, 2)).tolist() == [taken] * 4


def test_donors_are_three_other_individuals():
    assert [sorted(others) for others in evolution(1).donors().T] == [
        [1, 2, 3],
        [0, 2, 3],
        [0, 1, 3],
        [0, 1, 2],
    ]


def test_a_sample_keeps_the_weight_of_a_row_that_most_people_share():
    values = np.concatenate([np.zeros(9000), np.linspace(0.5, 1, 1000)])[None]
    sample = WeightedRows.distinct(values, np.array([False])).sample(200, np.random.default_rng(0))
    assert sample.weights.max() == 9000
    assert sample.weights.sum() == pytest.approx(10_000, rel=0.03)


@pytest.mark.parametrize(
    ("sse", "clusters"), [([100, 60, 20, 18, 17, 16], 3), ([0], 1), ([5, 0], 2), ([9, 6, 3, 0], 4)]
)
def test_the_elbow_is_where_the_steep_part_ends(sse, clusters):
    assert elbow(sse) == clusters
