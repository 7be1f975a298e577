import pytest

from engine.assessments import LABELS
from engine.lab.evaluation.label_mapping import match_labels
from engine.threads import SEVERITIES


@pytest.mark.parametrize(
    ("theirs", "exclusive", "columns"),
    [
        (LABELS, False, [0]),
        (("Non-Toxic", "TOXIC"), True, [1]),
        (("hate speech", "offensive language", "neither"), True, [0, 1]),
        (("NOT_HATE", "HATE"), True, [1]),
        (("1", "0"), True, [0]),
        (("score",), False, [0]),
        (("0",), True, []),
        (("LABEL_0", "LABEL_1"), True, None),
        (("negative", "neutral", "positive"), True, None),
    ],
)
def test_only_plain_names_are_taken_for_abuse(theirs, exclusive, columns):
    found = match_labels(theirs, ["abuse"], theirs_exclusive=exclusive, ours_exclusive=False)
    assert (found and found["abuse"]) == columns


@pytest.mark.parametrize(
    ("theirs", "ours", "columns"),
    [
        (("3", "0", "2"), SEVERITIES, {"none": [1], "slight": [], "medium": [2], "serious": [0]}),
        (("0", "1"), SEVERITIES, None),
        (("neutral", "toxic"), SEVERITIES, None),
        (("normal", "Hate"), ("clean", "hate", "offensive"), {"clean": [0], "hate": [1], "offensive": []}),
        (("LABEL_0", "cruel"), ("cruel", "kind"), {"cruel": [1]}),
        (("cruel", "kind", "sad"), ("cruel", "kind"), None),
    ],
)
def test_classes_are_matched_by_name_and_one_may_take_the_rest(theirs, ours, columns):
    assert match_labels(theirs, ours, theirs_exclusive=True, ours_exclusive=True) == columns
