"""What the rows of a spreadsheet of results mean."""

from arena.results_file.reader import ResultsFile, parse_results, read_results
from arena.results_file.rows import UNDATED, FileRow
from arena.results_file.times import DateOrder, parse_time
from arena.spreadsheets.problems import BadFile, Problem

MOST_IMPORTED_ROWS = 250_000
TOO_MANY_TO_IMPORT = f"an import takes at most {MOST_IMPORTED_ROWS:,} rows: split the file by date"

__all__ = [
    "MOST_IMPORTED_ROWS",
    "TOO_MANY_TO_IMPORT",
    "UNDATED",
    "BadFile",
    "DateOrder",
    "FileRow",
    "Problem",
    "ResultsFile",
    "parse_results",
    "parse_time",
    "read_results",
]
