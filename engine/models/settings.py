"""The settings of a training run: one of a model's presets, with any values that the user changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from engine.errors import ModelError


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A model reads only the settings that its presets name."""

    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    preset: str
    base: str | None = None
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 1e-3
    epochs: Annotated[int, Field(ge=1, le=1000)] = 1
    patience: Annotated[int, Field(ge=1, le=1000)] = 3
    batch_size: Annotated[int, Field(ge=1, le=4096)] = 16
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    balanced: bool = True
    hidden: Annotated[int, Field(ge=4, le=2048, multiple_of=4)] = 32
    sentences: Annotated[int, Field(ge=1)] = 210
    words: Annotated[int, Field(ge=1)] = 10
    min_count: Annotated[int, Field(ge=1)] = 2
    tokens: Annotated[int, Field(ge=8)] = 512
    layers: Annotated[int, Field(ge=0, le=48)] = 0
    depth: Annotated[int, Field(ge=1, le=48)] = 12
    channels: Annotated[int, Field(ge=1, le=2048)] = 32
    filter_size: Annotated[int, Field(ge=1, le=15)] = 3
    routing: Annotated[int, Field(ge=1, le=20)] = 3
    kernel: Literal["linear", "rbf", "poly", "sigmoid"] = "linear"
    gamma: Annotated[float, Field(gt=0)] = 1.0
    cost: Annotated[float, Field(gt=0)] = 1.0
    trees: Annotated[int, Field(ge=1, le=5000)] = 100


MEANINGS = {
    "base": "An encoder's hub name or folder, or a file of word vectors",
    "learning_rate": "AdamW's highest rate, after the warm-up",
    "epochs": "The most passes over the training data",
    "patience": "Epochs without a better validation score before training stops",
    "batch_size": "Items in a step; a small set gets smaller batches",
    "dropout": "The share of values dropped in training",
    "balanced": "Whether each class has an equal say",
    "hidden": "The width of the word vectors and of each recurrent direction",
    "sentences": "Sentences read of each thread",
    "words": "Words read of each sentence",
    "min_count": "Words rarer than this are unknown",
    "tokens": "Tokens read of each thread or message",
    "layers": "Layers or blocks; of a pretrained encoder, the top ones that are trained",
    "depth": "How many of the encoder's lowest layers are kept",
    "channels": "Filters of each size, or primary capsules",
    "filter_size": "Words under a filter",
    "routing": "Rounds of routing by agreement",
    "kernel": "linear, rbf, poly or sigmoid",
    "gamma": "The scale of a kernel that is not linear",
    "cost": "The SVM's C: higher fits the training data closer",
    "trees": "Trees in the forest",
}


def checked(values: Mapping[str, object]) -> Settings:
    """Values may be text, as typed on a command line."""
    try:
        return TypeAdapter(Settings).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise ModelError(
            "{setting} can't be {value}: {cause}.",
            setting=first["loc"][0],
            value=first["input"],
            cause=first["msg"].replace("Input", "it"),
        ) from None
