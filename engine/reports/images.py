"""A chart as an SVG or PNG file, drawn with the bundled fonts and without fetching anything."""

from functools import cache
from typing import Any, Literal

import vl_convert

from engine.reports import fonts

ImageFormat = Literal["svg", "png"]


def to_image(chart: Any, suffix: ImageFormat, language: str) -> bytes:
    """`chart` is Altair's, and `language` picks the regional forms of Chinese characters."""
    _register_fonts()
    spec = chart.to_dict()
    spec.setdefault("config", {})["font"] = ", ".join([*fonts.font_families(language), "sans-serif"])
    if suffix == "png":
        return vl_convert.vegalite_to_png(spec, scale=1.5, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


@cache
def _register_fonts() -> None:
    for folder in fonts.FOLDERS:
        vl_convert.register_font_directory(str(folder))
