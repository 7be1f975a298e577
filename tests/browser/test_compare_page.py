from playwright.sync_api import expect

from engine.lab import jobs
from engine.lab.data.sources import DataSource
from engine.lab.evaluation.compare import Experiment
from tests.builders import make_thread
from tests.cases import thread_file

MARKUP = (
    "![x](http://pictures.invalid/a.png) <img src=http://pictures.invalid/b.png> **你好，今天天氣真的很好啊**"
)


def test_a_click_on_a_confusion_cell_opens_its_threads_as_text(page, server, inline_jobs):
    threads = [
        make_thread(f"第{n}天，大家早安，今天一起去圖書館", MARKUP, id=f"t{n}", severity="none")
        for n in range(10)
    ]
    threads += [make_thread(f"第{n}天，你這個白痴", id=f"s{n}", severity="serious") for n in range(5)]
    source = DataSource(name="**graded**.jsonl", content=thread_file(*threads))
    jobs.start_comparing(source, source.load(), [], Experiment(train=["majority"]))

    page.goto(f"{server.url}/compare")
    cell = page.locator('[aria-roledescription="rect mark"][aria-label*="Predicted: none; True: none"]')
    # The count lies over the middle of the cell, and takes the click.
    cell.click(force=True)
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("says none where the label is none: 2 of 3 threads")).to_be_visible()
    expect(dialog.get_by_text(MARKUP)).to_have_count(2)
