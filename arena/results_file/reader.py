"""A whole results file: every row, or every problem."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena.model import Account
from arena.model.times import as_iso
from arena.ratings import Book
from arena.ratings.reporting import spelling
from arena.results_file.points import find_points_columns, names_points
from arena.results_file.reading import Options, PointsReading, RankedReading, Reading
from arena.results_file.rows import FileRow
from arena.results_file.times import order_shown_by
from arena.spreadsheets.problems import BadFile, bad_file
from arena.spreadsheets.reader import MOST_BYTES, read_sheet
from arena.spreadsheets.sheet import Layout, Line, Sheet
from bayeselo.likeness import letters
from bayeselo.readers.header import NEEDS, Columns, find_columns
from bayeselo.readers.ranking_header import find_ranking_columns
from bayeselo.readers.text import quoted, some
from bayeselo.readers.vocabulary import FIELDS
from bayeselo.results import Seating

MOST_IMPORTED_ROWS = 250_000
TOO_MANY_TO_IMPORT = f"an import takes at most {MOST_IMPORTED_ROWS:,} rows: split the file by date"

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


def read_results(path: Path, **options: Any) -> ResultsFile:
    """Reads the results file at a path, with the fields of `Options`. Raises BadFile."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise bad_file(f"it cannot be read: {error.strerror}") from error
    return parse_results(data, **options)


def parse_results(data: bytes, **options: Any) -> ResultsFile:
    """Reads the bytes of a results file, with the fields of `Options`. Raises BadFile."""
    given = Options(**options)
    sheet, columns, reading_of = _find_sheet(data, given)
    if given.needs_dates and "played_at" not in sheet.columns:
        cause = "these rules need dates, and the header has none: name them with --column played_at=HEADING"
        raise bad_file(cause, sheet.header.number)
    rest = iter(sheet.lines)
    lines = list(islice(rest, _FIRST_LINES))
    if len(lines) == _FIRST_LINES and not columns.has_places:
        # A long file that is wrong throughout is refused before all of it is taken in.
        Reading(sheet, columns, given, given.date_order).take(lines)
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
    has_order = reading_of is PointsReading or (
        all(len(row.seats) > 2 for row in rows) if columns.has_places else columns.says_who_moved_first
    )
    return ResultsFile(rows, tuple(notes), has_order)


def _find_sheet(data: bytes, given: Options) -> tuple[Sheet, Columns, type[Reading]]:
    """A sheet of points if they are wanted, or of two-sided games or, failing those, of places."""
    has_places, wants_points = False, cache(given.wants_points)

    def points(line: Line) -> Columns | None:
        has_points = names_points(line.cells, given.columns) and wants_points()
        return find_points_columns(line.cells, given.columns) if has_points else None

    def points_or_two_sides(line: Line) -> Sheet | None:
        if columns := points(line):
            return Sheet(line, columns.positions, is_standard=True)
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
        points_or_two_sides,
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
    if columns := points(sheet.header):
        return sheet, columns, PointsReading
    columns = find(sheet.header.cells, given.columns, FIELDS)
    assert columns is not None
    return sheet, columns, RankedReading if columns.has_places else Reading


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
