"""Adds and removes the demo: invented, model-written threads and scenarios to try Upstander on."""

import json
import tomllib
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

from engine.assets import ASSETS
from engine.casework import inbox
from engine.casework.retention import Deleted, delete_cases
from engine.progress import Progress
from engine.threads import Thread
from engine.workspace.audit import invented_history
from engine.workspace.cases import update_case
from engine.workspace.database import reading, writing
from engine.workspace.schema import cases


def load_demo(progress: Progress | None = None) -> None:
    """`progress` gets scenarios added and scenarios to add."""
    from engine.casework.importing import add_reading
    from engine.workspace.files import read_files

    (file,) = read_files([ASSETS / "demo" / "threads.jsonl"])
    add_reading(file, demo=True)
    add_follow_up()
    add_demo_scenarios(progress)


def demo_cases() -> list[str]:
    """Return the ids of the invented demo cases, in the inbox's order."""
    with reading() as db:
        return [row.id for row in inbox.ranking(db, cases.c.demo)]


def remove_demo(*, who: str) -> Deleted:
    """Delete the invented demo cases, and return what was deleted."""
    return delete_cases(demo_cases(), who=who)


_FOLLOW_UP = ASSETS / "demo" / "follow-up.txt"
_WORKER = "Demo worker"
# On the chat's own calendar.
_DECIDED = date(2025, 2, 5)


def add_follow_up() -> None:
    """Add a case that was escalated some weeks ago, and a longer export of its chat that has just arrived.

    The chat is moved by whole weeks to end shortly before today, so that its actions and review lie ahead.
    """
    from engine.readers import read

    (chat,) = read(_FOLLOW_UP.read_bytes(), _FOLLOW_UP.name).threads
    last = max(one.time for one in chat.messages if one.time).date()
    shift = timedelta(weeks=((date.today() - last).days - 1) // 7)
    decided = _DECIDED + shift
    messages = [replace(one, time=one.time + shift) for one in chat.messages if one.time]
    chat = Thread(id="demo-netball", title="Year 9 netball", platform=chat.platform, messages=tuple(messages))
    earlier = tuple(one for one in messages if one.time and one.time.date() < decided)

    for case_id in _add_export(replace(chat, messages=earlier), "netball.jsonl"):
        _follow_up(case_id, datetime.combine(decided, time(10)).astimezone(UTC))
        _add_export(chat, "netball-later.jsonl")


def _follow_up(case_id: str, at: datetime) -> None:
    """Do what a worker would have done then, and on the day after."""
    from engine.casework import actions, decisions, naming

    today, next_day = date.today(), at + timedelta(days=1)
    with writing() as db:
        update_case(db, case_id, first_seen=at)
    with invented_history(at):
        naming.name_target(case_id, "Wren", ["moth", "🦋"], who=_WORKER)
        decisions.set_group([case_id], "Year 9", who=_WORKER)
        reason = "The coach showed us the chat. Told the safeguarding lead and rang home."
        decisions.decide({case_id: None}, "escalated", reason, who=_WORKER)
        plan = partial(actions.add_action, case_id, owner=_WORKER, who=_WORKER)
        meeting = plan("Meet Bex and Imogen, one at a time", due=next_day.astimezone().date())
        plan("Ask Wren how training feels now", due=today)
        actions.set_review(case_id, today + timedelta(days=5), who=_WORKER)
    with invented_history(next_day):
        actions.mark_done(meeting, who=_WORKER, on=next_day.astimezone().date())


def _add_export(chat: Thread, name: str) -> list[str]:
    """Add a chat as a file of that name, and return the case that this opened, if it did."""
    from engine.casework.importing import add_reading
    from engine.readers import read
    from engine.readers.formats.thread_format import to_record

    return add_reading(read(json.dumps(to_record(chat), ensure_ascii=False).encode(), name), demo=True).new


SCENARIOS_FOLDER = ASSETS / "demo" / "scenarios"


def add_demo_scenarios(progress: Progress | None = None) -> None:
    """`progress` gets scenarios added and scenarios to add."""
    from engine.casework.importing import add_reading
    from engine.readers import read
    from engine.roles.editing import add_key_event, set_tags

    contexts = tomllib.loads((SCENARIOS_FOLDER / "context.toml").read_text(encoding="utf-8"))
    for done, (stem, context) in enumerate(contexts.items()):
        if progress:
            progress(done, len(contexts))
        path = SCENARIOS_FOLDER / f"{stem}.jsonl"
        file = read(path.read_bytes(), path.name)
        name = str(file.threads[0].scenario)
        add_reading(file, scenario=name, demo=True)
        set_tags(name, context["tags"])
        for event in context["events"]:
            add_key_event(name, event["time"], event["label"])
