"""Changes some cells of a sheet, and leaves every other byte of a CSV file as it was."""

import codecs
import csv
import io
import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from arena.spreadsheets.problems import bad_file
from arena.spreadsheets.sheet import Line, Sheet
from arena.spreadsheets.workbook import MOST_COLUMNS
from bayeselo.formulas import spreadsheet_text

_NO_FORMULA = re.compile(r"-[\d.,]*")


def with_column(
    data: bytes, sheet: Sheet, lines: Sequence[Line], place: int, cells: Mapping[int, str], *, is_new: bool
) -> bytes:
    """The file with those cells, by line number, in the column at `place` or in a new one before it.

    A workbook comes back as CSV. Raises BadFile.
    """
    if (separator := sheet.separator) is None:
        return _as_csv([sheet.header, *lines], place, cells, is_new)
    codec = _exact_codec(data, sheet.encoding)
    text = data.decode(codec)
    if text.encode(codec, "replace") != data:
        raise bad_file("the file cannot be written back in its encoding: save it as CSV UTF-8")
    starts = [0, *accumulate(map(len, io.StringIO(text, newline="")))]
    field = re.compile(f'[\ufeff ]*(?:"(?:[^"]|"")*+")?[^{re.escape(separator)}\r\n]*')
    pieces, done = [], 0
    for number, cell in sorted(cells.items()):
        row, end = [], starts[number - 1] - 1
        while found := field.match(text, end + 1):
            row.append(found[0])
            end = found.end()
            if text[end : end + 1] != separator:
                break
        if any(each.lstrip("\ufeff ").startswith('"') and each.count('"') == 1 for each in row):
            raise bad_file("a quotation mark is not closed", number)
        # Blackboard quotes every cell.
        if re.search(f'["{re.escape(separator)}]', cell) or all(each.endswith('"') for each in row):
            cell = '"{}"'.format(cell.replace('"', '""'))
        pieces += [text[done : starts[number - 1]], separator.join(_with_cell(row, place, cell, is_new))]
        done = end
    return "".join([*pieces, text[done:]]).encode(codec)


def _with_cell(row: list[str], place: int, cell: str, is_new: bool) -> list[str]:
    return [*row[:place], *[""] * (place - len(row)), cell, *row[place + (not is_new) :]]


def _exact_codec(data: bytes, encoding: str) -> str:
    """One that reads a byte order mark as a character, and so writes back the same bytes."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32"):
        return name + ("-be" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le")
    return name.removesuffix("-sig")


def _as_csv(lines: Sequence[Line], place: int, cells: Mapping[int, str], is_new: bool) -> bytes:
    if (width := len(lines[0].cells)) >= MOST_COLUMNS:
        raise bad_file(f"the workbook has {MOST_COLUMNS} columns or more: export fewer, or export CSV")
    writer = csv.writer(text := io.StringIO())
    for line in lines:
        # A workbook's text is never run, but the same text in CSV would be.
        row = [each if _NO_FORMULA.fullmatch(each) else spreadsheet_text(each) for each in line.cells]
        row += [""] * (width - len(row))
        writer.writerow(_with_cell(row, place, cells[line.number], is_new) if line.number in cells else row)
    return text.getvalue().encode()
