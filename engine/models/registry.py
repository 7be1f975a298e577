"""Lists every model by name, with its presets and where its weights are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import ModelError
from engine.models import presets, settings
from engine.models.card import BUNDLED, CARD_FILE, Card, read_card
from engine.models.presets import Presets, SearchGrid
from engine.models.settings import Settings
from engine.phrases import N_

if TYPE_CHECKING:
    from engine.models.base import Trainable


DEFAULT_MODEL = "hsan-encoder"
DEFAULT_NORMALISER = "vi-context"
SPELLING = "spelling"


@dataclass(frozen=True, kw_only=True)
class ModelEntry:
    """What is known of a model before it is trained or its class is imported.

    `tasks` are what it can learn: the severity of `threads`, labels of `messages`, or Vietnamese `spelling`.
    `attention` models weigh words and sentences. `hub` models start from pretrained weights. `multilingual` models
    also grade languages that they never saw, marked as unvalidated. `fits_validation` models fit their grader on
    the validation threads too, which then can't measure it. `same_as` marks a name that only stands for other
    bundled weights of that model. `caution` heads the card.

    What else it can do is declared by its class alone, which has the methods of the protocols in `base`.
    """

    path: str
    summary: str
    settings: type[Settings]
    presets: Presets
    grid: SearchGrid = field(default_factory=dict)
    tasks: tuple[str, ...] = ("threads", "messages")
    attention: bool = False
    hub: bool = False
    multilingual: bool = False
    fits_validation: bool = False
    same_as: str | None = None
    caution: str = "It points a person to a thread; it never decides, and it gives no child a score."

    def model_class(self) -> "Trainable":
        """Import and return the model's class, which may load torch."""
        module, _, name = self.path.partition(":")
        return getattr(import_module(f"engine.models.{module}"), name)

    @property
    def gradients(self) -> bool:
        """Whether its scores can be explained by gradients. This imports its class."""
        from engine.models.base import Differentiable, TextDifferentiable

        return isinstance(self.model_class(), Differentiable | TextDifferentiable)


def _word_network(
    path: str,
    summary: str,
    kind: type[Settings] = settings.WordSettings,
    values: Presets = presets.GRU,
    grid: SearchGrid = presets.NETWORK_GRID,
) -> ModelEntry:
    return ModelEntry(path=f"zoo.{path}", summary=summary, settings=kind, presets=values, grid=grid)


def _attending(path: str, summary: str) -> ModelEntry:
    return replace(_word_network(path, summary), attention=True)


def _in_english(name: str, path: str) -> ModelEntry:
    return replace(
        _attending(path, f"{name} with weights for English threads"),
        same_as=name,
        caution="The bundled weights learned only whether a Reddit thread holds misogyny, which they grade slight.",
    )


def _bert(summary: str, values: Presets) -> ModelEntry:
    return ModelEntry(
        path="zoo.bert:Bert",
        summary=summary,
        settings=settings.PretrainedSettings,
        presets=values,
        grid=presets.HUB_GRID,
        hub=True,
    )


def _normaliser(
    path: str, summary: str, kind: type[Settings] = Settings, values: Presets = presets.NO_SETTINGS
) -> ModelEntry:
    return ModelEntry(
        path=f"vietnamese.{path}",
        summary=summary,
        settings=kind,
        presets=values,
        tasks=(SPELLING,),
        caution="Its reading of Vietnamese chat can be wrong, and is never the evidence.",
    )


def _seq2seq(name: str, summary: str, values: Presets) -> ModelEntry:
    return _normaliser(f"seq2seq:{name}", summary, settings.Seq2SeqSettings, values)


MODELS = {
    "hsan-encoder": ModelEntry(
        path="hsan.model:HsanEncoder",
        summary="Squashing attention over a small multilingual encoder",
        settings=settings.HsanEncoderSettings,
        presets=presets.HSAN_ENCODER,
        tasks=("threads",),
        attention=True,
        hub=True,
        multilingual=True,
        fits_validation=True,
    ),
    "hsan": ModelEntry(
        path="hsan.model:Hsan",
        summary="Squashing attention over word and sentence GRUs",
        settings=settings.HsanSettings,
        presets=presets.HSAN,
        grid=presets.NETWORK_GRID,
        tasks=("threads",),
        attention=True,
    ),
    "hsan-paper": _attending("rnn:HsanPaper", "HSAN as printed: word and sentence GRUs, squashing attention"),
    "han": _attending("rnn:Han", "Word and sentence GRUs with softmax attention"),
    "hsan-paper-en": _in_english("hsan-paper", "rnn:HsanPaper"),
    "han-en": _in_english("han", "rnn:Han"),
    "gru-squash": _attending("rnn:GruSquash", "One GRU over all the words, with squashing attention"),
    "gru-soft": _attending("rnn:GruSoft", "One GRU over all the words, with softmax attention"),
    "gru": _word_network("rnn:Gru", "One GRU over all the words, without attention"),
    "textcnn": _word_network(
        "cnn:TextCnn", "Filters over word vectors, and max-pooling", settings.TextCnnSettings, presets.TEXTCNN
    ),
    "textrcnn": _word_network("rnn:TextRcnn", "An LSTM over the words, and max-pooling"),
    "dpcnn": _word_network(
        "cnn:Dpcnn",
        "A deep pyramid of convolutions",
        settings.DpcnnSettings,
        presets.DPCNN,
        presets.DPCNN_GRID,
    ),
    "transformer": _word_network(
        "transformer:TransformerClassifier",
        "Self-attention, trained from nothing",
        settings.TransformerSettings,
        presets.TRANSFORMER,
    ),
    "capsule": _word_network(
        "cnn:Capsule",
        "Capsules with dynamic routing",
        settings.CapsuleSettings,
        presets.CAPSULE,
        presets.CAPSULE_GRID,
    ),
    "bert": _bert("Chinese BERT and a linear layer", presets.BERT),
    "distilbert": _bert("Multilingual DistilBERT and a linear layer", presets.DISTILBERT),
    "longformer": _bert("Longformer, for 4,096 tokens, and a linear layer", presets.LONGFORMER),
    "bert-kimcnn": ModelEntry(
        path="zoo.bert:BertKimCnn",
        summary="Filters over a frozen English BERT's token vectors",
        settings=settings.BertKimCnnSettings,
        presets=presets.KIMCNN,
        hub=True,
    ),
    "random-forest": ModelEntry(
        path="zoo.baselines:RandomForest",
        summary="TF-IDF of the words and a random forest",
        settings=settings.ForestSettings,
        presets=presets.FOREST,
        grid=presets.FOREST_GRID,
    ),
    "majority": ModelEntry(
        path="zoo.baselines:Majority",
        summary="Always the commonest label: the baseline",
        settings=Settings,
        presets=presets.NO_SETTINGS,
    ),
    "svm": ModelEntry(
        path="zoo.baselines:Svm",
        summary="TF-IDF of the words and an SVM",
        settings=settings.SvmSettings,
        presets=presets.SVM,
        grid=presets.SVM_GRID,
    ),
    "vi-context": _normaliser(
        "context:ContextNormaliser",
        "Learned spellings, chosen by context",
        settings.EpochSettings,
        presets.CONTEXT_NORMALISER,
    ),
    "s2s": _seq2seq("S2S", "An LSTM translator from chat to standard spelling", presets.S2S),
    "s2s-self": _seq2seq("S2SSelf", "S2S that marks the words to keep", presets.S2S_SELF),
    "s2s-multi": _seq2seq("S2SMulti", "A dictionary, and S2S for ambiguous words", presets.S2S_MULTI),
    "most-frequent": _normaliser("baselines:MostFrequent", "Each word's commonest replacement: a baseline"),
    "leave-as-is": _normaliser("baselines:LeaveAsIs", "No change to any word: a baseline"),
}


def settings_for(name: str, preset: str, changes: Mapping[str, object] | None = None) -> Settings:
    """Return a preset's settings with some values changed. A change to None leaves the preset's value."""
    entry = entry_for(name)
    own = entry.presets
    if preset not in own:
        raise ModelError(
            "{preset} is not a preset of {name}; its presets are {names}.",
            preset=preset,
            name=name,
            names=", ".join(own),
        )
    changed = {setting: value for setting, value in (changes or {}).items() if value is not None}
    for setting in changed.keys() - own[preset].keys():
        raise ModelError(
            "{setting} is not a setting of {name}; it has {names}.",
            setting=setting,
            name=name,
            names=", ".join(own[preset]) or "none",
        )
    return entry.settings.parse({**own[preset], **changed, "preset": preset})


def entry_for(name: str) -> ModelEntry:
    """Return the model's entry, or raise an error that lists the models."""
    if name not in MODELS:
        raise ModelError(
            N_("{name} is not a model; the models are {names}."), name=name, names=", ".join(MODELS)
        )
    return MODELS[name]


def folder_of(model: str | None, *, also_known: Iterable[str] = ()) -> Path:
    """Return the folder of a bundled model by its name, or of a trained one by its path.

    The error for an unknown name also lists the names in `also_known`.
    """
    model = model or DEFAULT_MODEL
    bundled = BUNDLED / model
    if model in MODELS and (bundled.exists() or not Path(model, CARD_FILE).is_file()):
        return bundled
    if not Path(model).is_dir():
        raise ModelError(
            N_("{name} is neither a model's folder nor one of {names}."),
            name=model,
            names=", ".join([*also_known, *MODELS]),
        )
    return Path(model).resolve()


@dataclass(frozen=True)
class Listing:
    """A model as `upstander models` lists it. It has a `card` if it comes with weights."""

    name: str
    entry: ModelEntry
    card: Card | None

    @property
    def default(self) -> bool:
        """Whether this model is used when none is named."""
        return self.name == DEFAULT_MODEL


def list_models() -> list[Listing]:
    """Return every model in the registry's order."""
    return [
        Listing(name, entry, read_card(BUNDLED / name) if (BUNDLED / name).exists() else None)
        for name, entry in MODELS.items()
    ]
