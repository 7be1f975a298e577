import re
from pathlib import Path

import pytest
from typer.main import get_command

from dashboard.navigation import SECTIONS
from engine.cli import app

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_reference_lists_every_command_and_page_and_the_manual_every_flag():
    reference = (CHECKOUT / "docs/reference.md").read_text(encoding="utf-8")
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = get_command(app).commands
    urls = [f"`/{view.url_path}" for section in SECTIONS for view in section.views]
    flags = [(*one.opts, *one.secondary_opts) for each in commands.values() for one in each.params]
    assert [name for name in commands if not re.search(f"`(upstander )?{name}[ `]", reference)] == []
    assert [url for url in urls if url not in reference] == []
    assert [own for own in flags if own[0][0] == "-" and not any(flag in manual for flag in own)] == []
