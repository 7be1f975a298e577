"""Adapts the bundled model to an organisation's cases, and measures it before and after."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from engine import open_files
from engine.casework import inbox
from engine.casework.training_data import note_training
from engine.errors import InputError
from engine.lab.data.conversations import written_conversations
from engine.lab.data.dataset import (
    Dataset,
    dataset_of,
    hold_out_by,
    key_of,
    message_item,
    note_seen,
    own_credit,
)
from engine.lab.data.school import examples_in, school_lines
from engine.lab.evaluation.compare import compare_models
from engine.lab.evaluation.results import Cell, Comparison, Table, verdict
from engine.lab.training.train import versions, write_cards
from engine.models.base import ABUSE, Corpus
from engine.models.hsan.behaviours import save_head
from engine.models.registry import DEFAULT_MODEL, folder_of
from engine.models.storage import SavedModel, load_model, save_weights
from engine.progress import Progress, part_of
from engine.scoring.episodes import cut_episodes
from engine.scoring.pipeline import assess_with, open_model
from engine.threads import Thread
from engine.workspace.cases import load_thread
from engine.workspace.database import reading
from engine.workspace.drafts import scratch_folder
from engine.workspace.schema import OPEN, cases

STEM = "adapted"
FEWEST_CASES = 8
CHECKED_LINES = 1000
PREVIEWED_CASES = 200


@dataclass(frozen=True, kw_only=True)
class Adapted:
    """What adapting changed.

    `checks` compare before with after, by title. `moves` count the open cases by grade, before and after.
    """

    checks: Mapping[str, Comparison]
    moves: Sequence[tuple[str, str, int]]

    def table(self) -> Table:
        rows: list[list[Cell]] = []
        for title, check in self.checks.items():
            before, after = check.models
            assert after.against_first
            change, p_value = after.against_first.difference, after.against_first.p_holm
            scores = (f"{card.figures['f1_overall'].value:.3f}" for card in (before, after))
            rows.append([title, len(check.rows), *scores, str(change), verdict(change, p_value)])
        return ["Tested on", "Items", "Overall F1 before", "After", "Change (95% interval)", "Reading"], rows

    def warnings(self) -> list[str]:
        return list(dict.fromkeys(text for check in self.checks.values() for text in check.warnings))

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Adapted":
        checks = {title: Comparison.from_json(one) for title, one in record["checks"].items()}
        return cls(checks=checks, moves=[tuple(move) for move in record["moves"]])


def usable(threads: Sequence[Thread], name: str) -> list[Thread]:
    """Return the threads with a severity or a labelled message, if there are enough."""
    labelled = [
        thread
        for thread in threads
        if thread.messages and (thread.severity or any(one.abusive is not None for one in thread.messages))
    ]
    if len(labelled) < FEWEST_CASES:
        raise InputError(
            "Adapting needs {fewest} threads with a severity or a labelled message, but there are {count} in {name}.",
            fewest=FEWEST_CASES,
            count=len(labelled),
            name=name,
        )
    return labelled


def adapt_model(
    threads: Sequence[Thread], name: str, out: Path, *, seed: int = 0, progress: Progress
) -> Adapted:
    """Adapt the model to three quarters of the threads, and test it on the rest. `name` is the data's."""
    train, test = hold_out_by(
        usable(threads, name),
        lambda one: key_of(one.messages),
        lambda same: same[0].severity,
        every=4,
        seed=seed,
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    # The model gets its folder only once it is tested, so that a run that is stopped leaves none on offer.
    with scratch_folder(out.parent) as scratch:
        untested = scratch / out.name
        _save_adapted(train, name, untested, seed, part_of(progress, 0, 1, 2, "Learning from the cases"))
        result = _test_adapted(test, name, untested, seed, progress)
        note_training(str(out), train)
        # The first release left its model behind when a run was cancelled, and that run can be resumed.
        if out.exists():
            open_files.move(out, scratch / "replaced")
        open_files.move(untested, out)
    return result


def _test_adapted(test: Sequence[Thread], name: str, out: Path, seed: int, progress: Progress) -> Adapted:
    """Compare the model in `out` with the bundled one, and put its figures on its card."""
    models = {DEFAULT_MODEL: folder_of(DEFAULT_MODEL), out.name: out}
    tests = {
        "Grades of held-out cases": dataset_of(test, "threads", name=name),
        "Labelled messages of held-out cases": dataset_of(test, "messages", name=name),
        "School messages in four languages": _school_test(seed),
    }
    checks = {}
    for number, (title, data) in enumerate(tests.items()):
        progress(1 + number / 4, 2, f"Before and after: {title.lower()}")
        if data.items:
            checks[title] = compare_models(models, data, held_out=False, seed=seed)
    progress(1.75, 2, "Before and after: the open cases")
    after = load_model(out)
    figures = {
        title: {name: asdict(figure) for name, figure in check.models[-1].figures.items()}
        for title, check in checks.items()
    }
    write_cards(replace(after.card, figures=figures), out)
    return Adapted(checks=checks, moves=_moves(open_model(), after))


def _save_adapted(threads: Sequence[Thread], name: str, out: Path, seed: int, progress: Progress) -> None:
    from engine.lab.training import fine_tune
    from engine.models.hsan.model import Hierarchy

    progress(0, 1)
    base = open_model()
    assert isinstance(base.model, Hierarchy)
    episodes = [_worst_episode(base, thread) for thread in threads]
    school, chats = examples_in(school_lines()).train, [one.thread for one in written_conversations().train]
    model = fine_tune.fine_tune(base.model, threads, episodes, school, chats, seed, progress)
    card = replace(
        base.card,
        version=save_weights(model, out),
        data=(*base.card.data, *own_credit(name)),
        training={
            "adapted_from": base.card.label,
            "seed": seed,
            "training_threads": len(threads),
            "versions": versions(),
        },
        figures={},
    )
    if base.behaviours:
        # Adapting leaves the encoder as it is, so the head still fits.
        save_head(base.behaviours, out, card.version)
    note_seen(Corpus(train=threads, validation=()), out, inherited=folder_of(DEFAULT_MODEL))
    write_cards(card, out)


def _worst_episode(saved: SavedModel, thread: Thread) -> range:
    ids = [message.id for message in thread.messages]
    is_cut = len(cut_episodes(thread, [False] * len(ids))) > 1
    worst = next(assess_with(saved, [thread])).worst_episode if is_cut else None
    return range(ids.index(worst.first), ids.index(worst.last) + 1) if worst else range(len(ids))


def _school_test(seed: int) -> Dataset:
    """Return bundled lines that neither training nor rehearsal has met."""
    lines = [one for one in examples_in(school_lines()).test if ABUSE in one.targets]
    items = [
        message_item(str(number), one.text, one.language, [ABUSE] * one.targets[ABUSE])
        for number, one in enumerate(Random(seed).sample(lines, min(len(lines), CHECKED_LINES)), 1)
    ]
    name = "the bundled school messages (model-written and model-labelled)"
    return Dataset(name=name, task="messages", labels=(ABUSE,), exclusive=False, items=items, credits=())


def _moves(before: SavedModel, after: SavedModel) -> list[tuple[str, str, int]]:
    with reading() as db:
        ranked = inbox.ranking(db, cases.c.status.in_(OPEN))[:PREVIEWED_CASES]
        threads = [load_thread(db, row.id) for row in ranked]
    pairs = zip(assess_with(before, threads), assess_with(after, threads), strict=True)
    counts = Counter((old.severity, new.severity) for old, new in pairs)
    return [(old, new, count) for (old, new), count in counts.items() if old and new]
