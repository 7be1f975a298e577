"""A report as one HTML file that runs nothing, loads nothing and carries its own fonts."""

from dataclasses import asdict
from json import dumps

from jinja2 import Environment, PackageLoader, StrictUndefined

from engine.reports import fonts
from engine.reports.document import Document

_TEMPLATES = Environment(
    loader=PackageLoader("engine.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_html(document: Document) -> bytes:
    characters = set(dumps(asdict(document), ensure_ascii=False))
    # Base64 would be shorter, but spells names by chance to whoever searches a pseudonymised file for them.
    faces = ["%" + font.hex("%") for font in fonts.subsets(characters, document.script)]
    return _TEMPLATES.get_template("case.html").render(report=document, faces=faces).encode()
