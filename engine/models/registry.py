"""Lists every model by name, with its presets and where its weights are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import ModelError
from engine.models import presets
from engine.models.card import BUNDLED, CARD_FILE, Card, read_card
from engine.models.presets import Grid, Presets
from engine.phrases import N_

if TYPE_CHECKING:
    from engine.models.base import Trainable
    from engine.models.settings import Settings


DEFAULT_MODEL = "hsan-encoder"
DEFAULT_NORMALISER = "vi-context"
SPELLING = "spelling"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`tasks` are what it can learn: the severity of `threads`, labels of `messages`, or Vietnamese `spelling`.

    `multilingual` models also grade languages that they never saw, marked as unvalidated. `hub` models start from
    pretrained weights. `heads` says that it has maps of its layers and heads.
    """

    path: str
    summary: str
    presets: Presets
    grid: Grid = field(default_factory=dict)
    tasks: tuple[str, ...] = ("threads", "messages")
    attention: bool = False
    gradients: bool = False
    heads: bool = False
    hub: bool = False
    multilingual: bool = False

    def model_class(self) -> "Trainable":
        module, _, name = self.path.partition(":")
        return getattr(import_module(f"engine.models.{module}"), name)


def _network(
    path: str,
    summary: str,
    own: Presets,
    *,
    grid: Grid = presets.NETWORK_GRID,
    heads: bool = False,
) -> Entry:
    return Entry(path=path, summary=summary, presets=own, grid=grid, gradients=True, heads=heads)


def _attending(path: str, summary: str) -> Entry:
    return replace(_network(path, summary, presets.GRU), attention=True)


def _pretrained(path: str, summary: str, own: Presets, *, grid: Grid = presets.HUB_GRID) -> Entry:
    return replace(_network(path, summary, own, grid=grid, heads=True), hub=True)


def _normaliser(path: str, summary: str, own: Presets) -> Entry:
    return Entry(path=f"vietnamese.{path}", summary=summary, presets=own, tasks=(SPELLING,))


MODELS = {
    "hsan-encoder": Entry(
        path="hsan.model:HsanEncoder",
        summary="Squashing attention over a small multilingual encoder",
        presets=presets.HSAN_ENCODER,
        tasks=("threads",),
        attention=True,
        gradients=True,
        heads=True,
        hub=True,
        multilingual=True,
    ),
    "hsan": Entry(
        path="hsan.model:Hsan",
        summary="Squashing attention over word and sentence GRUs",
        presets=presets.HSAN,
        grid=presets.NETWORK_GRID,
        tasks=("threads",),
        attention=True,
        gradients=True,
    ),
    "hsan-paper": _attending(
        "zoo.rnn:HsanPaper", "HSAN as printed: word and sentence GRUs, squashing attention"
    ),
    "han": _attending("zoo.rnn:Han", "Word and sentence GRUs with softmax attention"),
    "gru-squash": _attending("zoo.rnn:GruSquash", "One GRU over all the words, with squashing attention"),
    "gru-soft": _attending("zoo.rnn:GruSoft", "One GRU over all the words, with softmax attention"),
    "gru": _network("zoo.rnn:Gru", "One GRU over all the words, without attention", presets.GRU),
    "textcnn": _network("zoo.cnn:TextCnn", "Filters over word vectors, and max-pooling", presets.TEXTCNN),
    "textrcnn": _network("zoo.rnn:TextRcnn", "An LSTM over the words, and max-pooling", presets.GRU),
    "dpcnn": _network(
        "zoo.cnn:Dpcnn", "A deep pyramid of convolutions", presets.DPCNN, grid=presets.DPCNN_GRID
    ),
    "transformer": _network(
        "zoo.transformer:Transformer", "Self-attention, trained from nothing", presets.TRANSFORMER, heads=True
    ),
    "capsule": _network(
        "zoo.cnn:Capsule", "Capsules with dynamic routing", presets.CAPSULE, grid=presets.CAPSULE_GRID
    ),
    "bert": _pretrained("zoo.bert:Bert", "Chinese BERT and a linear layer", presets.BERT),
    "distilbert": _pretrained(
        "zoo.bert:Bert", "Multilingual DistilBERT and a linear layer", presets.DISTILBERT
    ),
    "longformer": _pretrained(
        "zoo.bert:Bert", "Longformer, for 4,096 tokens, and a linear layer", presets.LONGFORMER
    ),
    "bert-kimcnn": _pretrained(
        "zoo.bert:BertKimCnn",
        "Filters over a frozen English BERT's token vectors",
        presets.KIMCNN,
        grid={},
    ),
    "random-forest": Entry(
        path="zoo.baselines:RandomForest",
        summary="TF-IDF of the words and a random forest",
        presets=presets.FOREST,
        grid=presets.FOREST_GRID,
    ),
    "majority": Entry(
        path="zoo.baselines:Majority",
        summary="Always the commonest label: the baseline",
        presets=presets.MAJORITY,
    ),
    "svm": Entry(
        path="zoo.baselines:Svm",
        summary="TF-IDF of the words and an SVM",
        presets=presets.SVM,
        grid=presets.SVM_GRID,
    ),
    "vi-context": _normaliser(
        "context:ContextNormaliser", "Learned spellings, chosen by context", presets.CONTEXT_NORMALISER
    ),
    "s2s": _normaliser("seq2seq:S2S", "An LSTM translator from chat to standard spelling", presets.S2S),
    "s2s-self": _normaliser("seq2seq:S2SSelf", "S2S that marks the words to keep", presets.S2S_SELF),
    "s2s-multi": _normaliser(
        "seq2seq:S2SMulti", "A dictionary, and S2S for ambiguous words", presets.S2S_MULTI
    ),
    "most-frequent": _normaliser(
        "baselines:MostFrequent", "Each word's commonest replacement: a baseline", presets.MAJORITY
    ),
    "leave-as-is": _normaliser("baselines:LeaveAsIs", "No change to any word: a baseline", presets.MAJORITY),
}


def settings_for(name: str, preset: str, changes: Mapping[str, object] | None = None) -> "Settings":
    """A preset with some of its values changed. A change to None leaves the preset's value."""
    from engine.models.settings import checked

    own = entry_for(name).presets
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
    return checked({**own[preset], **changed, "preset": preset})


def entry_for(name: str) -> Entry:
    if name not in MODELS:
        raise ModelError(
            N_("{name} is not a model; the models are {names}."), name=name, names=", ".join(MODELS)
        )
    return MODELS[name]


def folder_of(model: str | None, *, also_known: Iterable[str] = ()) -> Path:
    """The weights of a bundled model by its name, or of a trained one by its folder. An error lists `also_known`."""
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
    name: str
    entry: Entry
    card: Card | None

    @property
    def default(self) -> bool:
        return self.name == DEFAULT_MODEL


def list_models() -> list[Listing]:
    return [
        Listing(name, entry, read_card(BUNDLED / name) if (BUNDLED / name).exists() else None)
        for name, entry in MODELS.items()
    ]
