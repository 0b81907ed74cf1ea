"""A whole results file: every row, or every problem."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena.model import Account, Kind
from arena.model.times import as_iso
from arena.ratings import Book
from arena.ratings.reporting import spelling
from arena.results_file.rows import UNDATED, FileRow, RowReader
from arena.results_file.times import AmbiguousDate, DateOrder, order_shown_by
from arena.spreadsheets.problems import BadFile, Problem, bad_file
from arena.spreadsheets.reader import MOST_BYTES, read_sheet
from arena.spreadsheets.sheet import MOST_LINES, Layout, Line, Sheet
from bayeselo.errors import UnreadableInput
from bayeselo.likeness import letters, lookalikes
from bayeselo.readers.counts import count_in
from bayeselo.readers.csv_rows import too_many_cells
from bayeselo.readers.header import NEEDS, Columns, find_columns
from bayeselo.readers.mirrored import mirroring, refuse_if_listed_twice
from bayeselo.readers.ranking_header import find_ranking_columns
from bayeselo.readers.ranking_rows import RankedGame, RankingReader
from bayeselo.readers.text import MOST_EXAMPLES, quoted, some
from bayeselo.readers.unplayed import Unplayed, described
from bayeselo.readers.vocabulary import FIELDS
from bayeselo.results import Results, Seating

MOST_IMPORTED_ROWS = 250_000
TOO_MANY_TO_IMPORT = f"an import takes at most {MOST_IMPORTED_ROWS:,} rows: split the file by date"

_EMPTY_ROW = dict.fromkeys(FIELDS, "")
_MOST_PROBLEMS = 100
_NOT_CHECKED = Problem("the lines after these were not checked")
_FIRST_LINES = 1000
_WORKBOOK_DATE = re.compile(r"\d{4}-(\d\d)-(\d\d) \d\d:\d\d:\d\d")


class ResultsFile(Struct, frozen=True):
    rows: tuple[FileRow, ...]
    notes: tuple[str, ...]
    """What was assumed or passed over, to tell the admin."""
    says_who_moved_first: bool = True

    def names(self) -> list[str]:
        return list(dict.fromkeys(seat.name for row in self.rows for seat in row.seats))

    def with_factions(self, listed: Collection[str]) -> "ResultsFile":
        """Respells factions as a rule set lists them, and notes any others. Rows keep their identity."""
        if not listed:
            return self
        written = dict.fromkeys(seat.faction for row in self.rows for seat in row.seats if seat.faction)
        meant = {name: _listed_faction(name, listed) for name in written}
        unknown = [quoted(name) for name, faction in meant.items() if faction is None]
        note = f"Factions that count apart, as they are none of {', '.join(listed)}: {some(unknown)}."
        notes = (*self.notes, note) if unknown else self.notes
        return replace(self, rows=tuple(_respelt(row, meant) for row in self.rows), notes=notes)

    def add_to(self, book: Book, moment: float) -> dict[str, list[int]]:
        """Adds the results up to a moment, with made-up accounts. Returns uncounted lines, by reason."""
        accounts = {name: Account(number, name) for number, name in enumerate(self.names(), 1)}
        results = [row.result(number, accounts.__getitem__) for number, row in enumerate(self.rows)]
        for result in results:
            if result.played_at <= moment:
                book.add(result)
        uncounted, too_late = defaultdict(list), f"It was played after {as_iso(moment)}."
        for row, result in zip(self.rows, results, strict=True):
            if reason := too_late if result.played_at > moment else book.verdict(result, moment).reason:
                uncounted[reason].append(row.line)
        return uncounted


class _Options(Struct, frozen=True, kw_only=True):
    """How to read a results file."""

    date_order: DateOrder | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    columns: Mapping[str, str] = {}
    """Headings by field, as `--column` gives them."""
    needs_dates: bool = True
    most_rows: int = MOST_LINES
    too_many: str = f"the file has more than {MOST_LINES:,} results"


def read_results(path: Path, **options: Any) -> ResultsFile:
    """Reads the results file at a path, with the fields of `_Options`. Raises BadFile."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise bad_file(f"it cannot be read: {error.strerror}") from error
    return parse_results(data, **options)


def parse_results(data: bytes, **options: Any) -> ResultsFile:
    """Reads the bytes of a results file, with the fields of `_Options`. Raises BadFile."""
    given = _Options(**options)
    sheet, columns = _find_sheet(data, given)
    reading_of = _RankedReading if columns.has_places else _Reading
    if given.needs_dates and "played_at" not in sheet.columns:
        cause = "these rules need dates, and the header has none: name them with --column played_at=HEADING"
        raise bad_file(cause, sheet.header.number)
    rest = iter(sheet.lines)
    lines = list(islice(rest, _FIRST_LINES))
    if len(lines) == _FIRST_LINES and not columns.has_places:
        # A long file that is wrong throughout is refused before all of it is taken in.
        _Reading(sheet, columns, given, given.date_order).take(lines)
    lines += rest
    when = sheet.columns.get("played_at")
    dates = {line.number: line.cell(when) for line in lines if when is not None}
    shown = order_shown_by(dates.values())
    if shown and sheet.separator is None:
        _refuse_swapped_dates(dates)
    reading = reading_of(sheet, columns, given, given.date_order or shown)
    reading.take(lines)
    rows, notes = reading.finish()
    if shown and not given.date_order:
        notes.append(f"Dates were read {shown}, as some of them allow no other order.")
    # Nobody moves first among more than two, and a file of places may list two with the winner first.
    has_order = (
        all(len(row.seats) > 2 for row in rows) if columns.has_places else columns.says_who_moved_first
    )
    return ResultsFile(rows, tuple(notes), has_order)


def _find_sheet(data: bytes, given: _Options) -> tuple[Sheet, Columns]:
    """A sheet of two-sided games or, failing that, one of places."""
    has_places = False

    def two_sides(line: Line) -> Sheet | None:
        if not (columns := find_columns(line.cells, given.columns, FIELDS)):
            return None
        is_standard = columns.is_standard and columns.seating is Seating.SIDES
        return Sheet(line, columns.positions, has_header=not columns.is_numbered, is_standard=is_standard)

    def places(line: Line) -> Sheet | None:
        nonlocal has_places
        had_places, has_places = has_places, True
        if columns := find_ranking_columns(line.cells, given.columns, FIELDS):
            return Sheet(line, columns.positions)
        has_places = had_places
        return None

    layout = Layout(
        two_sides,
        holds="results",
        needs=NEEDS,
        other_encodings="--encoding cp1252 or --encoding utf-16",
        most_rows=given.most_rows,
        too_many=given.too_many,
    )
    find = find_columns
    try:
        sheet = read_sheet(data, layout, given.encoding, given.sheet)
    except BadFile as error:
        if error.problems[0].cause == given.too_many:
            raise
        try:
            sheet = read_sheet(data, layout._replace(sheet_under=places), given.encoding, given.sheet)
        except BadFile as second:
            raise (second if has_places else error) from None
        find = find_ranking_columns
    columns = find(sheet.header.cells, given.columns, FIELDS)
    assert columns is not None
    return sheet, columns


class _Reading:
    """The rows, problems and omissions of one pass through a sheet."""

    def __init__(self, sheet: Sheet, columns: Columns, options: _Options, order: DateOrder | None) -> None:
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


class _RankedReading(_Reading):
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


def _refuse_swapped_dates(dates: dict[int, str]) -> None:
    """Refuses a workbook that took 03/04/2025 in the wrong order, as shown by 13/04/2025 left as text."""
    taken = {line: found for line, text in dates.items() if (found := _WORKBOOK_DATE.match(text))}
    swappable = [line for line, found in taken.items() if found[1] != found[2]]
    if swappable and all(int(found[2]) <= 12 for found in taken.values()):
        cause = (
            f"the spreadsheet may have swapped day and month in {quoted(dates[swappable[0]][:10])}, "
            "as it left the dates after the 12th as text: check the dates, and write them all as 2025-03-31"
        )
        raise bad_file(cause, swappable[0])


def _listed_faction(name: str, listed: Collection[str]) -> str | None:
    """The listed faction that a name means, however it is spelt."""
    if found := spelling(name, listed):
        return found
    alike = [faction for faction in listed if letters(faction) == letters(name) != ""]
    return alike[0] if len(alike) == 1 else None


def _respelt(row: FileRow, meant: dict[str, str | None]) -> FileRow:
    seats = (replace(seat, faction=meant.get(seat.faction) or seat.faction) for seat in row.seats)
    return replace(row, seats=tuple(seats))
