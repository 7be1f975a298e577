"""The words that draw the most attention in each group of threads."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from engine.assessments import Assessment
from engine.text import Span, fold
from engine.threads import Thread

# A word is ranked as if it had also occurred this often with no attention, so that one chance hit can't lead.
_DOUBT = 3


@dataclass(frozen=True)
class AttendedWord:
    """`attention` is the mean over its `count` occurrences, and `score` that mean shrunk for a rare word."""

    word: str
    score: float
    attention: float
    count: int
    threads: int


@dataclass(frozen=True)
class Group:
    name: str
    threads: int
    words: Sequence[AttendedWord]


@dataclass
class _Tally:
    spelling: str
    total: float = 0.0
    count: int = 0
    threads: int = 0


Weighed = Sequence[tuple[str, float]]


def attended_words(thread: Thread, result: Assessment, hidden: Callable[[str], Iterable[Span]]) -> Weighed:
    """Each word with its attention, times its sentence's where there is a grade. `hidden` spans are left out."""
    found = []
    for message, score in zip(thread.messages, result.messages, strict=True):
        skipped = {index for span in hidden(message.text) for index in range(*span)}
        found += [
            (
                message.text[word.start : word.end],
                word.attention * (sentence.attention if result.severity else 1),
            )
            for sentence in score.sentences or ()
            for word in sentence.words
            if skipped.isdisjoint(range(word.start, word.end))
        ]
    return found


class Vocabulary:
    """Counts a word's spellings together, and shows the first that it met."""

    def __init__(self) -> None:
        self.threads = 0
        self._tallies: dict[str, _Tally] = {}

    def add(self, thread: Weighed) -> None:
        self.threads += 1
        weights = defaultdict(list)
        for spelling, weight in thread:
            self._tallies.setdefault(form := fold(spelling), _Tally(spelling))
            weights[form].append(weight)
        for form, own in weights.items():
            tally = self._tallies[form]
            tally.total += sum(own)
            tally.count += len(own)
            tally.threads += 1

    def top(self, count: int) -> list[AttendedWord]:
        words = (
            AttendedWord(
                one.spelling, one.total / (one.count + _DOUBT), one.total / one.count, one.count, one.threads
            )
            for one in self._tallies.values()
            if one.total
        )
        return sorted(words, key=lambda word: -word.score)[:count]
