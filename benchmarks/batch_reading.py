"""Memory, time and scratch space of `batch`'s reading, on generated Reddit dumps with every thread scattered."""

import argparse
import json
import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.results import peak_memory_mb, publish
from engine.batch.inputs import identify
from engine.batch.ledger import Ledger
from engine.readers import ReadOptions
from engine.readers.streaming import stream

THREAD_SIZE = 100
WORDS = "nobody wants you here is the quiz on friday or next week I think that she said so".split()  # noqa: SIM905


def write_dump(path: Path, size: int) -> Path:
    """Write a generated Reddit dump of `size` comments with its threads scattered, and return its path."""
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for number in range(size):
            record = {
                "id": f"c{number}",
                "link_id": f"t3_{chance.randrange(size // THREAD_SIZE)}",
                "author": f"u{chance.randrange(size // 3)}",
                "created_utc": 1_700_000_000 + number,
                "body": " ".join(chance.choices(WORDS, k=30)),
            }
            print(json.dumps(record), file=file)
    return path


def measure(size: int) -> dict[str, float]:
    """Return what it costs to read a generated dump of `size` comments."""
    with tempfile.TemporaryDirectory() as name, closing(Ledger(Path(name, "ledger"))) as ledger:
        dump = write_dump(Path(name, "dump"), size)
        start = time.process_time()
        (file,) = identify([dump], lambda done, total: None)
        with dump.open("rb") as packed:
            ledger.enter(file, stream(packed, file.name, file.key, ReadOptions(), Path(name, "spool")))
        shards, _ = ledger.plan()
        return {
            "comments": sum(shard.messages for shard in shards),
            "file_mb": round(file.size / 1e6),
            "cpu_seconds": round(time.process_time() - start, 1),
            "peak_mb": peak_memory_mb(),
            "ledger_mb": round(Path(name, "ledger").stat().st_size / 1e6),
        }


def main() -> None:
    """Measure reading a dump and a tenth of it, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comments", type=int, default=1_000_000)
    size = parser.parse_args().comments
    # The smaller goes first, since the peak is this process's so far.
    publish("batch_reading", {"tenth": measure(size // 10), "whole": measure(size)})


if __name__ == "__main__":
    main()
