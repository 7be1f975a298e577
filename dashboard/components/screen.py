"""Renders a case's words as HTML: escaped, highlighted, and blurred or pseudonymised as the worker prefers."""

from collections.abc import Mapping
from itertools import groupby

from dashboard.components.language import _, say, translator
from dashboard.components.text import as_html
from engine.assessments import Reason
from engine.scoring.highlights import Highlights
from engine.workspace.settings import Preferences

_NO_HIGHLIGHTS = Highlights()
_LONGEST_NAME = 300


class Screen:
    """Shows one case's text and people. `names` are the case's, by author."""

    def __init__(self, names: Mapping[str, str], chosen: Preferences) -> None:
        self._names = names
        self._blur = chosen.blur
        self._pseudonyms = None
        if chosen.pseudonymise:
            from engine.privacy.pseudonyms import Pseudonyms

            self._pseudonyms = Pseudonyms(names, translate=translator())

    def name(self, author: str | None) -> str:
        """Return an author's name or pseudonym, as plain text."""
        if author is None:
            return _("Unknown author")
        return self._pseudonyms.name(author) if self._pseudonyms else self._names.get(author, author)

    def reason(self, reason: Reason, target: str | None) -> str:
        """Word a reason with its target's name or pseudonym, as plain text."""
        return say(reason.about(target and self.name(target)))

    def plain(self, text: str) -> str:
        """Return plain text, with names hidden if the worker prefers."""
        return self._pseudonyms.hide(text) if self._pseudonyms else text

    @property
    def is_open(self) -> bool:
        return not (self._blur or self._pseudonyms)

    @property
    def blurs(self) -> bool:
        return self._blur

    def replacements(self, text: str) -> list[tuple[int, int, str]]:
        """Return the spans that must be hidden, in order, each with what stands for it."""
        return self._pseudonyms.spans(text) if self._pseudonyms else []

    def pieces(self, text: str) -> list[str]:
        """Return each character's HTML. A hidden name's first character stands for all of it."""
        pieces = list(map(as_html, text))
        for start, end, replacement in self.replacements(text):
            pieces[start:end] = [
                _wrapped(as_html(replacement), "span", "up-alias", True),
                *[""] * (end - start - 1),
            ]
        return pieces

    def veil(self, html: str, offensive: bool) -> str:
        if self._blur and offensive:
            return f'<span class="up-blur" tabindex="0" title="{as_html(_("Click to read"))}">{html}</span>'
        return html

    def html(
        self,
        text: str,
        marks: Highlights = _NO_HIGHLIGHTS,
        *,
        offensive: bool = False,
        most: int | None = None,
    ) -> str:
        """Return a text as HTML. `most` cuts it short, after names are found so that none is half shown."""
        pieces = self.pieces(text[: most and most + _LONGEST_NAME])[:most]
        in_sentence = {index for start, end in marks.sentences for index in range(start, end)}
        in_word = {index for start, end in marks.words for index in range(start, end)}
        body = ""
        for marked, run in groupby(range(len(pieces)), in_sentence.__contains__):
            words = "".join(
                _wrapped("".join(pieces[index] for index in word), "mark", "up-word", strong)
                for strong, word in groupby(run, in_word.__contains__)
            )
            body += _wrapped(words, "span", "up-sentence", marked)
        return self.veil(body + ("…" if len(pieces) < len(text) else ""), offensive)


def _wrapped(html: str, tag: str, style: str, wanted: bool) -> str:
    return f'<{tag} class="{style}">{html}</{tag}>' if wanted and html else html
