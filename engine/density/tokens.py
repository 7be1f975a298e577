"""What a pipeline knows of a word."""

from typing import NamedTuple


class Token(NamedTuple):
    """`chunk` numbers the chunks of the word's `sentence`. `head` is the chunk that its own depends on, or -1."""

    text: str
    lemma: str = ""
    pos: str = ""
    entity: str = ""
    sentence: int = 0
    chunk: int = 0
    head: int = -1
