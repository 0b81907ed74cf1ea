"""What is shown, on standard error, while a match runs."""

import shutil
import sys
import time
from collections.abc import Callable
from functools import partial

import click

from arena.local.output import Transcript
from arena_client.terminal import warn

_TERMINAL_SECONDS = 0.1
_LOG_SECONDS = 5.0
_LOADING_ROOM = 1 << 16


class Display:
    """A match's progress: one redrawn line on a terminal, and a line every few seconds in a log."""

    def __init__(self, *, is_quiet: bool = False) -> None:
        self._is_quiet = is_quiet
        self._is_terminal = sys.stderr.isatty()
        self._drawn = 0
        self._due = 0.0

    def progress(self, describe: Callable[[], str]) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (_TERMINAL_SECONDS if self._is_terminal else _LOG_SECONDS)
        if self._is_terminal:
            line = describe()[: shutil.get_terminal_size().columns - 1]
            click.echo(f"\r{line:<{self._drawn}}", nl=False, err=True)
            self._drawn = len(line)
        else:
            warn(describe())

    def note(self, *lines: str) -> None:
        self.clear()
        warn(*lines)

    def output(self, label: str, lines: list[str]) -> None:
        """Shows what a bot has printed."""
        if not self._is_quiet:
            self.note(*(f"[{label}] {line}" for line in lines))

    def loading_transcript(self, label: str) -> Transcript:
        """Shows what a bot prints outside its games."""
        return Transcript(_LOADING_ROOM, partial(self.output, label))

    def clear(self) -> None:
        if self._drawn:
            click.echo(f"\r{'':<{self._drawn + len('^C')}}\r", nl=False, err=True)
            self._drawn = 0
            self._due = 0.0
