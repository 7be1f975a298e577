"""Threads that come from a batch bring their assessments along, and are not scored again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from engine.assessments import Assessment
from engine.readers import Reading
from engine.services import scoring
from engine.threads import Thread


def assess_the_rest(
    threads: Sequence[Thread],
    files: Iterable[Reading],
    *,
    model: str | None,
    detail: scoring.Detail = "scores",
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Assessment]:
    """One for each thread: from `files` if they have it for the very same messages, or else from the model."""
    brought = defaultdict(list)
    for file in files:
        for thread, assessment in zip(file.threads, file.assessments, strict=False):
            brought[thread.id].append((thread.messages, assessment))
    known = [
        next((one for messages, one in brought[thread.id] if messages == thread.messages), None)
        for thread in threads
    ]
    rest = [thread for thread, one in zip(threads, known, strict=True) if one is None]
    scored = scoring.assess(rest, model=model, detail=detail, progress=progress) if rest else iter(())
    return (one or next(scored) for one in known)
