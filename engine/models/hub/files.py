"""Finds a sequence classifier's files, and downloads those that hold data. Code and pickles are never fetched."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from engine.errors import ModelError, install_line
from engine.models.card import CARD_FILE

CONFIG_FILE = "config.json"
_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"
_TOKENIZER_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "bpe.codes",
    "sentencepiece.bpe.model",
    "spiece.model",
    "spm.model",
    "tokenizer.model",
)
_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_SHARD = re.compile(r"\w[\w.-]*\.safetensors")
_ABSENT = (401, 403, 404)
# The hub's own client would wait for minutes on a server that never answers.
_ANSWER_SECONDS = 30


def import_transformers() -> Any:
    """Return the `transformers` module, or raise an error with the line that installs it."""
    if not find_spec("transformers"):
        install = install_line("hub")
        raise ModelError(
            "This model needs transformers. In Upstander's folder, run: {install}", install=install
        )
    import transformers

    transformers.logging.set_verbosity_error()
    return transformers


def is_hub_model(name: str) -> bool:
    """Tell whether this is a folder in the hub's layout, or else has the form `owner/name`."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return bool(_NAME.fullmatch(name))
    has_ours = (folder / CARD_FILE).exists() or (folder / "weights.safetensors").exists()
    return (folder / CONFIG_FILE).is_file() and not has_ours


def labels_of(name: str) -> tuple[str, ...]:
    """Return a classifier's labels in the order of its outputs. Only its configuration is downloaded."""
    config = _config(name, _folder(name))
    try:
        names = config.get("id2label") or {at: f"LABEL_{at}" for at in range(config.get("num_labels", 2))}
        return tuple(str(names[key]) for key in sorted(names, key=int))
    except (ValueError, TypeError) as error:
        raise ModelError("{name} has a damaged {file}.", name=name, file=CONFIG_FILE) from error


def is_exclusive(name: str) -> bool:
    """Tell whether a classifier chooses one of its labels, and doesn't score each by itself."""
    problem = _config(name, _folder(name)).get("problem_type")
    return len(labels_of(name)) > 1 and problem not in ("multi_label_classification", "regression")


def fetch(name: str) -> Path:
    """Return the folder with a classifier's files. One that is whole in the hub's cache needs no connection."""
    folder = _folder(name)
    _config(name, folder)
    if not Path(name).expanduser().is_dir() and not _is_whole(name, folder):
        # The weights come last, so that their presence shows that the rest has arrived.
        for file in (CONFIG_FILE, *_TOKENIZER_FILES):
            found = _download(name, file)
            folder = found.parent if found else folder
        if not _download(name, _WEIGHTS) and _download(name, _INDEX):
            for shard in weight_files(name, folder):
                _download(name, shard.name)
    if not _is_whole(name, folder):
        raise ModelError(
            "{name} has no whole {weights}. Weights in any other form are a pickle, which can run code, so they "
            "aren't loaded: if you trust them, save the model again with `save_pretrained`, and give that folder.",
            name=name,
            weights=_WEIGHTS,
        )
    return folder


def weight_files(name: str, folder: Path) -> list[Path]:
    """Return the files that should hold a classifier's weights, all of which are safetensors."""
    if (folder / _WEIGHTS).is_file() or not (folder / _INDEX).is_file():
        return [folder / _WEIGHTS]
    shards = _read_json(name, folder / _INDEX).get("weight_map")
    names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    is_safe = names and all(map(_SHARD.fullmatch, names))
    return [folder / shard for shard in (names if is_safe else [_WEIGHTS])]


def _is_whole(name: str, folder: Path) -> bool:
    has_tokenizer = Path(name).expanduser().is_dir() or any(
        (folder / one).exists() for one in _TOKENIZER_FILES
    )
    return has_tokenizer and all(file.is_file() for file in weight_files(name, folder))


def _folder(name: str) -> Path:
    """Return the folder with the classifier's configuration, which is downloaded if need be."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder.resolve()
    from huggingface_hub import try_to_load_from_cache

    with _reaching_the_hub(name):
        cached = try_to_load_from_cache(name, CONFIG_FILE)
    found = Path(cached) if isinstance(cached, str) else _download(name, CONFIG_FILE)
    if not found:
        raise ModelError(
            "{name} is no folder, and the Hugging Face hub refused it: check the name, and your access if the "
            "model is private or gated.",
            name=name,
        )
    return found.parent


def _config(name: str, folder: Path) -> Mapping[str, Any]:
    config = _read_json(name, folder / CONFIG_FILE)
    kinds = str(config.get("architectures") or "SequenceClassification")
    # An older classifier may still bear the name of the encoder that it was trained from.
    if "TokenClassification" in kinds or not ("SequenceClassification" in kinds or config.get("id2label")):
        raise ModelError("{name} is no sequence classifier: it gives a text no label.", name=name)
    # These would have the library load other files than the ones that are checked here.
    if "transformers_weights" in config or (folder / "adapter_config.json").exists():
        raise ModelError(
            "{name} points to weights elsewhere: save it whole with `save_pretrained`, and give that folder.",
            name=name,
        )
    return config


def _read_json(name: str, file: Path) -> Mapping[str, Any]:
    try:
        return {**json.loads(file.read_bytes())}
    except (OSError, ValueError, TypeError) as error:
        raise ModelError("{name} has a damaged {file}.", name=name, file=file.name) from error


def _download(name: str, file: str) -> Path | None:
    """Download one file into the hub's cache. Return None if the hub lacks it or refuses it."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    with _reaching_the_hub(name):
        try:
            patience = min(constants.HF_HUB_ETAG_TIMEOUT, _ANSWER_SECONDS)
            get_hf_file_metadata(hf_hub_url(name, file), timeout=patience)
        except HfHubHTTPError as error:
            if error.response.status_code in _ABSENT:
                return None
            raise
        return Path(hf_hub_download(name, file))


@contextmanager
def _reaching_the_hub(name: str) -> Iterator[None]:
    try:
        yield
    # The client passes on the errors of whichever HTTP library its release uses.
    except Exception as error:
        raise ModelError(
            "{name} is no folder, and its download from the Hugging Face hub failed or stalled ({cause}): try "
            "again with a connection, or give a folder.",
            name=name,
            cause=getattr(error, "strerror", None) or type(error).__name__,
        ) from error
