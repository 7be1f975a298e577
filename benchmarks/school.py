"""Figures on model-written school messages and chats: flags, cues and false alarms."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.ngram_baseline import fit_messages
from engine.assessments import CUES, MessageScore
from engine.lab.data.school import SchoolLine, everyday_lines, school_lines
from engine.lab.evaluation.metrics import Estimate, auc, estimate, rate
from engine.models.base import ABUSE, CUE_OUTPUTS, Example
from engine.scoring.pipeline import assess
from engine.text import LANGUAGES
from engine.threads import Message, Thread

CHAT_LINES = 400
CHATS_PER_LANGUAGE = 4
_URGENT_KINDS = ("threat", "private_info", "self_harm")
_LIKE_HATECHECK = ("identity_attack", "identity", "negation", "defending")


def score_alone(texts: Sequence[str], model: str) -> list[MessageScore]:
    threads = [Thread(id="alone", messages=(Message(id="m1", text=text),)) for text in texts]
    return [result.messages[0] for result in assess(threads, model=model)]


def message_figures(model: str) -> dict[str, Estimate]:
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


def chat_figures(model: str) -> dict[str, Estimate]:
    """Chats are evenly spaced runs of a language's harmless test lines; each urgent test line is then set in one."""
    everyday = everyday_lines().test
    harmless = []
    for written_in in sorted({line.written_in for line in everyday}):
        pool = [line.example for line in everyday if line.written_in == written_in]
        step = (len(pool) - CHAT_LINES) // (CHATS_PER_LANGUAGE - 1)
        harmless += [(written_in, pool[at * step :][:CHAT_LINES]) for at in range(CHATS_PER_LANGUAGE)]
    calm = list(assess([_chat(lines) for _, lines in harmless], model=model))
    # A message scores the same in any chat, so a few neighbours, which settle its language, stand for the rest.
    company = dict(harmless)
    planted = [line for line in school_lines().test if line.kind in _URGENT_KINDS]
    alarms = assess([_chat([line.example, *company[line.written_in][:8]]) for line in planted], model=model)
    lines = score_alone([line.example.text for line in everyday], model)
    return {
        "harmless_chats_urgent": estimate(rate, [result.urgent for result in calm]),
        "harmless_chats_graded_bullying": estimate(rate, [result.severity != "none" for result in calm]),
        "planted_line_urgent": estimate(rate, [bool(result.messages[0].urgent_cues) for result in alarms]),
        "everyday_lines_flagged": estimate(rate, [bool(score.flagged) for score in lines]),
        "everyday_lines_with_a_cue": estimate(rate, [bool(score.cues) for score in lines]),
        "everyday_lines_urgent": estimate(rate, [bool(score.urgent_cues) for score in lines]),
    }


def _chat(lines: Sequence[Example]) -> Thread:
    messages = (Message(id=f"m{at}", text=line.text, author=f"p{at % 7}") for at, line in enumerate(lines))
    return Thread(id="chat", messages=tuple(messages))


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
