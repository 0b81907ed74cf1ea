"""The play socket, opened again whenever it drops."""

import asyncio
import random
from contextlib import suppress
from typing import Protocol

import aiohttp
import msgspec

from arena_client.api import REPLY_SECONDS, Api
from arena_client.driver import Json
from arena_client.errors import ClientError, NotAMember, Unauthorized
from arena_client.play.printer import Printer

_SHORTEST_PAUSE = 0.1
_LONGEST_PAUSE = 4.0  # Short, because the clocks run on.
_FINAL_CLOSE_CODES = {
    1008: "The server refused this client's greeting.",
    1009: "The server refused a message as too long.",
    4001: "The token was revoked. Log in again.",
    4002: "The password was changed. Log in again.",
    4003: "This account is suspended.",
    4004: "This account is no longer a member of the league.",
    4005: "You are no longer a member of this team.",
}


class Listener(Protocol):
    def hello(self) -> Json: ...

    def receive(self, message: Json, text: str) -> None:
        """Take a message. `text` is the message as it came, to be passed on without encoding it again."""

    def wants_to_reconnect(self) -> bool: ...


class _Refused(ClientError):
    """The server refused the connection, and connecting again would not help."""


class Connection:
    def __init__(self, api: Api, league: str, printer: Printer) -> None:
        self._api = api
        self._league = league
        self._printer = printer
        self._outbox: asyncio.Queue[Json] | None = None
        self._hurry = asyncio.Event()
        self._ever_welcomed = False
        self.is_open = False

    def send(self, message: Json) -> None:
        """Send a message, or drop it if the socket is down: the server will ask again for what it lacks."""
        if self._outbox is not None:
            self._outbox.put_nowait(message)

    def hurry(self) -> None:
        """Cuts short the pause before the next attempt."""
        self._hurry.set()

    async def run(self, listener: Listener) -> None:
        """Keep the socket open. Raises `ClientError` if the first attempt fails or a later one is refused."""
        pause = _SHORTEST_PAUSE
        while True:
            try:
                await self._connect(listener)
            except (Unauthorized, NotAMember, _Refused):
                raise
            except ClientError:
                if not self._ever_welcomed:
                    raise
            if not self._ever_welcomed:
                raise ClientError(f"{self._api.server} did not welcome this client.")
            was_open, self.is_open = self.is_open, False
            if not listener.wants_to_reconnect():
                return
            if was_open:
                self._printer.note("Lost the connection. Reconnecting.")
                pause = _SHORTEST_PAUSE
            with suppress(asyncio.TimeoutError):
                # At random, so that a restarted server is not met by all its clients at once.
                await asyncio.wait_for(self._hurry.wait(), pause * random.uniform(0.5, 1))
            self._hurry.clear()
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def _connect(self, listener: Listener) -> None:
        async with await self._api.open_play_socket(self._league) as socket:
            self._outbox = asyncio.Queue()
            self.send(listener.hello())
            writer = asyncio.create_task(_write(self._outbox, socket))
            try:
                with suppress(asyncio.TimeoutError):
                    await self._read(socket, listener)
            finally:
                self._outbox = None
                writer.cancel()

    async def _read(self, socket: aiohttp.ClientWebSocketResponse, listener: Listener) -> None:
        while True:
            frame = await socket.receive(timeout=None if self.is_open else REPLY_SECONDS)
            if frame.type is aiohttp.WSMsgType.CLOSE and frame.data in _FINAL_CLOSE_CODES:
                raise _Refused(_FINAL_CLOSE_CODES[frame.data])
            if frame.type is not aiohttp.WSMsgType.TEXT:
                return
            message = msgspec.json.decode(frame.data)
            if not self.is_open:
                if message["type"] == "error":
                    raise _Refused(message["message"])
                self.is_open = message["type"] == "welcome"
                self._ever_welcomed |= self.is_open
            try:
                listener.receive(message, frame.data)
            except ClientError as error:
                raise _Refused(error) from None


async def _write(outbox: asyncio.Queue[Json], socket: aiohttp.ClientWebSocketResponse) -> None:
    with suppress(OSError, aiohttp.ClientError):  # The reader sees the same failure, and reconnects.
        while True:
            await socket.send_frame(msgspec.json.encode(await outbox.get()), aiohttp.WSMsgType.TEXT)
