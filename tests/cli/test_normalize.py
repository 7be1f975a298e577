import pytest

from tests.spelling_pairs import pairs, table

LINES = ["hnay ko đi học đc", "", "I told u\u2028so", "  ko sao đâu "]
READ = "hôm nay không đi học được\n\nI told u\u2028so\n  không sao đâu \n"


@pytest.fixture
def write(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "in.txt").write_bytes(text.encode(encoding))
        return tmp_path / "in.txt"

    return written


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_one_line_comes_out_for_each_line_in(upstander, write, ending, encoding):
    assert upstander("normalize", write(ending.join(LINES), encoding)).out == READ
    assert upstander("normalize", write(ending.join([*LINES, ""]), encoding)).out == READ


def test_an_empty_file_gives_nothing(upstander, write):
    result = upstander("normalize", write(""))
    assert (result.code, result.out) == (0, "")


def test_json_has_offsets_into_the_original(upstander, write):
    assert upstander("normalize", write("😂 ko đc đâu"), "--json", "--keep", "đc").records == [
        {
            "original": "😂 ko đc đâu",
            "text": "😂 không đc đâu",
            "changes": [{"start": 2, "end": 4, "standard": "không"}],
        }
    ]


def test_a_normaliser_is_trained_used_and_measured(upstander, write, tmp_path):
    file = write(table([[*row, row[1]] for row in pairs()], ["original", "rater1", "rater2"]))
    trained = upstander("train", "most-frequent", file, "--out", tmp_path / "m")
    assert trained.out.startswith("most-frequent@")
    assert "kappa of rater1 and rater2: 1.000" in trained.err
    assert upstander("agreement", file, "--json").records[0]["kappa"]["value"] == 1
    figures = upstander("normalize", file, "--measure", "--model", tmp_path / "m", "--json").records
    assert {one["figure"]: one["value"] for one in figures}["correct_words_changed"] == 0
    assert upstander("normalize", write("ko đc đâu"), "--model", tmp_path / "m").out == "không đc đâu\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["normalize", "missing.txt"], "missing.txt does not exist"),
        (["normalize", "FILE", "--model", "svm"], "svm is no normaliser"),
        (["normalize", "FILE", "--model", "s2s"], "upstander train s2s"),
        (["score", "FILE", "--model", "vi-context"], "it is for `upstander normalize`"),
        (["agreement", "FILE"], "has one rater"),
        (["train", "s2s", "--out", "unused"], "Give either files of pairs"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(upstander, tmp_path, arguments, cause):
    file = tmp_path / "pairs.csv"
    file.write_text(table(pairs(3), ["text", "normalized"]), encoding="utf-8")
    result = upstander(*(file if one == "FILE" else one for one in arguments))
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
