"""`upstander compare` with a researcher's own classifier, predictions, columns and seeds."""

import csv
import json
import shutil
from dataclasses import replace
from statistics import mean, stdev
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader
from sklearn import metrics

from engine.models.card import read_card, write_card
from engine.models.registry import folder_of
from engine.workspace.models import own_folder
from tests.builders import make_thread
from tests.cases import thread_file
from tests.models.tiny_encoders import library_logits, write_classifier
from tests.tiny_models import CRUEL, KIND, separable_threads

TEXTS = [*KIND, *CRUEL, CRUEL[0] * 9, KIND[0] + KIND[1]]
TRUTH = [int(text.startswith(tuple(CRUEL))) for text in TEXTS]
SCORES = [0.1, 0.2, 0.6, 0.3, 0.1, 0.45, 0.9, 0.4, 0.8, 0.7, 0.35, 0.2]


def written(file, *rows):
    file.write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
    return file


@pytest.fixture
def sheet(tmp_path):
    rows = ([f"r{at}", *row, "AB"[at % 2]] for at, row in enumerate(zip(TEXTS, TRUTH, strict=True)))
    return written(tmp_path / "rows.csv", ["id", "text", "abusive", "school"], *rows)


@pytest.fixture
def scores(tmp_path):
    rows = [[f"r{at}", score] for at, score in enumerate(SCORES)]
    return written(tmp_path / "mine_1.csv", ["id", "score"], *reversed(rows))


@pytest.fixture
def graded(tmp_path):
    (file := tmp_path / "graded.jsonl").write_bytes(thread_file(*separable_threads(4)))
    return file


@pytest.mark.parametrize("flags", [[], ["--label", "abusive"]])
def test_predictions_alone_are_the_only_row_joined_by_id_and_sliced_by_a_column(
    upstander, sheet, scores, flags
):
    (record,) = upstander(
        "compare", sheet, *flags, "--predictions", scores, "--slice", "school", "--json"
    ).records
    predicted, abuse = [score >= 0.5 for score in SCORES], record["labels"]["abuse"]
    assert abuse["f1"]["value"] == pytest.approx(metrics.f1_score(TRUTH, predicted), abs=1e-4)
    assert abuse["auc"]["value"] == pytest.approx(metrics.roc_auc_score(TRUTH, SCORES), abs=1e-4)
    schools = {one["name"]: one["accuracy"] for one in record["slices"] if one["by"] == "school"}
    assert schools == pytest.approx({"A": 4 / 6, "B": 5 / 6}, abs=1e-4)


@pytest.mark.parametrize("heading", ["label", "prediction"])
def test_probabilities_under_a_label_s_heading_are_scores(upstander, sheet, tmp_path, heading):
    file = written(
        tmp_path / "mine.csv", ["id", heading], *([f"r{at}", one] for at, one in enumerate(SCORES))
    )
    (record,) = upstander("compare", sheet, "--predictions", file, "--json").records
    auc = metrics.roc_auc_score(TRUTH, SCORES)
    assert record["labels"]["abuse"]["auc"]["value"] == pytest.approx(auc, abs=1e-4)


def test_named_labels_get_no_auc_and_a_missing_row_is_left_out_and_named(upstander, sheet, tmp_path):
    rows = ([f"r{at}", ["fine", "mean"][flag]] for at, flag in list(enumerate(TRUTH))[1:])
    file = written(tmp_path / "named.csv", ["id", "prediction"], *rows)
    assert "say which is which (--map" in upstander("compare", sheet, "--predictions", file).err
    result = upstander("compare", sheet, "--predictions", file, "--map", "mean=abuse", "--json")
    (record,) = result.records
    assert (record["figures"]["accuracy"]["value"], record["figures"]["accuracy"]["count"]) == (1, 11)
    assert record["labels"]["abuse"]["auc"] is record["calibration_error"] is None
    assert [(one["id"][-2:], one["why"]) for one in record["unread"]] == [("r0", "no_answer")]
    assert "named.csv has no prediction for them: 1." in result.err


def test_a_pipeline_s_confidence_is_not_taken_for_a_score_of_abuse(upstander, sheet, tmp_path):
    rows = ([f"r{at}", ["neutral", "toxic"][flag], 0.99 - 0.1 * flag] for at, flag in enumerate(TRUTH))
    file = written(tmp_path / "pipeline.csv", ["id", "label", "score"], *rows)
    (record,) = upstander("compare", sheet, "--predictions", file, "--json").records
    assert (record["figures"]["accuracy"]["value"], record["labels"]["abuse"]["auc"]) == (1, None)


def test_the_ids_and_columns_of_predictions_choose_grades_bullying_or_messages(upstander, graded, tmp_path):
    def compared(*rows):
        file = written(tmp_path / "mine.csv", *rows)
        (record,) = upstander("compare", graded, "--predictions", file, "--json").records
        return record["task"], list(record["labels"])[-1], record["figures"]["accuracy"]["value"]

    grades = ([f"t0-{at}", 1 - own, own] for at, own in enumerate([0.2, 0.9, 0.6, 0.7]))
    assert compared(["id", "none", "serious"], *grades) == ("threads", "serious", 0.75)
    assert compared(["id", "score"], ["t0-0", 0.1], ["t0-1", 0.4]) == ("threads", "bullying", 0.5)
    assert compared(["thread", "id", "score"], ["t0-0", "m2", 0], ["t0-1", "m2", 1]) == (
        "messages",
        "abuse",
        1,
    )


def test_a_classifier_s_folder_is_compared_once_its_labels_are_mapped(upstander, sheet, tmp_path):
    folder = write_classifier(tmp_path / "hers", ["LABEL_0", "LABEL_1"])
    assert "(--map LABEL_1=abuse)" in upstander("compare", sheet, "--model", folder).err
    result = upstander("compare", sheet, "--model", folder, "--map", "LABEL_1=toxic", "--json")
    (record,), expected = result.records, library_logits(folder, TEXTS).softmax(1)[:, 1]
    assert record["labels"]["abuse"]["auc"]["value"] == pytest.approx(
        metrics.roc_auc_score(TRUTH, expected), abs=1e-4
    )
    assert record["label_map"] == {"abuse": ["LABEL_1"]}
    assert "stopped reading before the end of 1 of the 12 messages" in result.err and "/r10." in result.err


def test_a_classifier_of_messages_meets_a_grader_on_bullying_or_not(upstander, graded, tmp_path):
    folder = write_classifier(
        tmp_path / "hers", ["insult", "toxic"], problem_type="multi_label_classification"
    )
    assert upstander("compare", graded, "--model", folder, "--json").records[0]["task"] == "messages"
    ours, hers = upstander("compare", graded, "--model", "svm", "--model", folder, "--json").records
    assert list(ours["labels"]) == list(hers["labels"]) == ["not bullying", "bullying"]
    texts = ([one.text for one in thread.messages] for thread in separable_threads(4))
    worst = [float(library_logits(folder, own)[:, 1].max()) for own in texts]
    assert hers["labels"]["bullying"]["auc"]["value"] == metrics.roc_auc_score([0, 1, 0, 1], worst)


def test_a_classifier_of_severities_names_the_messages_past_its_length(upstander, tmp_path):
    thread = make_thread(*[KIND[0]] * 7, severity="none")
    (file := tmp_path / "one.jsonl").write_bytes(thread_file(thread))
    folder = write_classifier(tmp_path / "hers", ["none", "slight", "medium", "serious"])
    (record,) = upstander("compare", file, "--model", folder, "--json").records
    assert record["unread"] == [{"id": "t1", "why": "cut_short", "messages": ["m6", "m7"]}]


def test_several_seeds_share_one_split_and_give_a_mean_and_a_spread(upstander, tmp_path):
    threads = separable_threads(20)
    noisy = [replace(one, severity="serious" if at % 3 else "none") for at, one in enumerate(threads)]
    lines = thread_file(*noisy).decode().splitlines()
    records = (json.dumps(json.loads(line) | {"year": 7 + at % 2}) for at, line in enumerate(lines))
    (file := tmp_path / "years.jsonl").write_text("\n".join(records))
    flags = ["--train", "random-forest", "--seed", 3, "--slice", "year", "--json"]
    (once,), (thrice,) = (upstander("compare", file, *flags, "--seeds", count).records for count in (1, 3))
    spread = thrice["over_seeds"]["f1_overall"]
    assert thrice["seeds"] == [3, 4, 5] and spread["values"][0] == once["figures"]["f1_overall"]["value"]
    assert [spread["mean"], spread["sd"]] == pytest.approx(
        [mean(spread["values"]), stdev(spread["values"])], abs=1e-3
    )
    assert {one["name"] for one in thrice["slices"] if one["by"] == "year"} <= {"7", "8"}
    assert sum(one["f1_overall"]["count"] for one in thrice["slices"] if one["by"] == "year") == 4


def test_every_export_names_an_adapted_model_and_what_was_not_read(upstander, tmp_path):
    folder = shutil.copytree(folder_of("svm"), own_folder("ours_2"))
    write_card(replace(read_card(folder), training={"adapted_from": "svm@abc"}), folder)
    english = make_thread("you are such a loser", "nobody wants you here", id="<b>en", severity="serious")
    (file := tmp_path / "mixed.jsonl").write_bytes(thread_file(english, *separable_threads(4)))
    out = {suffix: tmp_path / f"result.{suffix}" for suffix in ("csv", "tex", "svg", "pdf")}
    flags = (part for one in out.values() for part in ("--out", one))
    assert upstander("compare", file, "--model", "ours_2", "--model", "svm", *flags).code == 0
    rows = list(csv.DictReader(out["csv"].read_text(encoding="utf-8-sig").splitlines()))
    unread = [(row["of"], row["adapted_from"]) for row in rows if row["figure"] == "unread_not_assessed"]
    assert unread == [("<b>en", "svm@abc"), ("<b>en", "")]
    assert r"ours\_2 (adapted from svm) & " in out["tex"].read_text(encoding="utf-8")
    drawn = (
        "\n".join(ElementTree.parse(out["svg"]).getroot().itertext()),
        PdfReader(out["pdf"]).pages[0].extract_text(),
    )
    for text in drawn:
        assert "Not read in full by ours_2 (adapted from svm) (not assessed): threads <b>en." in text
        assert "F1 for each label" in text


@pytest.mark.parametrize(
    ("rows", "flags", "cause"),
    [
        ([["name", "score"], ["r1", 1]], [], "must be a sheet with a column `id`"),
        ([["id", "score"], ["r1", 1.5]], [], "“1.5” in row 2"),
        ([["id", "note"], ["r1", "hm"]], [], "has no `score`, no `prediction`"),
        ([["id", "score"], ["x", 1]], [], "No `id` in mine.csv names"),
        ([["id", "score"], ["r1", 1], ["r1", 0]], [], "several rows for"),
        ([["id", "score"], ["r1", 1]], ["--map", "score"], "THEIRS=OURS"),
        ([["id", "score"], ["r1", 1]], ["--map", "rude=abuse"], "rude can't be mapped"),
        ([["id", "score"], ["r1", 1]], ["--map", "score=sad"], "Nothing can be mapped to sad"),
        ([["id", "score"], ["r1", 1]], ["--slice", "year"], "has no column “year”"),
        ([["id", "score"], ["r1", 1]], ["--seeds", 3], "need a model to train"),
        ([["id", "score"], ["r1", 1]], ["--model", "toxic-bert"], "has the form owner/name"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(upstander, sheet, tmp_path, rows, flags, cause):
    result = upstander("compare", sheet, "--predictions", written(tmp_path / "mine.csv", *rows), *flags)
    assert result.code == 2 and cause in result.err.splitlines()[-1]
