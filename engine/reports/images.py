"""A chart as an SVG or PNG file, drawn with the bundled fonts and without fetching anything."""

from functools import cache
from typing import Any, Literal

import regex
import vl_convert

from engine.reports import fonts
from engine.text.scripts import CJK

ImageFormat = Literal["svg", "png"]

_NEEDS_CJK_FONT = regex.compile(rf"{CJK}|\p{{Hangul}}")


def to_image(chart: Any, suffix: ImageFormat, language: str) -> bytes:
    """`chart` is Altair's, and `language` picks the regional forms of Chinese characters."""
    _register_fonts()
    spec = chart.to_dict()
    latin, emoji, cjk = fonts.font_families(language)
    # The renderer heeds only the first family, and takes what that lacks from any font on the computer.
    families = (cjk, latin) if _NEEDS_CJK_FONT.search(str(spec)) else (latin, cjk)
    spec.setdefault("config", {})["font"] = ", ".join([*families, emoji, "sans-serif"])
    if suffix == "png":
        return vl_convert.vegalite_to_png(spec, scale=1.5, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


@cache
def _register_fonts() -> None:
    for folder in fonts.FOLDERS:
        vl_convert.register_font_directory(str(folder))
