import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from engine.dek import DEK
from tests.mixed_tables import planted


@parametrize_with_checks([DEK(n_clusters=3, population=4, patience=2)])
def test_dek_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("search", ["refined", "printed"])
def test_planted_groups_are_found_despite_gaps(search):
    frame, groups = planted(gaps=0.1)
    dek = DEK(n_clusters=3, categorical=["code"], search=search, max_iter=300, random_state=0)
    assert adjusted_rand_score(groups, dek.fit_predict(frame)) == 1


def test_centres_are_medians_and_modes_in_the_tables_own_units():
    frame = pd.DataFrame({"age": [10, 11, 15, 60, 90, 95, 97, 99], "town": list("aabccccd"), "unknown": None})
    dek = DEK(n_clusters=2, random_state=0).fit(frame)
    assert dek.cluster_centers_.age.tolist() == pytest.approx([95, 11])
    assert dek.cluster_centers_.town.tolist() == ["c", "a"]
    assert dek.cluster_centers_.unknown.isna().all()
    assert dek.cost_ == pytest.approx(((1 + 4 + 35 + 5 + 2 + 4) / 89 + 2) / 2)


def brute_force_cost(rows, clusters):
    """Of every set of centres that can be made from the columns' own values."""
    known = [[cell for cell in column if cell is not None] for column in zip(*rows, strict=True)]
    span = max(known[0]) - min(known[0]) or 1

    def distance(row, centre):
        parts = [abs(row[0] - centre[0]) / span] if row[0] is not None else []
        parts += [row[1] != centre[1]] if row[1] is not None else []
        return np.mean(parts) if parts else 0

    table = np.array(
        [[distance(row, centre) for row in rows] for centre in itertools.product(*map(set, known))]
    )
    choices = itertools.combinations_with_replacement(range(len(table)), clusters)
    return min(table[list(choice)].min(axis=0).sum() for choice in choices)


@given(
    st.lists(
        st.tuples(st.none() | st.integers(0, 9), st.none() | st.sampled_from("abc")), min_size=2, max_size=12
    )
)
def test_small_tables_reach_the_least_possible_cost(rows):
    rows = [*rows, (4, "a")]
    dek = DEK(n_clusters=2, random_state=0).fit(pd.DataFrame(rows))
    assert dek.cost_ == pytest.approx(brute_force_cost(rows, 2))


def test_new_rows_are_predicted_from_whatever_they_have():
    frame = pd.DataFrame({"age": [10, 11, 12, 80, 82], "town": list("aaabb")})
    dek = DEK(n_clusters=2, random_state=0).fit(frame)
    new = pd.DataFrame({"age": [79, None, 500, 9, None], "town": ["new", "b", "b", None, None]})
    assert dek.predict(new).tolist() == [1, 1, 1, 0, 0]


def test_it_works_in_a_pipeline_on_an_array_with_categories_by_position():
    frame, groups = planted()
    pipeline = make_pipeline(
        FunctionTransformer(np.asarray), DEK(n_clusters=3, categorical=[2, 3], random_state=0)
    )
    assert adjusted_rand_score(groups, pipeline.fit(frame).predict(frame)) == 1


@pytest.mark.parametrize("count", [2, 3, 4])
def test_the_elbow_finds_the_number_of_planted_groups(count):
    frame, _ = planted(groups=count)
    assert (
        DEK(n_clusters="elbow", categorical=["code"], patience=2, random_state=0).fit(frame).n_clusters_
        == count
    )


def test_identical_rows_share_a_cluster_even_if_that_leaves_fewer():
    dek = DEK(n_clusters=9, random_state=0).fit(pd.DataFrame({"a": [1] * 8 + [2] * 4, "same": 0}))
    assert dek.labels_.tolist() == [0] * 8 + [1] * 4
    assert dek.n_clusters_ == 2


def test_a_large_table_is_labelled_whole_without_a_square_matrix():
    frame, groups = planted(rows=20_000)
    tracemalloc.start()
    labels = DEK(n_clusters=3, categorical=["code"], patience=2, random_state=0).fit_predict(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert adjusted_rand_score(groups, labels) == 1
    assert peak < 20_000**2 / 10


@pytest.mark.parametrize(
    ("settings", "cells", "cause"),
    [
        ({"categorical": ["b"]}, [1, 2, 3], "'b'"),
        ({"n_clusters": 4}, [1, 2, 3], "n_samples=3"),
        ({"n_clusters": 0}, [1, 2, 3], "n_clusters"),
        ({"search": "fast"}, [1, 2, 3], "'printed'"),
        ({}, [1, np.inf, 3], "infinite"),
        ({}, [None] * 3, "no value"),
    ],
)
def test_bad_settings_and_tables_name_the_cause(settings, cells, cause):
    with pytest.raises(ValueError, match=cause):
        DEK(**{"n_clusters": 2, **settings}).fit(pd.DataFrame({"a": cells}))
