"""A working copy of a text that remembers where each of its characters came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Aligned:
    """Character `i` of `text` stands for `original[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def original(self, start: int, end: int) -> Span:
        return self.starts[start], self.ends[end - 1]

    def replace(self, spans: Iterable[Span], filler: str = "") -> "Aligned":
        """Put `filler`, at most one character, in place of each span. The spans come in order."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        position = 0
        for start, end in spans:
            pieces += self.text[position:start], filler
            starts += self.starts[position : start + len(filler)]
            ends += self.ends[position : start + len(filler)]
            position = end
        if not pieces:
            return self
        return Aligned(
            "".join(pieces) + self.text[position:],
            [*starts, *self.starts[position:]],
            [*ends, *self.ends[position:]],
        )
