"""Makes labelling sets, says who may open each, and sorts their messages by how unsure the model is.

A set holds pseudonymised copies only, so a rater sees what a model will learn from, and no label reaches a case.
"""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, bindparam, literal, select

from engine.casework import retention
from engine.casework.training_data import pseudonymised
from engine.errors import AccessError, InputError
from engine.readers.formats.thread_format import to_record
from engine.scoring import pipeline
from engine.threads import Message, Thread
from engine.workspace import audit, jobs, matching, models
from engine.workspace.accounts import Account, comparable
from engine.workspace.cases import case_row, load_thread
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.job_process import Work
from engine.workspace.schema import cases, labelling_cases, labelling_sets
from engine.workspace.schema import labelling_messages as messages
from engine.workspace.schema import labelling_threads as threads

SORTING = "labelling"
MOST_MESSAGES = 100_000
LONGEST_NAME = 80

# A message that the model can't read comes after all others, since its label would teach the model little.
_UNREAD = 2.0


@dataclass(frozen=True, kw_only=True)
class LabellingSet:
    """Describes a set of messages to label.

    Under sign-in, `owner` made it and `shared_with` may rate it too. `sorted_by` is the version of the model that
    put it in order, or None until that is done.
    """

    id: str
    name: str
    owner: str | None
    shared_with: Sequence[str]
    sorted_by: str | None
    last_activity: datetime

    @property
    def title(self) -> str:
        """Return the name that runs and models' cards give it."""
        return f"{self.name} ({self.id})"

    def belongs_to(self, account: Account) -> bool:
        """Tell whether the account may share, export, train on and delete it.

        A set from before sign-in is the team's, and takes a worker's account as well.
        """
        return account.name in (None, self.owner) or (self.owner is None and "worker" in account.kinds)

    def is_open_to(self, account: Account) -> bool:
        """Tell whether the account may read and label it."""
        return "researcher" in account.kinds and (
            self.belongs_to(account) or account.name in self.shared_with
        )


def sets_of(account: Account) -> list[LabellingSet]:
    """Return the sets that the account may open, the newest first."""
    with reading() as db:
        found = _stored(db)
    return [one for one in found if one.is_open_to(account)]


def opened(db: Connection, set_id: str, account: Account, *, as_owner: bool = False) -> LabellingSet:
    """Return a set if the account may open it. Everything that reads or changes a set asks here first."""
    found = next((one for one in _stored(db) if one.id == set_id and one.is_open_to(account)), None)
    if found is None:
        raise AccessError("This set has been deleted, or is not shared with your account.")
    if as_owner and not found.belongs_to(account):
        raise AccessError("Only the account that made {name} can do this.", name=found.name)
    return found


def _stored(db: Connection) -> list[LabellingSet]:
    columns = labelling_sets.c["id", "name", "owner", "shared_with", "sorted_by", "last_activity"]
    rows = db.execute(select(*columns).order_by(labelling_sets.c.created.desc()))
    return [LabellingSet(**row._asdict()) for row in rows]


def change(db: Connection, set_id: str, **values: object) -> None:
    """Change a set's row, and start its retention period afresh."""
    db.execute(labelling_sets.update().filter_by(id=set_id), {"last_activity": datetime.now(UTC), **values})


def logged_ids(set_id: str) -> list[str]:
    """Return the ids under which a use of the set is logged: its own, and those of the cases that it copies."""
    query = select(labelling_cases.c.case_id).distinct().join(threads).where(threads.c.set_id == set_id)
    with reading() as db:
        return [set_id, *db.scalars(query)]


def copy_cases(name: str, case_ids: Collection[str], account: Account, *, who: str) -> str:
    """Make a set of copies of stored cases, and return its id."""
    with reading() as db:
        _check_size(sum(case_row(db, case_id).message_count for case_id in case_ids))
        originals = [load_thread(db, case_id) for case_id in case_ids]
    return make_set(name, originals, account, who=who)


def make_set(name: str, originals: Sequence[Thread], account: Account, *, who: str) -> str:
    """Store pseudonymised copies of the threads as a new set, without any labels of theirs, and return its id."""
    if not 0 < len(name := name.strip()) <= LONGEST_NAME:
        raise InputError("Give the set a name of up to {most} characters (“Name”).", most=LONGEST_NAME)
    originals = [thread for thread in originals if any(one.text.strip() for one in thread.messages)]
    _check_size(sum(len(thread.messages) for thread in originals))
    with reading() as db:
        any_stored = bool(matching.cases_holding(db, originals))
        holders = [matching.cases_holding(db, [thread]) if any_stored else set() for thread in originals]
    copies = list(map(pseudonymised, originals))
    set_id, now = f"set-{secrets.token_hex(4)}", datetime.now(UTC)
    row: dict[str, object] = {
        "id": set_id,
        "name": name,
        "owner": account.name,
        "shared_with": [],
        "created": now,
    }
    with changing_evidence(), writing() as db:
        db.execute(labelling_sets.insert(), row | {"last_activity": now})
        start = 0
        for number, (copy, case_ids) in enumerate(zip(copies, holders, strict=True), 1):
            _store(db, set_id, f"{set_id}-{number}", copy, start, case_ids)
            start += len(copy.messages)
        audit.append_access(db, [set_id, *set().union(*holders)], "lab", who)
    return set_id


def _check_size(count: int) -> None:
    if not count:
        raise InputError("There is no message with text to label.")
    if count > MOST_MESSAGES:
        raise InputError(
            "A set holds up to {most:,} messages, and these are {count:,}: choose fewer cases, or a smaller file.",
            most=MOST_MESSAGES,
            count=count,
        )


def _store(db: Connection, set_id: str, id: str, copy: Thread, start: int, case_ids: Collection[str]) -> None:
    db.execute(threads.insert(), {"id": id, "set_id": set_id, "platform": copy.platform})
    for case_id in case_ids:
        link = select(cases.c.id, literal(id)).filter_by(id=case_id)
        if not db.execute(labelling_cases.insert().from_select(["case_id", "thread_id"], link)).rowcount:
            raise InputError("A case was deleted or merged while it was being copied, so try again.")
    places = {message.id: at for at, message in enumerate(copy.messages, start)}
    rows = [
        {
            "set_id": set_id,
            "position": places[message.id],
            "thread_id": id,
            "first": start,
            "parent": places.get(message.reply_to or ""),
            "record": {field: value for field, value in record.items() if field != "abusive"},
            "certainty": _UNREAD if message.text.strip() else None,
            "disclosed": False,
        }
        for message, record in zip(copy.messages, to_record(copy)["messages"], strict=True)
    ]
    db.execute(messages.insert(), rows)


def threads_of(db: Connection, set_id: str) -> list[tuple[Thread, list[int]]]:
    """Return a set's threads, without labels, each with its messages' positions."""
    query = select(messages.c.thread_id, threads.c.platform, messages.c.position, messages.c.record).join(
        threads
    )
    rows: dict[tuple[str, str | None], dict[int, Message]] = {}
    for row in db.execute(query.where(messages.c.set_id == set_id).order_by(messages.c.position)):
        time = datetime.fromisoformat(row.record["time"]) if "time" in row.record else None
        rows.setdefault((row.thread_id, row.platform), {})[row.position] = Message(
            **row.record | {"time": time}
        )
    return [
        (Thread(id=id, platform=platform, messages=tuple(own.values())), list(own))
        for (id, platform), own in rows.items()
    ]


def share(set_id: str, names: Collection[str], account: Account, *, who: str) -> None:
    """Let these accounts, and no others, rate the set besides its owner. Labels that were given stay."""
    with writing() as db:
        opened(db, set_id, account, as_owner=True)
        change(db, set_id, shared_with=sorted(set(map(comparable, names)) - {""}))
        audit.append_access(db, [set_id], "sharing", who)


def delete(set_id: str, account: Account, *, who: str) -> retention.Deleted:
    """Delete a set for good, with its labels and the runs that hold its text."""
    with reading() as db:
        opened(db, set_id, account, as_owner=True)
    return retention.delete_labelling_set(set_id, who=who)


def sorting_of(set_id: str) -> jobs.Job | None:
    """Return the latest job that sorts the set."""
    return next(
        (job for job in jobs.list_jobs(SORTING) if job.arguments["source"]["labelling_set"] == set_id), None
    )


def is_sorted_by_the_inbox_model(chosen: LabellingSet) -> bool:
    """Tell whether sorting the set again would change nothing."""
    return chosen.sorted_by == pipeline.model_version(models.inbox_folder())


def start_sorting(set_id: str, account: Account) -> None:
    """Sort a set with the inbox's model in the background, unless that is under way."""
    with reading() as db:
        opened(db, set_id, account)
    if earlier := sorting_of(set_id):
        if earlier.active:
            return
        jobs.delete(earlier.id)
    jobs.start(SORTING, set_id, {"source": {"labelling_set": set_id}})


def run_sorting(work: Work, *, source: Mapping[str, Any]) -> None:
    """Score a set's messages in their context, and store how far each score is from even odds."""
    set_id, model = source["labelling_set"], models.inbox_folder()
    with reading() as db:
        stored = threads_of(db, set_id)
    assessments = pipeline.assess([thread for thread, _ in stored], model=model, progress=work.progress)
    rows = [
        {"at": position, "certainty": _UNREAD if score.abuse is None else abs(2 * score.abuse - 1)}
        for (_, positions), assessment in zip(stored, assessments, strict=True)
        for position, score in zip(positions, assessment.messages, strict=True)
    ]
    with_text = messages.update().filter_by(set_id=set_id).where(messages.c.certainty.is_not(None))
    with writing() as db:
        if rows:
            db.execute(with_text.where(messages.c.position == bindparam("at")), rows)
        change(db, set_id, sorted_by=pipeline.model_version(model))
