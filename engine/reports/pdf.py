"""A report as a PDF. Typst gets the content as JSON strings, which it never reads as markup."""

from dataclasses import asdict
from importlib.resources import files
from json import dumps

import regex
import typst

from engine.reports import fonts
from engine.reports.document import Document
from engine.reports.voice import code_point

# Characters that need no glyph, and the styled letters (𝓶𝓮𝓲) that Typst's own maths font draws.
_NEEDS_NO_FONT = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}\U0001D400-\U0001D7FF\u2102-\u2134]")


def render_pdf(document: Document) -> bytes:
    content = dumps(asdict(document) | {"fonts": fonts.font_families(document.script)}, ensure_ascii=False)
    # A code point says which character it was, where an empty box would lose it.
    boxes = [each for each in set(content) if not (_NEEDS_NO_FONT.match(each) or fonts.drawable(each))]
    return typst.compile(
        (files("engine.reports") / "templates" / "case.typ").read_bytes(),
        font_paths=typst.Fonts(include_system_fonts=False, font_paths=list(fonts.FOLDERS)),
        sys_inputs={"report": content.translate({ord(each): code_point(each) for each in boxes})},
    )
