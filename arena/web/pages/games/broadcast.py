"""Sends a running game to its spectators. Each change is worked out once for all of them."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec
import structlog
from aiohttp import WSCloseCode, web

from arena.service.play.live_game import LiveGame
from arena.web.http.sockets import Socket
from arena.web.pages.games.frames import FrameBuilder
from arena.web.pages.games.snapshot import GameSnapshot, snapshot_of

log = structlog.get_logger()

# Bots can move far faster than anyone can watch.
_REST_SECONDS = 0.1
_OUT_OF_DATE = -1


class _Broadcast:
    def __init__(self, game: LiveGame) -> None:
        self.told: dict[Socket, int | tuple[int, int | None] | None] = {}
        """The turn, or the length of the log and the running clock, that each spectator last heard of."""
        self.changed = asyncio.Event()
        self.task = asyncio.create_task(self._run())
        self._game = game
        self._builder: FrameBuilder | None = None

    async def _run(self) -> None:
        try:
            while True:
                await self.changed.wait()
                self.changed.clear()
                snapshot = await snapshot_of(self._game)
                if snapshot.ending:
                    self._tell_ending(snapshot)
                elif self._game.referee.game.perfect_information:
                    await self._tell_frames(snapshot)
                    await asyncio.sleep(_REST_SECONDS)
                else:
                    self.tell_turn(snapshot, self.told)
        except Exception:
            scheduled = self._game.scheduled
            log.exception("a game could not be shown", league=scheduled.league, game=scheduled.number)
            for socket in self.told:
                socket.close(WSCloseCode.INTERNAL_ERROR)

    def tell_pause(self) -> None:
        """Stop the spectators' clocks at once, or have them set afresh."""
        if not self._game.referee.game.perfect_information:
            return
        for socket, told in self.told.items():
            if self._game.is_paused:
                socket.send(b'{"type":"pause"}')
            if told is not None:
                self.told[socket] = _OUT_OF_DATE
        self.changed.set()

    def _tell_ending(self, snapshot: GameSnapshot) -> None:
        message = msgspec.json.encode({"type": "end", "has_result": snapshot.is_public})
        for socket in self.told:
            socket.send(message)
            socket.close(WSCloseCode.OK)

    def tell_turn(self, snapshot: GameSnapshot, sockets: Iterable[Socket]) -> None:
        message = msgspec.json.encode({"type": "turn", "turn": snapshot.turn})
        for socket in sockets:
            if self.told[socket] != snapshot.turn:
                self.told[socket] = snapshot.turn
                socket.send(message)

    async def _tell_frames(self, snapshot: GameSnapshot) -> None:
        referee, began = self._game.referee, asyncio.get_running_loop().time()
        builder = self._builder = self._builder or await asyncio.to_thread(
            FrameBuilder, referee.game, referee.timing
        )
        known = len(builder.frames)
        await asyncio.to_thread(builder.extend, referee.log[builder.events_seen : snapshot.events])
        running = None if self._game.is_paused else snapshot.running
        if snapshot.clocks and running is not None:
            snapshot.clocks[running] -= asyncio.get_running_loop().time() - began
        news = {"type": "frames", "clocks": snapshot.clocks, "running": running}
        messages: dict[int, bytes] = {}
        moment = snapshot.events, running
        for socket, told in self.told.items():
            if told != moment:
                first = 0 if told is None else known
                if first not in messages:
                    messages[first] = msgspec.json.encode(
                        {**news, "first": first, "frames": builder.frames[first:]}
                    )
                self.told[socket] = moment
                socket.send(messages[first])


BROADCASTS = web.AppKey("broadcasts", dict[LiveGame, _Broadcast])


@contextmanager
def watching(app: web.Application, game: LiveGame, socket: Socket, snapshot: GameSnapshot) -> Iterator[None]:
    """Keep a spectator told of a game, which must be public."""
    if (broadcast := app[BROADCASTS].get(game)) is None:
        broadcast = app[BROADCASTS][game] = _Broadcast(game)
        game.watchers.append(broadcast.changed.set)
        game.pause_watchers.append(broadcast.tell_pause)
    broadcast.told[socket] = None
    if not (game.referee.game.perfect_information or snapshot.ending):
        broadcast.tell_turn(snapshot, [socket])
    broadcast.changed.set()
    try:
        yield
    finally:
        del broadcast.told[socket]
        if not broadcast.told:
            del app[BROADCASTS][game]
            game.watchers.remove(broadcast.changed.set)
            game.pause_watchers.remove(broadcast.tell_pause)
            broadcast.task.cancel()
