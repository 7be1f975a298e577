import pytest

from tests.labelled_messages import planted, sheet


@pytest.fixture
def posts(tmp_path):
    file = tmp_path / "posts.csv"
    file.write_text(sheet(planted()))
    return file


def test_a_study_counts_the_density_and_stores_nothing(upstander, posts, workspace_folder):
    (result,) = upstander("density", posts, "--classifier", "Tree", "--json").records
    # Thirteen filler words and two planted ones, five to a message.
    assert [result["densities"][0][key] for key in ("distinct", "total", "density")] == [15, 300, 0.05]
    assert (result["cases"], result["recommended"], result["cells"][0]["f1"]["value"]) == (15, "TOK", 1)
    assert not any(b"loser" in file.read_bytes() for file in workspace_folder.rglob("*.*"))


def test_named_classes_need_the_harmful_ones_chosen(upstander, posts):
    posts.write_text(sheet(planted(), ("Kind", "Mean")), encoding="utf-16")
    arguments = ["density", posts, "--label", "label", "--classifier", "tree"]
    assert "kind, mean: choose which of them mean harmful" in upstander(*arguments).err
    out = upstander(*arguments, "--harmful", "Mean").out
    assert "Use TOK" in out
    assert ["loser", "1.0", "20", "0"] in [line.split() for line in out.splitlines()]


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (["--classifier", "svm"], "svm is not a classifier: choose from knn"),
        (["--preprocessing", "DEP"], "DEP is not a preprocessing for posts.csv"),
        (["--folds", "2"], "3 to 20"),
        (["--folds", "16"], "too few for 16 folds"),
    ],
)
def test_a_bad_option_is_refused(upstander, posts, flags, told):
    result = upstander("density", posts, *flags)
    assert (result.code, told in result.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("text\nhello\nthere\n", "posts.csv has 0 different messages labelled harmful"),
        (
            sheet([(case, "!" * at + "?", flag) for at, (case, _, flag) in enumerate(planted())]),
            "hardly any words",
        ),
    ],
    ids=["unlabelled", "wordless"],
)
def test_a_file_with_nothing_to_learn_is_refused(upstander, posts, text, told):
    posts.write_text(text)
    result = upstander("density", posts)
    assert (result.code, told in result.err) == (2, True)


def test_preprocess_prints_a_sentences_elements(upstander):
    assert upstander("preprocess", "Đồ ngốc!", "--json").records == [
        {"preprocessing": "TOK", "elements": ["đồ", "ngốc"]}
    ]
