"""Puts numbered labels in place of people, and hides whatever else could lead to them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from engine.phrases import N_, Translate
from engine.privacy.identifiers import find_identifiers
from engine.privacy.known_names import NameFinder, is_everyday_word
from engine.privacy.unknown_names.candidates import Candidate, latin_words
from engine.privacy.unknown_names.chinese import find_chinese_names
from engine.privacy.unknown_names.english import find_english_names
from engine.privacy.unknown_names.japanese import find_japanese_names
from engine.privacy.unknown_names.vietnamese import find_vietnamese_names
from engine.text import Span
from engine.text.cleaning import HAN, KANA, fold_aligned
from engine.text.contact import find_contact_details
from engine.text.lang import en, vi
from engine.text.mentions import CodeNames

CAN_MISS = N_(
    "Hiding names is automatic and can miss some: people who never write here, unlisted nicknames, "
    "misspellings, a name in another script, schools and places. "
    "The exact words of a public post can be searched for. "
    "Read everything before you share it."
)

Replacement = tuple[int, int, str]

_KANA, _HAN = regex.compile(KANA), regex.compile(HAN)
_PLATFORMS = frozenset(
    """2ch 5ch bilibili dcard discord douyin facebook imessage instagram line messenger ptt qq reddit snapchat sms
    telegram threads tieba tiktok twitter wechat weibo whatsapp x xiaohongshu youtube zalo""".split()  # noqa: SIM905
) | {"google chat"}
# Folding drops these line breaks with the other control characters, which would join the words around them.
_LINE_BREAKS = str.maketrans("\v\f\x85", "\n\n\n")
_SAMPLE = 200
_CONTEXT = 24


class PossibleName(NamedTuple):
    """A word that isn't hidden but may be a name, with how often it occurs and the words around its first use."""

    name: str
    uses: int
    context: str


class Pseudonyms:
    """Hides people and their details in one thread.

    `names` are by author, in order of first appearance. `others` are names of people who never write. A name
    that is found in any of `texts` is then hidden in every text, with its nicknames. So are the names in
    `unnumbered`, which all get the label "name", and the `code_names` that a target is mocked by.
    `other_names` are what authors are also called, and `numbers` replace the order of authors and `others`.
    """

    def __init__(
        self,
        names: Mapping[str, str],
        translate: Translate = N_,
        *,
        workers: Iterable[str] = (),
        others: Iterable[str] = (),
        texts: Sequence[str] = (),
        unnumbered: Iterable[str] = (),
        code_names: Iterable[str] = (),
        other_names: Mapping[str, Iterable[str]] | None = None,
        numbers: Mapping[str, int] | None = None,
    ) -> None:
        self._code_names = CodeNames(code_names)
        self._translate = translate
        person, worker = translate(N_("Person {number}")), translate(N_("Worker {number}"))
        self._authors = _numbered(names, person, given=numbers)
        self._workers = _numbered(workers, worker)
        absent = _numbered(filter(str.strip, others), person, start=len(names) + 1, given=numbers)
        sample = " ".join([*list(names.values())[:_SAMPLE], *(text[:_SAMPLE] for text in texts[:_SAMPLE])])
        self._japanese = _is_japanese(sample)
        self._vietnamese = _is_vietnamese(sample.lower().split(), otherwise=False)
        self._known = NameFinder(
            [
                *((self._authors[author], name) for author, name in names.items()),
                *((self._authors[one], name) for one in names for name in (other_names or {}).get(one, ())),
                *((label, name) for group in (self._authors, absent) for name, label in group.items()),
                *((label, name) for name, label in self._workers.items()),
            ],
            chosen=[label for name, label in absent.items() if not name[0].isupper()],
        )
        found = {
            text[one.start : one.end]
            for text in dict.fromkeys(text.translate(_LINE_BREAKS) for text in texts)
            for one in self._unknown_names(text, [mention[:2] for mention in self._known.find(text)])
            if one.likely
        }
        telling = (name for name in found if len(name) > 1 and not is_everyday_word(name))
        self._found = NameFinder(
            (("", name) for name in sorted({*telling, *unnumbered})),
        )

    def name(self, author: str) -> str:
        """Return an author's pseudonym."""
        return self._authors.get(author) or self._translate(N_("Someone"))

    def worker(self, name: str) -> str:
        """Return a worker's pseudonym."""
        return self._workers.get(name) or self._translate(N_("Someone"))

    def spans(self, text: str) -> list[Replacement]:
        """Return what to replace in the text and with what, in order and without overlaps."""
        text = text.translate(_LINE_BREAKS)
        someone = self._translate(N_("name"))
        named = [(start, end, label or someone) for start, end, label in self._known.find(text)]
        known = [span[:2] for span in named]
        taken = {at for span in known for at in range(*span)}
        unknown = [one[:2] for one in self._unknown_names(text, known) if one.likely]
        unknown += (mention[:2] for mention in self._found.find(text))
        found = [
            *named,
            *((*span, self._translate(N_("code name"))) for span in self._code_names.spans(text)),
            *((*span, self._translate(N_("contact details"))) for span in find_contact_details(text)),
            *((start, end, self._translate(label)) for start, end, label in find_identifiers(text, known)),
            *((*span, someone) for span in unknown if taken.isdisjoint(range(*span))),
        ]
        spans: list[Replacement] = []
        # The sort is stable, so of two equal spans the one that knows the person wins.
        for start, end, label in sorted(found, key=lambda span: (span[0], -span[1])):
            # In a text that was hidden before, a label keeps its one pair of brackets.
            if text[start - 1 : end + 1] == f"[{label}]":
                start, end = start - 1, end + 1
            same_name = spans and label == someone and text[spans[-1][1] : start] in ("", " ", "-")
            if spans and (start < spans[-1][1] or (same_name and spans[-1][2] == f"[{someone}]")):
                spans[-1] = spans[-1][0], max(end, spans[-1][1]), spans[-1][2]
            else:
                spans.append((start, end, f"[{label}]"))
        return spans

    def hide(self, text: str) -> str:
        """Return the text with a label in square brackets in place of each name and detail."""
        pieces, position = [], 0
        for start, end, label in self.spans(text):
            pieces += [text[position:start], label]
            position = end
        return "".join(pieces) + text[position:]

    def possible_names(self, texts: Iterable[str]) -> list[PossibleName]:
        """Return what still looks like a name once these texts are hidden, the most frequent first."""
        uses, first = Counter[str](), dict[str, tuple[str, str]]()
        for text in (text.translate(_LINE_BREAKS) for text in texts):
            hidden = {at for start, end, _ in self.spans(text) for at in range(start, end)}
            known = [mention[:2] for mention in self._known.find(text)]
            for start, end in sorted({one[:2] for one in self._unknown_names(text, known)}):
                if hidden.isdisjoint(range(start, end)):
                    name = text[start:end]
                    uses[name.lower()] += 1
                    first.setdefault(name.lower(), (name, text))
        return [
            PossibleName(first[key][0], count, self._around(*first[key])) for key, count in uses.most_common()
        ]

    def _around(self, name: str, text: str) -> str:
        before, _, after = self.hide(text).partition(name)
        return before[-_CONTEXT:] + name + after[:_CONTEXT]

    def _unknown_names(self, text: str, known: Sequence[Span]) -> Iterator[Candidate]:
        folded = fold_aligned(text, simplify=True)
        if words := list(latin_words(text, folded, known)):
            vietnamese = _is_vietnamese([word.form for word in words], otherwise=self._vietnamese)
            yield from (find_vietnamese_names if vietnamese else find_english_names)(words)
        has_kana = bool(_KANA.search(folded.text))
        if has_kana or self._japanese:
            yield from find_japanese_names(text)
        if not (_is_japanese(folded.text) if has_kana else self._japanese):
            yield from find_chinese_names(folded)


def public_platform(platform: str | None) -> str | None:
    """Return a thread's platform if it is a well-known one. Any other is free text, and may name someone."""
    return platform if platform and platform.lower() in _PLATFORMS else None


def _is_japanese(text: str) -> bool:
    """Tell Japanese from Chinese, in which a lone の or ㄏ is a flourish."""
    return 5 * len(_KANA.findall(text)) > len(_HAN.findall(text))


def _is_vietnamese(words: Sequence[str], *, otherwise: bool) -> bool:
    """Tell Vietnamese from English. `otherwise` settles a line whose words could all be either."""
    if otherwise and 2 * sum(len(word) < 4 or vi.is_syllable(vi.strip_accents(word)) for word in words) > len(
        words
    ):
        return True
    return bool(words) and vi.likeness(words) > en.likeness(words)


def _numbered(
    names: Iterable[str], template: str, start: int = 1, given: Mapping[str, int] | None = None
) -> dict[str, str]:
    numbered = enumerate(dict.fromkeys(names), start)
    return {name: template.format(number=(given or {}).get(name, number)) for number, name in numbered}
