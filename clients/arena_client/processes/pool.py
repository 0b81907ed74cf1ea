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
        self._load_outcome: Json | None = None
        self._load_over = asyncio.Event()
        self._launcher_gone = asyncio.Event()
        self._launcher = Peer(self._from_launcher, self._launcher_closed)
        self._expected = {handle.ticket: self._launcher}
        self._exits: dict[str, asyncio.Future[str]] = {}
        self._idle: dict[str, Peer] = {}

    async def open(self) -> str | None:
        """Waits until the bot is imported, and returns the name of its game, if it has just one."""
        loop = asyncio.get_running_loop()
        new_link = partial(IncomingLink, self._expected)
        self._server = await loop.create_server(new_link, sock=self._handle.listener, backlog=512)
        while not self._load_over.is_set():
            try:
                await asyncio.wait_for(self._load_over.wait(), 0.5)
            except asyncio.TimeoutError:
                if self._handle.ticket in self._expected and self._handle.process.poll() is not None:
                    break  # It died before it connected.
        if self._load_outcome is None:
            raise ClientError(f"Cannot load {self._handle.bot}: Python died while importing it.")
        if self._load_outcome["type"] == "failed":
            raise ClientError(self._load_outcome["message"])
        game: str | None = self._load_outcome["game"]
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

    def launch(self, ticket: str, peer: Peer) -> asyncio.Future[str]:
        """Starts a game process, unless it is running. The future says how it ended, once it is gone."""
        if ticket not in self._exits:
            self._expected[ticket] = peer
            self._exits[ticket] = asyncio.get_running_loop().create_future()
            self._exits[ticket].add_done_callback(lambda _: peer.close())
            self._launcher.send(json.dumps({"type": "launch", "ticket": ticket}))
        return self._exits[ticket]

    def keep(self, ticket: str, peer: Peer) -> None:
        """Keeps a process that has finished its game for another."""
        if ticket in self._exits:
            self._idle[ticket] = peer

    @property
    def next_idle(self) -> str | None:
        """The ticket that `take_idle` would give."""
        return next(reversed(self._idle), None)

    def take_idle(self) -> tuple[str, Peer] | None:
        return self._idle.popitem() if self._idle else None

    def kill(self, ticket: str) -> None:
        self._idle.pop(ticket, None)
        if ticket in self._exits:
            self._launcher.send(json.dumps({"type": "kill", "ticket": ticket}))

    def _from_launcher(self, message: Json) -> None:
        if message["type"] != "exited":
            self._load_outcome = message
            self._load_over.set()
        elif (ticket := message["ticket"]) in self._exits:
            self._idle.pop(ticket, None)
            self._expected.pop(ticket, None)
            self._exits.pop(ticket).set_result(message["how"])

    def _launcher_closed(self) -> None:
        self._load_over.set()
        self._launcher_gone.set()

    def abandon_games(self) -> None:
        """Stops waiting for the game processes, whose ends a launcher that was killed cannot report."""
        while self._exits:
            self._exits.popitem()[1].set_result("lost the process that started it")


class GameProcess:
    """One game's process. It takes messages from the moment it is made, but runs only during `run`."""

    def __init__(self, pool: Pool, on_message: Callable[[Json], None]) -> None:
        self._pool = pool
        self._ticket = new_ticket()
        self._on_message = on_message
        self._peer: Peer | None = None
        self._unsent: list[str] = []
        self._kept: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.stopped = False

    @property
    def kept_as(self) -> str | None:
        """Its ticket, if it is kept for another game."""
        return self._ticket if self._kept.done() else None

    def send(self, json_text: str) -> None:
        if self._peer is None:
            self._unsent.append(json_text)
        elif not self.stopped:
            self._peer.send(json_text)

    async def run(self) -> str | None:
        """Returns how the process died, or None if it was stopped or is kept for another game."""
        if self.stopped:
            return None
        new_peer = Peer(self._receive, on_close=partial(self._pool.kill, self._ticket))
        self._ticket, self._peer = self._pool.take_idle() or (self._ticket, new_peer)
        self._peer.on_message = self._receive
        for json_text in self._unsent:
            self._peer.send(json_text)
        exited = self._pool.launch(self._ticket, self._peer)
        await asyncio.wait([exited, self._kept], return_when=asyncio.FIRST_COMPLETED)
        return None if self.stopped else exited.result()

    def stop(self) -> None:
        if not self.stopped:
            self.stopped = True
            self._pool.kill(self._ticket)

    def _receive(self, message: Json) -> None:
        if self.stopped:
            return
        if message["type"] == "finished" and message.get("stays") and self._peer is not None:
            self.stopped = True
            self._pool.keep(self._ticket, self._peer)
            self._kept.set_result("is kept")
        self._on_message(message)
