"""Pretrained encoders by their name on the Hugging Face hub, or from a folder."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from engine.errors import ModelError
from engine.models.documents.network import Shape

_FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "longformer")


def fetch(base: str, depth: int) -> tuple[Shape, Any]:
    """What is needed to build the tokeniser and the lowest `depth` layers again without the hub, and those layers."""
    transformers = _transformers()
    try:
        config = transformers.AutoConfig.from_pretrained(base)
        if config.model_type not in _FAMILIES:
            raise ModelError(
                "{base} is a {kind} model, but the encoder must be one of {names}.",
                base=base,
                kind=config.model_type,
                names=", ".join(_FAMILIES),
            )
        config.num_hidden_layers = min(config.num_hidden_layers, depth)
        if isinstance(getattr(config, "attention_window", None), list):
            config.attention_window = config.attention_window[:depth]
        tokenizer = transformers.AutoTokenizer.from_pretrained(base)
        encoder = transformers.AutoModel.from_pretrained(
            base, config=config, use_safetensors=True, dtype="float32"
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        if Path(base).is_dir():
            raise ModelError(
                "{base} holds no whole encoder: it needs config.json, tokenizer.json and model.safetensors.",
                base=base,
            ) from error
        raise ModelError(
            "{base} is no folder and can't be had from the Hugging Face hub: connect once, or give a folder.",
            base=base,
        ) from error
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError("{base} has no vocabulary: it needs tokenizer.json or vocab.txt.", base=base)
    shape = {
        "config": config.to_diff_dict(),
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "start": tokenizer.cls_token_id,
        "end": tokenizer.sep_token_id,
    }
    return shape, encoder


def build(shape: Shape) -> Any:
    """The encoder without its pooler, its weights still to be loaded."""
    transformers = _transformers()
    from transformers.initialization import no_init_weights

    config = transformers.AutoConfig.for_model(**shape["config"])
    # Dropout on the attention weights would double a processor's training time.
    for name in ("attention_probs_dropout_prob", "attention_dropout"):
        setattr(config, name, 0.0)
    with no_init_weights():
        # Only the plain form of attention can show its weights.
        encoder = transformers.AutoModel.from_config(config, attn_implementation="eager", dtype="float32")
    encoder.pooler = None
    return encoder


def _transformers() -> Any:
    if not find_spec("transformers"):
        install = 'pip install -c constraints.txt -e ".[hub]"'
        raise ModelError(
            "This model needs transformers. In Upstander's folder, run: {install}", install=install
        )
    import transformers

    transformers.logging.set_verbosity_error()
    return transformers
