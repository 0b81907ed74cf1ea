"""The client's end of the links to the launcher and the game processes."""

import asyncio
import json
from collections.abc import Callable
from typing import cast

from arena_client.driver import Json

_LONGEST_TICKET = 256


class Peer:
    """A process that is expected to connect. What is sent to it before then is kept until it does."""

    def __init__(self, ticket: str, on_message: Callable[[Json], None], on_close: Callable[[], None]) -> None:
        self.ticket = ticket
        self.on_message = on_message
        self.on_close = on_close
        self._transport: asyncio.WriteTransport | None = None
        self._unsent: list[str] = []

    def send(self, json_text: str) -> None:
        # Writing at the end of this pass of the loop lets a result and the next turn share one wake-up.
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self._flush)
        self._unsent.append(json_text.replace("\n", " ") + "\n")

    def attach(self, transport: asyncio.WriteTransport) -> None:
        self._transport = transport
        self._flush()

    def close(self) -> None:
        if self._transport is not None:
            self._transport.abort()

    def _flush(self) -> None:
        if self._transport is not None and not self._transport.is_closing():
            self._transport.write("".join(self._unsent).encode())
            self._unsent.clear()


class IncomingLink(asyncio.Protocol):
    """A connection from the launcher or a game process, whose first line must be an expected ticket."""

    _transport: asyncio.Transport

    def __init__(self, expected: dict[str, Peer]) -> None:
        self._expected = expected
        self._peer: Peer | None = None
        self._unfinished = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)  # uvloop's is one in all but ancestry.

    def data_received(self, data: bytes) -> None:
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        if self._peer is None:
            if not lines and len(self._unfinished) <= _LONGEST_TICKET:
                return
            self._peer = self._expected.pop(lines.pop(0).decode("latin-1"), None) if lines else None
            if self._peer is None:
                self._transport.abort()
                return
            self._peer.attach(self._transport)
        for line in lines:
            self._peer.on_message(json.loads(line))

    def connection_lost(self, exc: Exception | None) -> None:
        if self._peer is not None:
            self._peer.on_close()
