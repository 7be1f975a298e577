"""Adds and removes the demo: invented, model-written threads and scenarios to try Upstander on."""

import tomllib

from engine.assets import ASSETS
from engine.casework import inbox
from engine.casework.retention import Deleted, delete_cases
from engine.progress import Progress
from engine.workspace.database import reading
from engine.workspace.schema import cases


def load_demo(progress: Progress | None = None) -> None:
    """`progress` gets scenarios added and scenarios to add."""
    from engine.casework.importing import add_reading
    from engine.workspace.files import read_files

    (file,) = read_files([ASSETS / "demo" / "threads.jsonl"])
    add_reading(file, demo=True)
    add_demo_scenarios(progress)


def demo_cases() -> list[str]:
    """Return the ids of the invented demo cases, in the inbox's order."""
    with reading() as db:
        return [row.id for row in inbox.ranking(db, cases.c.demo)]


def remove_demo(*, who: str) -> Deleted:
    """Delete the invented demo cases, and return what was deleted."""
    return delete_cases(demo_cases(), who=who)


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
