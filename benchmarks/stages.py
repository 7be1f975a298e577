"""What each stage of the default model adds: the same weights, measured with one stage left out at a time."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import cast

import numpy as np

from benchmarks.conversations import Figures, chat_figures
from benchmarks.results import publish
from engine.assessments import Assessment
from engine.lab.data.conversations import written_conversations
from engine.lab.data.recipes import load_recipe
from engine.lab.evaluation.metrics import auc, estimate, rate
from engine.models.base import ABUSE, Example, prepare
from engine.models.hsan.calibration import NETWORK, NGRAMS, mix_heads
from engine.models.hsan.model import HsanEncoder
from engine.models.hsan.scorer import Scorer, read_passages
from engine.models.registry import DEFAULT_MODEL
from engine.models.storage import SavedModel
from engine.scoring.pipeline import assess_with, model_version, open_model

_SETS, _SAMPLE = ("cold", "vihsd", "contrasts"), 2000
_GRAVE = ("medium", "serious")


def main() -> None:
    """Measure the ablations on the test parts, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    tests = load_recipe(DEFAULT_MODEL, parser.parse_args().data).test_messages
    saved = open_model()
    scorer = cast(HsanEncoder, saved.model).scorer
    tables = {name: word_figures(scorer, tests[name]) for name in _SETS} | chat_tables(saved)
    records = {name: {key: asdict(one) for key, one in own.items()} for name, own in tables.items()}
    publish("stages", {"version": model_version()} | records)


def word_figures(scorer: Scorer, test: Sequence[Example]) -> Figures:
    """Return the AUC of abuse from the blend, and from either of its two signals alone."""
    known = [one for one in test if ABUSE in one.targets]
    sample = Random(0).sample(known, min(len(known), _SAMPLE))
    passages = [prepare(one.text, one.language).passages[0] for one in sample]
    signals = read_passages(scorer.words, scorer.ngrams, passages, scorer.outputs)
    rows, truth = (
        scorer.calibration.rows([one.language for one in sample]),
        [one.targets[ABUSE] for one in sample],
    )
    figures = {}
    for name, left_out in (("whole", None), ("without_ngrams", NGRAMS), ("without_network", NETWORK)):
        values = signals.values * (np.arange(signals.values.shape[2]) != left_out)
        logits = mix_heads(scorer.calibration.logits(values, rows), signals.shares)
        figures[name] = estimate(auc, truth, logits[:, 0].tolist())
    return figures


def chat_tables(saved: SavedModel) -> dict[str, Figures]:
    """Measure the test chats with and without the conversation level, and campaigns without the pattern."""
    model, test = cast(HsanEncoder, saved.model), written_conversations().test
    short = [chat for chat in test if not chat.kind.startswith(("campaign_", "teasing_"))]
    lines_only = replace(saved, model=HsanEncoder(model.scorer, model.sentences, model.crowd_context))
    campaigns = list(assess_with(saved, [chat.thread for chat in test if chat.kind.startswith("campaign_")]))
    return {
        "chats": chat_figures(short, lambda threads: list(assess_with(saved, threads))),
        "chats_without_conversation_level": chat_figures(
            short, lambda threads: list(assess_with(lines_only, threads))
        ),
        "campaigns_medium_or_worse": {
            "whole": estimate(rate, [one.severity in _GRAVE for one in campaigns]),
            "without_pattern": estimate(rate, [_has_a_grave_episode(one) for one in campaigns]),
        },
        "campaigns_serious": {
            "whole": estimate(rate, [one.severity == "serious" for one in campaigns]),
            "without_pattern": estimate(rate, [_has_a_grave_episode(one, ["serious"]) for one in campaigns]),
        },
    }


def _has_a_grave_episode(assessment: Assessment, grades: Sequence[str] = _GRAVE) -> bool:
    return any(episode.severity in grades for episode in assessment.episodes)


if __name__ == "__main__":
    main()
