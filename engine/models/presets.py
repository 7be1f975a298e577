"""Holds each model's presets, and the grid that the HSAN paper searched for it.

`full` suits a few hundred threads on a processor, `paper` has the published values, and `quick` is for a first look.
"""

from collections.abc import Mapping

Preset = Mapping[str, object]
Presets = Mapping[str, Preset]
SearchGrid = Mapping[str, tuple[object, ...]]

# Table 5 of the HSAN paper.
NETWORK_GRID: SearchGrid = {"learning_rate": (1e-3, 1e-4, 1e-5), "hidden": (300, 500)}
DPCNN_GRID: SearchGrid = {**NETWORK_GRID, "filter_size": (3, 4, 5)}
CAPSULE_GRID: SearchGrid = {"routing": (2, 5, 10)}
SVM_GRID: SearchGrid = {"kernel": ("rbf", "linear", "poly", "sigmoid"), "gamma": (0.3, 0.5, 0.7, 0.9, 1.0)}
FOREST_GRID: SearchGrid = {"trees": tuple(range(10, 101, 10))}
HUB_GRID: SearchGrid = {"learning_rate": (1e-4, 1e-5, 1e-6)}


def _schedule(learning_rate: float, epochs: int, patience: int, batch_size: int) -> Preset:
    return {"learning_rate": learning_rate, "epochs": epochs, "patience": patience, "batch_size": batch_size}


def _word_network(paper: Preset | None = None, *, full_dropout: float = 0.3, **own: object) -> Presets:
    """Return a word-embedding network's presets. `own` goes into all of them, and `paper` into that one."""
    caps = {"sentences": 210, "content_sentences": 0, "words": 30}
    small = {"base": None, "hidden": 32, "dropout": 0.1, "balanced": True, **caps}
    published = {"hidden": 300, "balanced": False, "content_sentences": 64, "words": 10, "min_count": 1}
    return {
        "full": {**_schedule(1e-2, 8, 4, 16), **small, "dropout": full_dropout, "min_count": 5, **own},
        "paper": {**_schedule(1e-4, 50, 50, 32), **small, **own, **published, **(paper or {})},
        "quick": {**_schedule(1e-2, 6, 3, 8), **small, "min_count": 2, "sentences": 100, **own},
    }


def _fine_tuned(base: str, *, layers: int, tokens: int = 512) -> Presets:
    """Return a pretrained encoder's presets. The paper trains all `layers`; `full` trains the top two."""
    small = {"base": base, "depth": layers, "layers": 2, "tokens": tokens, "dropout": 0.1, "balanced": True}
    return {
        "full": {**_schedule(2e-4, 5, 3, 8), **small},
        "paper": {**_schedule(1e-5, 50, 5, 8), **small, "layers": layers, "balanced": False},
        "quick": {
            **_schedule(5e-3, 20, 20, 8),
            **small,
            "dropout": 0.0,
            "depth": 4,
            "layers": 0,
            "tokens": 256,
        },
    }


GRU = _word_network()
TEXTCNN = _word_network({"channels": 300}, full_dropout=0.1, channels=64)
DPCNN = _word_network({"channels": 300, "layers": 7}, channels=32, filter_size=3, layers=4)
TRANSFORMER = _word_network(layers=2)
CAPSULE = _word_network({"channels": 32}, full_dropout=0.1, channels=8, filter_size=3, routing=2)

BERT = _fine_tuned("google-bert/bert-base-chinese", layers=12)
DISTILBERT = _fine_tuned("distilbert/distilbert-base-multilingual-cased", layers=6)
LONGFORMER = _fine_tuned("allenai/longformer-base-4096", layers=12, tokens=4096)

_KIMCNN: Preset = {
    **_schedule(1e-3, 10, 10, 10),
    "base": "google-bert/bert-base-uncased",
    "depth": 12,
    "layers": 0,
    "tokens": 100,
    "channels": 3,
    "dropout": 0.5,
    "balanced": False,
}
KIMCNN: Presets = {
    "full": {**_KIMCNN, **_schedule(1e-3, 4, 2, 32), "channels": 64, "balanced": True},
    "paper": _KIMCNN,
    "quick": {**_KIMCNN, **_schedule(5e-3, 4, 2, 10), "channels": 32, "depth": 4, "balanced": True},
}

_SVM: Preset = {"kernel": "linear", "gamma": 1.0, "cost": 1.0, "balanced": True}
SVM: Presets = {"full": _SVM, "paper": {**_SVM, "kernel": "rbf", "balanced": False}, "quick": _SVM}

FOREST: Presets = {
    "full": {"trees": 300, "balanced": True},
    "paper": {"trees": 100, "balanced": False},
    "quick": {"trees": 50, "balanced": True},
}

NO_SETTINGS: Presets = {"full": {}, "quick": {}}

HSAN: Presets = {
    "full": {"learning_rate": 6e-3, "hidden": 48, "epochs": 2},
    "quick": {"learning_rate": 6e-3, "hidden": 48, "epochs": 4},
}

_ENCODER: Preset = {"base": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
HSAN_ENCODER: Presets = {"full": _ENCODER, "quick": _ENCODER}


def _translator(paper_epochs: int) -> Presets:
    """Return a seq2seq normaliser's presets. Its paper gives only the longest line and two models' epochs."""
    full = {**_schedule(1e-2, 15, 15, 32), "hidden": 96, "dropout": 0.2, "tokens": 165}
    return {
        "full": full,
        "paper": {**full, "epochs": paper_epochs, "patience": paper_epochs},
        "quick": {**full, **_schedule(2e-2, 4, 4, 16), "hidden": 48},
    }


S2S, S2S_SELF, S2S_MULTI = _translator(50), _translator(100), _translator(80)
CONTEXT_NORMALISER: Presets = {
    "full": {"learning_rate": 8e-3, "epochs": 12},
    "quick": {"learning_rate": 8e-3, "epochs": 1},
}
