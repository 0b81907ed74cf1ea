"""Dates and times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum

from dateutil import parser

from arena.results_file.problems import BadCell
from bayeselo.readers.text import quoted

_YEARS = range(1970, 3000)
_LONGEST = 80
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_UNIX_TIME = re.compile(r"\d{10}(\.\d+)?")
_NUMERIC_DATE = re.compile(r"(?<![\d:.])(\d{4}|\d\d?)(\. |[-/. ])(\d\d?)\2(\d{4}|\d\d?)(?![\d:])\.?,?")
_DOTTED_TIME = re.compile(r"^(\d\d?)[.h](\d\d)(?:\.(\d\d))?(?!\d)")
# dateutil reads UTC+3 as POSIX does: three hours behind.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:UTC|GMT) ?(?=[-+]\d)", re.IGNORECASE)


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class AmbiguousDate(BadCell):
    pass


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """The order, if some of these dates allow only that one and none allows only the other."""
    orders = {_only_order(found) for text in texts if (found := _NUMERIC_DATE.search(text))} - {None}
    return orders.pop() if len(orders) == 1 else None


def parse_time(text: str, order: DateOrder | None = None) -> float:
    """Seconds since 1970. UTC unless the text says otherwise. Raises ValueError, with the cause."""
    try:
        moment = _parse(text, order)
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except BadCell:
        raise
    except (ValueError, ArithmeticError) as error:
        in_order = f" when read {order}" if order and _NUMERIC_DATE.search(text) else ""
        raise BadCell(f"{quoted(text)} is not a date{in_order}: write it as 2025-03-31 18:30") from error
    if moment.year not in _YEARS:
        raise BadCell(f"the date {quoted(text)} is not in the years {_YEARS[0]} to {_YEARS[-1]}")
    return seconds


def _parse(text: str, order: DateOrder | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if _DAY_NUMBER.fullmatch(text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(text), UTC)
    if found := _NUMERIC_DATE.search(text):
        rest = f"{text[: found.start()]} {text[found.end() :]}".strip().removeprefix("T")
        text = f"{_numeric_date(found, order):%d %B %Y} " + _DOTTED_TIME.sub(_with_colons, rest)
    text = _ZONE_BEFORE_OFFSET.sub("", text)
    # Whatever the parser has to guess comes out differently the second time.
    moment = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_offset)
    if moment != parser.parse(text, default=datetime(2004, 3, 3), dayfirst=True, tzinfos=_offset):
        raise ValueError(text)
    return moment


def _numeric_date(found: re.Match[str], order: DateOrder | None) -> date:
    first, second, last = int(found[1]), int(found[3]), int(found[4])
    if len(found[1]) == 4:
        return date(first, second, last)
    if len(found[4]) == 1 or min(first, second) > 12:
        raise ValueError(found[0])
    if order is None and (first != second or _may_be_year_first(found)):
        raise AmbiguousDate(
            f"the date {quoted(found[0])} could be day-first or month-first: say --day-first or --month-first"
        )
    year = last if len(found[4]) == 4 else last + (2000 if last < 70 else 1900)
    return date(year, first, second) if order is DateOrder.MONTH_FIRST else date(year, second, first)


def _only_order(found: re.Match[str]) -> DateOrder | None:
    first, second = int(found[1]), int(found[3])
    if len(found[1]) == 4 or _may_be_year_first(found) or (first > 12) == (second > 12):
        return None
    return DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST


def _may_be_year_first(found: re.Match[str]) -> bool:
    """As 25-03-14 may."""
    return found[2] == "-" and len(found[4]) == 2 and int(found[3]) <= 12


def _with_colons(time: re.Match[str]) -> str:
    return ":".join(part for part in time.groups() if part)


def _offset(zone: str | None, offset: int | None) -> int | None:
    if zone and offset is None:
        raise BadCell(f"the time zone {quoted(zone)} is not understood: write an offset, such as +01:00")
    return offset
