"""The `hsan` and `hsan-encoder` models: a trained hierarchy behind the model contract.

The default model scores without torch, whose import would take longer than all the rest of a short chat.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from engine.models.base import (
    ABUSE,
    OUTPUTS,
    Arrays,
    Corpus,
    EpisodeInput,
    Floats,
    Grade,
    HeadMaps,
    Loop,
    Prepared,
    Probe,
    Scored,
    State,
    arrays_under,
)
from engine.models.hsan.activations import softmax
from engine.models.hsan.calibration import Calibration
from engine.models.hsan.conversation import ConversationLevel
from engine.models.hsan.cue_rescorer import CueRescorer
from engine.models.hsan.ngrams import Ngrams
from engine.models.hsan.quantised_encoder import QuantisedWords
from engine.models.hsan.scorer import Scorer
from engine.models.hsan.sentence_level import CrowdGrader, abuse_in_crowd
from engine.models.hsan.summary_grader import SummaryGrader
from engine.models.hsan.word_level import WordLevel
from engine.models.settings import HsanEncoderSettings, HsanSettings

if TYPE_CHECKING:
    from engine.models.hsan.encoder import Transformer

_PADDED_SENTENCES = 50_000


class Hierarchy(ABC):
    """A word level that scores messages, a sentence level that grades crowds, and one for chats."""

    def __init__(
        self,
        scorer: Scorer,
        sentences: CrowdGrader,
        crowd_context: Floats,
        conversation: ConversationLevel | None = None,
    ) -> None:
        self.scorer, self.sentences, self.crowd_context = scorer, sentences, crowd_context
        self.conversation, self.reads_conversations = conversation, conversation is not None
        self.outputs = scorer.outputs

    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]:
        return self.scorer.score(messages, attention=attention)

    def probe(self, message: Prepared) -> Probe:
        return self.scorer.probe(message)

    def grade(self, episodes: Sequence[EpisodeInput]) -> list[Grade]:
        """Grade chats at the conversation level, if the model has one, and all else at the sentence level."""
        level = self.conversation
        others = iter(self._grade_by_sentences([one for one in episodes if not (level and one.turns)]))
        return [level.grade(one) if level and one.turns else next(others) for one in episodes]

    def _grade_by_sentences(self, episodes: Sequence[EpisodeInput]) -> list[Grade]:
        threads = [[scored.evidence for scored in episode.scores] for episode in episodes]
        size = max(_PADDED_SENTENCES // max((sum(map(len, thread)) for thread in threads), default=1), 1)
        grades = []
        for at in range(0, len(threads), size):
            batch = threads[at : at + size]
            logits, attention = self.sentences.read(batch)
            ends = np.cumsum([len(message) for thread in batch for message in thread])
            weights = iter(np.split(attention, ends))
            grades += [
                Grade(
                    probabilities,
                    [next(weights) for _ in thread],
                    abuse=abuse_in_crowd(thread, self.crowd_context),
                )
                for probabilities, thread in zip(softmax(logits), batch, strict=True)
            ]
        return grades

    def embed(self, messages: Sequence[Prepared]) -> Floats:
        words = self.scorer.words
        passages = words.tokenize([message.passages[0] for message in messages])
        vectors = np.stack([words.embed(tokens)[tokens.real].sum(axis=0) for tokens in passages])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)

    def state(self) -> State:
        scorer = self.scorer
        parts: dict[str, Arrays] = {
            "words": scorer.words.weights,
            "sentences": self.sentences.weights,
            "ngrams": {field.name: getattr(scorer.ngrams, field.name) for field in fields(Ngrams)},
            "calibration": {
                field.name: getattr(scorer.calibration, field.name) for field in fields(Calibration)
            },
        }
        config: dict[str, object] = {"outputs": self.outputs, "encoder": scorer.words.shape}
        if isinstance(self.sentences, SummaryGrader):
            config["summaries"] = True
        for name, extra in (("conversation", self.conversation), ("second", scorer.rescorer)):
            if extra:
                parts[name], config[name] = extra.weights, extra.shape
        arrays = {f"{part}/{name}": array for part, own in parts.items() for name, array in own.items()}
        return State(config, arrays | {"company": self.crowd_context})

    @classmethod
    def from_state(cls, state: State) -> Self:
        config, part = state.config, partial(arrays_under, state.arrays)
        words = cls._word_level(config["encoder"], part("words/"))
        sentences = (SummaryGrader if config.get("summaries") else _sentence_network)(part("sentences/"))
        shape = config.get("conversation")
        conversation = ConversationLevel(shape, part("conversation/")) if shape else None
        rescorer = CueRescorer(words, config["second"], part("second/")) if config.get("second") else None
        ngrams, calibration = Ngrams(**part("ngrams/")), Calibration(**part("calibration/"))
        scorer = Scorer(tuple(config["outputs"]), words, ngrams, calibration, rescorer)
        return cls(scorer, sentences, state.arrays["company"], conversation)

    @staticmethod
    @abstractmethod
    def _word_level(shape: dict[str, Any], weights: Arrays) -> WordLevel:
        """Rebuild the saved word level."""


def _sentence_network(weights: Arrays) -> CrowdGrader:
    from engine.models.hsan.sentence_network import SentenceNetwork
    from engine.models.layers import with_weights

    return with_weights(SentenceNetwork(), weights)


class Hsan(Hierarchy):
    """The paper's hierarchy, with word vectors and GRUs that are trained from nothing."""

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: HsanSettings) -> Self:
        from engine.models.hsan.plans import gru_plan
        from engine.models.hsan.train import fit_hierarchy

        plan = gru_plan(settings)
        return cls(*fit_hierarchy(corpus, loop, plan, plan.fold_encoder, (ABUSE,)))

    @staticmethod
    def _word_level(shape: dict[str, Any], weights: Arrays) -> WordLevel:
        from engine.models.hsan.word_gru import WordGru
        from engine.models.hsan.word_network import WordNetwork

        return WordNetwork.restored(WordGru(**shape), weights).for_scoring()


class HsanEncoder(Hierarchy):
    """The default model: the hierarchy over a small pretrained multilingual encoder."""

    def head_maps(self, message: Prepared) -> HeadMaps:
        """Return each head's self-attention over the message's first passage."""
        return cast("Transformer", self.scorer.words.network.encoder).head_maps(message.passages[0])

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: HsanEncoderSettings) -> Self:
        from engine.models.hsan.plans import PLANS, new_transformer
        from engine.models.hsan.train import fit_hierarchy

        new_encoder = partial(new_transformer, settings)
        return cls(*fit_hierarchy(corpus, loop, PLANS[settings.preset], new_encoder, OUTPUTS))

    @staticmethod
    def _word_level(shape: dict[str, Any], weights: Arrays) -> WordLevel:
        return QuantisedWords(shape, weights)
