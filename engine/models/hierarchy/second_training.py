"""Gives a trained scorer its second reader, and sets the cues' thresholds anew."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from tqdm import tqdm

from engine.models.corpus import ABUSE, CUE_OUTPUTS, SECOND_READING, MessageSet
from engine.models.hierarchy.calibration import fit_thresholds, language_rows
from engine.models.hierarchy.scorer import Scorer
from engine.models.hierarchy.second_reader import Branch, SecondReader
from engine.models.hierarchy.transformer import Layer, Transformer
from engine.models.hierarchy.word_network import WordNetwork
from engine.models.hierarchy.word_training import WordSchedule, target_matrix, word_task
from engine.models.prepared import prepare
from engine.models.task import Loop

SHARED_LAYERS = 4
# Chosen on validation data. Private details are left to the first reader, which knows phone numbers by rule.
SAY = {
    CUE_OUTPUTS["threat"]: 0.4,
    CUE_OUTPUTS["self_harm"]: 0.4,
    CUE_OUTPUTS["incitement"]: 0.25,
    CUE_OUTPUTS["exclusion"]: 0.25,
}

_SCHEDULE = WordSchedule(
    epochs=1, batch_size=48, encoder_rate=1.2e-4, head_rate=1e-3, max_tokens=48, mixed_precision=True
)
# A passage is read again from this many log-odds below the showing of a cue.
_DOUBT = 1.0


def with_second_reader(
    scorer: Scorer, sets: Sequence[MessageSet], layers: Sequence[Layer], loop: Loop
) -> Scorer:
    """`layers` are the pretrained ones that follow the shared ones. Only the cues' scores change."""
    trunk = scorer.network.encoder
    assert isinstance(trunk, Transformer)
    torch.manual_seed(loop.seed)
    network = WordNetwork(Branch(trunk, SHARED_LAYERS, layers), len(scorer.outputs))
    # Abuse is learned too, since it tells a threat from distress; the other labels are left unknown.
    learned = [name if name in (ABUSE, *CUE_OUTPUTS.values()) else "" for name in scorer.outputs]
    loop.run(word_task("second reader", network, sets, learned, _SCHEDULE, loop.seed, SECOND_READING))
    for layer in layers:
        layer.in_four_bits()
    return _calibrated(scorer, network.requires_grad_(False), [part for part in sets if _bears_on_cues(part)])


def _bears_on_cues(part: MessageSet) -> bool:
    """A set with cues, or an ordinary chat."""
    true = {name for example in part.validation for name, value in example.targets.items() if value}
    return not true or not true.isdisjoint(CUE_OUTPUTS.values())


def _calibrated(scorer: Scorer, network: WordNetwork, sets: Sequence[MessageSet]) -> Scorer:
    examples = [example for part in sets for example in part.validation]
    numbers = np.repeat(range(len(sets)), [len(part.validation) for part in sets])
    passages = [prepare(example.text, example.language).passages[0] for example in examples]
    rows = language_rows([example.language for example in examples])
    outputs, before = scorer.outputs, scorer.calibration
    targets = target_matrix(examples, outputs)
    say = np.array([SAY.get(output, 0) for output in outputs], dtype=np.float32)
    reader = SecondReader(network, np.where(say > 0, before.shown.min(axis=0) - _DOUBT, np.inf), say)
    scorer = replace(scorer, second=reader)
    chunks = tqdm(range(0, len(passages), 1000), "calibrating", leave=False)
    logits = np.concatenate([scorer.logits(passages[at : at + 1000]) for at in chunks])

    texts = [passage.text for passage in passages]
    refitted = fit_thresholds(logits, rows=rows, targets=targets, sets=numbers, texts=texts, outputs=outputs)
    is_cue = np.isin(outputs, list(CUE_OUTPUTS.values()))
    shown, urgent = np.where(is_cue, refitted, (before.shown, before.urgent))
    return replace(scorer, calibration=replace(before, shown=shown, urgent=urgent))
