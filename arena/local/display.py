"""What is shown, on standard error, while a match runs."""

import shutil
import sys
import time
from collections.abc import Callable
from functools import partial

import click

from arena.local.output import Transcript
from arena_client.terminal import warn
from bayeselo.command.terminal import width

_TERMINAL_SECONDS = 0.1
_LOG_SECONDS = 5.0
_LOADING_ROOM = 1 << 16


def _clipped(line: str, room: int) -> str:
    while width(line := line[:room]) > room:
        line = line[:-1]
    return line


class Display:
    """The progress of play: redrawn lines on a terminal, and a line every few seconds in a log."""

    def __init__(self, *, is_quiet: bool = False) -> None:
        self._is_quiet = is_quiet
        self.is_terminal = sys.stderr.isatty()
        self._table: list[str] = []
        self._due = 0.0

    def progress(self, describe: Callable[[], str]) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (_TERMINAL_SECONDS if self.is_terminal else _LOG_SECONDS)
        if self.is_terminal:
            self.table([describe()])
        else:
            warn(describe())

    def table(self, lines: list[str]) -> None:
        """Draws as much as fits over the last table, on a terminal. Notes then go above it."""
        columns, rows = shutil.get_terminal_size()
        self.clear()
        self._table = [_clipped(line, columns - 1) for line in lines[: max(1, rows - 2)]]
        warn(*self._table)

    def note(self, *lines: str) -> None:
        table = self._table
        self.clear()
        warn(*lines, *table)
        self._table = table

    def output(self, label: str, lines: list[str]) -> None:
        """Shows what a bot has printed."""
        if not self._is_quiet:
            self.note(*(f"[{label}] {line}" for line in lines))

    def loading_transcript(self, label: str) -> Transcript:
        """Shows what a bot prints outside its games."""
        return Transcript(_LOADING_ROOM, partial(self.output, label))

    def clear(self) -> None:
        if self._table:
            click.echo(f"\r\x1b[{len(self._table)}A\x1b[J", nl=False, err=True)
            self._table = []
