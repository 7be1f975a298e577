"""The demo: invented, model-written threads to try Upstander on."""

from collections.abc import Callable

from engine.assets import ASSETS
from engine.services.care import delete_cases
from engine.workspace import queue
from engine.workspace.database import reading
from engine.workspace.tables import cases


def load_demo(progress: Callable[[int, int], None] | None = None) -> None:
    """`progress` gets scenarios added and scenarios to add."""
    from engine.services.adding import add_reading
    from engine.services.demo_scenarios import add_demo_scenarios
    from engine.services.reading import read_files

    (file,) = read_files([ASSETS / "demo" / "threads.jsonl"])
    add_reading(file, demo=True)
    add_demo_scenarios(progress)


def demo_cases() -> list[str]:
    with reading() as db:
        return [row.id for row in queue.ranking(db, cases.c.demo)]


def remove_demo(*, who: str) -> None:
    delete_cases(demo_cases(), who=who)
