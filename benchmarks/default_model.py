"""The default model beside the n-gram baseline, on the test parts that its training never sees."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

import numpy as np
import regex
from sklearn.model_selection import StratifiedKFold

from benchmarks import ngram_baseline, school
from benchmarks.deletion import deletion_figures
from benchmarks.results import publish
from engine.assessments import LABELS
from engine.lab.data.augmentation import homophone
from engine.lab.data.dataset import thread_folds
from engine.lab.data.recipes import Mixture, load_recipe
from engine.lab.evaluation.metrics import Estimate, auc, estimate, f1_macro, f1_overall, rate, thread_figures
from engine.lab.training.loop import TrainingLoop
from engine.models.base import ABUSE, Corpus, Example
from engine.models.hsan.activations import softmax
from engine.models.hsan.plans import PLANS
from engine.models.hsan.summary_grader import fit_summary_grader
from engine.models.hsan.train import graded_threads, score_out_of_fold
from engine.models.registry import DEFAULT_MODEL
from engine.scoring.pipeline import assess, model_version, open_model
from engine.scoring.priority import likeliest
from engine.text import fold
from engine.threads import SEVERITIES

Figures = dict[str, Estimate]


def main() -> None:
    """Evaluate the default model, or the one that is named, on the held-out data."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--behaviour", type=Path, help="messages.jsonl by another writer: text, flag and cue")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    mixture, model = load_recipe(DEFAULT_MODEL, options.data), options.model

    ours, baseline = sccd_figures(mixture, model)
    for name in ("cold", "vihsd", "ja-court", "jigsaw"):
        own, theirs = set_figures(mixture, name, model, options.data)
        ours, baseline = ours | own, baseline | theirs
    ours |= school.message_figures(model)
    baseline |= school.baseline_figures()
    if options.behaviour:
        rows = [json.loads(line) for line in options.behaviour.read_text(encoding="utf-8").splitlines()]
        ours |= school.independent_figures(model, rows)
    tables = {"model": ours, "ngrams": baseline}
    records = {who: {name: asdict(figure) for name, figure in own.items()} for who, own in tables.items()}
    publish("default_model", {"version": model_version(model)} | records)


def sccd_figures(mixture: Mixture, model: str) -> tuple[Figures, Figures]:
    """Measure comments on the threads that the word level never trained on, and grades by cross-validation."""
    corpus, held_out = mixture.corpus, mixture.corpus.validation
    measured = thread_figures(held_out, list(assess(held_out, model=model, detail="attention")))
    ours = {name: measured[name] for name in ("message_auc", "sentence_attention_auc")}
    ours |= deletion_figures([(model, held_out[:60])]) | grader_figures(corpus, model)
    folds = thread_folds([*corpus.train, *held_out])
    results = [
        result
        for fold in folds
        for result in ngram_baseline.grade_threads([*fold.train, *fold.validation], fold.test)
    ]
    baseline = thread_figures([thread for fold in folds for thread in fold.test], results)
    return tuple({f"sccd_{name}": figure for name, figure in own.items()} for own in (ours, baseline))


def grader_figures(corpus: Corpus, model: str) -> Figures:
    """Refit the crowd grader in five folds of the very threads and scores from which the shipped one learns."""
    hierarchy = open_model(model).model
    threads = score_out_of_fold(corpus, TrainingLoop(), PLANS["full"])
    threads += graded_threads(hierarchy.scorer, corpus.validation)
    truth = np.array([thread.severity for thread in threads])
    predicted = np.zeros_like(truth)
    for rest, test in StratifiedKFold(5, shuffle=True, random_state=0).split(truth, truth):
        grader = fit_summary_grader([threads[at] for at in rest], hierarchy.crowd_context)
        rows = softmax(grader.read([threads[at].messages for at in test])[0]).tolist()
        predicted[test] = [
            SEVERITIES.index(likeliest(dict(zip(SEVERITIES, row, strict=True)))) for row in rows
        ]
    return {
        "four_level_f1_overall": estimate(f1_overall, truth, predicted),
        "bullying_or_not_macro_f1": estimate(f1_macro, truth > 0, predicted > 0),
        "bullying_graded_none": estimate(rate, predicted[truth > 0] == 0),
        "serious_graded_none": estimate(rate, predicted[truth == len(SEVERITIES) - 1] == 0),
    }


def set_figures(mixture: Mixture, name: str, model: str, data: Path) -> tuple[Figures, Figures]:
    """Return the model's and the n-gram baseline's figures on one set's test messages."""
    outputs = LABELS if name == "jigsaw" else (ABUSE,)
    test = mixture.test_messages[name]
    (train,) = (part.train for part in mixture.corpus.message_sets if part.name == name)

    def with_model(texts: Sequence[str]) -> ngram_baseline.Scores:
        scores = school.score_alone(texts, model)
        return {
            output: np.array(
                [(one.abuse if output == ABUSE else (one.labels or {}).get(output)) or 0 for one in scores]
            )
            for output in outputs
        }

    truth = np.array([[example.targets[output] for output in outputs] for example in test])
    tables = []
    for score in (with_model, ngram_baseline.fit_messages(train, outputs)):
        scores = np.stack(list(score([example.text for example in test]).values()), axis=1)
        figures = {f"{name}_auc": estimate(mean_auc, truth, scores)}
        if outputs == (ABUSE,) and score is with_model:
            figures[f"{name}_calibration_error"] = estimate(calibration_error, truth[:, 0], scores[:, 0])
        if name == "cold":
            rows, texts = with_homophones(test, data)
            figures["homophone_auc_lost"] = estimate(
                auc_lost, truth[rows, 0], scores[rows, 0], score(texts)[ABUSE]
            )
        tables.append(figures)
    return tables[0], tables[1]


def with_homophones(examples: Sequence[Example], data: Path) -> tuple[list[int], list[str]]:
    """The rows that hold a word from two public insult lists, with each of its characters replaced by sound."""
    lists = (data / "swsr/SexHateLex.txt", data / "lexicons/ldnoobw/zh")
    insults = {fold(word) for file in lists for word in file.read_text(encoding="utf-8-sig").split()}
    pattern, random = regex.compile(r"\L<insults>", insults=sorted(insults)), Random(0)
    texts = {
        row: pattern.sub(lambda word: "".join(homophone(one, random) for one in word[0]), text)
        for row, example in enumerate(examples)
        if pattern.search(text := fold(example.text))
    }
    return list(texts), list(texts.values())


def mean_auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """Return the mean of the columns' AUCs."""
    return float(np.mean([auc(*columns) for columns in zip(truth.T, scores.T, strict=True)]))


def auc_lost(truth: np.ndarray, plain: np.ndarray, disguised: np.ndarray) -> float:
    """Return how much AUC is lost when the texts are disguised."""
    return auc(truth, plain) - auc(truth, disguised)


def calibration_error(truth: np.ndarray, scores: np.ndarray) -> float:
    """The mean gap between the probability and the real rate, over ten equal bins."""
    return float(
        np.abs(np.bincount((scores * 10).astype(int).clip(max=9), scores - truth)).sum() / len(truth)
    )


if __name__ == "__main__":
    main()
