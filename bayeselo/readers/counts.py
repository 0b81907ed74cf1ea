"""A cell that says how many games a row stands for."""

import re

from bayeselo.errors import UnreadableInput
from bayeselo.readers import text
from bayeselo.results import MOST_GAMES_IN_A_ROW

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_GROUPED_NUMBER = re.compile(r"([1-9]\d{0,2}(?:([ ,.'\u2019])\d{3})(?:\2\d{3}){0,3})(?:(?!\2)[.,]0+)?")
_ONE_OR_A_THOUSAND = re.compile(r"[1-9]\d{0,2}[.,]000")


def count_in(cell: str) -> int:
    cell = text.tidied(cell)
    if _ONE_OR_A_THOUSAND.fullmatch(cell):
        raise UnreadableInput(f"the count {cell!r} may or may not be in thousands: write digits alone")
    grouped = _GROUPED_NUMBER.fullmatch(cell)
    plain = grouped[1].replace(grouped[2], "") if grouped else cell
    count = float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else -1.0
    if not (0 <= count <= MOST_GAMES_IN_A_ROW and count.is_integer()):
        raise UnreadableInput(
            f"the count {text.quoted(cell)} is not a whole number from 0 to {MOST_GAMES_IN_A_ROW:,}"
        )
    return int(count)
