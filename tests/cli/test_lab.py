import csv
import json

import pytest

from engine.lab.data.dataset import dataset_of
from engine.lab.training import train
from engine.models.registry import MODELS
from engine.scoring.priority import POLICY
from engine.workspace.models import own_folder
from tests.builders import make_thread
from tests.cases import thread_file
from tests.tiny_models import CRUEL, KIND, separable_threads


@pytest.fixture
def graded(tmp_path):
    (file := tmp_path / "graded.jsonl").write_bytes(thread_file(*separable_threads(40)))
    return file


@pytest.fixture
def sheet(tmp_path):
    rows = [
        f"{kind}，{other},{'=cruel' if other in CRUEL else 'kind'},{int(other in CRUEL)},{int(kind == KIND[0])}"
        for kind in KIND
        for other in (*CRUEL, *KIND[1:])
    ]
    (file := tmp_path / "rows.csv").write_text("\n".join(["text,tone,rude,weather", *rows]), encoding="utf-8")
    return file


def card_in(folder):
    return json.loads((folder / "card.json").read_text(encoding="utf-8"))


def test_rivals_share_one_split_and_a_label_never_predicted_is_called_out(upstander, graded):
    result = upstander("compare", graded, "--train", "majority", "--train", "svm", "--seed", 2, "--json")
    majority, svm = result.records
    assert [one["figures"]["accuracy"]["value"] for one in (majority, svm)] == [0.5, 1]
    assert majority["figures"]["f1_overall"]["value"] == pytest.approx(1 / 3, abs=1e-3)
    assert (svm["against_first"]["gained"], svm["figures"]["accuracy"]["count"]) == (4, 8)
    assert f"majority (quick) never predicts {majority['never_predicted'][0]}." in result.err
    assert (svm["seed"], svm["training_seed"], "torch" in svm["versions"]) == (2, 2, True)


def test_testing_on_training_data_is_warned_of(upstander, tmp_path):
    threads = [
        make_thread(
            f"第{n}天，{CRUEL[0] if n % 2 else KIND[0]}", id=f"t{n}", severity="serious" if n % 2 else "none"
        )
        for n in range(20)
    ]
    (file := tmp_path / "days.jsonl").write_bytes(thread_file(*threads))
    assert upstander("train", "svm", file, "--out", tmp_path / "own", "--hold-out").code == 0
    for command in ("compare", "evaluate"):
        assert (
            "tuned on 16 of the 20 test threads" in upstander(command, file, "--model", tmp_path / "own").err
        )
    fair = upstander("compare", file, "--model", tmp_path / "own", "--held-out", "--json")
    assert fair.records[0]["seen"] == 0 and "tuned on" not in fair.err


@pytest.mark.parametrize(
    ("labels", "outputs"), [(["tone"], ["=cruel", "kind"]), (["rude", "weather"], ["rude", "weather"])]
)
def test_messages_are_trained_on_compared_and_exported(upstander, sheet, tmp_path, labels, outputs):
    flags = [part for label in labels for part in ("--label", label)]
    assert upstander("train", "svm", sheet, *flags, "--out", tmp_path / "own", "--hold-out").code == 0
    card = card_in(tmp_path / "own")
    assert (card["outputs"], card["severity_languages"]) == (outputs, [])
    export = tmp_path / "figures.csv"
    shown = upstander("compare", sheet, *flags, "--model", tmp_path / "own", "--held-out", "--out", export)
    assert "ROC AUC" in shown.out
    rows = csv.DictReader(export.read_text(encoding="utf-8-sig").splitlines())
    aucs = {row["of"]: float(row["value"]) for row in rows if row["figure"] == "auc"}
    assert aucs == {label.replace("=", "'="): 1 for label in outputs}


def test_threads_that_one_model_can_t_read_are_left_out_for_all(upstander, tmp_path):
    english = make_thread("you are such a loser", "nobody wants you here", id="en", severity="serious")
    (file := tmp_path / "mixed.jsonl").write_bytes(thread_file(english, *separable_threads(4)))
    result = upstander("compare", file, "--model", "svm", "--json")
    assert result.records[0]["figures"]["accuracy"]["count"] == 4
    assert "svm (which reads zh) can't assess them: 1." in result.err


def test_a_model_of_the_workspace_is_found_by_its_name(upstander, graded):
    label = upstander("train", "svm", graded, "--out", own_folder("mine")).out.strip()
    for command in ("score", "evaluate"):
        assert (
            upstander(command, graded, "--model", "mine", "--json").records[0]["model"] == f"{label}.{POLICY}"
        )
        assert "nor one of mine, hsan-encoder" in upstander(command, graded, "--model", "mien").err


def test_a_model_that_stops_reading_early_says_so(upstander, graded, tmp_path):
    """Each thread has eight messages of two sentences, so the eleventh sentence is in the sixth."""
    flags = ["--preset", "quick", "--setting", "sentences=10", "--setting", "epochs=1"]
    upstander("train", "textcnn", graded, "--out", tmp_path / "own", *flags)
    reason = upstander("score", graded, "--model", tmp_path / "own", "--json").records[0]["reasons"][-1]
    assert (reason["code"], reason["params"]) == ("cut_short", {"count": 3})
    compared = upstander("compare", graded, "--model", tmp_path / "own", "--model", "svm").err
    assert "own stopped reading before the end of 40 of the 40 threads" in compared


def test_a_model_with_a_cap_for_the_content_says_that_it_cut_the_first_message(upstander, graded, tmp_path):
    """It reads one of the first message's two sentences, and eleven of the comments': the twelfth is in the seventh."""
    settings = ["sentences=12", "content_sentences=1", "epochs=1"]
    flags = ["--preset", "quick", *(word for one in settings for word in ("--setting", one))]
    upstander("train", "textcnn", graded, "--out", tmp_path / "own", *flags)
    record = upstander("score", graded, "--model", tmp_path / "own", "--json").records[0]
    ids, reason = [message["id"] for message in record["messages"]], record["reasons"][-1]
    assert (reason["code"], reason["params"], reason["message_ids"]) == ("cut_short", {"count": 3}, ids[:1])
    compared = upstander("compare", graded, "--model", tmp_path / "own", "--json").records[0]
    assert compared["unread"][0]["messages"] == [ids[0], *ids[6:]]
    assert "svm stopped" not in compared


def test_a_stopped_search_goes_on_from_its_next_trial_and_keeps_the_best(tmp_path):
    run = train.Run(name="svm", out=tmp_path / "own", changes={"kernel": "rbf", "cost": 0.5}, search=3)
    data, begun = dataset_of(separable_threads()), []

    def watch(name, share, curves):
        begun.append(name)
        if len(begun) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train.train_model(run, data, watch=watch)
    training = train.train_model(run, data, watch=watch).training
    assert len(begun) == 4 and begun[1] == begun[2] and len(set(begun)) == 3
    best = max(training["search"], key=lambda trial: trial["validation_f1_overall"])
    assert training["settings"].items() >= {"kernel": "rbf", "cost": 0.5, "gamma": best["gamma"]}.items()


def test_compare_alone_prints_the_leaderboard_best_first_and_ranks_no_model_on_one_split(upstander):
    records = upstander("compare", "--json").records
    ranked = [record for record in records if record["folds"] > 1]
    scores = [record["figures"]["four_level_f1_overall"]["value"] for record in ranked]
    assert records[: len(ranked)] == ranked and scores == sorted(scores, reverse=True)
    for record, score in zip(ranked, scores, strict=True):
        by_seed = record["by_seed"]["four_level_f1_overall"]
        assert sum(by_seed) / record["seeds"] == pytest.approx(score, abs=1e-4)
    assert "can't be ranked" in upstander("compare").err
    assert {"hsan", "majority"} <= {record["model"] for record in records} <= set(MODELS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train svm {graded} --out {new} --setting cost=-1", "cost can't be -1"),
        ("train svm {graded} --out {new} --setting cost", "NAME=VALUE"),
        ("train majority {graded} --out {new} --search 3", "no settings left to search"),
        ("train hsan {sheet} --label tone --out {new}", "learns only from labelled threads"),
        ("train svm {one_class} --out {new}", "has 12 labelled “none”."),
        ("train svm --cases --out {new}", "No case has been rated"),
        ("train svm --data {new} --dataset cold --out {new}", "train.csv is missing"),
        ("compare {sheet} --label tone --model svm", "the model gives thread severity"),
        ("compare {sheet} --label tone", "train one first"),
        ("compare {graded} --model svm --out {new}.docx", ".json, .csv, .tex, .svg or .pdf"),
        ("compare --model svm", "Give either"),
        ("adapt {sheet}", "Adapting needs 8 threads"),
        ("inbox-model svm", "not one of the workspace's own models"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_and_writes_nothing(
    upstander, graded, sheet, tmp_path, arguments, cause
):
    (one_class := tmp_path / "calm.jsonl").write_bytes(thread_file(*separable_threads()[::2]))
    paths = {"graded": graded, "sheet": sheet, "one_class": one_class, "new": tmp_path / "new"}
    result = upstander(*(argument.format(**paths) for argument in arguments.split()))
    assert result.code == 2
    assert cause in result.err.splitlines()[-1]
    assert not paths["new"].exists()
