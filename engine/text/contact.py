"""Phone numbers, email addresses, ID numbers and street addresses in a text."""

from collections.abc import Iterator

import phonenumbers
import regex

from engine.text.aligned import Span
from engine.text.folding import fold_aligned

_REGIONS = ("TW", "CN", "JP", "VN", "US", "GB", "AU", "HK")
_DIGIT_RUN = regex.compile(r"(?<![\d:/])[+(]?\d(?:[ ().\-‐–ー]{0,2}\d){7,14}(?![\d:/])")
_DATE = regex.compile(
    r"(?:19|20)\d\d\D?[01]?\d\D?[0-3]?\d(?: \d\d?)?|[0-3]?\d\D[0-3]?\d\D(?:19|20)\d\d(?: \d\d?)?"
)
_NUMBER = r"[\d一二三四五六七八九十]{1,5}"
_STREET = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|close|court|ct|crescent|way|place|terrace|grove|blvd"
# Written against folded text: lower case, Simplified, ASCII digits.
_PATTERNS = regex.compile(
    "|".join(
        [
            r"(?<![\w.+-])[a-z0-9.+_-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,4}",
            # National IDs: Taiwan, mainland China, the US, the UK, and Japan's and Vietnam's twelve digits.
            r"(?<![a-z0-9])(?:[a-z][1289]\d{8}|\d{17}[\dx]|\d{3}-\d\d-\d{4}|[a-z]{2}\d{6}[a-d]"
            r"|\d{4}[ -]?\d{4}[ -]?\d{4})(?![a-z0-9])",
            rf"(?:\p{{Han}}{{2,3}}[省市县区乡镇]){{0,3}}\p{{Han}}{{1,4}}(?:路|街|大道|巷|胡同|弄)(?:{_NUMBER}[段巷弄]){{0,3}}"
            rf" ?{_NUMBER}(?:[之-]\d+)? ?号(?: ?{_NUMBER}(?:楼|栋|单元|室)){{0,3}}",
            rf"\p{{Han}}{{2,6}}(?:小区|花园|公寓|社区|苑) ?{_NUMBER}(?:号楼|栋|幢)(?: ?{_NUMBER}(?:单元|楼|室)?){{0,2}}",
            rf"\p{{Han}}{{1,12}}[市区町村][\p{{Han}}\p{{Katakana}}が]{{0,6}}(?:{_NUMBER}丁目[\d番地号ー-]*|\d+(?:[ーの-]\d+){{1,3}})",
            rf"\b\d{{1,5}}[a-z]? (?:[a-z]{{3,20}} ){{1,2}}(?:{_STREET})\b(?:,? (?:apt|flat|unit) \w+)?",
            r"\b(?:số (?:nhà )?)?\d{1,4}[a-z]?(?:/\d+){0,3},? (?:ngõ|ngách|hẻm|đường|phố)(?: [\w/]+){1,4}",
        ]
    )
)
_WORTH_A_LOOK = regex.compile(r"[\d@号號]|丁目")


def find_contact_details(text: str) -> list[Span]:
    """Spans of the original text, in order and apart from each other."""
    if not _WORTH_A_LOOK.search(text):
        return []
    folded = fold_aligned(text, simplify=True)
    found = [*(match.span() for match in _PATTERNS.finditer(folded.text)), *_phone_numbers(folded.text)]
    spans: list[Span] = []
    for start, end in sorted(folded.original(*span) for span in found):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _phone_numbers(text: str) -> Iterator[Span]:
    for run in _DIGIT_RUN.finditer(text):
        if not _DATE.fullmatch(run[0]) and any(_is_phone_number(run[0], region) for region in _REGIONS):
            yield run.span()


def _is_phone_number(digits: str, region: str) -> bool:
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
