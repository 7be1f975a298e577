"""Whether a model has already seen what it is tested on. Its folder keeps a 32-bit hash of each text it met."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from engine.models.corpus import Corpus
from engine.readers.fields import folded
from engine.threads import Thread

SEEN_FILE = "seen.npy"

# In UTF-8 bytes: four Chinese characters. Anything shorter is written again and again by chance.
_DISTINCTIVE = 12


def note_seen(corpus: Corpus, folder: Path, *, inherited: Path | None = None) -> None:
    """Validation data counts too, since it chose the epoch. `inherited` is the folder of the model it started from."""
    texts = [message.text for thread in (*corpus.train, *corpus.validation) for message in thread.messages]
    texts += [example.text for part in corpus.message_sets for example in (*part.train, *part.validation)]
    hashes = _hashes(texts).union((inherited and _seen(inherited)) or ())
    np.save(folder / SEEN_FILE, np.array(sorted(hashes), dtype=np.uint32))


def count_seen(threads: Sequence[Thread], folder: Path) -> int | None:
    """The threads of which the model met over half the messages; None if it has no record."""
    seen = _seen(folder)
    if seen is None:
        return None
    lines = (_hashes(message.text for message in thread.messages) for thread in threads)
    return sum(2 * len(own & seen) > len(own) for own in lines)


def overlap_warnings(model: str, seen: int | None, total: int, items: str) -> list[str]:
    if seen is None:
        return [f"{model} has no record of its training data, so overlap with the test data is unchecked."]
    flattered = (
        f"{model} was trained or tuned on {seen:,} of the {total:,} test {items}, which flatters its figures."
    )
    return [flattered] if seen else []


def _seen(folder: Path) -> set[int] | None:
    try:
        return set(np.load(folder / SEEN_FILE).tolist())
    except (OSError, ValueError, EOFError):
        return None


def _hashes(texts: Iterable[str]) -> set[int]:
    lines = (" ".join(folded(text).split()).encode(errors="replace") for text in texts)
    return {zlib.crc32(line) for line in lines if len(line) >= _DISTINCTIVE}
