"""One time as a file spells it. A date that depends on the rest of the file is left to `calendar`."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

_MORNING = r"a\.?\s?m\.?|sa|sáng|上午|早上|清晨|凌晨|半夜|午夜|午前|오전"
_AFTERNOON = r"p\.?\s?m\.?|ch|chiều|tối|trưa|下午|中午|傍晚|晚上|午後|오후"
PERIOD = rf"(?:{_MORNING}|{_AFTERNOON})"
# A time of day as chat apps write it, for the patterns of their lines.
CLOCK = rf"(?i:(?:{PERIOD}[^\S\n\t]?)?\d{{1,2}}[:.]\d\d(?:[:.]\d\d)?(?:[^\S\n\t]?{PERIOD}\b\.?)?)"

_CLOCK = re.compile(
    rf"(?:(?<![a-z])(?P<before>{PERIOD}) ?)?"
    r"(?<![\d:])(?:(?P<hour>\d{1,2}) ?[:時时點点h] ?(?P<minute>\d{1,2})?分?(?::?(?P<second>\d\d)秒?)?"
    rf"(?:[.,](?P<fraction>\d+))?|(?P<whole>\d{{1,2}})(?= ?[ap]\.?m))(?: ?(?P<after>{PERIOD})(?![a-z]))?"
    r"(?: ?(?P<zone>z\b|(?:utc|gmt)?[+-]\d{1,2}(?::?\d\d)?\b|utc|gmt))?"
)
_DOTTED_CLOCK = re.compile(r"(?<=[ 午前後])([01]?\d|2[0-3])\.([0-5]\d)(?:\.([0-5]\d))?(?=\D*$)")
_PLAIN_CLOCK = re.compile(r"\d\d:\d\d(?::\d\d)?", re.ASCII)
_DAY_AND_CLOCK = re.compile(r"(\d+/\d+/\d+) (\d\d?):(\d\d)(?::(\d\d))?", re.ASCII)
_ZONE = re.compile(r"([+-])(\d{1,2}?):?(\d\d)?$")
_NUMBER = re.compile(r"\d+(\.\d+)?(e\+?\d+)?", re.IGNORECASE)
_COMPACT = re.compile(r"(19|20)\d{6}(\d{4}|\d{6})?")
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_LONGEST = 80

YEARS = range(1900, 2200)


class Written(NamedTuple):
    """A date as its text, "" when only the time of day is given."""

    day: str
    clock: time


def parse_time(value: object) -> datetime | Written | None:
    """None when there is no value; `ValueError` when there is one that is no time."""
    if value is None or isinstance(value, Written):
        return value
    if isinstance(value, time):
        return Written("", value)
    if isinstance(value, date):
        parsed = value if isinstance(value, datetime) else datetime.combine(value, time())
    elif not (text := str(value).strip()):
        return None
    elif len(text) > _LONGEST:
        raise ValueError(text)
    elif plain := _DAY_AND_CLOCK.fullmatch(text):
        return Written(plain[1], time(int(plain[2]), int(plain[3]), int(plain[4] or 0)))
    elif _NUMBER.fullmatch(text):
        parsed = _from_number(text)
    else:
        try:
            parsed = datetime.fromisoformat(text)
        except ValueError:
            return _split(text)
    if parsed.year not in YEARS:
        raise ValueError(parsed)
    return parsed


def written(day: str, clock: str) -> Written | str:
    """A chat's date and time of day. If the clock shows no time, they go on as text, to be reported."""
    try:
        # Most clocks are on 24 hours, which the standard library reads many times faster.
        is_plain = _PLAIN_CLOCK.fullmatch(clock)
        return Written(_plain(day), time.fromisoformat(clock) if is_plain else _split("- " + clock).clock)
    except ValueError:
        return f"{day} {clock}"


@lru_cache(maxsize=2**12)
def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def _from_number(text: str) -> datetime:
    if _COMPACT.fullmatch(text):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    number = float(text)
    if 20_000 < number < 80_000:
        return _EXCEL_DAY_ZERO + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6):
        if 1e8 <= number / per_second < 7e9:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(text)


@lru_cache(maxsize=2**12)
def _split(text: str) -> Written:
    text = _DOTTED_CLOCK.sub(lambda found: ":".join(filter(None, found.groups())), _plain(text))
    found = _CLOCK.search(text)
    if not found:
        return Written(text, time())
    hour = _on_24_hours(int(found["hour"] or found["whole"]), found["before"] or found["after"])
    microsecond = int((found["fraction"] or "")[:6].ljust(6, "0"))
    clock = time(
        hour, int(found["minute"] or 0), int(found["second"] or 0), microsecond, _zone(found["zone"])
    )
    return Written(f"{text[: found.start()]} {text[found.end() :]}".strip(" ,"), clock)


def _on_24_hours(hour: int, period: str | None) -> int:
    if not period or hour > 12:
        return hour
    if period in ("中午", "trưa") and hour >= 10:
        return hour
    if period in ("半夜", "午夜") and hour in (10, 11):
        return hour + 12
    if period in ("晚上", "tối") and hour == 12:
        return 0
    return hour % 12 + (0 if re.fullmatch(_MORNING, period) else 12)


def _zone(text: str | None) -> timezone | None:
    if not text:
        return None
    found = _ZONE.search(text)
    if not found:
        return UTC
    offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    return timezone(-offset if found[1] == "-" else offset)
