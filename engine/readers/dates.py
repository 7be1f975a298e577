"""Parses times as files spell them, and settles a day order or year from the whole file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from dateutil import parser

from engine.readers.options import DayOrder, DayOrderNeeded, ReadOptions

_MORNING = r"a\.?\s?m\.?|sa|sáng|上午|早上|清晨|凌晨|半夜|午夜|午前|오전"
_AFTERNOON = r"p\.?\s?m\.?|ch|chiều|tối|trưa|下午|中午|傍晚|晚上|午後|오후"
PERIOD = rf"(?:{_MORNING}|{_AFTERNOON})"
# A clock that ends in one of these stands beside a date with its day first.
VIETNAMESE_PERIODS = ("SA", "CH")
# A time of day as chat apps write it, for the patterns of their lines.
CLOCK = rf"(?i:(?:{PERIOD}[^\S\n\t]?)?\d{{1,2}}[:.]\d\d(?:[:.]\d\d)?(?:[^\S\n\t]?{PERIOD}\b\.?)?)"

_CLOCK = re.compile(
    rf"(?:(?<![a-z])(?P<before>{PERIOD}) ?)?"
    r"(?<![\d:])(?:(?P<hour>\d{1,2}) ?[:時时點点h] ?(?P<minute>\d{1,2})?分?(?::?(?P<second>\d\d)秒?)?"
    rf"(?:[.,](?P<fraction>\d+))?|(?P<whole>\d{{1,2}})(?= ?[ap]\.?m))(?: ?(?P<after>{PERIOD})(?![a-z]))?"
    r"(?: ?(?P<zone>z\b|(?:utc|gmt)?[+-]\d{1,2}(?::?\d\d)?\b|utc|gmt))?"
)
_DOTTED_CLOCK = re.compile(r"(?<=[ Tt午前後])([01]?\d|2[0-3])\.([0-5]\d)(?:\.([0-5]\d))?(?=\D*$)")
_DAY_FRACTION = re.compile(r"0[.,]\d{3,}")
_NUMERIC_CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?:[.,](?P<minute>\d\d?)(?:\.(?P<second>\d\d))?|(?P<joined>\d\d)(?:\.00)?)?"
)
_PLAIN_CLOCK = re.compile(r"\d\d:\d\d(?::\d\d)?", re.ASCII)
_DAY_AND_CLOCK = re.compile(r"(\d+/\d+/\d+) (\d\d?):(\d\d)(?::(\d\d))?", re.ASCII)
_ZONE = re.compile(r"([+-])(\d{1,2}?):?(\d\d)?$")
_NUMBER = re.compile(r"\d+(\.\d+)?(e\+?\d+)?", re.IGNORECASE)
_COMPACT = re.compile(r"(19|20)\d{6}(\d{4}|\d{6})?")
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_LONGEST = 80

YEARS = range(1900, 2200)


class WrittenTime(NamedTuple):
    """Holds a time whose date is still text. `day` is "" when only the time of day is given."""

    day: str
    clock: time


def parse_time(value: object) -> datetime | WrittenTime | None:
    """Parse a value as a time, or return None if it is empty. Anything else raises `ValueError`."""
    if value is None or isinstance(value, WrittenTime):
        return value
    if isinstance(value, time):
        return WrittenTime("", value)
    if isinstance(value, date):
        parsed = value if isinstance(value, datetime) else datetime.combine(value, time())
    elif not (text := str(value).strip()):
        return None
    elif len(text) > _LONGEST:
        raise ValueError(text)
    elif plain := _DAY_AND_CLOCK.fullmatch(text):
        return WrittenTime(plain[1], time(int(plain[2]), int(plain[3]), int(plain[4] or 0)))
    elif _NUMBER.fullmatch(text):
        parsed = _from_number(text)
    elif _DOTTED_CLOCK.search(text):
        # The standard library would read 21.05 as 21:00 and a fraction of a second.
        return _split(text)
    else:
        try:
            parsed = datetime.fromisoformat(text)
        except ValueError:
            return _split(text)
    if parsed.year not in YEARS:
        raise ValueError(parsed)
    return parsed


def as_clock(value: object) -> object:
    """Return a cell beside a date as a time of day if it is a number, such as 21.05, 2105, 21 or 0.878."""
    if isinstance(value, timedelta):
        return (datetime.min + timedelta(seconds=round(value.total_seconds()) % 86_400)).time()
    text = _plain(f"{value:.2f}" if isinstance(value, float) and value >= 1 else str(value))
    if _DAY_FRACTION.fullmatch(text) or (isinstance(value, float) and 0 <= value < 1):
        return as_clock(timedelta(days=float(text.replace(",", "."))))
    if found := _NUMERIC_CLOCK.fullmatch(text):
        minutes = (found["minute"] or found["joined"] or "").ljust(2, "0")
        with suppress(ValueError):
            return time(int(found["hour"]), int(minutes), int(found["second"] or 0))
    return written("", text) if "." in text and re.fullmatch(CLOCK, text) else value


def written(day: str, clock: str) -> WrittenTime | str:
    """Parse a chat's date and time of day. If the clock shows no time, return them as text, to be reported."""
    try:
        # Most clocks are on 24 hours, which the standard library reads many times faster.
        is_plain = _PLAIN_CLOCK.fullmatch(clock)
        return WrittenTime(_plain(day), time.fromisoformat(clock) if is_plain else _split("- " + clock).clock)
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
def _split(text: str) -> WrittenTime:
    text = _DOTTED_CLOCK.sub(lambda found: ":".join(filter(None, found.groups())), _plain(text))
    found = _CLOCK.search(text)
    if not found:
        return WrittenTime(text, time())
    hour = _on_24_hours(int(found["hour"] or found["whole"]), found["before"] or found["after"])
    microsecond = int((found["fraction"] or "")[:6].ljust(6, "0"))
    clock = time(
        hour, int(found["minute"] or 0), int(found["second"] or 0), microsecond, _zone(found["zone"])
    )
    return WrittenTime(f"{text[: found.start()]} {text[found.end() :]}".strip(" ,"), clock)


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


_ORDERS: tuple[DayOrder, ...] = ("dmy", "mdy", "ymd")
# Stands for a missing year. It is a leap year, so that 29 February can be read.
_NO_YEAR = 1904
_FIRST_LIKELY_YEAR = 2012

_WEEKDAYS = [
    re.compile(rf"\b{english}[a-z]*\b\.?|\({short}\)|(?:星期|週|周)[{chinese}]|{short}曜日?|{vietnamese}")
    for english, short, chinese, vietnamese in [
        ("mon", "[一月]", "一", r"thứ (?:hai|2)|\bth? ?2\b"),
        ("tue", "[二火]", "二", r"thứ (?:ba|3)|\bth? ?3\b"),
        ("wed", "[三水]", "三", r"thứ (?:tư|4)|\bth? ?4\b"),
        ("thu", "[四木]", "四", r"thứ (?:năm|5)|\bth? ?5\b"),
        ("fri", "[五金]", "五", r"thứ (?:sáu|6)|\bth? ?6\b"),
        ("sat", "[六土]", "六", r"thứ (?:bảy|7)|\bth? ?7\b"),
        ("sun", "日", "日天", r"chủ nhật|\bcn\b"),
    ]
]
_FILLER = re.compile(r"\b(?:at|lúc|ngày)\b|[(),\u200e\u200f]|(?<=\d)t$")
_ERAS = {"民國": 1911, "民国": 1911, "平成": 1988, "h": 1988, "令和": 2018, "r": 2018}
_ERA = re.compile(rf"^({'|'.join(_ERAS)}) ?(\d+)")
_NUMBERS = re.compile(r"(\d{1,4}) ?[-/. ] ?(\d{1,2})(?: ?[-/. ] ?(\d{1,4}))?\.?")
_SPELLED = (
    re.compile(r"(?:(?P<y>\d{2,4}) ?年 ?)?(?P<m>\d{1,2}) ?月 ?(?P<d>\d{1,2}) ?[日號号]?"),
    re.compile(r"(?P<d>\d{1,2}) (?:tháng|thg) (?P<m>\d{1,2})(?: (?:năm )?(?P<y>\d{4}))?"),
    # Meta translates the month and keeps the English order.
    re.compile(
        r"(?:(?:tháng|thg) ?(?=\d\d? \d)|(?=\d\d? ?月))(?P<m>\d\d?)(?: ?月)? (?P<d>\d\d?) (?P<y>\d{4})"
    ),
)
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")


class Calendar:
    """Turns one file's written dates into times, in the file's order.

    The day order is settled by a number over 12 or a weekday, then by which reading runs forward in time,
    then by `usual`, the only order that the file's language or exporter writes. Failing those, it asks.
    An order that a person chose is followed unless the dates rule it out, since one choice may cover many files.
    """

    def __init__(self, days: Iterable[str], file: str, options: ReadOptions, usual: DayOrder | None) -> None:
        self.guessed_order: DayOrder | None = None
        self.guessed_year: int | None = None
        self._order = self._settle(days, file, options.day_order, usual)
        self._year = options.year
        self._given_year = options.year is not None
        self._previous: date | None = None

    def start_thread(self) -> None:
        """Forget the last day, which must not carry over to another thread."""
        self._previous = None

    def resolve(self, value: datetime | WrittenTime) -> tuple[datetime, bool]:
        """Return the full time and whether it rests on a guess, or raise `ValueError`.

        A time of day without a date continues the last day.
        """
        if isinstance(value, datetime):
            self._previous = value.date()
            return value, False
        options = date_candidates(value.day) if value.day else {}
        day = options.get(self._order) or next(iter(options.values()), None) if value.day else self._previous
        if day is None:
            raise ValueError(value.day or f"{value.clock:%H:%M}")
        guessed = self.guessed_order is not None and len(set(options.values())) > 1
        if day.year == _NO_YEAR:
            day, guessed = self._with_year(day), True
        self._previous = day
        return datetime.combine(day, value.clock), guessed

    def _with_year(self, day: date) -> date:
        if self._previous and (self.guessed_year or not self._given_year):
            year = self._previous.year + (self._previous.month - day.month > 6)
        else:
            today = date.today()
            year = self._year or today.year - ((day.month, day.day) > (today.month, today.day))
        self.guessed_year = self.guessed_year or year
        self._year = self._year or year
        return day.replace(year=year)

    def _settle(
        self, written: Iterable[str], file: str, chosen: DayOrder | None, usual: DayOrder | None
    ) -> DayOrder:
        days, backward = _survey(written)
        dates = {
            order: [date_candidates(day)[order] for day in days if order in date_candidates(day)]
            for order in _ORDERS
        }
        counts = {order: sum(days[day] for day in days if order in date_candidates(day)) for order in _ORDERS}
        orders = [order for order in _ORDERS if counts[order] == max(counts.values())]
        if chosen and chosen in orders:
            return chosen
        unclear = [
            day for day in days if len({date_candidates(day).get(order) for order in orders} - {None}) > 1
        ]
        if not unclear:
            return orders[0]
        others = [dates[order] for order in orders if order != "ymd"]
        if "ymd" in orders and (usual == "ymd" or _year_comes_first(dates["ymd"], others)):
            orders = ["ymd"]
        else:
            orders = [order for order in orders if order != "ymd"]
        if len({tuple(dates[order]) for order in orders}) > 1:
            orders = [order for order in orders if order not in backward] or orders
            if len(orders) > 1 and usual not in orders:
                raise DayOrderNeeded(file, unclear[0])
        self.guessed_order = usual if usual and usual in orders else orders[0]
        return self.guessed_order


@lru_cache(maxsize=2**14)
def date_candidates(text: str) -> dict[DayOrder, date]:
    """Return the date that the text means in each day order in which it is valid."""
    weekday = next((number for number, name in enumerate(_WEEKDAYS) if name.search(text)), None)
    if weekday is not None:
        text = _WEEKDAYS[weekday].sub(" ", text)
    text = " ".join(_FILLER.sub(" ", text).split()).strip(" -")
    text = _ERA.sub(lambda era: str(_ERAS[era[1]] + int(era[2])), text)
    dates = {}
    for order, (year, month, day) in _fields(text).items():
        with suppress(ValueError):
            dates[order] = date(_full_year(year), int(month), int(day))
    on_weekday = {
        order: day for order, day in dates.items() if day.weekday() == weekday and day.year != _NO_YEAR
    }
    return on_weekday or dates


def _fields(text: str) -> dict[DayOrder, tuple[str | None, str, str]]:
    """Return the year, month and day that the text holds in each day order."""
    if numbers := _NUMBERS.fullmatch(text):
        first, second, third = numbers.groups()
        if len(first) > 2:
            return dict.fromkeys(_ORDERS, (first, second, third)) if third else {}
        fields: dict[DayOrder, tuple[str | None, str, str]]
        fields = {"dmy": (third, second, first), "mdy": (third, first, second)}
        return fields | {"ymd": (first, second, third)} if third and len(first) == 2 >= len(third) else fields
    for pattern in _SPELLED:
        if spelled := pattern.fullmatch(text):
            return dict.fromkeys(_ORDERS, (spelled["y"], spelled["m"], spelled["d"]))
    if _MONTH_NAME.search(text) and re.search(r"(?<!\d)\d\d?(?!\d)", text):
        with suppress(ValueError, OverflowError):
            day = parser.parse(text, default=datetime(_NO_YEAR, 1, 1), ignoretz=True)
            return dict.fromkeys(_ORDERS, (str(day.year), str(day.month), str(day.day)))
    return {}


def _full_year(text: str | None) -> int:
    """Return a year in four digits. Three digits count from 1912, as in Taiwan."""
    if text is None:
        return _NO_YEAR
    year = int(text) + {2: 2000, 3: 1911}.get(len(text), 0)
    if year not in YEARS:
        raise ValueError(text)
    return year


def _survey(written: Iterable[str]) -> tuple[Counter[str], set[DayOrder]]:
    """Count the runs in which each date is written, and find the orders in which time would run backward."""
    days: Counter[str] = Counter()
    latest: dict[DayOrder, date] = {}
    backward: set[DayOrder] = set()
    for day, _ in groupby(written):
        if dates := date_candidates(day):
            days[day] += 1
            backward.update(order for order in dates if dates[order] < latest.get(order, date.min))
            latest |= dates
    return days, backward


def _year_comes_first(year_first: list[date], others: list[list[date]]) -> bool:
    """Return whether dates such as 24/03/09 start with the year.

    Read from the wrong end, days turn into years far apart or unlikely.
    """

    def oddness(dates: list[date]) -> tuple[bool, int]:
        likely = _FIRST_LIKELY_YEAR <= min(dates).year <= max(dates).year <= date.today().year
        return not likely, (max(dates) - min(dates)).days

    return all(oddness(year_first) < oddness(dates) for dates in others)
