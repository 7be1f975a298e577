"""The default model's speed and memory, and its speed against float32 xlm-roberta-base in the same run."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import torch

from benchmarks.results import peak_memory_mb, publish
from engine.lab.data.corpora import sccd
from engine.readers.formats.thread_format import to_record
from engine.scoring.pipeline import assess, model_version
from engine.threads import Message, Thread
from engine.workspace.files import read_files, threads_in

REFERENCE = "FacebookAI/xlm-roberta-base"


def main() -> None:
    """Time scoring with the default model, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    threads = sccd(data)
    figures: dict[str, object] = {"version": model_version()}
    with tempfile.TemporaryDirectory() as folder:
        # Smallest first: the peak is that of the largest child so far.
        figures["ptt"] = command(data / "ptt/gossiping.json")
        comments = [message for thread in threads for message in thread.messages]
        # Numbered, so that no two are alike, and in one thread, the worst case for memory.
        many = tuple(
            replace(one, id=str(at), text=f"{one.text} {at // len(comments)}")
            for at, one in enumerate((comments * 4)[:100_000])
        )
        figures["100000_messages"] = command(
            write(Path(folder) / "many.jsonl", [replace(threads[0], messages=many)])
        )
        figures["100000_chat_messages"] = command(write(Path(folder) / "chat.jsonl", [as_chat(many)]))
        figures["messages_a_second"] = rates(write(Path(folder) / "sample.jsonl", threads[::6]))
    publish("scoring_speed", figures)


def as_chat(messages: Sequence[Message]) -> Thread:
    """Return the messages as the chat of a class of thirty, with one every five minutes."""
    start = datetime(2025, 1, 1)
    turns = (
        replace(one, author=f"pupil {at * at % 59}", time=start + timedelta(minutes=5 * at), reply_to=None)
        for at, one in enumerate(messages)
    )
    return Thread(id="chat", messages=tuple(turns), platform="whatsapp")


def write(file: Path, threads: list) -> Path:
    """Write threads to a thread file, and return its path."""
    file.write_text("".join(json.dumps(to_record(thread)) + "\n" for thread in threads))
    return file


def command(file: Path, *flags: str) -> dict[str, float]:
    """From the start of the process to its end."""
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "engine.cli", "score", str(file), "--json", *flags]
    subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
    return {"seconds": round(time.perf_counter() - start, 1), "peak_mb": peak_memory_mb(children=True)}


def rates(file: Path) -> dict[str, float]:
    """With both models loaded and warm. Ours runs from reading the file to the results; theirs on every fifth text."""
    from transformers import AutoModel, AutoTokenizer

    threads = threads_in(read_files([file]))
    texts = [message.text for thread in threads for message in thread.messages]
    list(assess(threads[:2]))
    start = time.perf_counter()
    list(assess(threads_in(read_files([file]))))
    ours = len(texts) / (time.perf_counter() - start)

    tokenizer, encoder = AutoTokenizer.from_pretrained(REFERENCE), AutoModel.from_pretrained(REFERENCE).eval()
    sample = sorted(texts[::5], key=lambda text: len(tokenizer.tokenize(text)))
    with torch.inference_mode():
        encoder(**tokenizer(sample[:32], padding=True, return_tensors="pt"))
        start = time.perf_counter()
        for at in range(0, len(sample), 32):
            encoder(**tokenizer(sample[at : at + 32], padding=True, truncation=True, return_tensors="pt"))
    theirs = len(sample) / (time.perf_counter() - start)
    return {"ours": round(ours), "xlm_roberta_base": round(theirs, 1), "times": round(ours / theirs, 1)}


if __name__ == "__main__":
    main()
