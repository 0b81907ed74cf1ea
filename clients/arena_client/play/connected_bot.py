"""The connected bot: hands each of the server's messages to its game, and decides when to leave."""

import asyncio
import math
from contextlib import suppress

from arena_client import wording
from arena_client.driver import Json
from arena_client.errors import ClientError
from arena_client.play.connection import Connection
from arena_client.play.game import Game
from arena_client.play.options import Options
from arena_client.play.printer import Printer
from arena_client.processes.pool import Pool
from arena_client.tasks import TaskGroup, ungrouped
from arena_client.terminal import warn

_RESIGN_SECONDS = 3.0


class ConnectedBot:
    _linger_seconds = 0.5
    """Before leaving: for offers that were already on their way, and for the last rating."""

    def __init__(self, connection: Connection, pool: Pool, printer: Printer, options: Options) -> None:
        self._connection = connection
        self._pool = pool
        self._printer = printer
        self._options = options
        self._slots = asyncio.Semaphore(options.max_games)
        self._tasks = TaskGroup()
        self._username: str | None = None
        self._names: Json = {}
        self._since: float | None = None
        self._open_games: dict[int, Game] = {}
        # A game stays here after its end, until its process is gone.
        self._running_games: set[Game] = set()
        self._interrupts = 0
        self._replaced = False
        self._games_to_finish = options.games or math.inf
        self._declared_slots = 0
        self._finished = asyncio.Event()

    async def run(self) -> None:
        with suppress(_Finished), ungrouped(_Finished, ClientError):
            async with self._tasks:
                self._tasks.create_task(self._pool.watch())
                self._tasks.create_task(self._stay_connected())
                await self._finished.wait()
                raise _Finished

    def interrupt(self) -> None:
        self._interrupts += 1
        games = wording.games(len(self._open_games))
        if self._interrupts == 1:
            finishing = f"Finishing {games}. Press Ctrl-C again to resign."
            self._printer.note(finishing if self._open_games else "Stopping.")
            self._connection.send({"type": "mode", **self._declare_mode()})
        elif self._interrupts == 2:
            if self._open_games:
                self._printer.note(f"Resigning {games}.")
            for game in self._running_games:
                game.resign(crashed=False)
            self._connection.hurry()
            asyncio.get_running_loop().call_later(_RESIGN_SECONDS, self._give_up)
        else:
            self._give_up()
        self._leave_if_idle()

    def hang_up(self) -> None:
        """Handle a closed terminal. Both it and the shell may say so, and that must not resign."""
        if not self._interrupts:
            self.interrupt()

    def hello(self) -> Json:
        first = self._username is None
        return {
            "type": "hello",
            "kind": "bot",
            **self._declare_mode(),
            "new_version": self._options.new_version and first,
            "note": self._options.note if first else None,
            "since": self._since,
            "games": list(self._open_games),
        }

    def wants_to_reconnect(self) -> bool:
        return bool(self._open_games) or not self._leaving

    def receive(self, message: Json, text: str) -> None:
        match message["type"]:
            case "turn" | "result":
                if game := self._open_games.get(message["game"]):
                    game.receive(message, text)
            case "offer" | "start":
                game = self._open_games.get(message["game"]) or self._new_game(message["game"])
                game.receive(message, text)
                if self._interrupts > 1:
                    game.resign(crashed=False)
            case "end":
                if game := self._open_games.pop(message["game"], None):
                    game.receive(message, text)
                    self._printer.result(game.start, message)
                    self._count_game(message)
                    self._printer.explain_wait(self._is_idle)
            case "status":
                self._printer.status(message)
                self._printer.explain_wait(self._is_idle)
            case "notices":
                self._printer.notices(message)
            case "welcome":
                self._welcome(message)
            case "replaced":
                self._replaced = True
                games = len(self._open_games)
                then = f"Finishing {wording.games(games)}, then leaving." if games else "Leaving."
                warn(f"A newer connection of this account has taken over. {then}")
                self._leave_if_idle()
            case "moved":
                self._drop(message["game"], "another connection of this account is playing it now")
            case "error":
                self._server_error(message)
        if self._options.games and self._slots_wanted != self._declared_slots:
            self._connection.send({"type": "mode", **self._declare_mode()})

    @property
    def _leaving(self) -> bool:
        return self._interrupts > 0 or self._replaced or self._games_to_finish <= 0

    @property
    def _slots_wanted(self) -> int:
        # The server refills a slot as soon as its game ends, so there are never more than games to start.
        games_to_start = max(0, self._games_to_finish - len(self._open_games))
        return 0 if self._leaving else int(min(self._options.max_games, games_to_start))

    def _declare_mode(self) -> Json:
        self._declared_slots = slots = self._slots_wanted
        return {"ranked": self._options.ranked and slots > 0, "max_games": slots}

    def _count_game(self, end: Json) -> None:
        if end["score"] is not None:
            self._games_to_finish -= 1
            if self._options.games and self._games_to_finish == 0:
                self._printer.note(f"Stopping after {wording.games(self._options.games)}.")

    def _is_idle(self) -> bool:
        return not (self._open_games or self._leaving)

    async def _stay_connected(self) -> None:
        await self._connection.run(self)
        self._leave_if_idle()

    def _welcome(self, welcome: Json) -> None:
        if self._username is not None:
            self._printer.note("Reconnected.")
            # Of a game that it has forgotten, the server says nothing until it is asked.
            for game in self._open_games.values():
                game.answer_offer()
            return
        wanted = self._options.account.entrant
        if welcome["username"].casefold() != wanted.casefold():
            raise ClientError(f"The token belongs to {welcome['username']}, not {wanted}.")
        self._username = welcome["username"]
        self._names = {"username": self._username, "game_name": welcome["game"]}
        self._since = welcome["since"]
        self._printer.welcome(welcome)

    def _new_game(self, number: int) -> Game:
        game = Game(number, self._names, self._connection.send, self._pool)
        self._open_games[number] = game
        self._running_games.add(game)
        self._tasks.create_task(self._run_game(game))
        return game

    async def _run_game(self, game: Game) -> None:
        await game.run(self._slots)
        self._running_games.remove(game)
        self._leave_if_idle()

    def _drop(self, number: int, why: str) -> None:
        if game := self._open_games.pop(number, None):
            game.drop()
            self._printer.note(f"Game {number}: dropped, as {why}.")

    def _server_error(self, error: Json) -> None:
        game = self._open_games.get(error.get("game", -1))
        if error.get("retry"):  # The turn comes again.
            warn(
                f"Game {error['game']}: an action was refused, and the bot is asked again: {error['message']}"
            )
        elif game is not None and error["code"] == "illegal_action":
            game.fail(f"chose an illegal action: {error['message']}")
        elif error["code"] == "unknown_game":
            # If it is not open, a message has merely crossed the game's `end` or `moved`.
            self._drop(error["game"], "the server does not know it")
        else:
            warn(f"The server says: {error['message']}")

    def _leave_if_idle(self) -> None:
        def leave() -> None:
            if not self._running_games:
                self._finished.set()

        if self._leaving and not self._running_games:
            linger = self._linger_seconds if self._connection.is_open else 0
            asyncio.get_running_loop().call_later(linger, leave)

    def _give_up(self) -> None:
        if self._open_games and not self._finished.is_set():
            warn("The server did not confirm the resignations. The clocks run on.")
        self._finished.set()


class _Finished(Exception):
    """Ends a task group, which has no method for that."""
