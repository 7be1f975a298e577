"""Varies training messages as people type them: with homophones, without accents, or with digits for letters."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from engine.models.base import Example
from engine.text.lang.vi import strip_accents
from engine.text.phonetics import homophones

_LOOK_ALIKES = {"a": "4@*", "e": "3*", "i": "1!*", "o": "0*", "u": "v*", "s": "5$", "t": "7"}
# Homophones are the commonest disguise, and the hardest to see through.
_DISGUISED = {"zh": 0.45}
_ENDINGS = {"zh": "。！？～…", "ja": "。！？…w", "en": ".!?", "vi": ".!?"}


def disguise(example: Example, random: Random) -> Example:
    """Disguise some messages, harmful or not. Each character keeps its place, and so do the marks."""
    if random.random() > _DISGUISED.get(example.language, 0.2):
        return example
    characters = list(example.text)
    for index, character in enumerate(characters):
        marked = any(start <= index < end for start, end in example.marks)
        characters[index] = _disguised(character, example.language, random, 4 if marked else 1)
    return replace(example, text="".join(characters))


def chat_variation(harmless: Sequence[Example], share: float = 0.2) -> Callable[[Example, Random], Example]:
    """Return a function that disguises a line and varies its style, so that style gives nothing away.

    It punctuates some lines, and sets a `share` of them beside one of the `harmless` ones.
    """
    by_language: dict[str, list[str]] = {}
    for example in harmless:
        by_language.setdefault(example.language, []).append(example.text)

    def vary(example: Example, random: Random) -> Example:
        example = disguise(example, random)
        text, shift = example.text, 0
        if random.random() < share and example.language in by_language:
            other = random.choice(by_language[example.language])
            text, shift = random.choice([(f"{text} {other}", 0), (f"{other} {text}", len(other) + 1)])
        if random.random() < 0.3:
            comma = {"zh": "，", "ja": "、"}.get(example.language, " ")
            text = text.replace(" ", comma) + random.choice(_ENDINGS[example.language])
        return replace(
            example, text=text, marks=tuple((start + shift, end + shift) for start, end in example.marks)
        )

    return vary


def homophone(character: str, random: Random) -> str:
    """Return an everyday Chinese character that sounds like this one, or itself if there is none."""
    return random.choice(_sounding_like().get(character, character))


def _disguised(character: str, language: str, random: Random, boost: int) -> str:
    chance = random.random() / boost
    if language == "vi":
        return strip_accents(character) or character
    if language == "zh" and chance < 0.2:
        return homophone(character, random)
    if language == "ja" and chance < 0.15 and ("ぁ" <= character <= "ゖ" or "ァ" <= character <= "ヶ"):
        return chr(ord(character) + (96 if character < "ァ" else -96))
    if language == "en" and chance < 0.08:
        return random.choice(_LOOK_ALIKES.get(character, character))
    return character


@cache
def _sounding_like() -> dict[str, str]:
    """Only everyday characters stand in: the first level of GB 2312, which keyboards offer first."""
    alike: dict[str, str] = {}
    for group in homophones().values():
        everyday = "".join(one for one in group if b"\xb0" <= one.encode("gb2312", "ignore") < b"\xd8")
        alike |= {character: everyday.replace(character, "") or character for character in group}
    return alike
