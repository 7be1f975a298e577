"""Groups the characters that sound or look alike.

That lets 沙比 match 傻逼, "ngu ngoc" match "ngu ngốc" and l0ser match loser.
"""

from collections import defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray

from engine.text.lang.vi import strip_accents

_PRIVATE_USE = 0xE000
_KATAKANA_TO_HIRAGANA = ord("ア") - ord("あ")


@cache
def homophones() -> dict[str, str]:
    """Return Chinese characters grouped by their first Mandarin reading, without its tone."""
    from pypinyin.pinyin_dict import pinyin_dict

    groups: defaultdict[str, str] = defaultdict(str)
    for code in range(0x4E00, 0xA000):
        if code in pinyin_dict:
            groups[strip_accents(pinyin_dict[code].split(",")[0])] += chr(code)
    return dict(groups)


def sound_table() -> NDArray[np.uint16]:
    """Return, for each code point of the basic plane, the code that it shares with all that sound like it."""
    table = np.arange(1 << 16, dtype=np.uint16)
    for number, characters in enumerate(homophones().values()):
        table[[ord(character) for character in characters]] = _PRIVATE_USE + number
    for code in (*range(0xC0, 0x250), *range(0x1EA0, 0x1F00)):
        table[code] = ord(strip_accents(chr(code)))
    table[ord("ァ") : ord("ヶ") + 1] -= _KATAKANA_TO_HIRAGANA
    for disguise, letter in zip("013457@$", "oieastas", strict=True):
        table[ord(disguise)] = ord(letter)
    return table
