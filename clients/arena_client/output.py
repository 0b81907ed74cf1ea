"""Keeps a failing output from failing, or holding up, the processes that play.

The output may be a pipe that nobody reads any more, a full disk, a paused or closed terminal, or in an
encoding that lacks a letter. A bot's own `print` would meet the same failure, in whatever language. So all
of them write to pipes that this process always empties, and only a thread waits on the real output.
"""

import io
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from arena_client.terminal import UNENCODABLE

BACKLOG_BYTES = 16 << 20
_DRAIN_SECONDS = 3.0
_RETRY_SECONDS = 0.05
_READ_SIZE = 1 << 16
_STREAMS = {1: "stdout", 2: "stderr"}


@contextmanager
def relayed_output() -> Iterator[None]:
    """Relay the output of this process, and of all that it starts meanwhile."""
    # A standard descriptor that is closed would be given to the next socket.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= max(_STREAMS):
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    encoding = sys.__stdout__.encoding if sys.__stdout__ else "utf-8"
    os.environ["PYTHONIOENCODING"] = f"{encoding}:{UNENCODABLE}"
    # One relay for one destination, or their lines would change order.
    groups = [[1, 2]] if _is_one_destination() else [[1], [2]]
    with ExitStack() as stack:
        for descriptors in groups:
            relay = _Relay(descriptors[0])
            stack.callback(relay.close)
            for descriptor in descriptors:
                stack.enter_context(_redirected(descriptor, relay.inlet, encoding))
        yield


def _is_one_destination() -> bool:
    # On Windows no pipe or device has an inode, so `sameopenfile` takes any two of them for one.
    return os.path.sameopenfile(1, 2) if os.fstat(1).st_ino else os.isatty(1) and os.isatty(2)


@contextmanager
def _redirected(descriptor: int, pipe: int, encoding: str) -> Iterator[None]:
    name, original = _STREAMS[descriptor], os.dup(descriptor)
    stream = getattr(sys, name)
    os.dup2(pipe, descriptor)
    if stream is getattr(sys, f"__{name}__"):  # Any other is the caller's own, and goes elsewhere.
        setattr(sys, name, _Stream(descriptor, encoding, is_terminal=os.isatty(original)))
    try:
        yield
    finally:
        setattr(sys, name, stream)
        os.dup2(original, descriptor)
        os.close(original)


class _Stream(io.TextIOWrapper):
    """Answers `isatty` for the far end of the relay."""

    def __init__(self, descriptor: int, encoding: str, *, is_terminal: bool) -> None:
        pipe = io.FileIO(descriptor, "w", closefd=False)
        super().__init__(pipe, encoding, UNENCODABLE, write_through=True)
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal


class _Relay:
    """Passes on what is written to `inlet`. It drops what the destination refuses or is too slow for."""

    def __init__(self, descriptor: int) -> None:
        self._outlet, self.inlet = os.pipe()
        self._backlog = bytearray()
        self._dropped = 0
        self._has_ended = False
        self._changed = threading.Condition()
        self._writer = threading.Thread(target=self._write, args=[os.dup(descriptor)], daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, daemon=True).start()

    def close(self) -> None:
        os.close(self.inlet)
        self._writer.join(_DRAIN_SECONDS)

    def _read(self) -> None:
        while not self._has_ended:
            chunk = os.read(self._outlet, _READ_SIZE)
            with self._changed:
                if len(self._backlog) < BACKLOG_BYTES:
                    self._backlog += chunk
                else:
                    self._dropped += len(chunk)
                self._has_ended = not chunk
                self._changed.notify()
        os.close(self._outlet)

    def _write(self, descriptor: int) -> None:
        with open(descriptor, "wb", buffering=0) as destination:
            while unwritten := memoryview(self._take()):
                with suppress(OSError):
                    while unwritten:
                        if (count := destination.write(unwritten)) is None:
                            time.sleep(_RETRY_SECONDS)  # Another program has made it non-blocking.
                        unwritten = unwritten[count or 0 :]

    def _take(self) -> bytearray:
        """The next output in the pipe, which is empty once every writer has gone."""
        with self._changed:
            self._changed.wait_for(lambda: self._backlog or self._has_ended)
            taken, self._backlog = self._backlog, bytearray()
            if self._dropped:
                taken += (
                    f"\n[{self._dropped:,} bytes are left out: the output was not read in time.]\n".encode()
                )
                self._dropped = 0
            return taken
