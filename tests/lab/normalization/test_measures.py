import json
import unicodedata

import numpy as np
import pytest
from sacrebleu import corpus_bleu
from sklearn.metrics import cohen_kappa_score

from engine.errors import InputError
from engine.lab.evaluation.metrics import cohen_kappa
from engine.lab.normalization.data import own_pairs, read_rated
from engine.lab.normalization.metrics import agreements, figures_by_length, normaliser_figures
from engine.models.vietnamese.baselines import MostFrequent
from engine.models.vietnamese.lexicon import Pair
from tests.spelling_pairs import pairs, table

ROWS = [["ko đi, đâu", "không đi, đâu"], ["mn ơi", "mọi người ơi"]]
RECORDS = [{"id": 1, "input": written, "output": standard} for written, standard in ROWS]


def test_the_figures_match_a_worked_example():
    model = MostFrequent({"ko": "không", "t": "tôi", "đâu": "đấu", "mn": "mọi người"})
    lines = [
        ("ko đi đâu dc nữa hết", "không đi đâu được nữa hết"),  # one of two changes right, two needed: F1 1/2
        ("t nói mn nghe rồi đó", "tao nói mọi người nghe rồi đó"),
        ("t nói mn nghe rồi đó", "tôi nói mọi người nghe rồi đó"),  # the better answer counts: F1 1
    ]
    figures = {
        name: one.value for name, one in normaliser_figures(model, [Pair.of(*one) for one in lines]).items()
    }
    bleu = corpus_bleu(
        ["không đi đấu dc nữa hết", lines[2][1]],
        [[lines[0][1], lines[1][1]], [None, lines[2][1]]],
        tokenize="none",
    )
    assert figures == pytest.approx(
        {
            "sentence_f1": 0.75,
            "bleu_4": bleu.score / 100,
            "word_errors_removed": 3 / 5,
            "correct_words_changed": 1 / 8,
        },
        abs=1e-4,
    )


def test_each_line_counts_in_the_band_of_its_length():
    right, missed = ("ko", "không"), ("dc", "được")
    lines = [(9, right), (10, missed), (24, right), (51, missed)]
    padded = [Pair.of(*(word + " đi" * (length - 1) for word in change)) for length, change in lines]
    bands = figures_by_length(MostFrequent({"ko": "không"}), padded)
    found = {name: (own["sentence_f1"].count, own["sentence_f1"].value) for name, own in bands.items()}
    assert found == {"Under 10": (1, 1), "10 to 24": (2, 0.5), "Over 50": (1, 0)}


def test_kappa_is_scikit_learns():
    first, second = np.random.default_rng(0).integers(3, size=(2, 200))
    second[:90] = first[:90]
    assert cohen_kappa(first, second) == pytest.approx(cohen_kappa_score(first, second))


def test_raters_agree_on_which_words_to_change_and_on_what_to():
    rows = [
        ["t ko đi học", "tôi không đi học", "tao không đi học"],
        ["v nha bạn ơi", "vậy nha bạn ơi", "v nha bạn ơi"],
        ["chỉ một ng", "chỉ một người", ""],
    ]
    (found,) = agreements(read_rated(table(rows, ["Original", "Rater 1", "Rater 2"]).encode(), "a.csv"))
    # Seven of eight words alike, against (3·2 + 5·6) / 64 by chance.
    assert found.kappa.value == pytest.approx((7 / 8 - 36 / 64) / (1 - 36 / 64), abs=1e-4)
    assert (found.raters, found.about, found.same.value) == (("Rater 1", "Rater 2"), "spelling", 0.5)


def test_raters_of_classes_are_compared_by_class_and_no_variety_has_no_kappa():
    rows = [
        ["một", "HATE", "hate"],
        ["hai", "CLEAN", "clean"],
        ["ba", "CLEAN", "hate"],
        ["bốn", "CLEAN", "clean"],
    ]
    headings = ["text", "label1", "label2"]
    (found,) = agreements(read_rated(table(rows, headings).encode(), "a.csv"))
    assert (found.about, found.kappa.value, found.same.value) == ("labels", 0.5, 0.75)
    assert agreements(read_rated(table(rows[1::2], headings).encode(), "a.csv"))[0].kappa is None


@pytest.mark.parametrize(
    "data",
    [
        table(ROWS).encode("utf-8-sig"),
        table(ROWS, [" Câu gốc", "Câu chuẩn "], "\t").encode("utf-16"),
        unicodedata.normalize("NFD", "Lớp 9A\n\n" + table(ROWS, separator=";")).encode(),
        table([[*row, 1] for row in ROWS], ["original", "normalized", "label"]).encode(),
        json.dumps(RECORDS).encode(),
        "\r\n".join(map(json.dumps, RECORDS)).encode(),
        json.dumps(
            [
                {"input": ["ko", "đi,", "đâu"], "output": ["không", "đi,", "đâu"]},
                {"input": ["mn", "ơi"], "output": ["mọi người", "ơi"]},
            ]
        ).encode(),
    ],
)
def test_pairs_are_the_same_however_the_file_was_saved(data):
    assert read_rated(data, "a").pairs() == [
        Pair(("ko", "đi,", "đâu"), ("không", "đi,", "đâu")),
        Pair(("mn", "ơi"), ("mọi người", "ơi")),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a column called original"),
        ("a,b\nko,không", "needs a column called original"),
        ("original,normalized\n", "no rows"),
        ("original,normalized\nko đi, nha,không đi, nha", "row 2"),
        ("text,label\nko đi,1", "no standard spellings"),
        ('[{"input": ', "not a JSON list"),
        ("[1, 2]", "not a JSON list"),
        ("original,normalized\nko đi,không đi", "needs 30 different lines"),
    ],
)
def test_a_file_that_cannot_be_learned_from_is_named_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause) as error:
        own_pairs([read_rated(text.encode(), "pairs.csv")])
    assert "pairs.csv" in str(error.value)


def test_two_raters_versions_of_a_line_stay_in_one_part():
    rows = [[written, standard, standard.replace("không", "hông")] for written, standard in pairs()]
    data = own_pairs([read_rated(table(rows, ["original", "rater1", "rater2"]).encode(), "a.csv")])
    tested = {pair.written for pair in data.tests["test lines"]}
    assert len(tested) == 12
    assert tested.isdisjoint(pair.written for pair in data.corpora[0].whole().train)


def test_perfect_lines_of_under_four_words_get_a_full_bleu():
    figures = normaliser_figures(
        MostFrequent({}), [Pair.of("xin chào", "xin chào"), Pair.of("đi học", "đi học")]
    )
    assert figures["bleu_4"].value == pytest.approx(1)
