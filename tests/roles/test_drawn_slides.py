"""Has LibreOffice draw decks, since a file can hold the right text and still show boxes or an empty chart."""

import shutil
import subprocess
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor

from dashboard.components.language import translator
from engine.roles.definitions import COLOURS
from engine.roles.figures import Wording
from engine.roles.slides import story_deck
from engine.roles.story import Story
from engine.workspace.scenarios import KeyEvent
from tests.builders import START
from tests.scenarios import analysed, crowd, scored

pytestmark = pytest.mark.skipif(
    not (shutil.which("soffice") and shutil.which("pdftoppm")), reason="needs LibreOffice and Poppler"
)

TYPED = {"zh_Hant": ("班費風波", "導師在週會上談話"), "ja": ("文化祭のポスター", "学年集会で先生が話す")}


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """By language, the story of a term in which three people attack, and the PDF file of its deck."""
    folder = tmp_path_factory.mktemp("decks")
    lines = crowd(zealous_perpetrator=3, conforming_bystander=14) * 6
    analysis = analysed(scored(lines, minutes=[index * 1_000 for index in range(len(lines))]))
    stories = {}
    for language, (title, event) in TYPED.items():
        events = [KeyEvent(START + timedelta(weeks=7), event)]
        stories[language] = Story(
            title, analysis, events, "Upstander", Wording(translator(language), {}, language)
        )
        (folder / f"{language}.pptx").write_bytes(story_deck(stories[language]))
    own_profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    run(
        "soffice",
        own_profile,
        "--headless",
        "--convert-to",
        "pdf",
        "--outdir",
        folder,
        *folder.glob("*.pptx"),
    )
    return {language: (story, folder / f"{language}.pdf") for language, story in stories.items()}


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("language", TYPED)
def test_each_slide_shows_its_words_and_labels_in_a_font_that_has_them(drawn, language):
    story, pdf = drawn[language]
    cover, *pages, _ = map(squeezed, run("pdftotext", "-raw", pdf, "-").split("\f"))
    assert story.title in cover and len(pages) == 3
    for page, figure in zip(pages, story.figures, strict=True):
        labels = [one.label for one in figure.segments]
        texts = [figure.headline, figure.footnote, *labels, *figure.marks(story.wording)]
        assert [text for text in texts if squeezed(text) not in page] == []
    assert story.wording.say("fewer than five") in story.figures[-1].marks(story.wording)
    assert "CJK" in run("pdffonts", pdf)


@pytest.mark.parametrize("language", TYPED)
def test_no_text_leaves_its_slide(drawn, language):
    pages = ElementTree.fromstring(run("pdftotext", "-bbox", drawn[language][1], "-")).findall(".//{*}page")
    assert len(pages) == 4
    for page in pages:
        for word in page:
            left, right, top, bottom = (float(word.get(edge)) for edge in ("xMin", "xMax", "yMin", "yMax"))
            assert 0 <= left < right <= float(page.get("width")) and 0 <= top < bottom <= float(
                page.get("height")
            )


@pytest.mark.parametrize("language", TYPED)
def test_the_hostile_have_a_bar_on_every_slide(drawn, language, tmp_path):
    run("pdftoppm", "-png", "-r", "40", "-f", "2", drawn[language][1], tmp_path / "slide")
    pictures = [Image.open(path).convert("RGB") for path in tmp_path.glob("*.png")]
    hostile = ImageColor.getrgb(COLOURS["negative"])
    areas = [{colour: area for area, colour in one.getcolors(1 << 20)}.get(hostile, 0) for one in pictures]
    # The legend's swatch alone has under 50 pixels.
    assert len(areas) == 3 and min(areas) > 300
