"""What can be wrong with a spreadsheet."""

from typing import NamedTuple

from arena.model import SetupError


class Problem(NamedTuple):
    cause: str
    line: int | None = None
    """In a workbook, the row. None if the file is at fault as a whole."""

    def __str__(self) -> str:
        return self.cause if self.line is None else f"line {self.line}: {self.cause}"


class BadFile(SetupError):
    """A file that cannot be used. Its message has a line for each problem."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


def bad_file(cause: str, line: int | None = None) -> BadFile:
    return BadFile(Problem(cause, line))
