"""One process of a game's program, which answers each line with a line."""

import os
import selectors
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from arena.programs.launching import Ender, Launch, ProgramError
from arena_client.processes.leftovers import describe_exit

MAX_REPLY_BYTES = 4 * 1024 * 1024
_MAX_LOGGED_BYTES = 64 * 1024
_SHOWN_BYTES = 1500
_CHUNK = 256 * 1024


class ProgramProcess:
    """After a ProgramError it has been ended."""

    def __init__(self, launch: Launch, log: Callable[[str], object]) -> None:
        """`log` is given the program's standard error, up to a limit."""
        (stdin, self._input), (self._output, stdout), (self._errors, stderr) = os.pipe(), os.pipe(), os.pipe()
        self._open = [self._input, self._output, self._errors]
        try:
            self._end: Ender = launch.start((stdin, stdout, stderr))
        except ProgramError:
            self._close_pipes()
            raise
        finally:
            for stream in (stdin, stdout, stderr):
                os.close(stream)
        for stream in self._open:
            os.set_blocking(stream, False)
        self._ending = threading.Lock()
        self._log = log
        self._logged = 0
        self._last_errors = b""

    def ask(self, line: bytes, seconds: float) -> str:
        try:
            return self._exchange(line + b"\n", seconds).decode(errors="replace")
        except EOFError:
            time.sleep(0.02)  # For its own exit status, and not that of being killed.
            self._read_errors()
            status = self.close()
            problem = "stopped" if status is None else describe_exit(status)
            last_words = self._last_errors.decode(errors="replace").strip()
            raise ProgramError(f"{problem} without replying{last_words and ': '}{last_words}") from None
        except ProgramError:
            self.close()
            raise

    def close(self) -> int | None:
        """End it, and return its exit status if that is known."""
        self._close_pipes()
        return self.kill()

    def kill(self) -> int | None:
        """As `close`, which must follow, but for any thread."""
        with self._ending:
            end, self._end = self._end, lambda: None
            return end()

    def _exchange(self, unsent: bytes, seconds: float) -> bytes:
        deadline, received = time.monotonic() + seconds, bytearray()
        with suppress(BlockingIOError):
            _refuse_extra(os.read(self._output, _CHUNK))
        with selectors.PollSelector() as selector:
            selector.register(self._input, selectors.EVENT_WRITE)
            selector.register(self._output, selectors.EVENT_READ)
            selector.register(self._errors, selectors.EVENT_READ)
            while (left := deadline - time.monotonic()) > 0:
                for key, _ in selector.select(left):
                    if key.fd == self._input:
                        if not (unsent := self._write(unsent)):
                            selector.unregister(self._input)
                    elif key.fd == self._errors:
                        if not self._read_errors():
                            selector.unregister(self._errors)
                    elif not (chunk := os.read(self._output, _CHUNK)):
                        raise EOFError
                    elif line := _whole_line(received, chunk):
                        return line
        raise ProgramError(f"gave no whole line within {seconds:g} s. It must flush its output after each")

    def _write(self, data: bytes) -> bytes:
        try:
            return data[os.write(self._input, data) :]
        except BlockingIOError:
            return data
        except BrokenPipeError:
            return b""

    def _read_errors(self) -> bool:
        """Returns False once the program has closed its standard error."""
        try:
            chunk = os.read(self._errors, _CHUNK)
        except BlockingIOError:
            return True
        if kept := chunk[: max(0, _MAX_LOGGED_BYTES - self._logged)].strip():
            self._log(kept.decode(errors="replace"))
        self._logged += len(chunk)
        self._last_errors = (self._last_errors + chunk)[-_SHOWN_BYTES:]
        return bool(chunk)

    def _close_pipes(self) -> None:
        while self._open:
            os.close(self._open.pop())


def _whole_line(received: bytearray, chunk: bytes) -> bytes | None:
    """Add the chunk to what has been received, and return the reply if it is now complete."""
    received += (chunk := chunk if received else chunk.lstrip())
    if len(received) > MAX_REPLY_BYTES:
        raise ProgramError(f"wrote a line of more than {MAX_REPLY_BYTES // 2**20} MiB")
    if b"\n" not in chunk:
        return None
    line, _, extra = received.partition(b"\n")
    _refuse_extra(extra if line.startswith(b"{") else line)
    return bytes(line)


def _refuse_extra(output: bytes | bytearray) -> None:
    if text := output.strip()[:100].decode(errors="replace"):
        raise ProgramError(f"wrote {text!r} beside its reply. Other output goes to standard error")
