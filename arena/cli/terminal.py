"""The terminal, and tables for it, whose cells may hold anything that a user typed."""

import os
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager

from arena_client.output import relayed_output
from arena_client.terminal import say
from bayeselo.command.terminal import printable, width


def relayed_terminal() -> AbstractContextManager[None]:
    """Keeps a slow or closed terminal from holding up games."""
    if sys.stdout and sys.stdout.isatty():  # Its size cannot be read through the relay.
        os.environ["COLUMNS"], os.environ["LINES"] = map(str, shutil.get_terminal_size())
    return relayed_output()


def table_lines(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, flush_right: Collection[str] = ()
) -> Iterator[str]:
    """Lays rows out under their headings. No cell is wrapped or cut, so that a row can be found with grep."""
    grid = [["" if cell is None else printable(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(width, column)) for column in zip(*grid, strict=True)]
    for row in grid:
        cells = []
        for heading, cell, room in zip(headings, row, widths, strict=True):
            gap = " " * (room - width(cell))
            cells.append(gap + cell if heading in flush_right else cell + gap)
        yield "  ".join(cells).rstrip()


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for line in table_lines(headings, rows):
        say(line)
