"""Dates and times as people and spreadsheets write them.

All of a cell must match one of the forms here. dateutil's parser and `datetime.fromisoformat` find a
meaning in almost anything: to them 18:00-19:00 has an offset, and 18.45 is just after 18:00.
"""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum

from dateutil.parser import parserinfo

from arena.results_file.clock_times import CLOCK, TIME_OF_DAY, ZONE, since_midnight, time_zone
from arena.spreadsheets.problems import BadCell
from arena.spreadsheets.sheet import SPREADSHEET_EPOCH
from bayeselo.readers.text import quoted

_YEARS = range(1400, 3000)
_LONGEST = 80
_ENGLISH = parserinfo()
_YEAR_FIRST = re.compile(r"\d{4}")
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_UNIX_TIME = re.compile(r"[1-9]\d{9}(\.\d+)?")
_UNIX_MILLISECONDS = re.compile(r"1\d{12}")
# Such as 2025030418, which as Unix seconds would be in 2034.
_DATE_AND_HOUR = re.compile(r"20[0-2]\d(0[1-9]|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])")

_WEEKDAY = "(?:" + "|".join(name for names in _ENGLISH.WEEKDAYS for name in names) + "|Tues|Thurs?)"
_MONTH = "(?P<month>" + "|".join(name for names in _ENGLISH.MONTHS for name in names) + r")\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|'?\d\d)"
_GAP = r"(?:[-/., ] ?)"
_DATES = (
    r"(?P<numeric>(?P<first>\d{4}|\d\d?)(?P<mark>\. |[-/. ])(?P<second>\d\d?)(?P=mark)"
    r"(?P<last>\d{4}|\d\d?))\.?",
    rf"{_DAY}(?: of )?{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
    # Not "March 14-15", which is two days.
    rf"{_MONTH}(?P<gap>[-/])? ?{_DAY}(?(gap)(?P=gap)|[,. ] ?){_YEAR}",
    rf"(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
)
_BEFORE = rf"(?:(?P<weekday>{_WEEKDAY})\.?,? )?"
_AFTER = rf"(?:,? \(?(?P<weekday_after>{_WEEKDAY})\)?)?"
_BETWEEN = r"(?:(?P<iso>T)|_|,? (?:at |@ |- )?|,|(?<=^\d{8}))"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        *(rf"{_BEFORE}{day}{_AFTER}(?:{_BETWEEN}{TIME_OF_DAY}|Z| UTC| GMT)?" for day in _DATES),
        *(rf"(?=\d+(?:[:.h]| ?[ap]\.?m)){TIME_OF_DAY},? (?:on )?{_BEFORE}{day}" for day in _DATES),
        # As the `date` command and git print it.
        rf"{_BEFORE}{_MONTH} {_DAY} (?=\d+:){CLOCK}(?: (?:UTC|GMT))? (?P<year>\d{{4}}){ZONE}",
    )
]


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class AmbiguousDate(BadCell):
    pass


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """The order of day and month, if some of these dates allow only that one and none only the other."""
    in_doubt = {text for text in texts if not _YEAR_FIRST.match(text)}
    orders = {_only_order(parts) for parts in map(_parts, in_doubt) if "numeric" in parts} - {None}
    return orders.pop() if len(orders) == 1 else None


def parse_time(text: str, order: DateOrder | None = None, epoch: datetime = SPREADSHEET_EPOCH) -> float:
    """Reads a time as seconds since 1970, in UTC unless it names a zone. Raises ValueError with the cause."""
    try:
        moment = _parse(text, order, epoch)
    except AmbiguousDate:
        raise
    except BadCell as error:
        raise BadCell(f"the date {quoted(text)} {error}") from error
    except (ValueError, ArithmeticError) as error:
        in_order = f" when read {order}" if order and 0 < len(_parts(text).get("first", "")) < 4 else ""
        raise BadCell(f"{quoted(text)} is not a date{in_order}: write it as 2025-03-31 18:30") from error
    if moment.year not in _YEARS:
        raise BadCell(f"the date {quoted(text)} is not in the years {_YEARS[0]} to {_YEARS[-1]}")
    return moment.timestamp()


def _parse(text: str, order: DateOrder | None, epoch: datetime) -> datetime:
    if _DAY_NUMBER.fullmatch(text):
        return epoch.replace(tzinfo=UTC) + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if _UNIX_TIME.fullmatch(text) and not _DATE_AND_HOUR.fullmatch(text):
        return datetime.fromtimestamp(float(text), UTC)
    if _UNIX_MILLISECONDS.fullmatch(text):
        return datetime.fromtimestamp(int(text) / 1000, UTC)
    if not (parts := _parts(text)):
        raise ValueError(text)
    # In "March 14, 15, 2025" the last number is the year, and not 20:25.
    if "minute" in parts and "colon" not in parts and len(parts.get("year", "")) == 2:
        raise ValueError(text)
    day = _numeric_date(parts, order) if "numeric" in parts else _named_date(parts)
    for weekday in (parts.get("weekday"), parts.get("weekday_after")):
        if weekday and _ENGLISH.weekday(weekday[:3]) != day.weekday():
            raise BadCell(f"names the wrong day of the week: {day} is a {day:%A}")
    return datetime.combine(day, time(), time_zone(parts)) + since_midnight(parts)


def _parts(text: str) -> dict[str, str]:
    """The named groups that matched. There are none if the text is in no known form."""
    if len(text) <= _LONGEST:
        text = " ".join(unicodedata.normalize("NFKC", text).replace("\u2212", "-").split())
        for form in _FORMS:
            if found := form.fullmatch(text):
                return {name: part for name, part in found.groupdict().items() if part}
    return {}


def _named_date(parts: dict[str, str]) -> date:
    month = _ENGLISH.month(parts["month"]) or int(parts["month"])
    return date(_year(parts["year"].lstrip("'")), month, int(parts["day"]))


def _numeric_date(parts: dict[str, str], order: DateOrder | None) -> date:
    first, second = int(parts["first"]), int(parts["second"])
    if len(parts["first"]) == 4:
        return date(first, second, int(parts["last"]))
    if len(parts["last"]) == 1 or min(first, second) > 12:
        raise ValueError(parts["numeric"])
    if order is None and (first != second or _may_be_year_first(parts)):
        raise AmbiguousDate(
            f"the date {quoted(parts['numeric'])} could be day-first or month-first: "
            "say --day-first or --month-first"
        )
    year = _year(parts["last"])
    return date(year, first, second) if order is DateOrder.MONTH_FIRST else date(year, second, first)


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 70 else 1900)


def _only_order(parts: dict[str, str]) -> DateOrder | None:
    first, second = int(parts["first"]), int(parts["second"])
    if len(parts["first"]) == 4 or _may_be_year_first(parts) or (first > 12) == (second > 12):
        return None
    return DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST


def _may_be_year_first(parts: dict[str, str]) -> bool:
    """Whether the date could begin with its year, as 25-03-14 could."""
    return parts["mark"] == "-" and len(parts["last"]) == 2 and int(parts["second"]) <= 12
