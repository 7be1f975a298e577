"""Simplifies Chinese and cuts it into words."""

import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

import opencc

# Taiwan's forms that OpenCC's character table leaves as they are.
_VARIANTS = str.maketrans("妳著祂牠", "你着他它")


def simplify(text: str) -> str:
    """Return the text in Simplified characters."""
    return str(_converter().convert(text)).translate(_VARIANTS)


def cut(run: str) -> Iterable[str]:
    """Cut a run of Simplified characters into words. jieba miscuts Traditional text: 網路霸凌 gives 網/路霸/凌."""
    return list(_jieba().cut(run))


def frequency(word: str) -> float:
    """Return a Simplified word's share of all words in jieba's dictionary, or 0 if it isn't there."""
    return float(_jieba().FREQ.get(word, 0) / _jieba().total)


@cache
def personal_names() -> frozenset[str]:
    """Return the words that jieba's dictionary tags as people's names. Many are ordinary words."""
    with _jieba().get_dict_file() as file:
        return frozenset(line.partition(b" ")[0].decode() for line in file if line.rstrip().endswith(b" nr"))


@cache
def _converter() -> Any:
    return opencc.OpenCC("t2s")


@cache
def _jieba() -> Any:
    with warnings.catch_warnings(action="ignore"):
        import jieba

    # Built by hand, the dictionary leaves no cache file in the shared temp folder and logs nothing.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    for word in ("霸凌", "网路", "网暴", "脑残", "傻逼", "智障", "绿茶婊", "乡民", "肥宅"):
        tokenizer.add_word(word)
    return tokenizer
