"""Encoders with random weights, saved as the hub's are."""

import torch
import transformers

from tests.tiny_models import CRUEL, KIND

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.1}
FAMILIES = {
    "bert": {"intermediate_size": 32},
    "distilbert": {"hidden_dim": 32},
    "longformer": {"intermediate_size": 32, "attention_window": 8, "pad_token_id": 0},
}


def write_encoder(folder, family):
    torch.manual_seed(0)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(KIND + CRUEL)))]
    config = transformers.AutoConfig.for_model(family, vocab_size=len(pieces), **SIZES, **FAMILIES[family])
    encoder = transformers.AutoModel.from_config(config)
    # As in a trained encoder, a token counts for more than its place, and like tokens lie near each other.
    vectors = encoder.get_input_embeddings().weight.data.mul_(10)
    vectors[[pieces.index(piece) for piece in set("".join(CRUEL)) - set("".join(KIND))]] += torch.randn(32)
    encoder.save_pretrained(folder)
    transformers.BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(
        folder
    )
    return folder
