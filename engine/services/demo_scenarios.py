"""Adds the three invented scenarios, with their key events and tags."""

import tomllib

from engine.assets import ASSETS
from engine.readers import read
from engine.services.adding import Progress, add_reading
from engine.services.scenarios import add_key_event, set_tags

FOLDER = ASSETS / "demo" / "scenarios"


def add_demo_scenarios(progress: Progress | None = None) -> None:
    """`progress` gets scenarios added and scenarios to add."""
    contexts = tomllib.loads((FOLDER / "context.toml").read_text(encoding="utf-8"))
    for done, (stem, context) in enumerate(contexts.items()):
        if progress:
            progress(done, len(contexts))
        path = FOLDER / f"{stem}.jsonl"
        file = read(path.read_bytes(), path.name)
        name = str(file.threads[0].scenario)
        add_reading(file, scenario=name, demo=True)
        set_tags(name, context["tags"])
        for event in context["events"]:
            add_key_event(name, event["time"], event["label"])
