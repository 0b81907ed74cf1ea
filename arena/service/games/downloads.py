"""Reads a league's games for download, a few at a time, at a pace that leaves play its share."""

import time
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import trio

from arena.games import Record
from arena.games.record import GameFile, write_file
from arena.model import Origin, Refusal
from arena.ratings import Source, State
from arena.referee import ReplayError
from arena.referee.log import actions_in
from arena.referee.step_lines import StepLines
from arena.service.context import LeagueContext
from arena.service.play.live_games import LiveGames
from arena.service.standings.result_writer import ResultWriter
from arena.store.games import Finished, GameFilter, list_games, most_sides, read_games
from arena.store.inspection import mark
from arena.store.leagues import read_game

_Answer = TypeVar("_Answer")

# A busy thread slows the event loop, since they share the interpreter.
_REST_PER_SECOND_OF_WORK = 3


class Extent(NamedTuple):
    newest: int
    """The highest number that has a result."""
    complete: int
    """No wanted game up to this number can still get one."""
    replacements: int


class DownloadPacer:
    """Has a node's downloads take turns, so that many cost play no more than one."""

    def __init__(self, is_playing: Callable[[], bool]) -> None:
        self._is_playing = is_playing
        self._turn = trio.Lock()

    async def run(self, step: Callable[[], _Answer]) -> _Answer:
        """Run a short step in a thread."""

        def timed() -> tuple[_Answer, float]:
            began = time.thread_time()
            return step(), time.thread_time() - began

        async with self._turn:
            answer, seconds = await trio.to_thread.run_sync(timed)
            if self._is_playing():
                await trio.sleep(_REST_PER_SECOND_OF_WORK * seconds)
        return answer

    async def each(self, pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
        """Make each piece as a step."""
        while (piece := await self.run(partial(next, pieces, None))) is not None:
            yield piece


@dataclass(frozen=True)
class Downloads:
    """Reads the games of a download, and says how far it may go."""

    _context: LeagueContext
    _games: LiveGames
    _writer: ResultWriter

    async def extent(self, player: str | None, after: int) -> Extent:
        """How far a download may go. Games are numbered as they start, so running ones lie among the rest."""
        replacements = await self._writer.replacements()
        # A reported or imported result has its number a while before it is stored.
        async with self._writer.turn:
            latest = await self._context.read(list_games, GameFilter(), 1)
        newest = latest[0].result.number if latest else 0
        _, running = await self._context.read(mark)
        awaited = (number for number in running if number > after and self._may_be_of(number, player))
        return Extent(newest, min(newest, min(awaited, default=newest + 1) - 1), replacements)

    async def most_sides(self, after: int) -> int:
        """The sides of the league's game, or of a larger one with places that was imported."""
        league = self._context.league
        return max(league.sides, await self._context.read(most_sides, after))

    async def check_whole(self, extent: Extent) -> None:
        if await self._writer.replacements() != extent.replacements:
            raise Refusal("conflict", "An import replaced results during the download.")

    async def find_game(self, number: int, *, private_too: bool = False) -> Finished:
        games = await self._context.read(partial(read_games, private_too=private_too), [number])
        if not games or games[0].result.source is not Source.REFEREED:
            raise Refusal("not_found", "No finished game has that number.")
        return games[0]

    async def find_file(self, number: int, *, private_too: bool = False) -> GameFile:
        return await trio.to_thread.run_sync(
            self.read_file, await self.find_game(number, private_too=private_too)
        )

    def read_games(self, wanted: GameFilter, limit: int) -> list[Finished]:
        """Read some finished games. This blocks."""
        return list_games(self._context.engine, self._context.league.name, wanted, limit)

    def read_file(self, game: Finished) -> GameFile:
        """Read a refereed game, and write it as a file. This blocks."""
        stored = read_game(self._context.engine, self._context.league.name, game.result.number)
        assert stored is not None
        assert stored.ending is not None
        referee, is_void = stored.new_referee(), game.result.state is State.VOIDED
        record = Record(
            stored.scheduled, referee.timing.clock, actions_in(stored.events), stored.ending, is_void
        )
        if stored.has_digest:
            record = replace(record, digest=stored.events[-1].digest)
            try:
                referee.restore(stored.events)
            except ReplayError as error:
                record = replace(record, warning=str(error))
        return write_file(referee.game, record)

    def read_steps(self, game: Finished) -> Iterator[bytes]:
        """Replay a refereed game, and return its steps as JSON lines. This blocks, and raises ReplayError."""
        stored = read_game(self._context.engine, self._context.league.name, game.result.number)
        assert stored is not None
        players = [each.account.name for each in stored.scheduled.entrants]
        ending = None if game.result.state is State.VOIDED else stored.ending
        return StepLines(stored.new_referee(), stored.events).pieces(game.result.number, players, ending)

    def _may_be_of(self, number: int, player: str | None) -> bool:
        game = self._games.running.get(number)
        if game and game.scheduled.origin is Origin.BASELINE:
            return False
        # Who plays is secret until all have taken the game up, so until then it may be anyone's.
        if player is None or game is None or not game.is_shown_to_all:
            return True
        return any(each.account.name.casefold() == player.casefold() for each in game.scheduled.entrants)
