import pytest
from sklearn.metrics import adjusted_rand_score

from engine.lab.clustering.methods import METHODS
from tests.mixed_tables import planted

FRAME, GROUPS = planted(gaps=0.02)


@pytest.fixture
def table(tmp_path):
    FRAME.to_csv(path := tmp_path / "people.csv", index=False)
    return path


@pytest.mark.parametrize("options", [("-k", 3, "--seed", 4), ("-k", 3, "--method", "gmm"), ()])
def test_cluster_prints_a_label_for_each_row_and_the_time(upstander, table, options):
    [record] = upstander("cluster", table, "--categorical", "code,town", "--json", *options).records
    assert record.keys() == {"labels", "seconds"}
    assert adjusted_rand_score(GROUPS, record["labels"]) > 0.9
    assert record["seconds"] > 0


def test_people_get_each_rows_number_in_the_file_and_the_clusters_sizes(upstander, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,skip\n1,0\n\n90,0\n2,500\n")
    result = upstander("cluster", path, "-k", 2, "--ignore", "skip")
    assert result.out.split() == ["Row", "Cluster", "2", "0", "4", "1", "5", "0"]
    assert "with 2, 1 rows" in result.err


def test_the_help_lists_every_method(upstander):
    listed = "".join(upstander("cluster", "--help").out.split())
    assert all(name in listed for name in METHODS)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("-k", 91), "people.csv has fewer rows (90)"),
        (("-k", 0), "from 1 to 100"),
        (("-k", 2, "--categorical", "city"), "people.csv has no column called city"),
        (("-k", 2, "--method", "best"), "choose one of dek, dek-paper"),
    ],
)
def test_bad_input_exits_2_with_one_sentence(upstander, table, options, cause):
    result = upstander("cluster", table, "--json", *options)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
