"""Encoders with random weights, saved as the hub's are."""

import torch
import transformers

from tests.tiny_models import CRUEL, KIND

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(KIND + CRUEL)))]
VOCABULARY = {piece: index for index, piece in enumerate(PIECES)}
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.1}
FAMILIES = {
    "bert": {"intermediate_size": 32},
    "distilbert": {"hidden_dim": 32},
    "longformer": {"intermediate_size": 32, "attention_window": 8, "pad_token_id": 0},
}


def write_encoder(folder, family):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, vocab_size=len(PIECES), **SIZES, **FAMILIES[family])
    encoder = transformers.AutoModel.from_config(config)
    # As in a trained encoder, a token counts for more than its place, and like tokens lie near each other.
    vectors = encoder.get_input_embeddings().weight.data.mul_(10)
    vectors[[VOCABULARY[piece] for piece in set("".join(CRUEL)) - set("".join(KIND))]] += torch.randn(32)
    encoder.save_pretrained(folder)
    transformers.BertTokenizer(vocab=VOCABULARY).save_pretrained(folder)
    return folder


def write_classifier(folder, labels, family="bert", **settings):
    """A sequence classifier with random weights, which reads at most 32 tokens."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(PIECES),
        id2label=dict(enumerate(labels)),
        **SIZES | {"initializer_range": 0.3} | FAMILIES.get(family, {}) | settings,
    )
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab=VOCABULARY, model_max_length=32).save_pretrained(folder)
    return folder


def library_logits(folder, texts):
    """What the library itself makes of each text, one at a time."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    with torch.no_grad():
        encoded = (tokenizer(text, truncation=True, return_tensors="pt").input_ids for text in texts)
        return torch.cat([network(ids).logits for ids in encoded])
