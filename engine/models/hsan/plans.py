"""The training plans and new encoders of `hsan` and `hsan-encoder`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from engine.models.base import Passage
from engine.models.hsan.encoder import Transformer, load_pretrained
from engine.models.hsan.train import Plan, WordSchedule
from engine.models.hsan.word_gru import new_gru
from engine.models.settings import HsanEncoderSettings, HsanSettings

# For each preset: the batch size, the folds, and the steps of the sentence level.
_SIZES = {"full": (96, 4, 180), "quick": (32, 2, 120)}


def gru_plan(settings: HsanSettings) -> Plan:
    """Return how `hsan` is trained. Its folds' encoders are like its own."""
    batch_size, folds, steps = _SIZES[settings.preset]
    rate = settings.learning_rate
    words = WordSchedule(
        epochs=settings.epochs, batch_size=batch_size, encoder_rate=rate, head_rate=rate, guess_marks=True
    )
    new_encoder = partial(new_gru, settings.hidden)
    return Plan(
        stages=(words,), fold_encoder=new_encoder, fold_words=words, folds=folds, sentence_steps=steps
    )


_WORDS = WordSchedule(epochs=3, batch_size=32, encoder_rate=1.2e-4, head_rate=1e-3, mixed_precision=True)
_ONE_EPOCH = replace(_WORDS, epochs=1)
_LIGHT = replace(_ONE_EPOCH, encoder_rate=7e-5, head_rate=5e-4)
_STAGES = (
    _WORDS,
    replace(_ONE_EPOCH, head_rate=5e-4),
    replace(_WORDS, encoder_rate=1e-4, head_rate=5e-4),
    _LIGHT,
)
_FULL = Plan(
    stages=_STAGES,
    joint=_LIGHT,
    # Small GRUs score unseen threads nearly as well as the encoder, in a fraction of the time.
    fold_encoder=partial(new_gru, 48),
    fold_words=WordSchedule(epochs=1, batch_size=96, encoder_rate=6e-3, head_rate=6e-3),
    folds=4,
)
PLANS = {"full": _FULL, "quick": replace(_FULL, stages=(_ONE_EPOCH,), folds=2)}
_LAYERS = {"full": 6, "quick": 2}


def new_transformer(settings: HsanEncoderSettings, passages: Sequence[Passage]) -> Transformer:
    """Return the pretrained encoder that `hsan-encoder` starts from."""
    texts = [passage.text for passage in passages]
    encoder = load_pretrained(str(settings.base), texts, layers=_LAYERS[settings.preset], vocabulary=64_000)
    # Frozen, the embeddings stay in step with the pieces that training never meets.
    for part in (encoder.norm, encoder.layers[0]):
        part.requires_grad_(False)
    return encoder
