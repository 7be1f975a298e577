"""Stores a case's thread and the files that held it, and gives them back unchanged."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, fields
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, select

from engine.errors import InputError
from engine.phrases import N_
from engine.text import fold
from engine.threads import Marker, Message, Profile, Source, Thread
from engine.workspace.matching import fingerprint
from engine.workspace.people import new_key
from engine.workspace.records import SourceFile
from engine.workspace.tables import accounts, cases, messages, originals, participants, sources, threads

# No vowels, so that an id spells no word, and nothing that is misread on paper.
_ID_CHARACTERS = "23456789bcdfghjkmnpqrstvwxz"
_DETAILS = {field.name: field.default for field in fields(Message) if field.name not in messages.c}

_ACCOUNT = select(accounts.c.id).where(
    accounts.c.scope == bindparam("of"), accounts.c.author == bindparam("by")
)
_SAVE_PARTICIPANT = (
    participants.insert()
    .prefix_with("OR REPLACE")
    .values(author=bindparam("by"), account_id=_ACCOUNT.scalar_subquery())
)


def _new_id() -> str:
    """Starts with a letter, so that no spreadsheet takes it for a number."""
    return secrets.choice(_ID_CHARACTERS[8:]) + "".join(secrets.choice(_ID_CHARACTERS) for _ in range(8))


def case_row(db: Connection, case_id: str) -> Row[Any]:
    row = db.execute(cases.select().where(cases.c.id == case_id)).first()
    if row is None:
        raise InputError(N_("There is no case {id} in this workspace."), id=case_id)
    return row


def update_case(db: Connection, case_id: str, **values: object) -> None:
    db.execute(cases.update().where(cases.c.id == case_id), values)


def create_case(db: Connection, thread: Thread, *, scope: str, platform_wide: bool, demo: bool) -> str:
    """An empty case for a thread, which `save_thread` then fills. `scope` names the thread's file."""
    now = datetime.now(UTC)
    values = {
        "id": (case_id := _new_id()),
        "thread_id": thread.id,
        "platform": thread.platform,
        "platform_wide": platform_wide,
        "scope": thread.platform if platform_wide and thread.platform else scope,
        "scenario": thread.scenario,
        "demo": demo,
        "message_count": 0,
        "folded": "",
        "first_seen": now,
        "waiting_since": now,
        "last_activity": now,
        "status": "new",
        "held": False,
        "revision": 0,
    }
    db.execute(cases.insert(), values)
    return case_id


def save_thread(db: Connection, case_id: str, thread: Thread) -> None:
    case = case_row(db, case_id)
    db.execute(messages.delete().where(messages.c.case_id == case_id))
    if thread.messages:
        db.execute(
            messages.insert(), [_message_values(case_id, *each) for each in enumerate(thread.messages)]
        )
    markers = [asdict(marker) | {"time": _written(marker.time)} for marker in thread.markers]
    db.execute(
        threads.insert().prefix_with("OR REPLACE"),
        {"case_id": case_id, "known_severity": thread.severity, "markers": markers},
    )
    names = _save_participants(db, case_id, case.scope, thread)
    file = thread.source.file if thread.source else ""
    searchable = [case_id, case.thread_id, thread.title or "", file, *names, *names.values()]
    update_case(
        db,
        case_id,
        title=thread.title,
        message_count=len(thread.messages),
        folded="\n".join(map(fold, dict.fromkeys(searchable))),
        last_activity=datetime.now(UTC),
    )


def load_thread(db: Connection, case_id: str) -> Thread:
    """The thread under its case's id, with the first file that held it as its source."""
    case = case_row(db, case_id)
    people = db.execute(participants.select().where(participants.c.case_id == case_id))
    first = source_files(db, case_id)[0]
    return Thread(
        id=case_id,
        messages=load_messages(db, case_id),
        title=case.title,
        platform=case.platform,
        scenario=case.scenario,
        severity=db.scalar(select(threads.c.known_severity).where(threads.c.case_id == case_id)),
        profiles={row.author: _profile_from(row.profile) for row in people if row.profile is not None},
        markers=load_markers(db, case_id),
        source=Source(file=first.file, hash=first.hash, reader=first.reader),
    )


def load_messages(db: Connection, case_id: str) -> tuple[Message, ...]:
    rows = db.execute(messages.select().where(messages.c.case_id == case_id).order_by(messages.c.position))
    return tuple(map(message_from, rows))


def load_markers(db: Connection, case_id: str) -> tuple[Marker, ...]:
    markers = db.execute(select(threads.c.markers).where(threads.c.case_id == case_id)).scalar_one()
    return tuple(Marker(**marker | {"time": _parsed(marker["time"])}) for marker in markers)


def message_from(row: Row[Any]) -> Message:
    return Message(id=row.id, text=row.text, author=row.author, time=_parsed(row.time), **row.details or {})


def keep_original(db: Connection, hash: str, content: bytes) -> None:
    if not db.scalar(select(exists().where(originals.c.hash == hash))):
        db.execute(originals.insert(), {"hash": hash, "content": content})


def load_original(db: Connection, hash: str) -> bytes:
    return db.execute(select(originals.c.content).where(originals.c.hash == hash)).scalar_one()


def add_source(db: Connection, case_id: str, source: Source, thread_id: str) -> None:
    values = asdict(source) | {"case_id": case_id, "thread_id": thread_id, "added": datetime.now(UTC)}
    db.execute(sources.insert().prefix_with("OR IGNORE"), values)


def source_files(db: Connection, case_id: str) -> list[SourceFile]:
    kept = exists().where(originals.c.hash == sources.c.hash).label("kept")
    query = select(sources.c.file, sources.c.hash, sources.c.reader, sources.c.added, kept)
    rows = db.execute(query.where(sources.c.case_id == case_id).order_by(sources.c.added))
    return [SourceFile(**row._asdict()) for row in rows]


def _save_participants(db: Connection, case_id: str, scope: str, thread: Thread) -> dict[str, str]:
    """Returns every author's name."""
    lines: tuple[Message | Marker, ...] = (*thread.messages, *thread.markers)
    authors = [*(line.author for line in lines if line.author is not None), *thread.profiles]
    names = {author: thread.name_of(author) for author in dict.fromkeys(authors)}
    if names:
        db.execute(
            accounts.insert().prefix_with("OR IGNORE"),
            [{"scope": scope, "author": author, "person": new_key()} for author in names],
        )
        profiles = {author: _profile_values(profile) for author, profile in thread.profiles.items()}
        db.execute(
            _SAVE_PARTICIPANT,
            [
                {"case_id": case_id, "of": scope, "by": author, "name": name, "profile": profiles.get(author)}
                for author, name in names.items()
            ],
        )
    return names


def _message_values(case_id: str, position: int, message: Message) -> dict[str, object]:
    details = {
        name: value for name, unset in _DETAILS.items() if (value := getattr(message, name)) is not unset
    }
    return {
        "case_id": case_id,
        "position": position,
        "id": message.id,
        "author": message.author,
        "time": _written(message.time),
        "text": message.text,
        "folded": fold(message.text),
        "fingerprint": fingerprint(message),
        "details": details or None,
    }


def _profile_values(profile: Profile) -> dict[str, object]:
    return {name: value for name, value in asdict(profile).items() if value is not None}


def _profile_from(values: Mapping[str, Any]) -> Profile:
    return Profile(**{**values, "history": tuple(values["history"])})


def _written(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def _parsed(time: str | None) -> datetime | None:
    return datetime.fromisoformat(time) if time else None
