"""What a bot prints: collected in a file, and sorted by the action that it was choosing."""

import asyncio
import codecs
import os
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena_client.processes.preparation import END, MARK
from arena_client.terminal import printable

START = "start"
UNSHOWN = "\x1f"
"""Starts a line that is saved, but is not shown on the terminal."""
_SEPARATOR = "| "
_LONGEST_LINE = 1 << 14
_READ_SIZE = 1 << 18
_LARGEST_SPOOL = 16 << 20
_POLL_SECONDS = 0.2


class Transcript:
    """One side's output in one game. Of a long one, the first and last `room` characters are kept."""

    def __init__(self, room: int, show: Callable[[list[str]], None]) -> None:
        self.action = START
        """What new lines belong to: `START`, the number of the side's action from 1, or `END`."""
        self._show = show
        self._head: list[str] = []
        self._tail: deque[str] = deque()
        self._head_room = self._tail_room = room
        self._left_out = 0
        self._unfinished = ""

    def add(self, text: str) -> None:
        *lines, self._unfinished = (self._unfinished + text).split("\n")
        if len(self._unfinished) > _LONGEST_LINE:
            lines.append(self._unfinished)
            self._unfinished = ""
        shown: list[str] = []
        for line in lines:
            before, mark, action = line.rpartition(MARK)
            is_marked = mark and (
                action == END or (action.isascii() and action.isdigit() and len(action) < 9)
            )
            if before or not is_marked:
                self._keep(before if is_marked else line, shown)
            if is_marked:
                self.action = action
        if shown:
            self._show(shown)

    def end_line(self) -> None:
        if self._unfinished:
            self.add("\n")

    def text(self) -> str:
        """As it is saved, with the action before each line. `read_transcript` reads it."""
        self.end_line()
        gap = []
        if self._left_out and self._tail:
            action = self._tail[0].partition(_SEPARATOR)[0]
            gap = [f"{action}{_SEPARATOR}[{self._left_out:,} lines are left out.]\n"]
        return "".join([*self._head, *gap, *self._tail])

    def _keep(self, line: str, shown: list[str]) -> None:
        text = line.removeprefix(UNSHOWN).removesuffix("\r")[:_LONGEST_LINE].expandtabs()
        text = text if text.isprintable() else printable(text)
        entry = f"{self.action}{_SEPARATOR}{text}\n"
        if self._head_room > 0:
            self._head.append(entry)
            self._head_room -= len(entry)
            if not line.startswith(UNSHOWN):
                shown.append(text)
            if self._head_room <= 0:
                shown.append("[The rest is not shown.]")
            return
        self._tail.append(entry)
        self._tail_room -= len(entry)
        while self._tail_room < 0 and len(self._tail) > 1:
            self._tail_room += len(self._tail.popleft())
            self._left_out += 1


def read_transcript(text: str) -> dict[str, list[str]]:
    """The lines of a saved transcript, by what they belong to."""
    lines: dict[str, list[str]] = {}
    for entry in text.splitlines():
        action, _, line = entry.partition(_SEPARATOR)
        lines.setdefault(action, []).append(line)
    return lines


class Spool:
    """A temporary file for a process's output. Unlike a pipe, it never makes a bot wait on its own clock."""

    def __init__(self) -> None:
        descriptor, self.path = tempfile.mkstemp(prefix="arena-output-")
        self._reader = os.fdopen(descriptor, "r+b", buffering=0)
        self.writer = Path(self.path).open("ab", buffering=0)  # noqa: SIM115
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    def empty_into(self, transcript: Transcript) -> None:
        if self._reader.closed or not (data := self._reader.read(_READ_SIZE)):
            return
        transcript.add(self._decode(data))
        position, size = self._reader.tell(), os.fstat(self._reader.fileno()).st_size
        # A bot can print faster than this can read, and must hold up neither the games nor the disk.
        if (skipped := size - position - 2 * _READ_SIZE) > 0:
            self._reader.seek(skipped, os.SEEK_CUR)
            transcript.add(f"\n[{skipped:,} bytes are left out.]\n")
        transcript.add(self._decode(self._reader.read(2 * _READ_SIZE)))
        if size > _LARGEST_SPOOL:
            self._reader.truncate(self._reader.seek(0))

    @contextmanager
    def feeding(self, transcript: Transcript) -> Iterator[None]:
        """Passes output on as it comes, so that what a bot printed before it hung is seen at once."""

        async def poll() -> None:
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                self.empty_into(transcript)

        polling = asyncio.create_task(poll())
        try:
            yield
        finally:
            polling.cancel()
            self.empty_into(transcript)
            transcript.end_line()

    def close(self) -> None:
        self._reader.close()
        self.writer.close()
        with suppress(OSError):  # Windows refuses while a process that is being ended still has it open.
            Path(self.path).unlink()
