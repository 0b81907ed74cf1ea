"""The client's view of the launcher and of the game processes."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from arena_client.driver import Json
from arena_client.errors import ClientError
from arena_client.processes.launcher_handle import LauncherHandle
from arena_client.processes.link import new_ticket
from arena_client.processes.peers import IncomingLink, Peer


class Pool:
    """One bot's game processes, which it has the launcher start and end."""

    def __init__(self, handle: LauncherHandle) -> None:
        self._handle = handle
        self._server: asyncio.Server | None = None
        self._load_outcome: asyncio.Queue[Json] = asyncio.Queue()
        self._launcher_gone = asyncio.Event()
        self._launcher = Peer(handle.ticket, self._from_launcher, self._launcher_closed)
        self._expected = {handle.ticket: self._launcher}
        self._running: dict[str, Peer] = {}
        self.idle: list[str] = []
        """The tickets of the processes that are kept for another game. The last is taken first."""

    async def open(self) -> str | None:
        """Waits until the bot is imported, and returns the name of its game, if it has just one."""
        loop = asyncio.get_running_loop()
        new_link = partial(IncomingLink, self._expected)
        self._server = await loop.create_server(new_link, sock=self._handle.listener, backlog=512)
        loading = asyncio.ensure_future(self._load_outcome.get())
        while not (await asyncio.wait([loading], timeout=0.5))[0]:
            if self._handle.ticket in self._expected and self._handle.process.poll() is not None:
                self._launcher_closed()  # It died before it connected.
        if (outcome := loading.result())["type"] == "failed":
            raise ClientError(outcome["message"])
        game: str | None = outcome["game"]
        return game

    async def close(self) -> None:
        """Lets go of the launcher, which then ends every game process."""
        if self._server is not None:
            self._server.close()
        self._launcher.close()
        await asyncio.sleep(0)  # A transport closes its socket in the loop's next pass.

    async def watch(self) -> NoReturn:
        await self._launcher_gone.wait()
        raise ClientError("The process that starts the games was killed. Connect again to resume them.")

    def take(self, on_message: Callable[[Json], None]) -> Peer:
        """An idle process, or else a new one. Its last message is the launcher's `exited`."""
        if self.idle:
            peer = self._running[self.idle.pop()]
            peer.on_message = on_message
            return peer
        ticket = new_ticket()
        self._running[ticket] = self._expected[ticket] = Peer(ticket, on_message, partial(self.kill, ticket))
        self._launcher.send(json.dumps({"type": "launch", "ticket": ticket}))
        return self._running[ticket]

    def kill(self, ticket: str) -> None:
        self.idle = [other for other in self.idle if other != ticket]
        if ticket in self._running:
            self._launcher.send(json.dumps({"type": "kill", "ticket": ticket}))

    def abandon_games(self) -> None:
        """Stops waiting for the game processes, whose ends a launcher that was killed cannot report."""
        how = "lost the process that started it"
        for ticket in list(self._running):
            self._from_launcher({"type": "exited", "ticket": ticket, "how": how})

    def _from_launcher(self, message: Json) -> None:
        if message["type"] != "exited":
            self._load_outcome.put_nowait(message)
        elif peer := self._running.pop(message["ticket"], None):
            self.idle = [ticket for ticket in self.idle if ticket != peer.ticket]
            self._expected.pop(peer.ticket, None)
            peer.close()
            peer.on_message(message)

    def _launcher_closed(self) -> None:
        message = f"Cannot load {self._handle.bot}: Python died while importing it."
        self._load_outcome.put_nowait({"type": "failed", "message": message})
        self._launcher_gone.set()


class GameProcess:
    """One game's process. It takes messages from the moment it is made, but runs only during `run`."""

    def __init__(self, pool: Pool, on_message: Callable[[Json], None]) -> None:
        self._pool = pool
        self._on_message = on_message
        self._peer: Peer | None = None
        self._unsent: list[str] = []
        self._endings: asyncio.Queue[str | None] = asyncio.Queue()
        self.stopped = False
        self.kept_as: str | None = None
        """Its ticket, if it is kept for another game."""

    def send(self, json_text: str) -> None:
        if self._peer is None:
            self._unsent.append(json_text)
        elif not self.stopped:
            self._peer.send(json_text)

    async def run(self, *first: str) -> str | None:
        """Returns how the process died, or None if it was stopped or is kept. It hears `first` first."""
        if self.stopped:
            return None
        self._peer = self._pool.take(self._receive)
        for json_text in (*first, *self._unsent):
            self._peer.send(json_text)
        how = await self._endings.get()
        return None if self.stopped else how

    def stop(self) -> None:
        if self._peer is not None and not self.stopped:
            self._pool.kill(self._peer.ticket)
        self.stopped = True

    def _receive(self, message: Json) -> None:
        if message["type"] == "exited":
            self._endings.put_nowait(message["how"])
        elif not self.stopped:
            if message.get("stays") and self._peer is not None:
                self.stopped, self.kept_as = True, self._peer.ticket
                self._pool.idle.append(self.kept_as)
                self._endings.put_nowait(None)
            self._on_message(message)
