"""Presses every download button of every page that has one, and opens what comes."""

import ast
import json
from csv import reader
from functools import cache
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from PIL import Image
from playwright.sync_api import expect

from dashboard.navigation import SECTIONS
from engine.lab.labelling.rating import save_answers
from engine.workspace.accounts import SOLE_USER
from tests.builders import make_thread
from tests.labelling_sets import sorted_set
from tests.scenarios import add_chat, add_crowd

ROOT = Path(__file__).parents[2]

AT_REST = "[data-test-script-state=notRunning]"
WATCH_FOR_A_RUN = """(app) => {
  window.ran = false;
  new MutationObserver(() => (window.ran = true)).observe(app, { attributeFilter: ["data-test-script-state"] });
}"""

# By page, what to press in turn, and the kinds of file that must then be on offer.
VISITS = {
    "inbox": [("button", "Export", {"xlsx", "csv"})],
    "case": [("tab", "Source files", {"jsonl"}), ("button", "Report", {"pdf", "html"})],
    "brief": [("button", "Download", {"pdf", "html"})],
    "settings": [(None, None, {"backup"})],
    "overview": [(None, None, {"pdf", "pptx"})],
    "scenarios": [(None, None, {"pptx", "png", "svg", "csv"})],
    "present": [(None, None, {"pptx", "png", "svg", "csv"})],
    "attention": [(None, None, {"svg", "png", "json"})],
    "compare": [(None, None, {"json"})],
    "label": [("tab", "Agreement and use", {"csv", "jsonl"})],
    "text_lab": [("tab", "Vietnamese normalisation", {"txt"})],
    "clustering": [("button", "Compare the methods", {"csv"})],
}
IS_WHOLE = {
    "backup": lambda content: len(content) > 1_000,
    "csv": lambda content: len(list(reader(content.decode("utf-8-sig").splitlines()))) > 1,
    "html": lambda content: b"</html>" in content,
    "json": json.loads,
    "jsonl": lambda content: [json.loads(line) for line in content.splitlines()],
    "pdf": lambda content: content.startswith(b"%PDF") and b"%%EOF" in content[-16:],
    "png": lambda content: Image.open(BytesIO(content)).getbbox(),
    "pptx": lambda content: "ppt/slides/slide2.xml" in ZipFile(BytesIO(content)).namelist(),
    "svg": lambda content: len(ElementTree.fromstring(content)),
    "tex": lambda content: b"\\end{tabular}" in content,
    "txt": bytes.decode,
    "xlsx": lambda content: "xl/workbook.xml" in ZipFile(BytesIO(content)).namelist(),
}


def press(page, control):
    """Click, and wait for the rerun to begin, since it replaces the files that were on offer."""
    expect(control).to_be_visible()
    page.locator(AT_REST).evaluate(WATCH_FOR_A_RUN)
    control.click()
    page.wait_for_function("window.ran")


def test_every_download_of_every_page_gives_a_whole_file(page, server):
    case_id = add_chat()
    add_crowd()
    set_id = sorted_set(make_thread("you again", "hello"))
    save_answers(set_id, "Ann", [(0, "abusive"), (1, "harmless")], SOLE_USER)
    queries = {"case": f"?id={case_id}", "brief": f"?id={case_id}", "present": "?name=Crowd"}
    queries["label"] = f"?set={set_id}&rater=Ann"
    addresses = {view.name: view.url_path for section in SECTIONS for view in section.views}
    for name, steps in VISITS.items():
        page.goto(f"{server.url}/{addresses[name]}{queries.get(name, '')}")
        for role, label, expected in steps:
            if role:
                press(page, page.get_by_role(role, name=label).first)
            # An open menu covers the page.
            place = (
                page.get_by_test_id("stPopoverBody") if label in ("Export", "Report", "Download") else page
            )
            buttons = place.get_by_test_id("stDownloadButton").locator("button:visible:enabled")
            expect(buttons.nth(len(expected) - 1)).to_be_visible()
            expect(page.locator(AT_REST)).to_be_attached()
            kinds = set()
            for button in buttons.all():
                with page.expect_download() as download:
                    button.click()
                kinds.add(kind := download.value.suggested_filename.rpartition(".")[2])
                assert IS_WHOLE[kind](download.value.path().read_bytes()), (name, kind)
            assert kinds >= expected, name


def script_of(module):
    return ROOT / f"{module.replace('.', '/')}.py"


@cache
def parsed(module):
    return ast.parse(script_of(module).read_text(encoding="utf-8"))


def offers_a_download(module, name=None, seen=frozenset()):
    """Whether a module's function, or without a `name` its whole script, leads to `offer_download`."""
    if name == "offer_download" or (module, name) in seen:
        return name == "offer_download"
    tree, seen = parsed(module), seen | {(module, name)}
    homes = {node.name: module for node in tree.body if isinstance(node, ast.FunctionDef)}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.ImportFrom)
            and node.module.startswith("dashboard.")
            and script_of(node.module).exists()
        ):
            homes |= {alias.name: node.module for alias in node.names}
    body = [node for node in tree.body if name in (None, getattr(node, "name", ""))]
    used = {node.id for part in body for node in ast.walk(part) if isinstance(node, ast.Name)}
    return any(offers_a_download(homes[other], other, seen) for other in used & homes.keys())


def test_no_page_with_a_download_is_left_out():
    scripts = {
        view.name: f"dashboard.views.{view.feature}.{view.name}.page"
        for one in SECTIONS
        for view in one.views
    }
    assert {name for name, script in scripts.items() if offers_a_download(script)} == VISITS.keys()
