"""Renders a case's words as HTML: escaped, highlighted, and blurred or pseudonymised as the worker prefers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby

from dashboard.components.account import preferences
from dashboard.components.language import _, say, translator
from dashboard.components.text import as_html
from engine.assessments import Reason
from engine.casework.case import Case, review_lines
from engine.casework.inbox import Entry
from engine.casework.typed_names import (
    code_names_among,
    hide_typed_names,
    names_known_in,
    other_names_of,
    told_apart,
    worker_names,
)
from engine.phrases import Phrase
from engine.scoring.highlights import Highlights
from engine.workspace.settings import Preferences

_NO_HIGHLIGHTS = Highlights()
_LONGEST_NAME = 300
# Every click draws the page again, so only this many messages are searched for names in advance.
_MOST_READ = 200


class Screen:
    """Shows one case's text and people.

    `names` are the case's, by author. Any other name in `texts` or `typed` is hidden wherever it recurs. `typed` is
    what workers wrote, which may name one of them or someone of another case. `strangers` are further names to hide.
    """

    def __init__(
        self,
        names: Mapping[str, str],
        chosen: Preferences,
        *,
        texts: Sequence[str] = (),
        typed: Sequence[str] = (),
        strangers: Iterable[str] = (),
    ) -> None:
        self._names = names
        self._blur = chosen.blur
        self._pseudonyms = None
        if chosen.pseudonymise:
            from engine.privacy.pseudonyms import Pseudonyms

            self._pseudonyms = Pseudonyms(
                names,
                translator(),
                workers=worker_names() if typed else (),
                texts=[*texts, *typed],
                unnumbered=names_known_in(typed).union(strangers),
                code_names=code_names_among(names),
                other_names=other_names_of(names),
            )

    def name(self, author: str | None) -> str:
        """Return an author's name or pseudonym, as plain text."""
        if author is None:
            return _("Unknown author")
        return self._pseudonyms.name(author) if self._pseudonyms else self._names.get(author, author)

    def outsider(self, name: str) -> str:
        """Return what to call someone who may not be an author here, such as the writer of a forward."""
        author = (
            name if name in self._names else next((a for a, own in self._names.items() if own == name), name)
        )
        return self.name(author)

    def reason(self, reason: Reason, target: str | None) -> str:
        """Word a reason with its target's name or pseudonym, as plain text."""
        return say(reason.about(target and self.name(target)))

    def phrase(self, phrase: Phrase) -> str:
        """Word a phrase whose values a worker typed, such as a role's name, as plain text."""
        values = {name: str(value) for name, value in phrase.params.items()}
        if self._pseudonyms:
            values = dict(zip(values, hide_typed_names(list(values.values()), translator()), strict=True))
        return say(Phrase(phrase.template, values))

    def plain(self, text: str) -> str:
        """Return plain text, with names hidden if the worker prefers."""
        return self._pseudonyms.hide(text) if self._pseudonyms else text

    @property
    def is_open(self) -> bool:
        """Tell whether text is shown as it is, neither blurred nor pseudonymised."""
        return not (self._blur or self._pseudonyms)

    @property
    def hides_names(self) -> bool:
        """Tell whether names are hidden."""
        return self._pseudonyms is not None

    @property
    def blurs(self) -> bool:
        """Tell whether offensive text is blurred."""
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
        """Blur offensive HTML until it is clicked, if the worker prefers."""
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


def case_screen(case: Case, chosen: Preferences) -> Screen:
    """Return the screen for a case's own page, which also shows its title and workers' notes."""
    if not chosen.pseudonymise:
        return Screen(case.names, chosen)
    opening = review_lines(case, range(min(case.summary.message_count, _MOST_READ)))
    typed = [case.summary.label, case.summary.platform or "", *(event.text for event in case.events)]
    typed += (marker.label for marker in case.thread.markers if marker.kind == "renamed" and marker.label)
    return Screen(case.names, chosen, texts=[line.message.text for line in opening], typed=typed)


def inbox_screens(entries: Sequence[Entry], chosen: Preferences) -> dict[str, Screen]:
    """Return each listed case's screen, by id. A worker's title may name someone of any case."""
    titles = filter(None, (entry.summary.own_title for entry in entries))
    known = names_known_in(titles) if chosen.pseudonymise else set()
    return {entry.summary.id: Screen(entry.names, chosen, strangers=known) for entry in entries}


def shown_workers() -> Callable[[str], str]:
    """Return what to call each worker: their name, or their number while names are hidden."""
    if not preferences().pseudonymise:
        return str
    numbers, label = {name: number for number, name in enumerate(worker_names(), 1)}, _("Worker {number}")
    return lambda name: name and label.format(number=numbers.setdefault(name, len(numbers) + 1))


def shown_labels(labels: Iterable[str]) -> Callable[[str], str]:
    """Return how to show labels that workers typed, such as scenarios' names. No two are shown alike."""
    if not preferences().pseudonymise:
        return str
    typed = list(dict.fromkeys(labels))
    shown = dict(zip(typed, told_apart(hide_typed_names(typed, translator())), strict=True))
    return lambda label: shown.get(label) or hide_typed_names([label], translator())[0]


def _wrapped(html: str, tag: str, style: str, wanted: bool) -> str:
    return f'<{tag} class="{style}">{html}</{tag}>' if wanted and html else html
