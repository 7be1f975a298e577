"""Dates whose order or year the whole file has to settle."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from itertools import groupby

from dateutil import parser

from engine.readers.options import DayOrder, DayOrderNeeded, ReadOptions
from engine.readers.times import YEARS, Written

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
)
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")


class Calendar:
    """Turns one file's written dates into times, in the file's order.

    The day order is settled by a number over 12 or a weekday, then by which reading runs forward in time,
    then by `usual`, the only order that the file's language or exporter writes. Failing those, it asks.
    """

    def __init__(self, days: Iterable[str], file: str, options: ReadOptions, usual: DayOrder | None) -> None:
        self.guessed_order: DayOrder | None = None
        self.guessed_year: int | None = None
        self._order = options.day_order or self._settle(days, file, usual)
        self._year = options.year
        self._given_year = options.year is not None
        self._previous: date | None = None

    def start_thread(self) -> None:
        self._previous = None

    def resolve(self, value: datetime | Written) -> tuple[datetime, bool]:
        """The time and whether it rests on a guess, or `ValueError`. A bare clock continues the last day."""
        if isinstance(value, datetime):
            self._previous = value.date()
            return value, False
        options = readings(value.day) if value.day else {}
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

    def _settle(self, written: Iterable[str], file: str, usual: DayOrder | None) -> DayOrder:
        days, backward = _survey(written)
        dates = {order: [readings(day)[order] for day in days if order in readings(day)] for order in _ORDERS}
        counts = {order: sum(days[day] for day in days if order in readings(day)) for order in _ORDERS}
        orders = [order for order in _ORDERS if counts[order] == max(counts.values())]
        unclear = [day for day in days if len({readings(day).get(order) for order in orders} - {None}) > 1]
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
def readings(text: str) -> dict[DayOrder, date]:
    """The date that the text is in each order in which it is one."""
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
    """Year, month and day."""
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
    """Three digits count from 1912, as in Taiwan."""
    if text is None:
        return _NO_YEAR
    year = int(text) + {2: 2000, 3: 1911}.get(len(text), 0)
    if year not in YEARS:
        raise ValueError(text)
    return year


def _survey(written: Iterable[str]) -> tuple[Counter[str], set[DayOrder]]:
    """In how many runs each date is written, and the orders in which time would ever run backward."""
    days: Counter[str] = Counter()
    latest: dict[DayOrder, date] = {}
    backward: set[DayOrder] = set()
    for day, _ in groupby(written):
        if dates := readings(day):
            days[day] += 1
            backward.update(order for order in dates if dates[order] < latest.get(order, date.min))
            latest |= dates
    return days, backward


def _year_comes_first(year_first: list[date], others: list[list[date]]) -> bool:
    """24/03/09 has a year at one end. Read from the wrong end, days turn into years far apart or unlikely."""

    def oddness(dates: list[date]) -> tuple[bool, int]:
        likely = _FIRST_LIKELY_YEAR <= min(dates).year <= max(dates).year <= date.today().year
        return not likely, (max(dates) - min(dates)).days

    return all(oddness(year_first) < oddness(dates) for dates in others)
