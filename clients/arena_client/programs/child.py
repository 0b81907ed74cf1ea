"""A running program that is spoken to in lines, and that may hang, die or babble."""

import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from arena_client.driver import BotFailure, Clock
from arena_client.errors import ClientError
from arena_client.processes.leftovers import describe_exit
from arena_client.processes.starting import OWN_PROCESS_GROUP
from arena_client.programs.command_line import environment_for

READY_SECONDS = 100.0
"""Less than the server allows by default, so that the cause of the loss is known here."""
NO_CLOCK_VARIABLE = "ARENA_NO_CLOCK_SECONDS"
LONGEST_LINE = 1 << 19
_NO_CLOCK_SECONDS = 60.0
_OVERTIME_SECONDS = 1.0  # The server calls the time. This only clears up after it.
_EXIT_SECONDS = 5.0
_TICK_SECONDS = 0.25
_READ_SIZE = 1 << 13


def no_clock_seconds() -> float:
    """How long an answer may take in a league with no clock."""
    with suppress(ValueError):
        if (seconds := float(os.environ.get(NO_CLOCK_VARIABLE) or _NO_CLOCK_SECONDS)) > 0:
            return seconds
    raise ClientError(f"{NO_CLOCK_VARIABLE} must be a number of seconds above 0.")


def answer_limit(seconds_left: float | None, asked_seconds: float) -> tuple[float, str]:
    """How long an answer may take, and what to say of a program that takes longer."""
    if seconds_left is not None:
        return seconds_left + _OVERTIME_SECONDS, "did not answer before its time ran out"
    seconds = asked_seconds + no_clock_seconds()
    return seconds, f"did not answer within {seconds:g} s (set {NO_CLOCK_VARIABLE} to allow more)"


@contextmanager
def meanwhile(work: Callable[[threading.Event], None]) -> Iterator[None]:
    """Do the work in a thread during the block. It must return once the event that it is given is set."""
    is_over = threading.Event()
    thread = threading.Thread(target=work, args=[is_over])
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


class Child:
    """A bot's program, whose failures are `BotFailure`s. Talk to it only in `limit` or `on_the_clock`."""

    def __init__(
        self,
        command: Sequence[str],
        stderr: IO[bytes] | None = None,
        folder: Path | None = None,
        variables: Mapping[str, str | None] | None = None,
    ) -> None:
        """Start the program in `folder`, with `variables` added to its environment, or removed if None."""
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=folder,
                env=environment_for(command, variables),
                **OWN_PROCESS_GROUP,
            )
        except OSError as error:
            raise BotFailure(f"could not be started: {error.strerror}") from None
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self.pid = self._process.pid
        self.on_close: Callable[[], None] = lambda: None
        self._input, self._output = self._process.stdin, self._process.stdout
        if sys.platform != "win32":
            os.set_blocking(self._input.fileno(), False)
            os.set_blocking(self._output.fileno(), False)
        self._unread = b""
        # A process that has left the group may hold the pipes open for ever, so every wait also heeds this.
        reading, writing = os.pipe()
        self._alarm, self._alarm_writer = os.fdopen(reading, "rb", 0), os.fdopen(writing, "wb", 0)
        self._overdue: str | None = None
        self._exit_watcher = threading.Thread(target=self._clear_up_after_exit, daemon=True)
        self._exit_watcher.start()

    def limit(self, seconds: float, complaint: str) -> AbstractContextManager[None]:
        """Limit the block's time. At the limit, kill the program and end any read or write that is stuck."""

        def watch(is_over: threading.Event) -> None:
            # Time is counted in ticks, so that a runner's pause of any length counts as one at most.
            left = seconds
            while not is_over.wait(min(left, _TICK_SECONDS)):
                if (left := left - _TICK_SECONDS) <= 0:
                    self.give_up(complaint)
                    break

        return meanwhile(watch)

    def on_the_clock(self, seconds_left: Clock, asked_seconds: float = 0.0) -> AbstractContextManager[None]:
        """Limit the block by the clock. With none, the `asked_seconds` of thought are allowed on top."""
        return self.limit(*answer_limit(seconds_left, asked_seconds))

    def send(self, *lines: str) -> None:
        # If it has died, its last words or its exit status say more than a broken pipe.
        unsent = "".join(f"{line}\n" for line in lines).encode(errors="replace")
        with suppress(OSError):
            while unsent and self._wait_for(self._input):
                unsent = unsent[self._input.write(unsent) or 0 :]

    def receive(self) -> str:
        line = self._read_line()
        if self._overdue is not None:
            raise BotFailure(self._overdue)
        if len(line) > LONGEST_LINE:
            raise BotFailure(f"printed a line of more than {LONGEST_LINE:,} bytes")
        if not line:
            try:
                raise BotFailure(describe_exit(self._process.wait(1)))
            except subprocess.TimeoutExpired:
                raise BotFailure("closed its standard output") from None
        return line.decode("utf-8-sig", errors="replace").strip()

    def descriptors(self) -> tuple[int, int]:
        """For an event loop: one that is readable when it prints, and one that is once it has gone."""
        return self._output.fileno(), self._alarm.fileno()

    def send_now(self, *lines: str) -> None:
        """Send without waiting. A program that has left so much unread is as good as hung."""
        data = ("\n".join(lines) + "\n").encode(errors="replace")
        with suppress(OSError):
            if self._input.write(data) != len(data):
                self.give_up("stopped reading its input")

    def receive_now(self, awaited: bytes) -> Sequence[str] | None:
        """Read its output, which is readable. If None, `receive` will say why no more will come.

        The lines are held back until `awaited` is among them or they are many, which is less work.
        """
        more = self._output.read(_READ_SIZE)
        if more == b"" or len(self._unread) > LONGEST_LINE:
            return None
        self._unread += more or b""
        if awaited not in self._unread and len(self._unread) < _READ_SIZE:
            return ()
        lines, end, self._unread = self._unread.rpartition(b"\n")
        return [line.strip() for line in lines.decode(errors="replace").split("\n")] if end else ()

    def give_up(self, complaint: str) -> None:
        """Kill the program, and have `receive` fail with the complaint."""
        self._overdue = complaint
        self.kill()

    def finish(self, *last_lines: str) -> None:
        """Close the program's input and give it a moment to exit."""
        with self.limit(_EXIT_SECONDS, "did not exit"):
            self.send(*last_lines)
            with suppress(OSError):
                self._input.close()
            self._process.wait()
        self.close()

    def close(self) -> None:
        self.kill()
        self._exit_watcher.join()
        self.on_close()
        for pipe in (self._input, self._output, self._alarm, self._alarm_writer):
            with suppress(OSError):
                pipe.close()

    def _read_line(self) -> bytes:
        """The program's next line. It lacks its line end if it is too long, or if no more will come."""
        while b"\n" not in self._unread and len(self._unread) <= LONGEST_LINE:
            if not (self._wait_for(self._output) and (more := self._output.read(_READ_SIZE))):
                break
            self._unread += more
        line, end, self._unread = self._unread.partition(b"\n")
        return line + end

    def _wait_for(self, pipe: IO[bytes]) -> bool:
        """Wait until the pipe is ready. Returns False if time runs out, or the program goes, first."""
        if sys.platform == "win32":
            return True  # Its pipes cannot be polled.
        waiting = select.poll()
        waiting.register(pipe, select.POLLOUT if pipe is self._input else select.POLLIN)
        waiting.register(self._alarm, select.POLLIN)
        return pipe.fileno() in dict(waiting.poll()) and self._overdue is None

    def _clear_up_after_exit(self) -> None:
        """End a dead program's workers, which hold its output and make its death look like a long think."""
        self._process.wait()
        self.kill()

    def kill(self) -> None:
        if self._alarm_writer.closed:
            return  # Its id may be another's by now.
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)  # Its children may hold the pipes too.
        self._process.kill()
        with suppress(ValueError):  # Another thread has just closed it.
            self._alarm_writer.write(b"!")
