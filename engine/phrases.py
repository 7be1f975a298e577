"""Keeps a sentence for people as a template and its values, so that the dashboard can translate it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

Translate = Callable[[str], str]


def N_(template: str) -> str:
    """Mark an English template for the catalogues without translating it yet."""
    return template


@dataclass(frozen=True)
class Phrase:
    """Holds a `str.format` template and its values. The values may be users' text."""

    template: str
    params: Mapping[str, object] = field(default_factory=dict)

    def render(self, translate: Translate = N_) -> str:
        """Return the sentence with its template translated and its values filled in."""
        values = {
            name: value.render(translate) if isinstance(value, Phrase) else value
            for name, value in self.params.items()
        }
        return translate(self.template).format(**values)

    def __str__(self) -> str:
        return self.render()
