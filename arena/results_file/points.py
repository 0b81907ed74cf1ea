"""A results file with a row for each game, and the points of each of its sides."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import product

from arena.model import MAX_SIDES, places_by
from bayeselo.errors import UnreadableInput
from bayeselo.readers.header import Columns
from bayeselo.readers.headings import HeadingSearch
from bayeselo.readers.places import place_in
from bayeselo.readers.ranking_rows import RankedGame, RankedSeat
from bayeselo.readers.text import quoted
from bayeselo.readers.vocabulary import RANKING_FIELDS, SEAT_FIELDS, key
from bayeselo.results import Seating

_SIDES = range(1, MAX_SIDES + 1)
_GAME_FIELDS = [field for field in RANKING_FIELDS if field != "unplayed"]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


def names_points(header: Sequence[str], chosen: Mapping[str, str]) -> bool:
    return {"player1", "points1"} <= {key(each[:100]) for each in (*header, *chosen) if each}


def find_points_columns(header: Sequence[str], chosen: Mapping[str, str]) -> Columns | None:
    """The columns, or None if the line lacks one that the user named."""
    return _PointsSearch(header, chosen).columns()


class _PointsSearch(HeadingSearch):
    def __init__(self, header: Sequence[str], chosen: Mapping[str, str]) -> None:
        self._seat_fields = [f"{field}{side}" for side, field in product(_SIDES, SEAT_FIELDS)]
        super().__init__(header, chosen, [*self._seat_fields, *_GAME_FIELDS])

    def columns(self) -> Columns | None:
        if self._missing_chosen():
            return None
        for field in *self._seat_fields, *_GAME_FIELDS:
            self._place(field, by_other_names=field == "played_at")
        if f"player{MAX_SIDES + 1}" in self._keys:
            raise UnreadableInput(f"a game with points has at most {MAX_SIDES} players")
        chosen = set(self._chosen)
        return Columns(
            self._found, self._header, Seating.SIDES, ("", ""), chosen, is_standard=True, has_places=True
        )


def game_in(line: int, cells: dict[str, str]) -> tuple[RankedGame, list[float]] | None:
    """A row's game and its points by side, or None if it has no points. Raises UnreadableInput."""
    every = (RankedSeat(line, *(cells.get(f"{field}{side}", "") for field in SEAT_FIELDS)) for side in _SIDES)
    seats = [seat for seat in every if seat.player or seat.points]
    if not any(seat.points for seat in seats):
        return None
    points = list(map(_points_of, seats))
    if len({seat.player.casefold() for seat in seats}) < len(seats):
        raise UnreadableInput("a player is in the game twice")
    # A side that went out is placed last, whatever its points.
    has_places = all(seat.place for seat in seats)
    merits = [-(place_in(seat.place) or math.inf) for seat in seats] if has_places else points
    return RankedGame(line, cells, seats, places_by(merits)), points


def _points_of(seat: RankedSeat) -> float:
    if not seat.player:
        raise UnreadableInput(f"the points {quoted(seat.points)} have no player")
    text = seat.points.replace("\u2212", "-")
    if len(text) > 100 or not _NUMBER.fullmatch(text) or not math.isfinite(points := float(text)):
        raise UnreadableInput(
            f"{quoted(seat.player)} needs points such as 12 or -0.5, not {quoted(seat.points)}"
        )
    return points
