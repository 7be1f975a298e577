"""Puts numbered labels in place of people, and hides whatever else could lead to them."""

from collections.abc import Iterable, Iterator, Mapping

from engine.phrases import N_, Translate
from engine.privacy.identifiers import LEADS, MENTION
from engine.privacy.known_names import NameFinder
from engine.privacy.unknown_names import find_strangers
from engine.text.cleaning import fold_aligned
from engine.text.contact import find_contact_details

CAN_MISS = N_(
    "Hiding names is automatic and can miss some: people who never write here, unlisted nicknames, "
    "misspellings, a name in another script, schools and places. "
    "The exact words of a public post can be searched for. "
    "Read everything before you share it."
)

Replacement = tuple[int, int, str]


class Pseudonyms:
    """`names` are by author, in order of first appearance. `others` are names of people who never write."""

    def __init__(
        self,
        names: Mapping[str, str],
        translate: Translate = N_,
        *,
        workers: Iterable[str] = (),
        others: Iterable[str] = (),
    ) -> None:
        self._translate = translate
        person, worker = translate(N_("Person {number}")), translate(N_("Worker {number}"))
        self._authors = _numbered(names, person)
        self._workers = _numbered(workers, worker)
        absent = _numbered(filter(str.strip, others), person, start=len(names) + 1)
        self._finder = NameFinder(
            [
                *((self._authors[author], name) for author, name in names.items()),
                *((label, name) for group in (self._authors, absent) for name, label in group.items()),
                *((label, name) for name, label in self._workers.items()),
            ]
        )

    def name(self, author: str) -> str:
        return self._authors.get(author) or self._translate(N_("Someone"))

    def worker(self, name: str) -> str:
        return self._workers.get(name) or self._translate(N_("Someone"))

    def spans(self, text: str) -> list[Replacement]:
        """What to replace in the text and with what, in order and apart."""
        named = [
            (start, end, label or self._translate(N_("name")))
            for start, end, label in self._finder.find(text)
        ]
        details = [(*span, self._translate(N_("contact details"))) for span in find_contact_details(text)]
        spans: list[Replacement] = []
        found = [*named, *details, *self._unknown(text, named)]
        # The sort is stable, so of two equal spans the one that knows the person wins.
        for start, end, label in sorted(found, key=lambda span: (span[0], -span[1])):
            # In a text that was hidden before, a label keeps its one pair of brackets.
            if text[start - 1 : end + 1] == f"[{label}]":
                start, end = start - 1, end + 1
            if spans and start < spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1]), spans[-1][2]
            else:
                spans.append((start, end, f"[{label}]"))
        return spans

    def hide(self, text: str) -> str:
        pieces, position = [], 0
        for start, end, label in self.spans(text):
            pieces += [text[position:start], label]
            position = end
        return "".join(pieces) + text[position:]

    def _unknown(self, text: str, named: list[Replacement]) -> Iterator[Replacement]:
        """Links, accounts and people that the thread doesn't list."""
        folded = fold_aligned(text, simplify=True)
        known = {start for start, _, _ in named}
        for pattern, label in LEADS:
            for match in pattern.finditer(folded.text):
                start, end = folded.original(*match.span())
                # With no space after a known name, the rest of "@小明你好" is speech and not the name.
                if not (pattern is MENTION and {start - 1, start} & known and not match[0].isascii()):
                    yield start, end, self._translate(label)
        for span in find_strangers(text, folded):
            yield *folded.original(*span), self._translate(N_("name"))


def _numbered(names: Iterable[str], template: str, start: int = 1) -> dict[str, str]:
    return {name: template.format(number=number) for number, name in enumerate(dict.fromkeys(names), start)}
