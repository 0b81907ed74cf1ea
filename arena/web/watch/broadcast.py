"""One running game, worked out once for all who watch it."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec
import structlog
from aiohttp import WSCloseCode

from arena.service.table import Table
from arena.web.sockets import Socket
from arena.web.watch.glance import Glance, glance_at
from arena.web.watch.reel import Reel

log = structlog.get_logger()

# Bots can move far faster than anyone can watch.
_REST_SECONDS = 0.1


class _Broadcast:
    def __init__(self, table: Table) -> None:
        self.told: dict[Socket, int | None] = {}
        """The turn, or the length of the log, that each spectator last heard of."""
        self.changed = asyncio.Event()
        self.task = asyncio.create_task(self._run())
        self._table = table
        self._reel: Reel | None = None

    async def _run(self) -> None:
        try:
            while True:
                await self.changed.wait()
                self.changed.clear()
                glance = await glance_at(self._table)
                if glance.ending:
                    self._tell_ending(glance)
                elif self._table.referee.game.perfect_information:
                    await self._tell_frames(glance)
                    await asyncio.sleep(_REST_SECONDS)
                else:
                    self.tell_turn(glance, self.told)
        except Exception:
            match = self._table.match
            log.exception("a game could not be shown", league=match.league, game=match.number)
            for socket in self.told:
                socket.close(WSCloseCode.INTERNAL_ERROR)

    def _tell_ending(self, glance: Glance) -> None:
        message = msgspec.json.encode({"type": "end", "has_result": glance.is_public})
        for socket in self.told:
            socket.send(message)
            socket.close(WSCloseCode.OK)

    def tell_turn(self, glance: Glance, sockets: Iterable[Socket]) -> None:
        message = msgspec.json.encode({"type": "turn", "turn": glance.turn})
        for socket in sockets:
            if self.told[socket] != glance.turn:
                self.told[socket] = glance.turn
                socket.send(message)

    async def _tell_frames(self, glance: Glance) -> None:
        referee, began = self._table.referee, asyncio.get_running_loop().time()
        reel = self._reel = self._reel or await asyncio.to_thread(Reel, referee.game, referee.timing)
        known = len(reel.frames)
        await asyncio.to_thread(reel.extend, referee.log[reel.events_seen : glance.events])
        if glance.clocks and glance.running is not None:
            glance.clocks[glance.running] -= asyncio.get_running_loop().time() - began
        news = {"type": "frames", "clocks": glance.clocks, "running": glance.running}
        messages: dict[int, bytes] = {}
        for socket, told in self.told.items():
            if told != glance.events:
                first = 0 if told is None else known
                if first not in messages:
                    messages[first] = msgspec.json.encode(
                        {**news, "first": first, "frames": reel.frames[first:]}
                    )
                self.told[socket] = glance.events
                socket.send(messages[first])


_on_air: dict[Table, _Broadcast] = {}


@contextmanager
def watching(table: Table, socket: Socket, glance: Glance) -> Iterator[None]:
    """The game must be public."""
    if (broadcast := _on_air.get(table)) is None:
        broadcast = _on_air[table] = _Broadcast(table)
        table.watchers.append(broadcast.changed.set)
    broadcast.told[socket] = None
    if not (table.referee.game.perfect_information or glance.ending):
        broadcast.tell_turn(glance, [socket])
    broadcast.changed.set()
    try:
        yield
    finally:
        del broadcast.told[socket]
        if not broadcast.told:
            del _on_air[table]
            table.watchers.remove(broadcast.changed.set)
            broadcast.task.cancel()
