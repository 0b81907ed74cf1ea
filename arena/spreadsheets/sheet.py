"""A sheet's header and the lines under it, whatever kind of file they came from."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from arena.spreadsheets.problems import BadFile, Problem, bad_file
from bayeselo.errors import UnreadableInput
from bayeselo.readers.csv_rows import MOST_TITLE_LINES
from bayeselo.readers.headings import NearlyAHeader
from bayeselo.readers.text import tidied
from bayeselo.readers.vocabulary import key

MOST_LINES = 1 << 20
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
"""Day 0, except in a workbook that counts from 1904."""


class IncompleteHeader(BadFile):
    """A line that is nearly a header. It is reported only if no whole one is found."""


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""

    @property
    def headings(self) -> list[str]:
        """The cells without letter case, spaces or punctuation."""
        return [cell and key(cell) for cell in self.cells]


class Layout(NamedTuple):
    """The columns of one kind of file, and the words for it in messages."""

    sheet_under: Callable[[Line], "Sheet | None"]
    """An empty sheet if the line is its header, and otherwise None."""
    holds: str
    needs: str
    other_encodings: str
    has_ids: bool = False
    """Whether a workbook's whole numbers are read as they are shown, since 007 is stored as 7."""
    most_rows: int = MOST_LINES
    too_many: str = f"the file has more than {MOST_LINES:,} lines"
    """The cause for a file of more than `most_rows` filled lines, which is refused before they are read."""
    most_bytes: int | None = None
    """A lower limit than that on every file."""

    def find_header(self, candidates: Iterable[Line]) -> "Sheet | None":
        """An empty sheet with the first header. Raises IncompleteHeader if there is only a near miss."""
        near_miss = None
        for line in candidates:
            try:
                if sheet := self.sheet_under(line):
                    return sheet
            except NearlyAHeader as error:
                near_miss = near_miss or IncompleteHeader(Problem(str(error), line.number))
            except UnreadableInput as error:
                raise bad_file(str(error), line.number) from error
        if near_miss:
            raise near_miss
        return None

    def no_header(self) -> BadFile:
        return bad_file(f"no header was found in the first {MOST_TITLE_LINES} lines: it needs {self.needs}")


class Sheet(NamedTuple):
    header: Line
    columns: dict[str, int]
    lines: Iterable[Line] = ()
    """The filled lines under the header. Go through them once: that may raise BadFile."""
    separator: str | None = None
    """None in a workbook."""
    epoch: datetime = SPREADSHEET_EPOCH
    encoding: str = "utf-8"
    other_sheets: tuple[str, ...] = ()
    """The titles of a workbook's sheets that might have been read instead."""
    has_header: bool = True
    """If not, `header` is the first of the lines."""
    is_standard: bool = False
    """Whether the header is Arena's own. In a workbook, such a sheet is preferred to the others."""

    @property
    def ignored(self) -> list[str]:
        used = self.columns.values() if self.has_header else range(len(self.header.cells))
        return [cell for index, cell in enumerate(self.header.cells) if cell and index not in used]

    def filled(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Passes over empty lines and repeats of the header."""
        if not self.has_header:
            yield self.header
        for line in lines:
            check_line_number(line.number)
            if any(line.cells) and not (self.has_header and line.cells == self.header.cells):
                yield line

    def fields(self, line: Line) -> dict[str, str]:
        return {name: line.cell(index) for name, index in self.columns.items()}

    def overflows(self, line: Line) -> bool:
        """Whether the line has more cells than the header, as an unquoted separator would give it."""
        return self.separator is not None and any(line.cells[len(self.header.cells) :])


def check_line_number(number: int) -> None:
    if number > MOST_LINES:
        raise bad_file(f"the file has more than {MOST_LINES:,} lines")


def tidy_line(number: int, cells: Iterable[str]) -> Line:
    return Line(number, [cell and tidied(cell) for cell in cells])
