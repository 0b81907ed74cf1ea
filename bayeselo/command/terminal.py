"""Messages and progress on standard error, and users' text made safe to print."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

_PROGRESS_SECONDS = 0.25
# Persian and Indic names, and emoji, are spelled with these.
_JOINERS = "\u200c\u200d"
_CLEAR_LINE = "\r\x1b[K"


def printable(text: str) -> str:
    """Spells out control characters, so that a name cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(
        letter if letter.isprintable() or letter in _JOINERS else ascii(letter)[1:-1] for letter in text
    )


def width(text: str) -> int:
    """The number of columns that printable text fills."""
    if text.isascii():
        return len(text)
    # Imported late, as it would slow the start of every run.
    from wcwidth import wcswidth

    return wcswidth(text)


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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tell(message: str) -> None:
    print(f"bayeselo: {printable(message)}", file=sys.stderr)


def explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error)


@contextmanager
def progress_line() -> Iterator[Callable[[str, int, int], None] | None]:
    """Shows how far a read has come, on a terminal and once it has taken a while."""
    if not sys.stderr.isatty():
        yield None
        return
    last_shown = started = time.monotonic()

    def show(name: str, done: int, size: int) -> None:
        nonlocal last_shown
        if time.monotonic() - last_shown >= _PROGRESS_SECONDS:
            last_shown = time.monotonic()
            amount = f"{done / size:.0%}" if size else f"{done / 1e6:,.0f} MB"
            print(
                f"{_CLEAR_LINE}Reading {printable(name)[-60:]}: {amount}", end="", file=sys.stderr, flush=True
            )

    try:
        yield show
    finally:
        if last_shown != started:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
