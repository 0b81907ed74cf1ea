"""Reads a workbook, or CSV, whose separator is the one that makes a header of one of its first lines."""

import io
from collections.abc import Iterator
from itertools import islice

from arena.spreadsheets.problems import bad_file
from arena.spreadsheets.sheet import Layout, Sheet, check_line_number, tidy_line
from arena.spreadsheets.workbook import read_workbook
from bayeselo.errors import BadLine
from bayeselo.readers.csv_rows import Shape, blocks_of, lines_of, possible_headers, rows_of
from bayeselo.readers.text import quoted

MOST_BYTES = 100 << 20
"""The largest file, and the largest workbook once unpacked."""
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_sheet(data: bytes, layout: Layout, encoding: str | None, sheet_name: str | None = None) -> Sheet:
    """Finds the layout's header in CSV or a workbook. The encoding may be unknown. Raises BadFile."""
    most_bytes = layout.most_bytes or MOST_BYTES
    if len(data) > most_bytes:
        raise bad_file(f"the file is larger than {most_bytes >> 20} MB")
    if data.startswith(_OLD_EXCEL):
        raise bad_file("this is an xls workbook, or one with a password: save it as plain xlsx, or as CSV")
    if data.startswith(_ZIP):
        return read_workbook(data, layout, sheet_name, most_bytes)
    return _read_csv(data, layout, encoding)


def _read_csv(data: bytes, layout: Layout, encoding: str | None) -> Sheet:
    encoding, line_count = _check_text(data, layout, encoding)
    candidates = [
        (tidy_line(number, cells), separator)
        for number, separator, cells in possible_headers(lines_of(_opened(data, encoding)))
    ]
    sheet = layout.find_header(line for line, _ in candidates)
    if sheet is None:
        raise layout.no_header() if line_count else bad_file("the file is empty")
    header = sheet.header
    separator = next(separator for line, separator in candidates if line is header)
    shape = Shape(separator, len(header.cells), sheet.columns.values())

    def rows() -> Iterator[tuple[int, list[str]]]:
        try:
            yield from rows_of(lines_of(_opened(data, encoding)), shape, header.number)
        except BadLine as error:
            raise bad_file(error.cause, error.line) from error

    if line_count > layout.most_rows:
        filled = (cells for _, cells in rows() if any(cells) and cells != header.cells)
        if next(islice(filled, layout.most_rows, None), None):
            raise bad_file(layout.too_many)
    lines = sheet.filled(tidy_line(number, cells) for number, cells in rows())
    return sheet._replace(lines=lines, separator=separator, encoding=encoding)


def _opened(data: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding)


def _check_text(data: bytes, layout: Layout, given: str | None) -> tuple[str, int]:
    """The file's encoding, and its number of lines, which is 0 if it is blank. Raises BadFile."""
    from ftfy import guess_bytes

    line_count, is_blank = 0, True
    try:
        encoding = guess_bytes(data)[1] if given is None else given
        for block in blocks_of(_opened(data, encoding)):
            # No database stores NUL, or the lone surrogates that a codec such as utf-7 can give.
            if b"\0" in block.encode():
                raise UnicodeError
            line_count += block.count("\n") + (block[-1] != "\n")
            is_blank = is_blank and not block.removeprefix("\ufeff").strip()
            check_line_number(line_count)
    except BadLine as error:
        raise bad_file(error.cause, error.line) from error
    except UnicodeError as error:
        advice = f"save it as CSV UTF-8, or name its encoding, such as {layout.other_encodings}"
        raise bad_file(f"the file is not {given or 'readable'} text: {advice}") from error
    except (LookupError, ValueError) as error:
        raise bad_file(f"there is no text encoding called {quoted(str(given))}") from error
    return encoding, 0 if is_blank else line_count
