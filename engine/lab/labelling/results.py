"""Works out a set's labels and its raters' agreement, and exports them as training data or as a sheet."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from sqlalchemy import Connection

from engine.errors import InputError
from engine.export.spreadsheets import to_csv
from engine.lab.data.dataset import FEWEST_GROUPS
from engine.lab.data.sources import DataSource
from engine.lab.evaluation.metrics import Estimate, estimated_kappa, estimated_share
from engine.lab.labelling import sets
from engine.lab.labelling.rating import Answer
from engine.readers.formats.thread_format import to_record
from engine.threads import Thread
from engine.workspace.accounts import Account
from engine.workspace.database import reading
from engine.workspace.labelling import PART
from engine.workspace.schema import labelling_answers

_SHORTEST_PART, _LONGEST_PART = 4, 50


@dataclass(frozen=True)
class PairAgreement:
    """How well two raters agree on the messages that both called abusive or harmless. `kappa` may be undefined."""

    raters: tuple[str, str]
    kappa: Estimate | None
    same: Estimate


@dataclass(frozen=True)
class Tally:
    """Holds a set's answers by rater and then by position, and its settlements by position."""

    answers: Mapping[str, Mapping[int, Answer]]
    settled: Mapping[int, Answer]

    def outcomes(self) -> dict[int, Answer | None]:
        """Return each answered message's label: as it was settled, or else as every rater who could tell says.

        A disagreement that is not settled has None.
        """
        said: dict[int, set[Answer]] = {}
        for own in self.answers.values():
            for position, answer in own.items():
                said.setdefault(position, set()).update({answer} - {"unsure"})
        agreed: dict[int, Answer | None] = {
            at: None if len(own) > 1 else next(iter(own), "unsure") for at, own in said.items()
        }
        return {**agreed, **self.settled}

    def labels(self) -> dict[int, bool]:
        """Return whether each message that has a label to learn from is abusive."""
        return {at: one == "abusive" for at, one in self.outcomes().items() if one in ("abusive", "harmless")}

    def counts(self) -> Counter[Answer | None]:
        """Count the messages by their outcome."""
        return Counter(self.outcomes().values())

    def agreements(self) -> list[PairAgreement]:
        """Return the agreement of every two raters who overlap, on their own answers and never on a settlement."""
        found = []
        for (first, own), (second, theirs) in combinations(self.answers.items(), 2):
            both = sorted(own.keys() & theirs.keys())
            rows = [(at, own[at], theirs[at]) for at in both if "unsure" not in (own[at], theirs[at])]
            if same := estimated_share([(at, one == other) for at, one, other in rows]):
                found.append(PairAgreement((first, second), estimated_kappa(rows), same))
        return found


def tally_of(set_id: str, account: Account) -> Tally:
    """Return a set's answers."""
    with reading() as db:
        sets.opened(db, set_id, account)
        return _tally(db, set_id)


def _tally(db: Connection, set_id: str) -> Tally:
    answers: dict[str, dict[int, Answer]] = {}
    settled: dict[int, Answer] = {}
    for row in db.execute(labelling_answers.select().filter_by(set_id=set_id).order_by("rater")):
        (settled if row.settles else answers.setdefault(row.rater, {}))[row.position] = row.answer
    return Tally(answers, settled)


def labelled_source(set_id: str, account: Account) -> DataSource:
    """Return the set's labels as they are now, in the thread format, with their threads for context."""
    with reading() as db:
        chosen = sets.opened(db, set_id, account, as_owner=True)
        stored, labels = sets.threads_of(db, set_id), _tally(db, set_id).labels()
    if not labels:
        raise InputError("{name} has no label yet; that is done on the Label page.", name=chosen.name)
    threads = [
        replace(
            thread,
            messages=tuple(
                replace(one, abusive=labels.get(at))
                for one, at in zip(thread.messages, positions, strict=True)
            ),
        )
        for thread, positions in stored
    ]
    lines = (json.dumps(to_record(thread), ensure_ascii=False) + "\n" for thread in _splittable(threads))
    return DataSource(
        name=chosen.title, content="".join(lines).encode(), task="messages", labelling_set=set_id
    )


def _splittable(threads: Sequence[Thread]) -> list[Thread]:
    """Return the threads that have labels. Too few to hold some out are cut into runs of messages."""
    labelled = list(filter(_has_labels, threads))
    if len(labelled) >= FEWEST_GROUPS:
        return labelled
    length = sum(len(thread.messages) for thread in labelled) // (2 * FEWEST_GROUPS)
    length = min(max(length, _SHORTEST_PART), _LONGEST_PART)
    return [part for thread in labelled for part in _parts(thread, length) if _has_labels(part)]


def _has_labels(thread: Thread) -> bool:
    return any(message.abusive is not None for message in thread.messages)


def _parts(thread: Thread, length: int) -> Iterator[Thread]:
    for number, start in enumerate(range(0, len(thread.messages), length), 1):
        run = thread.messages[start : start + length]
        ids = {message.id for message in run}
        messages = tuple(one if one.reply_to in ids else replace(one, reply_to=None) for one in run)
        yield replace(thread, id=f"{thread.id}{PART}{number}", messages=messages)


def answers_csv(set_id: str, account: Account) -> bytes:
    """Return a row for each answered message, with its label, each rater's own answer and any settlement.

    Raters are numbered in the order of their names, since the file leaves the workspace.
    """
    with reading() as db:
        sets.opened(db, set_id, account, as_owner=True)
        stored, tally = sets.threads_of(db, set_id), _tally(db, set_id)
    outcomes, labels = tally.outcomes(), {at: int(label) for at, label in tally.labels().items()}
    columns = {f"answer_{number}": own for number, own in enumerate(tally.answers.values(), 1)}
    columns["settled"] = tally.settled
    rows = [
        [thread.id, one.id, one.text, labels.get(at), *(own.get(at) for own in columns.values())]
        for thread, positions in stored
        for one, at in zip(thread.messages, positions, strict=True)
        if at in outcomes
    ]
    return to_csv(["thread", "id", "text", "abusive", *columns], rows)
