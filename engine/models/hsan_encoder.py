"""HSAN with a small pretrained multilingual encoder in place of the word GRU."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self, cast

from engine.models.contract import HeadMaps
from engine.models.corpus import OUTPUTS, Corpus
from engine.models.hierarchy.examples import thread_messages
from engine.models.hierarchy.fitting import Plan, fit_hierarchy
from engine.models.hierarchy.model import Hierarchy
from engine.models.hierarchy.pretrained import load_pretrained
from engine.models.hierarchy.second_training import SAY, SHARED_LAYERS, with_second_reader
from engine.models.hierarchy.transformer import Layer, Transformer
from engine.models.hierarchy.word_training import WordSchedule
from engine.models.prepared import Passage, Prepared
from engine.models.settings import Settings
from engine.models.task import Loop

_WORDS = WordSchedule(epochs=3, batch_size=32, encoder_rate=1.2e-4, head_rate=1e-3, mixed_precision=True)
_ONE_EPOCH = replace(_WORDS, epochs=1)
# All sets at once, then the forums again, then mostly school chat.
_STAGES = (_WORDS, replace(_ONE_EPOCH, head_rate=5e-4), replace(_WORDS, encoder_rate=1e-4, head_rate=5e-4))
PLANS = {
    "full": Plan(stages=_STAGES, fold_words=_ONE_EPOCH, folds=2, sentence_steps=180),
    "quick": Plan(stages=(_ONE_EPOCH,), fold_words=_ONE_EPOCH, folds=2, sentence_steps=120),
}
_LAYERS = {"full": 6, "quick": 2}
_SECOND_DEPTH = 10


class HsanEncoder(Hierarchy):
    encoder_class = Transformer

    def head_maps(self, message: Prepared) -> HeadMaps:
        """Of its first passage."""
        return cast(Transformer, self.scorer.network.encoder).head_maps(message.passages[0])

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: Settings) -> Self:
        def new_encoder(passages: Sequence[Passage]) -> Transformer:
            texts = [passage.text for passage in passages]
            encoder = load_pretrained(
                str(settings.base), texts, layers=_LAYERS[settings.preset], vocabulary=64_000
            )
            # Frozen, the embeddings stay in step with the pieces that training never meets.
            for part in (encoder.norm, encoder.layers[0]):
                part.requires_grad_(False)
            return encoder

        examples = (example for part in corpus.message_sets for example in part.train)
        layers: list[Layer] = []
        # Loaded first, so that an encoder with too few layers is refused before hours of training.
        if settings.preset == "full" and any(one.targets.get(cue) for one in examples for cue in SAY):
            whole = load_pretrained(str(settings.base), [], layers=_SECOND_DEPTH, vocabulary=100)
            layers = cast(list[Layer], list(whole.layers[SHARED_LAYERS:]))
        scorer, sentences, company = fit_hierarchy(corpus, loop, PLANS[settings.preset], new_encoder, OUTPUTS)
        if layers:
            sets = [thread_messages(corpus, corpus.train), *corpus.message_sets]
            scorer = with_second_reader(scorer, sets, layers, loop)
        return cls(scorer, sentences, company)
