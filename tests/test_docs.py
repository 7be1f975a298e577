import re
from pathlib import Path

import pytest
from typer.main import get_command

from dashboard.navigation import SECTIONS
from engine.cli import app

CHECKOUT = Path(__file__).parents[1]
MANUAL = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
PAGES = [*MANUAL, CHECKOUT / "CHANGELOG.md", CHECKOUT / "benchmarks/README.md"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(CHECKOUT).as_posix())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@each_page
def test_every_source_file_and_folder_that_a_page_names_exists(page):
    named = re.findall(
        r"`((?:engine|dashboard|assets|tests|benchmarks)/[a-z0-9_./-]*)`", page.read_text(encoding="utf-8")
    )
    assert [path for path in named if not (CHECKOUT / path).exists()] == []


def test_every_paper_is_implemented_where_the_list_says():
    named = re.findall(r"`(\S+/\S*)`", (CHECKOUT / "docs/papers.md").read_text(encoding="utf-8"))
    assert len(named) > 5
    assert [path for path in named if path != "engine/" and not (CHECKOUT / "engine" / path).exists()] == []


def test_every_example_command_and_its_flags_exist():
    commands = get_command(app).commands
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    examples = re.findall(r"(?m)(?:^|`|\$ |\| )upstander ([a-z][a-z-]*)([^`#\n]*)", text)
    assert len(examples) > 20
    for name, rest in examples:
        known = {flag for one in commands[name].params for flag in (*one.opts, *one.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", rest)) <= known, name + rest


def test_the_reference_lists_every_command_and_page_and_the_manual_every_flag():
    reference = (CHECKOUT / "docs/reference.md").read_text(encoding="utf-8")
    manual = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    commands = get_command(app).commands
    urls = [f"`/{view.url_path}" for section in SECTIONS for view in section.views]
    flags = [(*one.opts, *one.secondary_opts) for each in commands.values() for one in each.params]
    assert [name for name in commands if not re.search(f"`(upstander )?{name}[ `]", reference)] == []
    assert [url for url in urls if url not in reference] == []
    assert [own for own in flags if own[0][0] == "-" and not any(flag in manual for flag in own)] == []
