"""Finds a model's most attended words over a whole set of threads, as a background job."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from engine.errors import InputError
from engine.explain.vocabulary import AttendedWord, Group, Vocabulary, attended_words
from engine.models.registry import MODELS
from engine.reports.pseudonyms import Pseudonyms
from engine.services import jobs, lab_jobs, own_models
from engine.services.cases import list_cases, load_case
from engine.services.data_sources import DataSource
from engine.services.inspecting import models_to_inspect
from engine.services.job_process import Work
from engine.services.pseudonymised import for_the_lab
from engine.services.scoring import assess, model_version
from engine.text import Span
from engine.threads import SEVERITIES, Thread
from engine.training.datasets import Dataset

KIND = "attended"
BY_LABEL, BY_GRADE, TOGETHER = "The known label", "The model's grade", "Nothing"

_WORDS = 100


@dataclass(frozen=True)
class Attended:
    """`groupings` has the groups for each way of grouping. `unread` counts the threads that weren't assessed."""

    model: str
    data: str
    groupings: Mapping[str, Sequence[Group]]
    unread: int


def attending_models() -> list[str]:
    cards = own_models.trained_models()
    return [name for name in models_to_inspect() if MODELS[cards[name].name].attention]


def start_on_cases(model: str) -> str:
    if not (threads := [load_case(case.id).thread for case in list_cases()]):
        raise InputError("No thread is stored yet: add some, or choose labelled data.")
    arguments = {"model": model, "cases": [thread.id for thread in threads]}
    return jobs.start(KIND, f"{model} on the stored cases", arguments, threads=threads)


def start_on_data(model: str, source: DataSource, data: Dataset) -> str:
    if not data.items:
        raise InputError("{name} has no labelled {task}.", name=data.name, task=data.task)
    return lab_jobs.start_on(KIND, f"{model} on {data.name}", source, data, {"model": model})


def count(
    work: Work, *, model: str, cases: Sequence[str] = (), source: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    work.progress(0, 1, "Reading the threads")
    items: list[tuple[Thread, Collection[str]]]
    if source:
        data = lab_jobs.source_in(source, work.files).load()
        name, order = data.name, (*data.labels, data.unlabelled)
        items = [(item.thread, item.labels or [data.unlabelled]) for item in data.items]
    else:
        name, order, items = (
            "the stored cases",
            (),
            [(for_the_lab(load_case(case_id).thread), ()) for case_id in cases],
        )

    folder = str(own_models.locate(model))
    results = assess(
        [thread for thread, _ in items], model=folder, detail="attention", progress=work.progress
    )
    tallies: defaultdict[tuple[str, str], Vocabulary] = defaultdict(Vocabulary)
    unread = 0
    for (thread, labels), result in zip(items, results, strict=True):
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
    return asdict(Attended(model_version(folder), name, found, unread))


def result_of(job_id: str) -> Attended:
    record = jobs.result_of(job_id)
    groupings = {
        way: [
            Group(one["name"], one["threads"], [AttendedWord(**word) for word in one["words"]])
            for one in groups
        ]
        for way, groups in record["groupings"].items()
    }
    return Attended(**record | {"groupings": groupings})


def _names_in(thread: Thread) -> Callable[[str], list[Span]]:
    """Where a message names a participant, or has a link or contact details."""
    hidden = Pseudonyms({one.author: thread.name_of(one.author) for one in thread.messages if one.author})
    return lambda text: [(start, end) for start, end, _ in hidden.spans(text)]
