"""Measures how many identifiers survive pseudonymising, and how much else is hidden with them.

An identifier survives if any of its letters or digits can still be read. Over-hiding is the share of the other
letters and digits that are hidden. The baseline hides each author's display name and nothing else.

The planted test chats never shaped the rules, but they have the same writer. The test conversations were written
apart, so they give a second figure: each chat is hidden as if none of its cast had written, and their names are
looked for in what is left.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from benchmarks.results import publish
from engine.assets import ASSETS
from engine.lab.data.conversations import written_conversations
from engine.privacy.pseudonyms import Pseudonyms
from engine.text import Span
from engine.threads import Thread

PLANTED = Path(__file__).parent / "identifiers" / "test"
LANGUAGES = ("en", "ja", "vi", "zh-Hans", "zh-Hant")
_MARK = regex.compile(r"\{(\w+):([^}]+)\}")
_EVERYDAY_CHAT = 30


@dataclass(frozen=True)
class Chat:
    """Holds a chat's names by author, its texts, and each text's identifiers with their kinds."""

    names: Mapping[str, str]
    texts: Sequence[str]
    marks: Sequence[Mapping[Span, str]]


Hide = Callable[[Chat], list[list[Span]]]


def main() -> None:
    """Measure how well names are hidden in each language, and publish the figures."""
    conversations = written_conversations().test
    figures = {}
    for language in LANGUAGES:
        planted = list(planted_chats(language))
        absent = [as_if_absent(one.thread) for one in conversations if one.thread.id.startswith(language)]
        figures[language] = {
            "planted": measure(planted, pseudonymised),
            "planted, baseline": measure(planted, display_names),
            "planted, after hiding all that the review offers": measure(planted, reviewed),
            "absent casts": measure(absent, pseudonymised),
            "everyday chat": measure(list(everyday_chats(language)), pseudonymised),
        }
    publish("pseudonyms", figures)


def planted_chats(language: str) -> Iterator[Chat]:
    """Read one language's chats with planted identifiers."""
    for block in (PLANTED / f"{language}.txt").read_text(encoding="utf-8").split("# ")[1:]:
        cast, *lines = block.strip().split("\n")
        texts, marks = zip(*(_unmarked(line.partition(" ")[2]) for line in lines), strict=True)
        yield Chat({name: name for name in cast.split(" | ")}, texts, marks)


def as_if_absent(thread: Thread) -> Chat:
    """Return a chat with no known names, where each part of a cast member's name is an identifier."""
    parts = {part for profile in thread.profiles.values() for part in _parts(profile.name or "")}
    # In lower case a Vietnamese name is as often another word, so there only capitals are counted.
    if not thread.id.startswith("vi"):
        parts |= set(map(str.lower, parts))
    pattern = regex.compile(r"(?<!\p{Latin})\L<parts>(?!\p{Latin})", parts=parts or ["\0"])
    texts = [message.text for message in thread.messages]
    return Chat({}, texts, [{found.span(): "absent" for found in pattern.finditer(text)} for text in texts])


def everyday_chats(language: str) -> Iterator[Chat]:
    """Cut harmless talk into chats. The few names in it are unmarked, so they count as over-hiding."""
    lines = (ASSETS / "everyday_chats" / "test" / f"{language}.txt").read_text(encoding="utf-8").splitlines()
    lines = list(filter(None, lines))
    for start in range(0, len(lines), _EVERYDAY_CHAT):
        texts = lines[start : start + _EVERYDAY_CHAT]
        yield Chat({}, texts, [{}] * len(texts))


def pseudonymised(chat: Chat, others: Sequence[str] = ()) -> list[list[Span]]:
    """Return what a report hides in each text."""
    pseudonyms = Pseudonyms(chat.names, texts=chat.texts, others=others)
    return [[(start, end) for start, end, _ in pseudonyms.spans(text)] for text in chat.texts]


def reviewed(chat: Chat) -> list[list[Span]]:
    """Return what a report hides once the worker has clicked on everything that the review offers."""
    offered = Pseudonyms(chat.names, texts=chat.texts).possible_names(chat.texts)
    return pseudonymised(chat, [one.name for one in offered])


def display_names(chat: Chat) -> list[list[Span]]:
    """Return where each text holds an author's whole display name."""
    pattern = regex.compile(r"(?i)\L<names>", names=list(chat.names.values()))
    return [[found.span() for found in pattern.finditer(text)] for text in chat.texts]


def measure(chats: Sequence[Chat], hide: Hide) -> dict[str, object]:
    """Count the identifiers that survive, by kind, and the other characters that are hidden."""
    planted, survivors = Counter[str](), Counter[str]()
    others = overhidden = 0
    for chat in chats:
        for text, marks, spans in zip(chat.texts, chat.marks, hide(chat), strict=True):
            letters = {at for at, character in enumerate(text) if character.isalnum()}
            readable = letters.difference(*(range(*span) for span in spans))
            for span, kind in marks.items():
                planted[kind] += 1
                survivors[kind] += not readable.isdisjoint(range(*span))
            unmarked = letters.difference(*(range(*span) for span in marks))
            others += len(unmarked)
            overhidden += len(unmarked - readable)
    figures: dict[str, object] = {"over_hiding": round(overhidden / others, 4)}
    if planted:
        figures |= {
            "identifiers": planted.total(),
            "survive": survivors.total(),
            "survival": round(survivors.total() / planted.total(), 4),
            "by_kind": {kind: f"{survivors[kind]} of {count}" for kind, count in sorted(planted.items())},
        }
    return figures


def _unmarked(line: str) -> tuple[str, dict[Span, str]]:
    marks = {}
    while found := _MARK.search(line):
        marks[found.start(), found.start() + len(found[2])] = found[1]
        line = line[: found.start()] + found[2] + line[found.end() :]
    return line, marks


def _parts(name: str) -> Iterator[str]:
    """Yield the parts of a display name that a message may use. A screen name with digits or signs has none."""
    if regex.fullmatch(r"\p{Han}{3}", name):
        yield from (name, name[1:])
    elif regex.fullmatch(r"[\p{Han}\p{Hiragana}\p{Katakana}ー ]+", name):
        yield from (part for part in regex.sub("(?:ちゃん|くん)$", "", name).split() if len(part) > 1)
    elif regex.fullmatch(r"\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*", name):
        # In Vietnamese only the last part is used alone.
        yield from name.split()[-1:] if not name.isascii() else name.split()


if __name__ == "__main__":
    main()
