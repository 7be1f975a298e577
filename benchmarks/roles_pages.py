"""Seconds that the server takes to answer each control of the Roles pages, on the two largest public sets.

Adding and scoring them comes first, and takes some minutes.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from streamlit.testing.v1 import AppTest

from benchmarks.results import publish
from benchmarks.serving import empty_workspace
from dashboard.navigation import page_file
from engine.casework.importing import add_reading
from engine.workspace.files import read_files

APP = Path(__file__).parents[1] / "dashboard" / "app.py"
SECTIONS = ("Key events", "Roles", "Movement", "Network", "People", "Threads and tags", "Overview")


def controls(name: str, clock: Callable[[], float] = perf_counter) -> dict[str, float]:
    """Return the seconds that a scenario's page takes to answer each control."""
    app = AppTest.from_file(APP, default_timeout=600).run()
    seconds = {}

    def answer(control: str) -> None:
        app.query_params["name"] = name
        started = clock()
        app.run()
        assert not app.exception, app.exception
        seconds[control] = round(clock() - started, 2)

    app.switch_page(page_file("scenario"))
    answer("first computation")
    for section in SECTIONS:
        app.session_state["section"] = section
        answer(section)
    app.segmented_control(key="measure").set_value("share")
    answer("count or share")
    # Only a scenario of several threads has this choice.
    for choice in (one for one in app.segmented_control if one.label == "Time"):
        choice.set_value("elapsed" if choice.value == "calendar" else "calendar")
        answer("calendar or time since each thread began")
    app.switch_page(page_file("present"))
    answer("Present")
    next(button for button in app.button if button.label == "Next").click()
    answer("next slide")
    app.segmented_control[0].set_value("player")
    answer("time player")
    return seconds


def main() -> None:
    """Time the scenario page on SCCD and on CHNCI's largest file, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds sccd/ and chnci/")
    data = parser.parse_args().data
    files = {
        "SCCD": data / "sccd" / "threads.jsonl",
        "CHNCI": max(data.glob("chnci/*/*.csv"), key=lambda path: path.stat().st_size),
    }
    with empty_workspace():
        for name, parsed in zip(files, read_files(files.values()), strict=True):
            add_reading(parsed, scenario=name)
        publish("roles_pages", {name: controls(name) for name in files})


if __name__ == "__main__":
    main()
