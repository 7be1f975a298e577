"""Defines each model's settings, with the meaning and the valid values of each. Their values are in `presets`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

from engine.errors import ModelError


def _setting(meaning: str, **limits: float) -> Any:
    """Return a field with pydantic's `limits`. They are plain metadata, so that listing models needs no pydantic."""
    return field(metadata={"description": meaning, **limits})


def _width(meaning: str) -> Any:
    return _setting(meaning, ge=4, le=2048, multiple_of=4)


_BALANCED = "Whether each class has the same total weight"


@dataclass(frozen=True)
class Settings:
    """The base of every model's settings, and all that a model with nothing to set has."""

    __pydantic_config__ = {"allow_inf_nan": False}  # noqa: RUF012

    preset: str

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Check the values and return them as settings. They may be text, as typed on a command line."""
        from pydantic import TypeAdapter, ValidationError

        try:
            return TypeAdapter(cls).validate_python(values)
        except ValidationError as error:
            first = error.errors()[0]
            raise ModelError(
                "{setting} can't be {value}: {cause}.",
                setting=first["loc"][0],
                value=first["input"],
                cause=first["msg"].replace("Input", "it"),
            ) from None

    @classmethod
    def restore(cls, saved: Mapping[str, Any]) -> Self:
        """Return a saved model's settings. Its file may also list other models' settings, which are ignored."""
        return cls(**{one.name: saved[one.name] for one in fields(cls)})

    @classmethod
    def meanings(cls) -> dict[str, str]:
        """Return a line of help for each setting that a user can change."""
        return {one.name: one.metadata["description"] for one in fields(cls) if one.metadata}


@dataclass(frozen=True)
class SvmSettings(Settings):
    """The settings of `svm`."""

    kernel: Literal["linear", "rbf", "poly", "sigmoid"] = _setting("linear, rbf, poly or sigmoid")
    gamma: float = _setting("The scale of a kernel that is not linear", gt=0)
    cost: float = _setting("The SVM's C: higher fits the training data closer", gt=0)
    balanced: bool = _setting(_BALANCED)


@dataclass(frozen=True)
class ForestSettings(Settings):
    """The settings of `random-forest`."""

    trees: int = _setting("Trees in the forest", ge=1, le=5000)
    balanced: bool = _setting(_BALANCED)


@dataclass(frozen=True)
class HsanEncoderSettings(Settings):
    """The settings of `hsan-encoder`, whose preset fixes its whole training plan."""

    base: str = _setting("The encoder's hub name or folder")


@dataclass(frozen=True)
class EpochSettings(Settings):
    """The settings of `vi-context`, which every other network that trains by epochs extends."""

    learning_rate: float = _setting("AdamW's highest rate, after the warm-up", gt=0, le=1)
    epochs: int = _setting("The most passes over the training data", ge=1, le=1000)


@dataclass(frozen=True)
class HsanSettings(EpochSettings):
    """The settings of `hsan`."""

    hidden: int = _width("The width of each direction of the word-level GRU")


@dataclass(frozen=True)
class BatchSettings(EpochSettings):
    """The base for networks that leave early stopping, the batch size and dropout to the user."""

    patience: int = _setting("Epochs without a better validation score before training stops", ge=1, le=1000)
    batch_size: int = _setting("Items in a step; a small set gets smaller batches", ge=1, le=4096)
    dropout: float = _setting("The share of values dropped in training", ge=0, lt=1)


@dataclass(frozen=True)
class Seq2SeqSettings(BatchSettings):
    """The settings of `s2s`, `s2s-self` and `s2s-multi`."""

    hidden: int = _width("The width of the word vectors and of the decoder")
    tokens: int = _setting("Tokens of a line that are read at a time", ge=8)


@dataclass(frozen=True)
class NeuralSettings(BatchSettings):
    """The base for the zoo's neural classifiers."""

    balanced: bool = _setting(_BALANCED)


@dataclass(frozen=True)
class WordSettings(NeuralSettings):
    """The settings of the recurrent classifiers, which every other word-embedding network extends."""

    base: str | None = _setting("A file of word vectors to start from")
    hidden: int = _width("The width of the word vectors and of each recurrent direction")
    sentences: int = _setting("Sentences read of each thread", ge=1)
    content_sentences: int = _setting(
        "How many of those are kept for a thread's first message, with the rest for its comments; 0 sets none apart",
        ge=0,
    )
    words: int = _setting("Words read of each sentence", ge=1)
    min_count: int = _setting("Words rarer than this are unknown", ge=1)

    def __post_init__(self) -> None:
        if self.content_sentences >= self.sentences:
            raise ModelError(
                "content_sentences is {content}, which leaves none of the {sentences} sentences for the comments.",
                content=self.content_sentences,
                sentences=self.sentences,
            )

    @classmethod
    def restore(cls, saved: Mapping[str, Any]) -> Self:
        """Return a saved model's settings. One that names no `content_sentences` set none apart."""
        return super().restore({"content_sentences": 0, **saved})


@dataclass(frozen=True)
class TransformerSettings(WordSettings):
    """The settings of `transformer`."""

    layers: int = _setting("Self-attention layers", ge=0, le=48)


@dataclass(frozen=True)
class TextCnnSettings(WordSettings):
    """The settings of `textcnn`."""

    channels: int = _setting("Filters of each size", ge=1, le=2048)


@dataclass(frozen=True)
class DpcnnSettings(WordSettings):
    """The settings of `dpcnn`."""

    channels: int = _setting("Filters in each convolution", ge=1, le=2048)
    filter_size: int = _setting("Words under a filter", ge=1, le=15)
    layers: int = _setting("Blocks in the pyramid", ge=0, le=48)


@dataclass(frozen=True)
class CapsuleSettings(WordSettings):
    """The settings of `capsule`."""

    channels: int = _setting("Primary capsules", ge=1, le=2048)
    filter_size: int = _setting("Words under a filter", ge=1, le=15)
    routing: int = _setting("Rounds of routing by agreement", ge=1, le=20)


@dataclass(frozen=True)
class PretrainedSettings(NeuralSettings):
    """The settings of `bert`, `distilbert` and `longformer`."""

    base: str = _setting("The encoder's hub name or folder")
    depth: int = _setting("How many of the encoder's lowest layers are kept", ge=1, le=48)
    layers: int = _setting("How many of the kept layers are trained, from the top", ge=0, le=48)
    tokens: int = _setting("Tokens read of each thread or message", ge=8)


@dataclass(frozen=True)
class BertKimCnnSettings(PretrainedSettings):
    """The settings of `bert-kimcnn`."""

    channels: int = _setting("Filters of each size", ge=1, le=2048)
