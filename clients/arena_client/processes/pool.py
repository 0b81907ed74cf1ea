"""The client's view of the launcher and of the game processes."""

import asyncio
import json
from collections.abc import Callable
from typing import NoReturn

from arena_client.driver import Json
from arena_client.errors import ClientError
from arena_client.processes.launcher_handle import LauncherHandle
from arena_client.processes.link import new_ticket
from arena_client.processes.switchboard import Call, Peer


class Pool:
    def __init__(self, handle: LauncherHandle) -> None:
        self._handle = handle
        self._server: asyncio.Server | None = None
        self._load_report: Json | None = None
        self._load_over = asyncio.Event()
        self._launcher_gone = asyncio.Event()
        self._launcher = Peer(self._from_launcher, self._launcher_closed)
        self._expected = {handle.ticket: self._launcher}
        self._exits: dict[str, asyncio.Future[str]] = {}

    async def open(self) -> str | None:
        """Waits until the bot is imported, and returns the name of its game, if it has just one."""
        loop = asyncio.get_running_loop()
        self._server = await loop.create_server(
            lambda: Call(self._expected), sock=self._handle.listener, backlog=512
        )
        while not self._load_over.is_set():
            try:
                await asyncio.wait_for(self._load_over.wait(), 0.5)
            except asyncio.TimeoutError:
                if self._handle.ticket in self._expected and self._handle.process.poll() is not None:
                    break  # It died before it called.
        if self._load_report is None:
            raise ClientError(f"Cannot load {self._handle.bot}: Python died while importing it.")
        if self._load_report["type"] == "failed":
            raise ClientError(self._load_report["message"])
        game: str | None = self._load_report["game"]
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

    async def run(self, ticket: str, peer: Peer) -> str:
        """Starts a game process, and says how it ended once it and all that it started are gone."""
        self._expected[ticket] = peer
        self._exits[ticket] = asyncio.get_running_loop().create_future()
        self._launcher.send(json.dumps({"type": "launch", "ticket": ticket}))
        try:
            return await self._exits[ticket]
        finally:
            del self._exits[ticket]
            self._expected.pop(ticket, None)
            peer.close()

    def kill(self, ticket: str) -> None:
        if ticket in self._exits:
            self._launcher.send(json.dumps({"type": "kill", "ticket": ticket}))

    def _from_launcher(self, message: Json) -> None:
        if message["type"] != "exited":
            self._load_report = message
            self._load_over.set()
        elif (exited := self._exits.get(message["ticket"])) is not None and not exited.done():
            exited.set_result(message["how"])

    def _launcher_closed(self) -> None:
        self._load_over.set()
        self._launcher_gone.set()


class GameProcess:
    """One game's process. It takes messages from the moment it is made, but runs only during `run`."""

    def __init__(self, pool: Pool, on_message: Callable[[Json], None]) -> None:
        self._pool = pool
        self._ticket = new_ticket()
        self._on_message = on_message
        self._peer = Peer(self._receive, on_close=lambda: pool.kill(self._ticket))
        self.send = self._peer.send
        self.stopped = False

    async def run(self) -> str | None:
        """Returns how the process died, or None if it was stopped."""
        if self.stopped:
            return None
        how = await self._pool.run(self._ticket, self._peer)
        return None if self.stopped else how

    def stop(self) -> None:
        if not self.stopped:
            self.stopped = True
            self._pool.kill(self._ticket)

    def _receive(self, message: Json) -> None:
        if not self.stopped:
            self._on_message(message)
