"""Typesets a PDF with Typst and the bundled fonts."""

from collections.abc import Mapping
from importlib.resources.abc import Traversable
from json import dumps

import regex
import typst

from engine.export import images

# Characters that need no glyph, and the styled letters (𝓶𝓮𝓲) that Typst's own maths font draws.
_NEEDS_NO_FONT = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}\U0001D400-\U0001D7FF\u2102-\u2134]")


def code_point(character: str) -> str:
    """Spell out a character that can't be printed."""
    return f"[U+{ord(character):04X}]"


def typeset(template: Traversable, content: Mapping[str, object], script: str) -> bytes:
    """Return the PDF of a template, which reads the `content` and its `fonts` as JSON from the input "report".

    `script` is the interface language whose Han characters are the default.
    """
    written = dumps({**content, "fonts": images.font_families(script)}, ensure_ascii=False)
    # A code point says which character it was, where an empty box would lose it.
    boxes = [each for each in set(written) if not (_NEEDS_NO_FONT.match(each) or images.drawable(each))]
    return typst.compile(
        template.read_bytes(),
        font_paths=typst.Fonts(include_system_fonts=False, font_paths=list(images.FOLDERS)),
        sys_inputs={"report": written.translate({ord(each): code_point(each) for each in boxes})},
    )
