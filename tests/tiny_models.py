"""A separable task and an encoder small enough to train on it in moments."""

import json
from dataclasses import replace
from random import Random

import torch
from safetensors.torch import save_file

from tests.builders import make_thread

KIND = ["今天天氣很好", "謝謝你的幫忙", "明天一起吃飯", "作業寫完了嗎", "這部電影好看", "週末去打球吧"]
CRUEL = ["你這個白痴", "噁心的廢物", "滾開啦垃圾", "醜八怪閉嘴"]


def separable_threads(count=24, seed=0, message_labels=True):
    """Every other thread is serious, and most of its messages are cruel."""
    random = Random(seed)
    threads = []
    for number in range(count):
        cruel = [bool(number % 2) and index % 4 > 0 for index in range(8)]
        texts = [f"{random.choice(KIND)}，{random.choice(CRUEL if flag else KIND)}" for flag in cruel]
        thread = make_thread(*texts, id=f"t{seed}-{number}", severity="serious" if number % 2 else "none")
        if message_labels:
            pairs = zip(thread.messages, cruel, strict=True)
            thread = replace(thread, messages=tuple(replace(one, abusive=flag) for one, flag in pairs))
        threads.append(thread)
    return threads


def write_tiny_bert(folder, width=16):
    """Random weights in the layout of the hub's multilingual BERT models."""
    torch.manual_seed(0)
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *sorted(set("".join(KIND + CRUEL)))]
    shapes = {"attention.self." + part: (width, width) for part in ("query", "key", "value")}
    shapes |= {"attention.output.dense": (width, width)}
    shapes |= {"intermediate.dense": (2 * width, width), "output.dense": (width, 2 * width)}
    tables = {"word": len(pieces), "position": 512, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": torch.randn(rows, width) for name, rows in tables.items()
    }
    norms = ["embeddings.LayerNorm"]
    for prefix in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{prefix}.attention.output.LayerNorm", f"{prefix}.output.LayerNorm"]
        for name, shape in shapes.items():
            weights[f"{prefix}.{name}.weight"] = 0.2 * torch.randn(shape)
            weights[f"{prefix}.{name}.bias"] = 0.1 * torch.randn(shape[0])
    for norm in norms:
        weights |= {f"{norm}.weight": 1 + 0.1 * torch.randn(width), f"{norm}.bias": 0.1 * torch.randn(width)}
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    config = {"hidden_size": width, "num_attention_heads": 2, "intermediate_size": 2 * width}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": [[one, -1.0] for one in pieces]}}))
    return folder
