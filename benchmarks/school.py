"""Figures on model-written school messages, each scored alone: flags, cues and false alarms."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.conversations import alone
from benchmarks.ngram_baseline import fit_messages
from engine.assessments import CUES, MessageScore
from engine.lab.data.school import SchoolLine, school_lines
from engine.lab.evaluation.metrics import Estimate, auc, estimate, rate
from engine.models.base import ABUSE, CUE_OUTPUTS
from engine.scoring.pipeline import assess
from engine.text import LANGUAGES

_LIKE_HATECHECK = ("identity_attack", "identity", "negation", "defending")


def score_alone(texts: Sequence[str], model: str) -> list[MessageScore]:
    """Score each text as a thread of its own."""
    return alone(texts, lambda threads: list(assess(threads, model=model)))


def message_figures(model: str) -> dict[str, Estimate]:
    """Return a model's figures on the held-out school lines, each scored alone."""
    lines = school_lines().test
    return _figures(lines, score_alone([line.example.text for line in lines], model))


def baseline_figures() -> dict[str, Estimate]:
    """One n-gram model per language, trained on the school examples, with every threshold at one half."""
    split = school_lines()
    lines, scores = [], []
    for language in LANGUAGES:
        train, test = (
            [one for one in part if one.example.language == language] for part in (split.train, split.test)
        )
        score = fit_messages([one.example for one in train], (ABUSE, *CUE_OUTPUTS.values()))
        chances = score([one.example.text for one in test])
        lines += test
        scores += [
            MessageScore(
                id="m1",
                abuse=abuse,
                flagged=abuse >= 0.5,
                cues=tuple(cue for cue in CUES if chances[CUE_OUTPUTS[cue]][row] >= 0.5),
            )
            for row, abuse in enumerate(chances[ABUSE])
        ]
    return _figures(lines, scores)


def independent_figures(model: str, rows: Sequence[Mapping[str, Any]]) -> dict[str, Estimate]:
    """Return a model's figures on messages by another writer, each scored alone."""
    pairs = list(zip(rows, score_alone([row["text"] for row in rows], model), strict=True))
    harmless = [score for row, score in pairs if row["flag"] is False and not row["cue"]]
    return {
        "independent_caught": estimate(rate, [score.flagged for row, score in pairs if row["flag"]]),
        "independent_harmless_flagged": estimate(rate, [score.flagged for score in harmless]),
        "independent_cues_found": estimate(
            rate, [row["cue"] in score.cues for row, score in pairs if row["cue"]]
        ),
        "independent_false_cues": estimate(rate, [bool(score.cues) for score in harmless]),
    }


def _figures(lines: Sequence[SchoolLine], scores: Sequence[MessageScore]) -> dict[str, Estimate]:
    pairs = list(zip(lines, scores, strict=True))
    harmless = [(line, score) for line, score in pairs if not any(line.example.targets.values())]
    figures = {"school_false_cues": estimate(rate, [bool(score.cues) for _, score in harmless])}
    for cue in CUES:
        found = [cue in (score.cues or ()) for line, score in pairs if line.kind == cue]
        figures[f"school_{cue}_found"] = estimate(rate, found)
    for name, languages in {"school": LANGUAGES, **{f"school_{one}": (one,) for one in LANGUAGES}}.items():
        own = [(line, bool(score.flagged)) for line, score in pairs if line.example.language in languages]
        for figure, wanted in (("caught", True), ("harmless_flagged", False)):
            flags = [flag for line, flag in own if line.example.targets.get(ABUSE) is wanted]
            figures[f"{name}_{figure}"] = estimate(rate, flags)
        figures[f"{name}_identity_flagged"] = estimate(
            rate, [flag for line, flag in own if line.kind == "identity"]
        )
    hate = [
        (line.kind == "identity_attack", score.abuse or 0)
        for line, score in pairs
        if line.kind in _LIKE_HATECHECK
    ]
    return figures | {"school_hate_against_look_alikes_auc": estimate(auc, *zip(*hate, strict=True))}
