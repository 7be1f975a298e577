"""`python -m dashboard.catalogues` brings the gettext catalogues in step with the code's sentences."""

import ast
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, Message
from babel.messages.pofile import read_po, write_po

from dashboard.components.language import LANGUAGES, catalogue_path

TRANSLATED = [language for language in LANGUAGES if language != "en"]

_ROOT = Path(__file__).parents[1]


def extract() -> Catalog:
    """Return a catalogue of every template inside `_()` or `N_()`, with the files that use it."""
    template = Catalog()
    for path in sorted([*_ROOT.glob("dashboard/**/*.py"), *_ROOT.glob("engine/**/*.py")]):
        for text in marked_sentences(path.read_text(encoding="utf-8")):
            template.add(text, locations=[(path.relative_to(_ROOT).as_posix(), 0)])
    return template


def marked_sentences(source: str) -> Iterator[str]:
    """Yield the templates that a module marks for translation.

    They are read from the syntax tree, since Babel's extractor misses some calls inside f-strings.
    """
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: call.lineno):
        match call:
            case ast.Call(ast.Name("_" | "N_"), [ast.Constant(str(text))]):
                yield text
            case ast.Call(ast.Name("_" | "N_"), [ast.JoinedStr() | ast.BinOp() as built]):
                raise ValueError(f"{ast.unparse(built)} is built from parts, so no catalogue can hold it")


def faults(template: Catalog, catalogue: Catalog) -> list[str]:
    """Return the templates whose translation is missing, unconfirmed, or has other placeholders."""
    return [
        str(wanted.id)
        for wanted in template
        if wanted.id and not _sound(str(wanted.id), catalogue.get(wanted.id))
    ]


def load(language: str) -> Catalog:
    """Return a language's catalogue, which is empty if it has no file yet."""
    path = catalogue_path(language)
    if not path.exists():
        comment = "# Upstander's interface. The translations are model-written."
        return Catalog(locale=language, project="Upstander", header_comment=comment, fuzzy=False)
    with path.open("rb") as file:
        return read_po(file)


def update() -> None:
    """Rewrite every catalogue to match the code, and print how much is left to translate."""
    template = extract()
    for language in TRANSLATED:
        catalogue = load(language)
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        catalogue_path(language).parent.mkdir(parents=True, exist_ok=True)
        with catalogue_path(language).open("wb") as file:
            write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
        print(f"{language}: {len(faults(template, catalogue))} of {len(template)} to translate or mend")


def _sound(english: str, entry: Message | None) -> bool:
    if entry is None or not entry.string or entry.fuzzy:
        return False
    try:
        return _placeholders(str(entry.string)) == _placeholders(english)
    except ValueError:
        return False


def _placeholders(text: str) -> set[tuple[str, str | None]]:
    return {(name, form) for _text, name, form, _conversion in Formatter().parse(text) if name is not None}


if __name__ == "__main__":
    update()
