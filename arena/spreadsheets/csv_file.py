"""Reads a CSV file, whose separator is the one that makes a header of one of its first lines."""

import csv
from collections.abc import Iterator
from itertools import islice

from arena.spreadsheets.csv_text import CsvText
from arena.spreadsheets.problems import bad_file
from arena.spreadsheets.sheet import MOST_CELLS_IN_A_LINE, MOST_TITLE_LINES, Layout, Sheet, tidy_line

_SEPARATORS = ",;\t|"


def read_csv(data: bytes, layout: Layout, encoding: str | None) -> Sheet:
    text = CsvText(data, encoding, layout)
    # Each line by itself, so that a quotation mark in a title cannot swallow the header.
    candidates = [
        (tidy_line(number, _split(row, separator)), separator)
        for number, row in enumerate(islice(text.lines(), MOST_TITLE_LINES), 1)
        for separator in _SEPARATORS
    ]
    sheet = layout.find_header(line for line, _ in candidates)
    if sheet is None:
        raise bad_file("the file is empty") if text.is_blank else layout.no_header()
    separator = next(separator for line, separator in candidates if line is sheet.header)
    sheet = sheet._replace(separator=separator, encoding=text.encoding)
    if text.line_count > layout.most_rows:
        filled = (
            cells
            for _, cells in _records(sheet, text, separator)
            if any(cells) and cells != sheet.header.cells
        )
        if next(islice(filled, layout.most_rows, None), None):
            raise bad_file(layout.too_many)
    lines = (tidy_line(number, cells) for number, cells in _records(sheet, text, separator))
    return sheet._replace(lines=sheet.filled(lines))


def _split(row: str, separator: str) -> list[str]:
    reader = csv.reader([row[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
    return next(reader, [])[:MOST_CELLS_IN_A_LINE]


def _records(sheet: Sheet, text: CsvText, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row under the header, but for those of separators alone."""
    rows: list[str] = []
    number, padding = sheet.header.number, separator + ' "'

    def feed() -> Iterator[str]:
        nonlocal number
        for row in islice(text.lines(), sheet.header.number, None):
            # Spreadsheets write such rows by the million, and splitting them would take most of the time.
            if not rows and row[0] in padding and _is_empty(row, separator):
                number += 1
                continue
            rows.append(row)
            yield row

    try:
        for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            if len(rows) > 1 and _swallows_a_row(sheet, separator, cells, rows):
                raise bad_file("a quotation mark is not closed", number + 1)
            if len(cells) > MOST_CELLS_IN_A_LINE:
                if any(cells[MOST_CELLS_IN_A_LINE:]):
                    raise bad_file(f"the line has more than {MOST_CELLS_IN_A_LINE:,} cells", number + 1)
                del cells[MOST_CELLS_IN_A_LINE:]
            yield number + 1, cells
            number += len(rows)
            rows.clear()
    except csv.Error as error:
        raise bad_file("a cell is too long, or a quotation mark is not closed", number + 1) from error


def _is_empty(row: str, separator: str) -> bool:
    rest = row.encode().translate(None, f"{separator} \n".encode())
    return not rest or (not rest.strip(b'"') and len(rest) == 2 * row.count('""'))


def _swallows_a_row(sheet: Sheet, separator: str, cells: list[str], rows: list[str]) -> bool:
    """A note or an address may run over several lines, but not over what look like further rows."""
    full, read = len(sheet.header.cells) - 1, sheet.columns.values()
    parts = [part for cell in cells for part in cell.split("\n")[1:]]
    is_whole = len(cells) == full + 1 and not any("\n" in cells[place] for place in read)
    if is_whole and _is_well_quoted(separator, rows):
        # Two ditto marks are well quoted too. Between them are rows, where prose has a space after a comma.
        is_spaced = separator + " " in rows[0].partition('"')[0]
        notes = [cell if is_spaced else cell.replace(separator + " ", " ") for cell in cells if "\n" in cell]
        return any(
            note.count(separator) >= min(3, full) * sum(map(bool, note.split("\n")[1:])) > 0 for note in notes
        )
    run_on = rows[1:]
    if any(part.count(separator) >= min(3, full) and any(map(str.isdigit, part)) for part in parts):
        return True
    # A note to the left of all that is read ends on a line that looks like a whole row.
    is_among_fields = any("\n" in cell for cell in cells[min(read) :])
    return is_among_fields and any(row.count(separator) >= full for row in run_on)


def _is_well_quoted(separator: str, rows: list[str]) -> bool:
    """Whether each quoted cell is closed, and ends there. A stray mark that meets a later one fails this."""
    try:
        return bool(list(csv.reader(rows, delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False
