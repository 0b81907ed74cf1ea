"""Sends a running game to its spectators. Each change is worked out once for all of them."""

import asyncio
from functools import cache
from typing import NamedTuple

import msgspec
import structlog
from aiohttp import WSCloseCode, web

from arena.model import Ending, Json, Side
from arena.service.play.live_game import LiveGame
from arena.web.http.sockets import Socket, open_socket
from arena.web.pages.games.frames import FrameBuilder

log = structlog.get_logger()

# Bots can move far faster than anyone can watch.
_REST_SECONDS = 0.1
_OUT_OF_DATE = -1


class Snapshot(NamedTuple):
    """What a spectator may know of a game at one moment."""

    is_public: bool
    ending: Ending | None
    turn: int
    events: int = 0
    """How much of the log is on disk."""
    clocks: list[float] | None = None
    running: tuple[Side, ...] = ()
    """The sides whose clocks run."""
    delay_left: float = 0.0
    out: tuple[str | None, ...] = ()
    """By side, why it went out."""


async def snapshot_of(game: LiveGame) -> Snapshot:
    """A snapshot of the game when it is next stored."""
    referee, seen = game.referee, asyncio.Queue[Snapshot]()

    def look() -> None:
        is_public = referee.ending.is_result if referee.ending else game.is_shown_to_all
        clock, sides = referee.clock, referee.sides
        seen.put_nowait(
            Snapshot(
                is_public,
                referee.ending,
                referee.clock.turn,
                events=len(referee.log),
                clocks=[game.seconds_left(side) for side in sides] if any(clock.controls) else None,
                running=() if game.is_paused else clock.running,
                delay_left=clock.delay_left(game.now()),
                out=tuple(map(referee.out.get, sides)),
            )
        )

    game.when_stored(look)
    return await seen.get()


class _Broadcast:
    """Updates the spectators of one game. It exists while anybody is watching."""

    def __init__(self, game: LiveGame) -> None:
        self.told: dict[Socket, int | tuple[int, tuple[Side, ...]] | None] = {}
        """The turn, or the length of the log and the running clocks, that each spectator last heard of."""
        self.changed = asyncio.Event()
        self.task = asyncio.create_task(self._run())
        self.has_secrets = not game.referee.game.perfect_information
        self._game = game
        self._builder: FrameBuilder | None = None

    async def _run(self) -> None:
        try:
            while True:
                await self.changed.wait()
                self.changed.clear()
                snapshot = await snapshot_of(self._game)
                if snapshot.ending:
                    for socket in self.told:
                        socket.send_json({"type": "end", "has_result": snapshot.is_public})
                        socket.close(WSCloseCode.OK)
                elif self.has_secrets:
                    for socket in self.told:
                        self.tell_turn(socket, snapshot.turn)
                else:
                    await self._tell_frames(snapshot)
                    await asyncio.sleep(_REST_SECONDS)
        except Exception:
            scheduled = self._game.scheduled
            log.exception("a game could not be shown", league=scheduled.league, game=scheduled.number)
            for socket in self.told:
                socket.close(WSCloseCode.INTERNAL_ERROR)

    def tell_pause(self) -> None:
        """Stop the spectators' clocks at once, or have them set afresh."""
        if self.has_secrets:
            return
        for socket, told in self.told.items():
            if self._game.is_paused:
                socket.send_json({"type": "pause"})
            if told is not None:
                self.told[socket] = _OUT_OF_DATE
        self.changed.set()

    def tell_turn(self, socket: Socket, turn: int) -> None:
        if self.told[socket] != turn:
            self.told[socket] = turn
            socket.send_json({"type": "turn", "turn": turn})

    async def _tell_frames(self, snapshot: Snapshot) -> None:
        referee, began = self._game.referee, asyncio.get_running_loop().time()
        builder = self._builder or await asyncio.to_thread(FrameBuilder, referee.terms)
        self._builder, known = builder, len(builder.frames)
        await asyncio.to_thread(builder.extend, referee.log[builder.events_seen : snapshot.events])
        running = () if self._game.is_paused else snapshot.running
        taken = asyncio.get_running_loop().time() - began
        if snapshot.clocks:
            for side in running:
                snapshot.clocks[side] -= max(0.0, taken - snapshot.delay_left)

        @cache
        def frames_from(first: int) -> bytes:
            news: Json = {
                "type": "frames",
                "clocks": snapshot.clocks,
                "running": running,
                "out": snapshot.out,
            }
            news["delay_left"] = max(0.0, snapshot.delay_left - taken)
            return msgspec.json.encode({**news, "first": first, "frames": builder.frames[first:]})

        for socket, told in self.told.items():
            if told != (snapshot.events, running):
                self.told[socket] = snapshot.events, running
                socket.send(frames_from(0 if told is None else known))


BROADCASTS = web.AppKey("broadcasts", dict[LiveGame, _Broadcast])


async def serve_game(request: web.Request, game: LiveGame, snapshot: Snapshot) -> web.WebSocketResponse:
    """Keep a spectator told of a game, which must be public."""
    async with open_socket(request) as socket:
        if (broadcast := request.app[BROADCASTS].get(game)) is None:
            broadcast = request.app[BROADCASTS][game] = _Broadcast(game)
            game.watchers.append(broadcast.changed.set)
            game.pause_watchers.append(broadcast.tell_pause)
        broadcast.told[socket] = None
        if broadcast.has_secrets and not snapshot.ending:
            broadcast.tell_turn(socket, snapshot.turn)
        broadcast.changed.set()
        try:
            await socket.until_closed()
        finally:
            del broadcast.told[socket]
            if not broadcast.told:
                del request.app[BROADCASTS][game]
                game.watchers.remove(broadcast.changed.set)
                game.pause_watchers.remove(broadcast.tell_pause)
                broadcast.task.cancel()
    return socket.response
