"""Chooses how to read a file, by its first bytes."""

from arena.spreadsheets.csv_file import read_csv
from arena.spreadsheets.problems import bad_file
from arena.spreadsheets.sheet import Layout, Sheet
from arena.spreadsheets.workbook import read_workbook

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
    return read_csv(data, layout, encoding)
