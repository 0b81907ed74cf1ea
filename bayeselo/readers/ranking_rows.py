"""The games of a file that has a place for each player."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, takewhile
from typing import NamedTuple

from bayeselo.errors import BadLine, UnreadableInput
from bayeselo.rankings import MOST_SIDES
from bayeselo.readers import vocabulary as words
from bayeselo.readers.byes import is_bye
from bayeselo.readers.header import Columns
from bayeselo.readers.places import doubt_about, place_in, standard
from bayeselo.readers.text import quoted
from bayeselo.readers.unplayed import Unplayed

_Row = tuple[int, Sequence[str]]
"""A line's number and its tidy cells, at least as many as the header has."""
_MOST_PROBLEMS = 100
_BETWEEN_NAMES = re.compile(r" ?[/&,;=+] ?| and ")


class RankedSeat(NamedTuple):
    line: int
    player: str
    place: str
    points: str
    bot: str
    faction: str


class RankedGame(NamedTuple):
    line: int
    cells: dict[str, str]
    """The fields that are of the whole game."""
    seats: list[RankedSeat]
    places: tuple[int, ...]


class RankingReader:
    """Gathers a file's rows into games. Afterwards it has the problems, and the games that were left out."""

    def __init__(self, columns: Columns) -> None:
        self.problems: list[BadLine] = []
        self.not_played: list[str] = []
        self._columns, self._unplayed = columns, Unplayed(columns)
        positions = columns.positions
        self._ids = {field: place for field, place in positions.items() if field.startswith("game_id")}
        self._shared = {field: positions[field] for field in words.RANKING_FIELDS if field in positions}
        marks = (
            [""] if self._ids else takewhile(lambda mark: f"player{mark}" in positions, map(str, count(1)))
        )
        self._seats = [[positions.get(field + mark) for field in words.SEAT_FIELDS] for mark in marks]
        self._place_field = next((field for field in ("place", "place1") if field in positions), None)
        self._names: dict[str, int] = {}

    def games(self, rows: Iterable[_Row]) -> Iterator[RankedGame]:
        for group in self._grouped(rows):
            try:
                if game := self._game(group):
                    yield game
            except BadLine as problem:
                self.problems.append(problem)
            except UnreadableInput as error:
                self.problems.append(BadLine(str(error), group[0][0]))
            if len(self.problems) >= _MOST_PROBLEMS:
                return
        if self._place_field is None:
            self._refuse_shared_cells()

    def _grouped(self, rows: Iterable[_Row]) -> Iterable[list[_Row]]:
        """The rows of each game. One with no id goes with the row above, as under a merged cell."""
        if not self._ids:
            return ([row] for row in rows)
        games: dict[tuple[str, ...], list[_Row]] = {}
        game: tuple[str, ...] = ()
        for row in rows:
            own = tuple(row[1][place].casefold() for place in self._ids.values())
            game = own if any(own) else game
            games.setdefault(game, []).append(row)
        return games.values()

    def _game(self, rows: list[_Row]) -> RankedGame | None:
        line = rows[0][0]
        seats = [seat for row in rows for seat in self._seats_in(*row)]
        self._check_players(seats)
        signs = (self._unplayed.sign([row[at] for at in self._unplayed.places], ("", "")) for _, row in rows)
        if sign := next(filter(None, signs), "" if any(seat.place for seat in seats) else "no places"):
            self.not_played.append(f"{quoted(sign)} on line {line}")
            return None
        started = {seat: place for seat in seats if (place := _place_of(seat)) is not None}
        if len(started) < 2:
            self.not_played.append(f"fewer than two who started on line {line}")
            return None
        self._check_places(list(started.values()), len(seats), [seat.points for seat in started])
        cells = {
            field: next((row[place] for _, row in rows if row[place]), "")
            for field, place in self._shared.items()
        }
        return RankedGame(line, cells, list(started), standard(list(started.values())))

    def _seats_in(self, line: int, row: Sequence[str]) -> Iterator[RankedSeat]:
        for number, columns in enumerate(self._seats, 1):
            seat = RankedSeat(line, *("" if place is None else row[place] for place in columns))
            if _is_blank(seat.place) and (_is_blank(seat.player) or is_bye(seat.player)):
                continue
            if not seat.player:
                raise BadLine(f"the place {quoted(seat.place)} has no player", line)
            self._names.setdefault(seat.player, line)
            place = "" if _is_blank(seat.place) else seat.place
            yield seat._replace(place=place if self._place_field else str(number))

    def _check_players(self, seats: list[RankedSeat]) -> None:
        advice = ""
        if self._ids:
            headings = " and ".join(map(self._columns.heading, self._ids))
            advice = f": games are told apart by {headings}, so mend that or say --column game_id=HEADING"
        if len(seats) < 2:
            raise UnreadableInput(f"the game has fewer than two players{advice}")
        if len(seats) > MOST_SIDES:
            raise UnreadableInput(f"the game has more than {MOST_SIDES} players{advice}")
        seen = Counter(seat.player.casefold() for seat in seats)
        for seat in reversed(seats):
            if seen[seat.player.casefold()] > 1:
                raise BadLine(f"{quoted(seat.player)} is in one game twice{advice}", seat.line)

    def _check_places(self, places: list[float], players: int, points: list[str]) -> None:
        field = self._place_field
        if field is None and max(places) > players:
            raise UnreadableInput(
                "a place is empty above one that is filled: for ties, use columns of places"
            )
        if field and field not in self._columns.chosen and (doubt := doubt_about(places, players, points)):
            raise UnreadableInput(
                f"{doubt}. If these are one game's places, and the lowest is best, "
                f"say {self._columns.option(field, field)}"
            )

    def _refuse_shared_cells(self) -> None:
        for name, line in self._names.items():
            parts = _BETWEEN_NAMES.split(name)
            if len(parts) > 1 and all(part in self._names for part in parts):
                cause = f"{quoted(name)} may be a tie or a team: for ties, use columns of places"
                self.problems.append(BadLine(cause, line))


def _is_blank(cell: str) -> bool:
    return cell.casefold() in ("", "-", "\u2013", "\u2014", "n/a") or cell in ("NA", "NaN", "NULL", "null")


def _place_of(seat: RankedSeat) -> float | None:
    if not seat.place:
        raise BadLine(f"{quoted(seat.player)} has no place: write one, or DNF, or DNS", seat.line)
    try:
        return place_in(seat.place)
    except UnreadableInput as error:
        raise BadLine(str(error), seat.line) from None
