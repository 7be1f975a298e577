"""Character classes, as patterns for the `regex` package."""

HAN = r"[\p{Han}\p{Bopomofo}]"
KANA = r"[\p{Hiragana}\p{Katakana}]"
CJK = r"[\p{Han}\p{Bopomofo}\p{Hiragana}\p{Katakana}ー]"
