"""Places as people write them: 1, 1st, =2, T2, DNF."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from bayeselo.errors import UnreadableInput
from bayeselo.readers import vocabulary as words
from bayeselo.readers.text import quoted

_PLACE = re.compile(
    r"""(?:[#=]|t-?|tied?\ (?:for\ )?|joint\ |equal\ |p)?\ ?
        ([0-9]{1,9}(?:[.,](?:50?|0{1,2}))?|[1-9](?:[.,][0-9]+)?e\+0[0-2])
        (?:st|nd|rd|th|[.°oae])?(?:\ place)?
        \ ?(?:=|t|\(?tied?\)?)?""",
    re.VERBOSE,
)
_RANGE = re.compile("([0-9]{1,3})[-\u2013/]([0-9]{1,3})")


@lru_cache(maxsize=4096)
def place_in(cell: str) -> float | None:
    """The place, which is infinite for one who did not finish, and None for one who did not start."""
    plain, word = unicodedata.normalize("NFKC", cell[:40]).casefold().lstrip("'"), words.key(cell[:40])
    if found := _PLACE.fullmatch(plain):
        return float(found[1].replace(",", "."))
    if (found := _RANGE.fullmatch(plain)) and int(found[1]) < int(found[2]):
        return float(found[1])
    if word in words.ORDINALS:
        return words.ORDINALS.index(word) + 1
    if word in words.DID_NOT_FINISH:
        return math.inf
    if word in words.DID_NOT_START:
        return None
    raise UnreadableInput(
        f"{quoted(cell)} is not a place: write a number such as 2, 2nd or =2, or DNF or DNS"
    )


def doubt_about(places: Sequence[float], players: int, points: Sequence[str]) -> str | None:
    """Why these may not be the places of one game of so many players. `points` are their cells, if any."""
    numbers = [place for place in places if place < math.inf]
    if numbers and min(numbers) < 1:
        return "a place of 0 may be the best, or mean no place"
    if numbers and max(numbers) > players:
        return f"a place of {max(numbers):g} among {players} players may be points, or a row may be missing"
    if numbers.count(1) > 1 and numbers.count(2) > 1:
        return "two firsts and two seconds may be two games, or teams"
    if _disagree(places, points):
        return "the points are in another order, so these may be seats and not places"
    return None


def standard(places: Sequence[float]) -> tuple[int, ...]:
    """The places counted from 1, with a gap after each tie: 1, 2, 2, 4."""
    in_order = sorted(places)
    return tuple(1 + bisect_left(in_order, place) for place in places)


def _disagree(places: Sequence[float], cells: Sequence[str]) -> bool:
    """Whether the places follow neither from the most points nor from the fewest."""
    try:
        scored = [
            (place, float(cell)) for place, cell in zip(places, cells, strict=False) if place < math.inf
        ]
    except ValueError:
        return False
    by_sign = ([each for _, each in sorted((p, sign * points) for p, points in scored)] for sign in (1, -1))
    return all(points != sorted(points) for points in by_sign)
