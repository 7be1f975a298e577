"""Japanese through GiNZA, which stands in for the paper's MeCab and CaboCha."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from threading import Lock
from typing import Any

import regex

from engine.density.tokens import Token
from engine.text.folding import fold_aligned

# GiNZA refuses text over 49,149 bytes. A longer message is cut after a sentence where there is one.
_PIECE = regex.compile(r"(?s).{1,2000}\Z|.{1,2000}[。!?]|.{2000}")
# The dictionary's word classes, which are MeCab's kind, under short English names.
_PARTS_OF_SPEECH = {
    "名詞": "N",
    "代名詞": "PRON",
    "動詞": "V",
    "形容詞": "ADJ",
    "形状詞": "ADJN",
    "連体詞": "DET",
    "副詞": "ADV",
    "助詞": "PP",
    "助動詞": "AUX",
    "接続詞": "CONJ",
    "感動詞": "INTJ",
    "接頭辞": "PREF",
    "接尾辞": "SUF",
}
# Its tokeniser serves one thread at a time, and the dashboard has one for each visitor.
_IN_USE = Lock()


def parse(texts: Sequence[str]) -> list[list[Token]]:
    pieces = [
        (piece, number)
        for number, text in enumerate(texts)
        for piece in _PIECE.findall(" ".join(fold_aligned(text, simplify=False).text.split()))
    ]
    sentences: list[list[Any]] = [[] for _ in texts]
    with _IN_USE:
        for document, number in _ginza().pipe(pieces, as_tuples=True, batch_size=32):
            sentences[number] += document.sents
    return [[token for at, one in enumerate(own) for token in _tokens(one, at)] for own in sentences]


def _tokens(sentence: Any, number: int) -> Iterator[Token]:
    from ginza import bunsetu_bi_labels

    starts = [label == "B" for label in bunsetu_bi_labels(sentence)]
    chunks = dict(zip(sentence, accumulate(starts[1:], initial=0), strict=True))
    heads = {chunk: chunks[word.head] for word, chunk in chunks.items() if chunks[word.head] != chunk}
    for word, chunk in chunks.items():
        pos = _PARTS_OF_SPEECH.get(word.tag_.partition("-")[0], "SYM")
        if not word.is_space:
            yield Token(word.text, word.lemma_, pos, word.ent_type_, number, chunk, heads.get(chunk, -1))


@cache
def _ginza() -> Any:
    import spacy

    return spacy.load("ja_ginza")
