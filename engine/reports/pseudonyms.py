"""Puts numbered labels in place of people, and hides whatever else could lead to them."""

from collections.abc import Iterable, Iterator, Mapping

import regex

from engine.phrases import N_, Translate
from engine.reports.name_forms import CHINESE_SURNAMES
from engine.reports.naming import NameFinder
from engine.text.contact import find_contact_details
from engine.text.folding import fold_aligned

CAN_MISS = N_(
    "Hiding names is automatic and can miss some: people who never write here, unlisted nicknames, "
    "misspellings, a name in another script, schools and places. "
    "The exact words of a public post can be searched for. "
    "Read everything before you share it."
)

Replacement = tuple[int, int, str]

# These are written against folded text.
_LINK = regex.compile(
    r"(?:https?://|www\.)[!-~]+"
    r"|(?<![a-z0-9@.-])[a-z0-9.-]{1,60}\.(?:com|net|org|me|gg|ee|be|cc|cn|tw|jp|vn)/[!-~]+"
)
_MENTION = regex.compile(
    r"(?<![a-z0-9])@[!&]?\K(?!(?:all|everyone|here)\b|[我你他她]|全体|所有人)\w(?:[\w.-]{0,30}\w)?"
)
_STRANGER = regex.compile(
    r"\b(?:mr|mrs|ms|miss)\. ?\K\p{Latin}{2,20}|\b(?:mr|mrs) \K\p{Latin}{2,20}"
    rf"|[{CHINESE_SURNAMES}]\p{{Han}}{{0,2}}?(?<![的是个位些们班学])(?=同学|老师)(?<![高初国]中|[前同]任|班长)"
    r"|(?:(?<![おご])\p{Han}{1,3}(?<![皆母父兄姉赤客奥娘屋者猫犬])|[\p{Katakana}ー]{2,8})"
    r"(?=ちゃん|さん|くん(?!な(?![らんの])))"
)
# An IP address, a long number that is no date or round sum, or what reads like a handle or a password.
_IDENTIFIER = regex.compile(
    r"(?<![a-z0-9_]|\d[.,])(?:\d{1,3}(?:\.\d{1,3}){3}"
    r"|(?!(?:19|20)\d\d[01]\d[0-3]\d(?!\d)|(\d)\1{5}|23{5})\d{6,}+(?<!000)"
    r"|[a-z]\d{5,20}[a-z]?|[a-z]{2,30}[_.@#]?\d{3,20}[a-z]{0,9}|[a-z]{2,30}(?:_[a-z0-9]{2,30}){1,3})"
    r"(?![a-z0-9])"
)
_SECRET = regex.compile(
    r"(?:\b(?:password|passcode|pass|pin|code|mk|mật khẩu)\b|密码|帐号|账号|学号|パス|暗证番号)"
    r"\D{0,12}?(?<![!-9;-~])\K(?=[!-~]{0,20}\d)[!-9;-~]{4,40}"
)
_WORTH_A_LOOK = regex.compile(r"(?i)[\d@＠/_]|www|m[rsi]|同[學学]|老[師师]|ちゃん|くん|さん")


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
        if not _WORTH_A_LOOK.search(text):
            return
        folded = fold_aligned(text, simplify=True)
        known = {start for start, _, _ in named}
        for pattern, label in (
            (_LINK, N_("link")),
            (_MENTION, N_("name")),
            (_STRANGER, N_("name")),
            (_IDENTIFIER, N_("account or number")),
            (_SECRET, N_("account or number")),
        ):
            for match in pattern.finditer(folded.text):
                start, end = folded.original(*match.span())
                # With no space after a known name, the rest of "@小明你好" is speech and not the name.
                if not (pattern is _MENTION and {start - 1, start} & known and not match[0].isascii()):
                    yield start, end, self._translate(label)


def _numbered(names: Iterable[str], template: str, start: int = 1) -> dict[str, str]:
    return {name: template.format(number=number) for number, name in enumerate(dict.fromkeys(names), start)}
