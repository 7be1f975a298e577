"""The `hsan` and `hsan-encoder` models: a trained hierarchy behind the model contract."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import lru_cache, partial
from typing import Any, ClassVar, Self, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.models.base import (
    ABUSE,
    OUTPUTS,
    Corpus,
    EpisodeInput,
    Floats,
    Grade,
    HeadMaps,
    Loop,
    Passage,
    Prepared,
    Probe,
    Scored,
    State,
)
from engine.models.hsan.calibration import Calibration
from engine.models.hsan.conversation import ConversationNetwork
from engine.models.hsan.cue_rescorer import CueRescorer
from engine.models.hsan.encoder import Transformer, load_pretrained
from engine.models.hsan.ngrams import Ngrams
from engine.models.hsan.scorer import Scorer
from engine.models.hsan.sentence_level import SentenceNetwork, abuse_in_crowd
from engine.models.hsan.summary_grader import SummaryGrader
from engine.models.hsan.train import (
    Plan,
    WordSchedule,
    fit_hierarchy,
)
from engine.models.hsan.word_level import Tokens, WordEncoder, WordNetwork
from engine.models.layers import BiGru
from engine.models.settings import HsanEncoderSettings, HsanSettings
from engine.text import Span, word_spans

Arrays = Mapping[str, NDArray[Any]]

_PADDED_SENTENCES = 50_000


class Hierarchy:
    """A word level that scores messages, a sentence level that grades crowds, and one for chats."""

    encoder_class: ClassVar[type[WordEncoder]]

    def __init__(
        self,
        scorer: Scorer,
        sentences: SentenceNetwork | SummaryGrader,
        crowd_context: Floats,
        conversation: ConversationNetwork | None = None,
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
        network = self.conversation
        others = iter(self._grade_by_sentences([one for one in episodes if not (network and one.turns)]))
        return [network.grade(one) if network and one.turns else next(others) for one in episodes]

    @torch.inference_mode()
    def _grade_by_sentences(self, episodes: Sequence[EpisodeInput]) -> list[Grade]:
        threads = [[scored.evidence for scored in episode.scores] for episode in episodes]
        size = max(_PADDED_SENTENCES // max((sum(map(len, thread)) for thread in threads), default=1), 1)
        grades = []
        for at in range(0, len(threads), size):
            batch = threads[at : at + size]
            logits, odds = self.sentences(batch)
            ends = np.cumsum([len(message) for thread in batch for message in thread])
            weights = iter(np.split(odds.sigmoid().numpy(), ends))
            grades += [
                Grade(
                    probabilities,
                    [next(weights) for _ in thread],
                    abuse=abuse_in_crowd(thread, self.crowd_context),
                )
                for probabilities, thread in zip(logits.softmax(dim=1).numpy(), batch, strict=True)
            ]
        return grades

    @torch.inference_mode()
    def embed(self, messages: Sequence[Prepared]) -> Floats:
        network = self.scorer.network
        vectors = [
            network.encoder.embed(network.ids([tokens]))[network.real([tokens])].sum(dim=0)
            for tokens in network.encoder.tokenize([message.passages[0] for message in messages])
        ]
        return nn.functional.normalize(torch.stack(vectors), dim=1).numpy()

    def state(self) -> State:
        scorer = self.scorer
        parts: dict[str, Arrays] = {
            "words": _weights(scorer.network),
            "sentences": _weights(self.sentences),
            "ngrams": {field.name: getattr(scorer.ngrams, field.name) for field in fields(Ngrams)},
            "calibration": {
                field.name: getattr(scorer.calibration, field.name) for field in fields(Calibration)
            },
        }
        config: dict[str, object] = {"outputs": self.outputs, "encoder": scorer.network.encoder.describe()}
        if isinstance(self.sentences, SummaryGrader):
            config["summaries"] = True
        if self.conversation:
            parts["conversation"], config["conversation"] = (
                _weights(self.conversation),
                self.conversation.shape,
            )
        if scorer.rescorer:
            parts["second"], config["second"] = (
                scorer.rescorer.arrays(),
                scorer.rescorer.network.encoder.describe(),
            )
        arrays = {f"{part}/{name}": array for part, own in parts.items() for name, array in own.items()}
        return State(config, arrays | {"company": self.crowd_context})

    @classmethod
    def from_state(cls, state: State) -> Self:
        def part(prefix: str) -> Arrays:
            return {
                key.partition("/")[2]: array for key, array in state.arrays.items() if key.startswith(prefix)
            }

        outputs = tuple(state.config["outputs"])
        words = WordNetwork(cls.encoder_class(**state.config["encoder"]), len(outputs))
        sentences = SummaryGrader() if state.config.get("summaries") else SentenceNetwork()
        shape = state.config.get("conversation")
        conversation = ConversationNetwork(**shape) if shape else None
        for prefix, network in (
            ("words/", words),
            ("sentences/", sentences),
            ("conversation/", conversation),
        ):
            if network:
                weights = {name: torch.from_numpy(array) for name, array in part(prefix).items()}
                network.load_state_dict(weights, assign=True)
                network.eval().requires_grad_(False)
        ngrams, calibration = Ngrams(**part("ngrams/")), Calibration(**part("calibration/"))
        shape = state.config.get("second")
        rescorer = CueRescorer.restored(words, part("second/"), **shape) if shape else None
        scorer = Scorer(outputs, words, ngrams, calibration, rescorer)
        return cls(scorer, sentences, state.arrays["company"], conversation)


def _weights(network: nn.Module) -> Arrays:
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


_PIECES_PER_WORD = 5
# For each preset: the batch size, the folds, and the steps of the sentence level.
_SIZES = {"full": (96, 4, 180), "quick": (32, 2, 120)}


class WordGru(WordEncoder):
    """Encodes words with a bidirectional GRU.

    A word is the sum of its own vector and its characters', so that an unseen word still means something.
    """

    def __init__(self, *, pieces: Sequence[str], embedding: int = 64, hidden: int = 48) -> None:
        super().__init__()
        self.width = 2 * hidden
        self._shape = {"pieces": pieces, "embedding": embedding, "hidden": hidden}
        self._ids = {piece: index + 1 for index, piece in enumerate(pieces)}
        self.pieces = nn.Embedding(len(pieces) + 1, embedding, padding_idx=0)
        self.pieces.weight.data *= 0.05
        self.drop = nn.Dropout(0.5)
        self.gru = BiGru(embedding, hidden)

    def describe(self) -> dict[str, Any]:
        return self._shape

    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        batch = []
        for passage in passages:
            sentences = _sentences(passage) or (((0, 0),),)
            spans = [span for sentence in sentences for span in sentence]
            ids = np.zeros((len(spans), _PIECES_PER_WORD), dtype=np.int64)
            for row, (start, end) in zip(ids, spans, strict=True):
                own = [self._ids.get(piece, 0) for piece in _pieces(passage.text[start:end])]
                row[: len(own)] = own
            batch.append(Tokens(ids, np.array(spans, dtype=np.int64), tuple(map(len, sentences))))
        return batch

    def embed(self, ids: Tensor) -> Tensor:
        return self.pieces(ids).sum(dim=1)

    def forward(self, embedded: Tensor, runs: Sequence[int]) -> Tensor:
        return self.gru(self.drop(embedded), runs)


class Hsan(Hierarchy):
    """The paper's hierarchy, with word vectors and GRUs that are trained from nothing."""

    encoder_class = WordGru

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: HsanSettings) -> Self:
        batch_size, folds, steps = _SIZES[settings.preset]
        rate = settings.learning_rate
        words = WordSchedule(
            epochs=settings.epochs, batch_size=batch_size, encoder_rate=rate, head_rate=rate, guess_marks=True
        )
        new_encoder = partial(_new_encoder, settings.hidden)
        plan = Plan(
            stages=(words,), fold_encoder=new_encoder, fold_words=words, folds=folds, sentence_steps=steps
        )
        return cls(*fit_hierarchy(corpus, loop, plan, new_encoder, (ABUSE,)))


def _new_encoder(hidden: int, passages: Sequence[Passage]) -> WordGru:
    counts = Counter(piece for passage in passages for word in _words(passage) for piece in _pieces(word))
    return WordGru(pieces=[piece for piece, count in counts.most_common(15_000) if count > 2], hidden=hidden)


@lru_cache(maxsize=1 << 16)
def _sentences(passage: Passage) -> tuple[tuple[Span, ...], ...]:
    sentences = (
        tuple(word_spans(passage.text, sentence, passage.language)) for sentence in passage.sentences
    )
    return tuple(words for words in sentences if words)


def _words(passage: Passage) -> Iterator[str]:
    return (passage.text[start:end] for sentence in _sentences(passage) for start, end in sentence)


def _pieces(word: str) -> list[str]:
    return [word] if len(word) < 2 or word.isascii() else [word, *word[: _PIECES_PER_WORD - 1]]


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
    fold_encoder=partial(_new_encoder, 48),
    fold_words=WordSchedule(epochs=1, batch_size=96, encoder_rate=6e-3, head_rate=6e-3),
    folds=4,
)
PLANS = {"full": _FULL, "quick": replace(_FULL, stages=(_ONE_EPOCH,), folds=2)}
_LAYERS = {"full": 6, "quick": 2}


class HsanEncoder(Hierarchy):
    """The default model: the hierarchy over a small pretrained multilingual encoder."""

    encoder_class = Transformer

    def head_maps(self, message: Prepared) -> HeadMaps:
        """Return each head's self-attention over the message's first passage."""
        return cast(Transformer, self.scorer.network.encoder).head_maps(message.passages[0])

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: HsanEncoderSettings) -> Self:
        def new_encoder(passages: Sequence[Passage]) -> Transformer:
            texts = [passage.text for passage in passages]
            encoder = load_pretrained(
                str(settings.base), texts, layers=_LAYERS[settings.preset], vocabulary=64_000
            )
            # Frozen, the embeddings stay in step with the pieces that training never meets.
            for part in (encoder.norm, encoder.layers[0]):
                part.requires_grad_(False)
            return encoder

        return cls(*fit_hierarchy(corpus, loop, PLANS[settings.preset], new_encoder, OUTPUTS))
