"""Dates and times as people and spreadsheets write them.

All of a cell must match one of the forms here. dateutil's parser and `datetime.fromisoformat` find a
meaning in almost anything: to them 18:00-19:00 has an offset, and 18.45 is just after 18:00.
"""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone
from enum import StrEnum

from dateutil.parser import parserinfo

from arena.spreadsheets.sheet import SPREADSHEET_EPOCH
from bayeselo.errors import UnreadableInput
from bayeselo.readers.text import quoted

_YEARS = range(1400, 3000)
_LONGEST = 80
_HOUR = timedelta(hours=1)
_MORNING = 6 * _HOUR
_LONGEST_NIGHT = 8 * _HOUR
_ENGLISH = parserinfo()
_YEAR_FIRST = re.compile(r"\d{4}")
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_UNIX_TIME = re.compile(r"[1-9]\d{9}(\.\d+)?")
_UNIX_MILLISECONDS = re.compile(r"1\d{12}")
# Such as 2025030418, which as Unix seconds would be in 2034.
_DATE_AND_HOUR = re.compile(r"20[0-2]\d(0[1-9]|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])")

_CLOCK = (
    r"(?P<hour>\d\d?)"
    r"(?:(?P<colon>[:.]|h ?|(?<=\d\d))(?P<minute>[0-5]\d)"
    r"(?:(?P=colon)(?P<seconds>[0-5]\d(?:[.,]\d+)?))?|(?<=T\d\d)|(?=h| ?[ap]\.?m| Uhr))"
    r"(?: ?(?P<half>[ap])\.?m\.?| ?(?:h|hrs|Uhr))?"
)
_ZONE = (
    r"(?: ?(?P<utc>UTC|GMT|Z))?"
    r"(?:(?P<before_sign> ?)(?P<sign>[-+])(?P<after_sign> ?)(?P<zone_hours>\d\d?)"
    r"(?:(?P<zone_mark>[:.]?)(?P<zone_minutes>[0-5]\d))?)?"
    # EST, or (Central European Time). Beside an offset it adds nothing.
    r"(?: (?P<zone_name>(?![ap]m\b|Uhr)[a-z]{2,5}|\([a-z ]+\)))?"
)
_TIME_OF_DAY = _CLOCK + _ZONE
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
        *(rf"{_BEFORE}{day}{_AFTER}(?:{_BETWEEN}{_TIME_OF_DAY}|Z| UTC| GMT)?" for day in _DATES),
        *(rf"(?=\d+(?:[:.h]| ?[ap]\.?m)){_TIME_OF_DAY},? (?:on )?{_BEFORE}{day}" for day in _DATES),
        # As the `date` command and git print it.
        rf"{_BEFORE}{_MONTH} {_DAY} (?=\d+:){_CLOCK}(?: (?:UTC|GMT))? (?P<year>\d{{4}}){_ZONE}",
    )
]


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class AmbiguousDate(UnreadableInput):
    """A date whose day and month could be in either order."""


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """The order of day and month, if some of these dates allow only that one and none only the other."""
    in_doubt = {text for text in texts if not _YEAR_FIRST.match(text)}
    orders = {_only_order(parts) for parts in map(_parts, in_doubt) if "numeric" in parts} - {None}
    return orders.pop() if len(orders) == 1 else None


def parse_time(text: str, order: DateOrder | None = None, epoch: datetime = SPREADSHEET_EPOCH) -> float:
    """Reads a time as seconds since 1970, in UTC unless it names a zone. Raises ValueError with the cause."""
    try:
        moment = _parse(text, order, epoch)
    except UnreadableInput as error:
        raise type(error)(f"the date {quoted(text)} {error}") from error
    except (ValueError, ArithmeticError) as error:
        in_order = f" when read {order}" if order and 0 < len(_parts(text).get("first", "")) < 4 else ""
        raise UnreadableInput(
            f"{quoted(text)} is not a date{in_order}: write it as 2025-03-31 18:30"
        ) from error
    if moment.year not in _YEARS:
        raise UnreadableInput(f"the date {quoted(text)} is not in the years {_YEARS[0]} to {_YEARS[-1]}")
    return moment.timestamp()


def _parse(text: str, order: DateOrder | None, epoch: datetime) -> datetime:
    """The time. The cause in an `UnreadableInput` continues "the date …"."""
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
            raise UnreadableInput(f"names the wrong day of the week: {day} is a {day:%A}")
    return datetime.combine(day, time(), _time_zone(parts)) + _since_midnight(parts)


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
        raise AmbiguousDate("could be day-first or month-first: say --day-first or --month-first")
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


def _since_midnight(parts: dict[str, str]) -> timedelta:
    """The time since midnight. `parts` holds the groups of `TIME_OF24 * _HOUR` that matched."""
    hour, half = int(parts.get("hour", 0)), parts.get("half", "").lower()
    if (half == "a" and hour > 12) or (half == "p" and hour == 0):
        raise ValueError(hour)
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    seconds = float(parts.get("seconds", "0").replace(",", "."))
    elapsed = timedelta(hours=hour, minutes=int(parts.get("minute", 0)), seconds=seconds)
    if elapsed > 24 * _HOUR:
        raise ValueError(elapsed)
    return elapsed


def _time_zone(parts: dict[str, str]) -> timezone:
    if "sign" not in parts:
        if parts.get("zone_name", "UTC").strip("()").upper() not in ("UTC", "GMT"):
            raise UnreadableInput(
                "ends in a word or a time zone that is not understood: write an offset, as +01:00"
            )
        return UTC
    minutes = int(parts.get("zone_minutes", 0))
    size = timedelta(hours=int(parts["zone_hours"]), minutes=minutes)
    is_west = parts["sign"] == "-"
    exists = size <= (12 if is_west else 14) * _HOUR and minutes in (0, 30, 45)
    if is_west and "utc" not in parts and (not exists or _may_end_a_range(parts, size)):
        raise UnreadableInput("may hold a range of times: write one time, and any offset as UTC-05:00")
    if not exists or (parts.get("zone_mark") == "." and minutes):
        raise UnreadableInput("has an offset that no time zone has: write one such as +05:30")
    return timezone(-size if is_west else size)


def _may_end_a_range(parts: dict[str, str], end: timedelta) -> bool:
    """Whether what follows the minus sign could be when play ended, as in 09:00-10:00 or 23:00-01:00."""
    if "after_sign" in parts or parts.get("zone_mark") == "." or len(parts["zone_hours"]) == 1:
        return True
    is_compact = "zone_minutes" in parts and "zone_mark" not in parts
    if "iso" in parts or "seconds" in parts or (is_compact and "colon" in parts):
        return False
    start = _since_midnight(parts)
    if "before_sign" in parts:
        # This is the usual way to write an offset, as in 00:00 -05:00, so only a morning's play is in doubt.
        return _MORNING <= start < end
    # On a 12-hour clock a range can end at any hour.
    return start < 13 * _HOUR or "half" in parts or end + 24 * _HOUR - start <= _LONGEST_NIGHT
