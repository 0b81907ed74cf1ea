"""Splits CSV into rows of cells, for results files and for every other spreadsheet that Arena reads."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from io import StringIO
from itertools import chain, islice, tee
from typing import NamedTuple, TextIO

from bayeselo.errors import BadLine

MOST_TITLE_LINES = 50
MOST_CELLS_IN_A_LINE = 4096
_LONGEST_LINE = 1 << 20
_SEPARATORS = ",;\t|"
# Spreadsheets write such rows by the million, and splitting them would take most of the time.
_EMPTY_ROW = re.compile(r'\n(?:[,;\t| ]++|"")++(?=\n)')


class Shape(NamedTuple):
    """What a file's header says about the rows under it."""

    separator: str
    width: int
    read: Collection[int]
    """The positions of the cells that are used."""


def blocks_of(file: TextIO) -> Iterator[str]:
    """The text in blocks of whole lines, so that a large file is never held at once. Raises `BadLine`."""
    lines = 0
    while block := file.read(_LONGEST_LINE // 4):
        block += (rest := file.readline(_LONGEST_LINE))
        lines += block.count("\n")
        if rest and len(block) - block.rfind("\n", 0, -1) > _LONGEST_LINE:
            raise BadLine(f"the line is longer than {_LONGEST_LINE >> 20} MB", lines + (block[-1] != "\n"))
        yield block


def lines_of(file: TextIO, byte_order_mark: str = "\ufeff") -> Iterator[str]:
    """The lines, without the marks that begin a file or each of several joined files. Raises `BadLine`."""
    blocks = (_EMPTY_ROW.sub("\n", block.replace(byte_order_mark, "")) for block in blocks_of(file))
    return chain.from_iterable(map(StringIO, blocks))


def possible_headers(lines: Iterable[str]) -> Iterator[tuple[int, str, list[str]]]:
    """The number of each of the first lines, with each separator and the cells that it would give."""
    for number, line in enumerate(islice(lines, MOST_TITLE_LINES), 1):
        for separator in _SEPARATORS:
            # Each line by itself, so that a quotation mark in a title cannot swallow the header.
            reader = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
            yield number, separator, next(reader, [])[:MOST_CELLS_IN_A_LINE]


def rows_of(lines: Iterable[str], shape: Shape, lines_above: int) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row after `lines_above`, but for blank ones. Raises `BadLine`."""
    to_split, as_written = tee(islice(lines, lines_above, None))
    reader = csv.reader(to_split, delimiter=shape.separator, skipinitialspace=True)
    number = lines_above + 1
    try:
        for cells, first_line in zip(reader, as_written, strict=False):
            further = lines_above + reader.line_num - number
            if further and _swallows_a_row(shape, cells, [first_line, *islice(as_written, further)]):
                raise BadLine("a quotation mark is not closed", number)
            if len(cells) > MOST_CELLS_IN_A_LINE:
                if any(cells[MOST_CELLS_IN_A_LINE:]):
                    raise BadLine(f"the line has more than {MOST_CELLS_IN_A_LINE:,} cells", number)
                del cells[MOST_CELLS_IN_A_LINE:]
            if cells:
                yield number, cells
            number += further + 1
    except csv.Error as error:
        raise BadLine("a cell is too long, or a quotation mark is not closed", number) from error


def too_many_cells(cells: int, width: int, separator: str | None) -> str:
    return f"{cells} cells, not {width}: put quotes round text with {separator!r} in it"


def _swallows_a_row(shape: Shape, cells: list[str], rows: list[str]) -> bool:
    """A note or an address may run over several lines, but not over what look like further rows."""
    separator, full, read = shape.separator, shape.width - 1, shape.read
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
