"""Finds the words that draw a model's attention most over a whole set of threads."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from engine.assessments import Assessment
from engine.casework.case import list_cases, load_case
from engine.errors import InputError
from engine.lab.data.dataset import Dataset
from engine.lab.data.sources import DataSource, for_the_lab
from engine.lab.explain.inspect import models_to_inspect
from engine.lab.jobs import source_in, start_on
from engine.lab.unread import UnreadItem, unread_in
from engine.models.card import read_card
from engine.models.registry import MODELS
from engine.privacy.pseudonyms import Pseudonyms
from engine.scoring.pipeline import assess, model_version
from engine.text import Span, fold
from engine.threads import SEVERITIES, Thread
from engine.workspace import jobs, models
from engine.workspace.job_process import Work

# A word is ranked as if it had also occurred this often with no attention, so that one chance hit can't lead.
_DOUBT = 3


@dataclass(frozen=True)
class AttendedWord:
    """Holds the attention on one word.

    `attention` is the mean over its `count` occurrences, and `score` that mean shrunk for a rare word.
    """

    word: str
    score: float
    attention: float
    count: int
    threads: int


@dataclass(frozen=True)
class Group:
    """Holds the most attended words of one group of threads, and how many threads it has."""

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
    """Return each word with its attention, times its sentence's where there is a grade. `hidden` spans are left out."""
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


KIND = "attended"
BY_LABEL, BY_GRADE, TOGETHER = "The known label", "The model's grade", "Nothing"

_WORDS = 100


@dataclass(frozen=True)
class Attended:
    """Holds the words that a model attends to most.

    `groupings` has the groups for each way of grouping. `unread` counts the threads that weren't assessed, and
    `unread_threads` names all that weren't read whole.
    """

    model: str
    data: str
    groupings: Mapping[str, Sequence[Group]]
    unread: int
    name: str | None = None
    adapted_from: str | None = None
    unread_threads: Sequence[UnreadItem] = ()


def attending_models() -> list[str]:
    """Return the names of the models that can be inspected and have attention."""
    cards = models.trained_models()
    return [name for name in models_to_inspect() if MODELS[cards[name].name].attention]


def start_on_cases(model: str) -> str:
    """Start a job that counts the attended words in the stored cases, and return its id."""
    if not (threads := [load_case(case.id).thread for case in list_cases()]):
        raise InputError("No thread is stored yet: add some, or choose labelled data.")
    arguments = {"model": model, "cases": [thread.id for thread in threads]}
    return jobs.start(KIND, f"{model} on the stored cases", arguments, threads=threads)


def start_on_data(model: str, source: DataSource, data: Dataset) -> str:
    """Start a job that counts the attended words in labelled data, and return its id."""
    if not data.items:
        raise InputError("{name} has no labelled {task}.", name=data.name, task=data.task)
    return start_on(KIND, f"{model} on {data.name}", source, data, {"model": model})


def count_attended_words(
    work: Work, *, model: str, cases: Sequence[str] = (), source: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Find the words that a model attends to most in the `cases` or the `source`, as a background job."""
    work.progress(0, 1, "Reading the threads")
    items: list[tuple[Thread, Collection[str]]]
    if source:
        data = source_in(source, work.files).load()
        name, order = data.name, (*data.labels, data.unlabelled)
        items = [(item.thread, item.labels or [data.unlabelled]) for item in data.items]
    else:
        name, order, items = (
            "the stored cases",
            (),
            [(for_the_lab(load_case(case_id).thread), ()) for case_id in cases],
        )

    folder = str(models.locate(model))
    results = assess(
        [thread for thread, _ in items], model=folder, detail="attention", progress=work.progress
    )
    tallies: defaultdict[tuple[str, str], Vocabulary] = defaultdict(Vocabulary)
    card, unread, unread_threads = read_card(Path(folder)), 0, []
    for (thread, labels), result in zip(items, results, strict=True):
        unread_threads += unread_in(card, thread, result)
        if result.validity == "not_assessed":
            unread += 1
            continue
        words = attended_words(thread, result, _names_in(thread))
        graded = [(BY_GRADE, result.severity)] if result.severity else []
        for group in (*((BY_LABEL, label) for label in labels), *graded, (TOGETHER, "all")):
            tallies[group].add(words)
    if not tallies:
        raise InputError("{model} can read nothing in {name}.", model=model, name=name)

    groupings = {
        way: [Group(one, own.threads, own.top(_WORDS)) for one in names if (own := tallies.get((way, one)))]
        for way, names in ((BY_LABEL, order), (BY_GRADE, SEVERITIES), (TOGETHER, ("all",)))
    }
    found = {way: groups for way, groups in groupings.items() if groups}
    return asdict(
        Attended(model_version(folder), name, found, unread, model, card.adapted_from, unread_threads)
    )


def result_of(job_id: str) -> Attended:
    """Return the attended words that a finished job found."""
    from pydantic import TypeAdapter

    return TypeAdapter(Attended).validate_python(jobs.result_of(job_id))


def _names_in(thread: Thread) -> Callable[[str], list[Span]]:
    """Return the spans where a message names a participant, or has a link or contact details."""
    hidden = Pseudonyms({one.author: thread.name_of(one.author) for one in thread.messages if one.author})
    return lambda text: [(start, end) for start, end, _ in hidden.spans(text)]
