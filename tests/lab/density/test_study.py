import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from engine.errors import InputError
from engine.lab.density.grid import Cache, StudyGrid, Trial
from engine.lab.density.results import findings_of
from engine.lab.density.sample import court_dataset, sample_of
from engine.lab.density.study import Options, plan
from tests.labelled_messages import dataset, planted


def test_a_case_stays_in_one_fold_and_a_repeated_message_counts_once():
    rows = planted()
    sample = sample_of(dataset([*rows, ("elsewhere", rows[0][1].upper(), True), ("elsewhere", " ", False)]))
    assert sample.texts == [text for _, text, _ in rows]
    assert sample.notes == ["Repeated or empty messages, which are left out: 2."]
    assert all(len(set(sample.folds[start : start + 4])) == 1 for start in range(0, 60, 4))
    assert set(sample.folds) == {0, 1, 2, 3, 4}


def test_too_few_cases_are_refused_unless_they_may_be_split():
    two_cases = dataset(
        [(f"chat {number % 2}", text, flag) for number, (_, text, flag) in enumerate(planted())]
    )
    with pytest.raises(InputError, match=r"posts\.csv .* 2 cases, too few for 5 folds"):
        sample_of(two_cases)
    assert "too high" in sample_of(two_cases, by_case=False).notes[0]


def test_a_large_file_is_sampled_with_a_note(monkeypatch):
    monkeypatch.setattr("engine.lab.density.sample.MOST_MESSAGES", 50)
    sample = sample_of(dataset(planted()))
    assert (len(sample.texts), sample.notes) == (50, ["The study uses a random 50 of the 60 messages."])


def grid_with(sample, mistakes):
    """Densities of 0.1, 0.2 and so on, with so many wrong answers under each preprocessing."""
    trials = [
        Trial(
            preprocessing=name,
            distinct=10 * number,
            total=100,
            predicted={"knn": sample.harmful ^ (np.arange(60) * 7 % 60 < wrong), "tree": np.zeros(60, bool)},
            seconds={"knn": 0, "tree": 0},
            indicative_patterns=[],
        )
        for number, (name, wrong) in enumerate(mistakes.items(), 1)
    ]
    return StudyGrid(sample, "a parser", trials, 0)


def test_the_findings_agree_with_the_reference_libraries():
    grid = grid_with(sample_of(dataset(planted())), {"POS": 25, "TOK": 4, "LEM": 3})
    findings, truth = findings_of(grid), grid.sample.harmful
    cells = [cell for cell in findings.cells if cell.classifier == "knn"]
    for cell, trial in zip(cells, grid.trials, strict=True):
        expected = precision_recall_fscore_support(truth, trial.predicted["knn"], average="macro")[:3]
        assert (cell.precision, cell.recall, cell.f1.value) == pytest.approx(expected, abs=1e-4)
    assert [cell.accuracy for cell in cells] == pytest.approx([35 / 60, 56 / 60, 57 / 60], abs=1e-4)
    knn, tree = findings.correlations
    r = np.corrcoef([0.1, 0.2, 0.3], [cell.f1.value for cell in cells])[0, 1]
    # With three points, the two-sided p has this closed form.
    assert (knn.r, knn.p) == pytest.approx((r, 2 * np.arccos(r) / np.pi), abs=1e-3)
    assert (tree.r, findings.majority_f1) == (None, 0.4)
    assert findings.advice.startswith("Use LEM")
    assert findings.advice.endswith("Not clearly worse: TOK.")


def test_nothing_is_recommended_at_chance():
    findings = findings_of(grid_with(sample_of(dataset(planted())), {"POS": 30, "TOK": 28}))
    assert findings.advice.startswith("No preprocessing can be recommended")


def test_text_is_parsed_once_even_after_the_first_cache_is_gone(tmp_path):
    study, calls = plan(dataset(planted()), Options(classifiers=["knn"])), []
    parse = study.pipeline.parse
    study = replace(
        study, pipeline=replace(study.pipeline, parse=lambda texts: calls.append(1) or parse(texts))
    )
    first = study.run(Cache(tmp_path / "first"), lambda *_: None)
    assert study.run(Cache(tmp_path / "second", [tmp_path / "first"]), lambda *_: None) == first
    other = replace(study, classifiers=["tree"]).run(Cache(tmp_path / "second"), lambda *_: None)
    assert (len(calls), other.cells[0].f1.value) == (1, 1)

    for file in (tmp_path / "second").iterdir():
        file.write_bytes(file.read_bytes()[:20])
    assert study.run(Cache(tmp_path / "second"), lambda *_: None).cells[0].f1 == first.cells[0].f1


def test_the_court_set_keeps_its_cases_and_can_leave_out_other_posts(tmp_path):
    folder = tmp_path / "ja-court" / "experimentdata"
    folder.mkdir(parents=True)
    for name, texts in (("train_0", ["あ", "い"]), ("test_0", ["う", "え"])):
        columns = {"caseID": ["negative", 7], "text": texts, "result": [False, name == "train_0"]}
        (folder / f"{name}.json").write_text(json.dumps(columns))
    assert len({item.group for item in court_dataset(tmp_path).items}) == 3
    items = court_dataset(tmp_path / "ja-court", court_only=True).items
    assert [(item.group, bool(item.labels)) for item in items] == [("7", True), ("7", False)]
