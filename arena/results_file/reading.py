"""One pass through the lines of a results file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from arena.model import Kind
from arena.results_file.points import game_in
from arena.results_file.rows import UNDATED, FileRow, RowReader
from arena.results_file.times import AmbiguousDate, DateOrder
from arena.spreadsheets.problems import BadFile, Problem, bad_file
from arena.spreadsheets.sheet import MOST_LINES, Line, Sheet
from bayeselo.errors import UnreadableInput
from bayeselo.likeness import lookalikes
from bayeselo.readers.counts import count_in
from bayeselo.readers.csv_rows import too_many_cells
from bayeselo.readers.header import Columns
from bayeselo.readers.mirrored import mirroring, refuse_if_listed_twice
from bayeselo.readers.ranking_rows import RankedGame, RankingReader
from bayeselo.readers.text import MOST_EXAMPLES, quoted, some
from bayeselo.readers.unplayed import Unplayed, described
from bayeselo.readers.vocabulary import FIELDS
from bayeselo.results import Results

_EMPTY_ROW = dict.fromkeys(FIELDS, "")
_MOST_PROBLEMS = 100
_NOT_CHECKED = Problem("the lines after these were not checked")


class Options(Struct, frozen=True, kw_only=True):
    """How to read a results file."""

    date_order: DateOrder | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    columns: Mapping[str, str] = {}
    """Headings by field, as `--column` gives them."""
    needs_dates: bool = True
    wants_points: Callable[[], bool] = lambda: False
    """Whether the rules rate points. It is asked only of a file that has some, as it may be slow."""
    most_rows: int = MOST_LINES
    too_many: str = f"the file has more than {MOST_LINES:,} results"


class Reading:
    """The rows, problems and omissions of one pass through a sheet."""

    def __init__(self, sheet: Sheet, columns: Columns, options: Options, order: DateOrder | None) -> None:
        self._sheet, self._columns, self._options = sheet, columns, options
        self._reader = RowReader(columns, order, sheet.epoch, needs_dates=options.needs_dates)
        self._rows: list[FileRow] = []
        self._problems: list[Problem] = []
        self._ambiguous: list[Problem] = []
        self._byes: list[str] = []
        self._fixtures: list[str] = []
        self._unplayed = Unplayed(columns)
        self._not_played: list[str] = []

    def take(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self._attempt(line.number, partial(self._take_one, line))

    def _attempt(self, line: int, take: Callable[[], None]) -> None:
        try:
            take()
        except AmbiguousDate as error:
            self._ambiguous.append(Problem(str(error), line))
        except UnreadableInput as error:
            self._problems.append(Problem(str(error), line))
            if len(self._problems) == _MOST_PROBLEMS:
                raise BadFile(*self._problems, _NOT_CHECKED) from None

    def finish(self) -> tuple[tuple[FileRow, ...], list[str]]:
        reader, problems = self._reader, self._problems
        if self._ambiguous:
            # One flag settles them all.
            (cause, line), *others = self._ambiguous
            problems.append(Problem(f"{cause} ({len(others):,} more like it)" if others else cause, line))
        try:
            reader.outcomes.finish()
            if needed := mirroring(self._columns):
                games = ((row.seats[0].name, row.seats[1].name, row.seats[0].score) for row in self._rows)
                refuse_if_listed_twice(Results.from_games(games), needed)
        except UnreadableInput as error:
            problems.append(Problem(str(error)))
        if problems:
            raise BadFile(*sorted(problems, key=lambda problem: problem.line or 0))
        return tuple(self._completed_rows()), self._notes()

    def _completed_rows(self) -> Iterator[FileRow]:
        """Numbers the rows that are alike, and fills in genres, since a game's need be given only once."""
        seen = Counter[str]()
        for row in self._rows:
            seen[row.content] += 1
            details = replace(row.details, genre=self._reader.genres.get(row.details.game, row.details.genre))
            yield replace(row, details=details, occurrence=seen[row.content])

    def _take_one(self, whole: Line) -> None:
        sheet = self._sheet
        self._check_width(whole)
        line, cells = whole.number, _EMPTY_ROW | sheet.fields(whole)
        if bye := self._reader.bye_in(cells):
            self._byes.append(f"{quoted(bye)} on line {line}")
            return
        names = cells["player1"], cells["player2"]
        if sign := self._unplayed.sign([whole.cell(place) for place in self._unplayed.places], names):
            self._not_played.append(f"{described(sign, names)} on line {line}")
            return
        count = self._count(cells)
        if count and (row := self._reader.read(line, cells)):
            self._rows += [row] * count
        elif count:
            self._fixtures.append(str(line))

    def _check_width(self, line: Line) -> None:
        if (sheet := self._sheet).overflows(line):
            raise UnreadableInput(too_many_cells(len(line.cells), len(sheet.header.cells), sheet.separator))

    def _count(self, cells: Mapping[str, str]) -> int:
        count = count_in(cells["count"]) if "count" in self._sheet.columns else 1
        if len(self._rows) + count > self._options.most_rows:
            raise bad_file(self._options.too_many)
        return count

    def _notes(self) -> list[str]:
        notes = [f"Read {reading}."] if (reading := self._columns.reading()) else []
        if self._reader.outcomes.has_scores:
            notes.append("A score such as 3-1 is one game, won by the side with more.")
        if undated := sum(row.played_at == UNDATED for row in self._rows):
            notes.append(f"Results with no date, which are dated 1970-01-01: {undated:,}.")
        notes += [f"{what}: {some(examples)}." for what, examples in self._findings().items() if examples]
        if self._byes:
            notes.append(
                f"Byes that were left out: {some(self._byes)}. "
                "If that is a player, write 'played' in an ending column beside each of their games."
            )
        return notes

    def _findings(self) -> dict[str, list[str]]:
        sheet, respelt = self._sheet, self._reader.respelt
        kinds = dict.fromkeys((seat.name, seat.kind) for row in self._rows for seat in row.seats)
        both = sorted(name for name, kind in kinds if kind is Kind.BOT and (name, Kind.HUMAN) in kinds)
        return {
            "Columns that were ignored": list(map(quoted, sheet.ignored)),
            "Sheets that were ignored, but may hold results (--sheet)": list(map(quoted, sheet.other_sheets)),
            "Taken as one player": [f"{quoted(one)} and {quoted(other)}" for other, one in respelt.items()],
            "Names that look alike, but are rated as different players": [
                " and ".join(map(quoted, group[:MOST_EXAMPLES]))
                for group in lookalikes(name for name, _ in kinds)
            ],
            "Marked as a bot in only some rows, so rated as two players": list(map(quoted, both)),
            "Lines with no score, which were left out": self._fixtures,
            "Games that were not played, and were left out": self._not_played,
        }


class RankedReading(Reading):
    """The same for a sheet that has a place for each player."""

    def take(self, lines: Iterable[Line]) -> None:
        games, width = RankingReader(self._columns), len(self._columns.header)

        def padded(line: Line) -> tuple[int, list[str]]:
            self._attempt(line.number, partial(self._check_width, line))
            return line.number, line.cells + [""] * (width - len(line.cells))

        for game in games.games(map(padded, lines)):
            self._attempt(game.line, partial(self._take_game, game))
        self._problems += [Problem(problem.cause, problem.line) for problem in games.problems]
        self._not_played += games.not_played

    def _take_game(self, game: RankedGame) -> None:
        cells = _EMPTY_ROW | game.cells
        self._rows += [self._reader.read_ranking(game, cells)] * self._count(cells)


class PointsReading(Reading):
    """The same for a sheet that has the points of each side."""

    def _take_one(self, whole: Line) -> None:
        self._check_width(whole)
        cells = _EMPTY_ROW | self._sheet.fields(whole)
        if found := game_in(whole.number, cells):
            game, points = found
            self._rows += [self._reader.read_ranking(game, cells, points)] * self._count(cells)
        else:
            self._fixtures.append(str(whole.number))
