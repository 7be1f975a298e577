"""Reads the elements of a long HTML or XML export one at a time, and picks their parts by CSS selector."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TypeAlias

from lxml import etree
from lxml.cssselect import CSSSelector

from engine.phrases import N_
from engine.readers.builder import Collector
from engine.readers.values import as_html5_reads

Element: TypeAlias = etree._Element

_CHUNK = 2**16
_BLOCKS = frozenset({"div", "p", "li", "blockquote", "pre", "h1", "h2", "h3"})
_END = re.compile(r"</(?:html|body|smses)>|class=\"?postamble", re.IGNORECASE)


def elements(text: str, collector: Collector, *wanted: str) -> Iterator[tuple[int, Element]]:
    """Yield, numbered, each element that has one of the `wanted` classes or tags.

    Each is emptied once it has been read, since a whole page's tree takes ten times the memory of its text.
    """
    if not _END.search(text[-2_000:]):
        collector.warn(
            N_("The file is cut off. What came before the cut is kept: export it again if you can.")
        )
    return enumerate(_ended(as_html5_reads(text), frozenset(wanted)), 1)


def _ended(text: str, wanted: frozenset[str]) -> Iterator[Element]:
    parser = etree.HTMLPullParser(("end",), encoding="utf-8", huge_tree=True, remove_comments=True)
    for start in range(0, len(text) + _CHUNK, _CHUNK):
        if start < len(text):
            parser.feed(text[start : start + _CHUNK].encode(errors="replace"))
        else:
            parser.close()
        for _, element in parser.read_events():
            if element.tag in wanted or not wanted.isdisjoint(classes_of(element)):
                yield element
                element.clear()


def classes_of(element: Element) -> list[str]:
    """Return an element's classes."""
    return str(element.get("class", "")).split()


@cache
def _compiled(selector: str) -> CSSSelector:
    return CSSSelector(selector, translator="html")


def find_all(element: Element, selector: str) -> list[Element]:
    """Return what a selector finds in an element, which may be the element itself."""
    return list(_compiled(selector)(element))


def select(selector: str, attribute: str | None = None) -> Callable[[Element], str | None]:
    """Return a field that is the text, or an `attribute`, of the first element that a selector finds."""

    def field(element: Element) -> str | None:
        for found in find_all(element, selector):
            return found.get(attribute) if attribute else text_in(found)
        return None

    return field


def text_in(element: Element) -> str:
    """Return an element's text, with its line breaks, and with the emoji that it shows as pictures."""
    if not len(element):
        return str(element.text or "").strip()
    parts = [""]
    for event, inner in etree.iterwalk(element, ("start", "end")):
        if inner.tag in _BLOCKS and not parts[-1].endswith("\n"):
            parts.append("\n")
        if event == "start":
            part = "\n" if inner.tag == "br" else inner.get("alt") if inner.tag == "img" else inner.text
        else:
            part = None if inner is element else inner.tail
        if part:
            parts.append(part)
    return "".join(parts).strip()


def own_text(element: Element) -> str:
    """Return an element's text up to its first child, such as a name without the date that follows it."""
    return str(element.text or "").strip()
