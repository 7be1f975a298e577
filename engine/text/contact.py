"""Finds phone numbers, email addresses, ID numbers, accounts and street addresses in a text.

No pattern looks further than a fixed distance, so the time is linear in the length of the text.
"""

from collections.abc import Iterator

import phonenumbers
import regex

from engine.text.cleaning import Span, fold_aligned

# Every pattern is written against folded text: lower case, Simplified, ASCII digits.
_EMAIL = r"(?<![a-z0-9.+_-])[a-z0-9.+_-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,3}\.[a-z]{2,24}"

# Taiwan, mainland China, the US, the UK, Hong Kong, and Japan's and Vietnam's twelve digits.
_NATIONAL_ID = (
    r"(?<![a-z0-9]|\d[.,])(?:[a-z][1289]\d{8}|\d{17}[\dx]|\d{3}-\d\d-\d{4}|[a-z]{2}\d{6}[a-d]"
    r"|[a-z]{1,2}\d{6}\([\da]\)|(?!(?:(?:19|20)\d\d[ -]){2})\d{4}([ -]?)\d{4}\1(?!0000)\d{4})(?![a-z0-9])"
)

APPS = "line|ig|insta|instagram|snap|snapchat|discord|tiktok|telegram|zalo|fb|facebook|wechat|qq|vx|wx"
# An app's name, then what can only be an account: a long number, or a word with digits or an underscore.
_ACCOUNT = (
    rf"(?:(?<![a-z])(?:{APPS})(?=id|[^a-z])|微信|抖音|微博|赖|インスタ|ライン)"
    r"(?:[ の]?(?:id|[帐账]?号))?(?: is| là)?[ :是は]{0,3}@?\K"
    r"(?:[a-z][a-z0-9.]{1,30}(?:_|\d\d)(?:[a-z0-9_.]{0,30}[a-z0-9_])?|\d{6,12})(?![a-z0-9@/])"
)

_NUMBER = r"[\d一二三四五六七八九十]{1,5}"
_STREET = (
    "street|st|road|rd|avenue|ave|lane|ln|crescent|terrace|grove|blvd|boulevard|drive|dr|close|court|ct|way"
    "|place|gardens"
)
_NO_STREET_NAME = (
    "the|and|are|was|were|you|your|his|her|our|their|this|that|its|for|from|down|off|out|too|all|not|but"
    "|is|of|in|on|at|to|so|no|my|mins?|minutes?|hours?|hrs?|days?|weeks?|years?|miles?|times?|points?"
    "|people|kids|guys|more|first|second|third|last"
)
_CHINESE_STREET = (
    rf"(?:\p{{Han}}{{2,3}}[省市县区乡镇]){{0,3}}\p{{Han}}{{1,4}}(?:路|街|大道|巷|胡同|弄)"
    rf"(?:{_NUMBER}[段巷弄]){{0,3}} ?{_NUMBER}(?:[之-]\d{{1,3}})? ?号(?!线)"
    rf"(?: ?{_NUMBER}(?:楼|栋|单元|室)){{0,3}}"
)
_CHINESE_FLAT = (
    rf"\p{{Han}}{{2,6}} ?(?:{_NUMBER}|[a-h])(?:号楼|栋|幢) ?(?:{_NUMBER}(?:单元|楼|室) ?|\d{{3,4}}){{1,3}}"
    rf"|\p{{Han}}{{2,6}}(?:小区|花园|公寓|社区|苑) ?{_NUMBER}(?:号楼|栋|幢)"
)
_JAPANESE_ADDRESS = (
    rf"\p{{Han}}[\p{{Han}}\p{{Katakana}}が]{{0,16}}{_NUMBER}丁目[\d番地号ー-]{{0,12}}"
    r"|(?:\p{Han}{1,12}[市区町村]|住所[ :は]{0,2}\K)[\p{Han}\p{Katakana}が]{0,6}"
    r"\d{1,3}(?:(?:[ーの-]\d{1,4}){2,3}|(?<=町\d{1,3})[ーの-]\d{1,3})"
    r"(?![\d时点分回位月日号年万岁-])"
)
_ENGLISH_ADDRESS = (
    rf"(?<![\w:.$£])\d{{1,5}}[a-z]? (?:[nsew] )?(?:(?!(?:{_NO_STREET_NAME}) )[a-z]{{3,20}} ){{1,2}}"
    rf"(?:{_STREET})\b(?:,? (?:apt|flat|unit) \w{{1,5}})?"
)
_VIETNAMESE_ADDRESS = (
    r"\b(?:số (?:nhà )?)?\d{1,4}[a-z]?(?:/\d{1,4}){0,3},? (?:ngõ|ngách|hẻm|đường|phố)(?: [\w/]{1,12}){1,3}"
)

# A pattern is searched for only in a text that has its clue, which most messages lack.
_PATTERNS = [
    (regex.compile(clue), regex.compile(pattern))
    for clue, pattern in (
        ("@", _EMAIL),
        (r"\d{4}", _NATIONAL_ID),
        (r"[\d_]", _ACCOUNT),
        ("号", _CHINESE_STREET),
        ("[楼栋幢]", _CHINESE_FLAT),
        (r"丁目|\d[ーの-]\d", _JAPANESE_ADDRESS),
        (r"\d", _ENGLISH_ADDRESS),
        (r"\d", _VIETNAMESE_ADDRESS),
    )
]
_WORTH_A_LOOK = regex.compile(r"[\p{N}@＠_＿号號栋棟幢]|丁目")
# The long numbers in a link are nobody's contact details.
_LINK = regex.compile(r"https?://[!-~]+")

_DIGIT_RUN = regex.compile(r"(?<![\d$£€¥]|\d[:/.,])[+(]{0,2}\d(?:[ ().\-‐–—−ー]{0,2}\d){6,30}(?!\d)")
_GROUP = regex.compile(r"[+(]{0,2}\d+")
_REGIONS = ("TW", "CN", "JP", "VN", "US", "GB", "AU")
# Without an area code, digits are a phone number only after a word about calling.
_LOCAL = regex.compile(r"\d{3,4}[ -]?\d{4}")
_CALLING = regex.compile(
    r"(?r)(?:\b(?:call|text|ring|phone|number|tel|mobile|cell|whatsapp|sđt|sdt|gọi)\b"
    r"|电话|手机|号码|携帯|打给)\D{0,16}$"
)
# A date, a round sum, a decimal fraction, opening hours or an IP address.
_NO_PHONE = regex.compile(
    r"(?:19|20)\d\d\D?[01]\d\D?[0-3]\d|[0-3]?\d[./-][0-3]?\d[./-](?:19|20)?\d\d(?: .*)?"
    r"|\+?[1-9]\d*00000|0\.\d+|[01]\d[03]0 ?[-–—] ?[012]\d[03]0|[1-9]\d{0,2}(?:\.\d{1,3}){3}"
)
_UNIT = regex.compile(r"[:/]\d| ?(?:[元块円万%₫]|(?:đ|đồng|vnd|usd|yen|points|pts|views|likes)\b)")


def find_contact_details(text: str) -> list[Span]:
    """Return the spans of the text that hold contact details, in order and without overlaps."""
    if not _WORTH_A_LOOK.search(text):
        return []
    folded = fold_aligned(text, simplify=True)
    folded = folded.replace((link.span() for link in _LINK.finditer(folded.text)), "/")
    found = list(_phone_numbers(folded.text))
    for clue, pattern in _PATTERNS:
        if clue.search(folded.text):
            found += (match.span() for match in pattern.finditer(folded.text))
    spans: list[Span] = []
    for start, end in sorted(folded.original(*span) for span in found):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _phone_numbers(text: str) -> Iterator[Span]:
    """Yield the phone numbers' spans. A run of digits may hold more than one, or more than a number."""
    for run in _DIGIT_RUN.finditer(text):
        groups = [group.span() for group in _GROUP.finditer(text, *run.span())]
        taken = 0
        for index, (start, first_end) in enumerate(groups):
            if start < taken or (index and (text[start - 1] != " " or first_end - start < 3)):
                continue
            ends = [end for _, end in groups[index:] if end == run.end() or text[end] == " "]
            if end := next((end for end in reversed(ends) if _is_phone_number(text, start, end)), 0):
                taken = end
                yield start, end


def _is_phone_number(text: str, start: int, end: int) -> bool:
    written = text[start:end]
    if not 7 <= len(phonenumbers.normalize_digits_only(written)) <= (15 if "+" in written else 13):
        return False
    if _NO_PHONE.fullmatch(written) or _UNIT.match(text, end):
        return False
    if _LOCAL.fullmatch(written):
        return bool(_CALLING.search(text[max(start - 30, 0) : start]))
    return any(_can_be_dialled(written, region) for region in _REGIONS)


def _can_be_dialled(written: str, region: str) -> bool:
    """Tell whether digits are a region's phone number.

    After a + or a trunk 0 the right length is enough. Bare digits must be a number that is in use.
    """
    try:
        number = phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return False
    if written.lstrip("(").startswith(("+", "0")):
        possible = phonenumbers.is_possible_number_with_reason(number)
        return possible == phonenumbers.ValidationResult.IS_POSSIBLE
    forms = (phonenumbers.PhoneNumberFormat.NATIONAL, phonenumbers.PhoneNumberFormat.E164)
    usual = (phonenumbers.normalize_digits_only(phonenumbers.format_number(number, form)) for form in forms)
    return phonenumbers.is_valid_number(number) and phonenumbers.normalize_digits_only(written) in usual
