"""One row of a results file: what its cells mean, and what it becomes."""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.model import Account, Entrant, Kind, score_of
from arena.model.times import as_datetime
from arena.ratings.reporting import folded
from arena.ratings.results import Details, Finish, Result, Seat, Source, State
from arena.results_file.times import AmbiguousDate, DateOrder, parse_time
from bayeselo.errors import UnreadableInput
from bayeselo.readers.byes import is_bye
from bayeselo.readers.header import Columns
from bayeselo.readers.outcomes import Outcomes, ending
from bayeselo.readers.ranking_rows import RankedGame
from bayeselo.readers.text import is_yes, quoted
from bayeselo.readers.vocabulary import NOTHING, VENUES, key
from bayeselo.results import BLACK_WINS, DRAW, WHITE_WINS, Seating

UNDATED = 0.001
"""The time of a result that has no date. It is not 0, which is the date 1970-01-01."""
_DAY = 86400
_LONGEST_NAME = 80
_LONGEST_REPLAY = 2000
_SCORES: dict[int, float] = {WHITE_WINS: 1, DRAW: 0.5, BLACK_WINS: 0}
_ENDINGS = {
    "played": (Finish.PLAYED, State.CONFIRMED),
    "abandon": (Finish.ABANDON, State.CONFIRMED),
    "void": (Finish.VOID, State.CONFIRMED),
    "nocontest": (Finish.NO_CONTEST, State.CONFIRMED),
    "disputed": (Finish.PLAYED, State.DISPUTED),
}
_FORMULA_ERROR = re.compile(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|ERROR!)")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class FileSeat(Struct, frozen=True, gc=False, omit_defaults=True):
    name: str
    kind: Kind
    score: float
    faction: str
    place: int | None = None
    """None unless the file has a place for each player."""
    points: float | None = None


class FileRow(Struct, frozen=True, gc=False):
    line: int
    played_at: float
    seats: tuple[FileSeat, ...]
    details: Details
    state: State
    replay: str
    content: str
    """32 hex digits that depend on what the row says, and not on its place, spelling or format."""
    occurrence: int
    """1 for the file's first row with this content, and so on. With `content`, the row's identity."""

    def result(self, number: int, account: Callable[[str], Account]) -> Result:
        seats = [
            Seat(Entrant(account(seat.name), seat.kind), seat.score, seat.faction, seat.place, seat.points)
            for seat in self.seats
        ]
        return Result(number, self.played_at, tuple(seats), self.details, Source.IMPORTED, self.state)


class RowReader:
    """Reads a file's rows in order. Of names that differ only in letter case, the first spelling stands."""

    def __init__(
        self, columns: Columns, order: DateOrder | None, epoch: datetime, *, needs_dates: bool
    ) -> None:
        self.outcomes = Outcomes(columns)
        self.respelt: dict[str, str] = {}
        """Players' names that were taken for another spelling."""
        self.genres: dict[str, str] = {}
        self._columns, self._order, self._epoch = columns, order, epoch
        self._needed = ("played_at",) * needs_dates + ("player1", "player2")
        self._spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def read(self, line: int, cells: Mapping[str, str]) -> FileRow | None:
        """Reads one row from `cells`, which has every field. Raises UnreadableInput.

        Returns None for a fixture whose scores are still to come.
        """
        for column in self._needed:
            if not cells[column]:
                raise UnreadableInput(f"{column} is empty")
        names = self._player(cells, "player1"), self._player(cells, "player2")
        if names[0] == names[1]:
            raise UnreadableInput(f"{quoted(names[0])} is both players")
        finish, state = _ENDINGS[ending(cells["ending"])]
        needs_result = state is State.CONFIRMED and finish in (Finish.PLAYED, Finish.ABANDON)
        score = _SCORES.get(self.outcomes.read(names, cells, may_be_open=not needs_result))
        if score is None and needs_result:
            if {"score", "score1"} & set(self.outcomes.fields) or self._columns.marks in VENUES:
                return None
            raise UnreadableInput("the game has no result or winner")
        if score == 0.5 and finish is Finish.ABANDON:
            raise UnreadableInput("an abandon cannot be a draw: the player who left loses")
        score = 0.5 if score is None else score
        seats = tuple(
            FileSeat(
                name,
                Kind.BOT if _yes(cells, f"bot{side}") else Kind.HUMAN,
                float(points),
                self._name(cells, f"faction{side}"),
            )
            for side, name, points in zip("12", names, (score, 1 - score), strict=True)
        )
        if self._columns.seating is Seating.WINNER_FIRST:
            # Left as they are, the first seat would always win, and be taken for a great advantage.
            seats = _in_no_telling_order(seats)
        return self._row(line, cells, seats)

    def read_ranking(
        self, game: RankedGame, cells: Mapping[str, str], points: Sequence[float] = ()
    ) -> FileRow:
        """Reads a game of places, whose `cells` have every field. Raises UnreadableInput.

        With `points`, its seats are in the order of the sides.
        """
        if "played_at" in self._needed and not cells["played_at"]:
            raise UnreadableInput("played_at is empty")
        seats = tuple(
            FileSeat(
                self._player(seat, "player"),
                Kind.BOT if _yes(seat, "bot") else Kind.HUMAN,
                score_of(place, game.places),
                self._name(seat, "faction"),
                place,
            )
            for seat, place in zip((each._asdict() for each in game.seats), game.places, strict=True)
        )
        if points:
            seats = tuple(replace(seat, points=own) for seat, own in zip(seats, points, strict=True))
            return self._row(game.line, cells, seats)
        # A file that is sorted in another way then has the same rows.
        return self._row(game.line, cells, _in_no_telling_order(seats))

    def _row(self, line: int, cells: Mapping[str, str], seats: tuple[FileSeat, ...]) -> FileRow:
        finish, state = _ENDINGS[ending(cells["ending"])]
        details, replay = self._details(cells, finish), _text(cells, "replay", _LONGEST_REPLAY)
        played_at = self._time(cells)
        content = _digest(played_at, seats, details, state, replay)
        return FileRow(line, played_at, seats, details, state, replay, content, occurrence=1)

    def bye_in(self, cells: Mapping[str, str]) -> str | None:
        """The placeholder, if the row records a bye or a forfeit and not a game. Raises UnreadableInput."""
        names = cells["player1"], cells["player2"]
        byes = [name for name in names if is_bye(name)]
        if not byes or folded(cells["ending"]) == "played":
            return None
        winner = cells["winner"]
        with suppress(UnreadableInput):
            winner = {WHITE_WINS: names[0], BLACK_WINS: names[1]}.get(
                self.outcomes.read(names, cells), winner
            )
        if len(byes) == 1 and folded(byes[0]) == folded(winner):
            raise UnreadableInput(
                f"{quoted(byes[0])} looks like a bye, but wins: delete the row or, if that is a player, "
                "write 'played' in an ending column beside each of their games"
            )
        return byes[0]

    def _time(self, cells: Mapping[str, str]) -> float:
        day, clock = cells["played_at"], cells["time"]
        if not day:
            return UNDATED
        try:
            start = parse_time(day, self._order, self._epoch)
        except UnreadableInput as error:
            if self._columns.is_standard or isinstance(error, AmbiguousDate):
                raise
            raise UnreadableInput(
                f"{error}, or name another column (or none) with --column played_at="
            ) from error
        if key(clock) in NOTHING or start % _DAY:
            return start
        try:
            return parse_time(f"{as_datetime(start):%Y-%m-%d} {clock}")
        except UnreadableInput:
            raise UnreadableInput(
                f"{quoted(clock)} is not a time of day: write 18:30, or ignore it with --column time="
            ) from None

    def _details(self, cells: Mapping[str, str], finish: Finish) -> Details:
        game, genre = self._name(cells, "game"), self._name(cells, "genre")
        if game and genre and (earlier := self.genres.setdefault(game, genre)) != genre:
            raise UnreadableInput(
                f"{quoted(game)} has the genre {quoted(genre)} here, but {quoted(earlier)} above"
            )
        return Details(
            category=self._name(cells, "category"),
            tournament=self._name(cells, "tournament"),
            official=_yes(cells, "official"),
            game=game,
            genre=genre,
            practice=_yes(cells, "practice"),
            has_replay=bool(cells["replay"]),
            finish=finish,
        )

    def _player(self, cells: Mapping[str, str], column: str) -> str:
        name = self._name(cells, column)
        if "; " in name:
            raise UnreadableInput(f"{column} looks like a team, {quoted(name)}: a cell holds one player")
        if name != cells[column]:
            self.respelt[cells[column]] = name
        return name

    def _name(self, cells: Mapping[str, str], column: str) -> str:
        name = _text(cells, column, _LONGEST_NAME)
        return name and self._spellings[column.rstrip("12")].setdefault(folded(name), name)


def _text(cells: Mapping[str, str], column: str, longest: int) -> str:
    if not (text := cells[column]):
        return text
    if len(text) > longest:
        raise UnreadableInput(f"{column} is longer than {longest:,} characters")
    if _UNPRINTABLE.search(text):
        raise UnreadableInput(f"{column} holds a control character: {quoted(text)}")
    if _FORMULA_ERROR.fullmatch(text):
        raise UnreadableInput(f"{column} holds the spreadsheet error {text}")
    return text


def _yes(cells: Mapping[str, str], column: str) -> bool:
    return is_yes(column, cells[column])


def _in_no_telling_order(seats: tuple[FileSeat, ...]) -> tuple[FileSeat, ...]:
    """The seats in an order that depends on neither the winner nor the alphabet."""
    by_name = sorted(seats, key=lambda seat: folded(seat.name))
    is_turned = zlib.crc32("".join(folded(seat.name) for seat in by_name).encode()) % 2
    return tuple(reversed(by_name) if is_turned else by_name)


def _digest(
    played_at: float, seats: tuple[FileSeat, ...], details: Details, state: State, replay: str
) -> str:
    """A digest of what a row says. Imports are remembered by it, so what goes in must never change."""
    said = [
        round(played_at),
        [(seat.name, seat.kind, seat.score, seat.faction) for seat in seats],
        (details.category, details.tournament, details.official, details.game, details.genre),
        (details.practice, details.finish, state, replay),
        *(seat.points for seat in seats if seat.points is not None),
    ]
    return hashlib.sha256(msgspec.json.encode(said).decode().casefold().encode()).hexdigest()[:32]
