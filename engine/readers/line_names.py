"""Where a name ends in LINE's desktop export, which puts only a space between it and the message."""

from collections import defaultdict
from collections.abc import Collection, Iterable

_LONGEST = 4


class Names:
    """A name is one word, unless it is given, stands before a placeholder, or opens all of its lines."""

    def __init__(self, lines: Iterable[str], given: Iterable[str], placeholders: Collection[str]) -> None:
        self._given = {name.strip() for name in given}
        self._known = set(self._given)
        openings = defaultdict(set)
        for line in lines:
            name, _, last = line.rpartition(" ")
            if last in placeholders and self.could_be(name):
                self._known.add(name)
            words = line.partition("\n")[0].split(" ", _LONGEST + 2)
            openings[words[0]].add(tuple(words))
        for variants in openings.values():
            shared = _shared_start(variants)
            while len(shared) > 1 and not self.could_be(" ".join(shared)):
                shared.pop()
            if len(variants) > 1 and len(shared) > 1:
                self._known.add(" ".join(shared))

    def could_be(self, text: str) -> bool:
        """Past its first word, a name has no lower-case word and no lone "I" or "A"."""
        words = text.split(" ")
        plausible = all(not word.islower() and word not in ("I", "A", "You") for word in words[1:])
        return text in self._known or (len(words) <= _LONGEST and plausible)

    def split(self, line: str) -> tuple[str, str]:
        words = line.split(" ", _LONGEST)
        starts = [" ".join(words[:length]) for length in range(len(words) - 1, 0, -1)]
        name = next((s for names in (self._given, self._known) for s in starts if s in names), words[0])
        return name, line[len(name) + 1 :]


def _shared_start(variants: set[tuple[str, ...]]) -> list[str]:
    """Leaves each line at least a word of its own."""
    shared = []
    for words in zip(*(variant[:-1] for variant in variants), strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    return shared
