"""Lists a league's games, running and finished, as far as spectators may know them."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import trio

from arena.model import Entrant, Origin
from arena.ratings import Book, Standings
from arena.ratings.verdicts import set_aside
from arena.service.context import LeagueContext
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.standings.publisher import StandingsPublisher
from arena.service.standings.result_counter import ResultCounter
from arena.store.games import Finished, GameFilter, latest_between, latest_games, list_games, read_games
from arena.store.viewers import has_viewer, read_viewer

_LATEST = 8
_UNRANKED = {
    Origin.CHALLENGE: "Challenges are not ranked.",
    Origin.TOURNAMENT: "A tournament's games count only in its own standings.",
}


class ListedGame(NamedTuple):
    game: Finished
    not_counted: str | None
    """The reason, as a sentence."""


class RunningGame(NamedTuple):
    number: int
    entrants: tuple[Entrant, ...]
    origin: Origin
    turn: int


class GameListing:
    """The part that lists games for the pages and the API."""

    def __init__(
        self, context: LeagueContext, games: LiveGames, counter: ResultCounter, publisher: StandingsPublisher
    ) -> None:
        self._context = context
        self._running = games.running
        self._counter = counter
        self._publisher = publisher
        self._latest: tuple[int, Standings, list[ListedGame]] = -1, publisher.standings, []
        self._reading = trio.Lock()
        self._turns: dict[int, int] = {}
        """The turn of each running game that all sides have taken up, as last seen on disk."""
        self._awaited: set[int] = set()

    async def finished(self, wanted: GameFilter, limit: int) -> list[Finished]:
        """The games with a result by number, which is how programs page through them."""
        return await self._context.read(list_games, wanted, limit)

    async def find(self, number: int, *, private_too: bool = False) -> Finished | None:
        return next(
            iter(await self._context.read(partial(read_games, private_too=private_too), [number])), None
        )

    async def has_viewer(self, sha256: str) -> bool:
        return await trio.to_thread.run_sync(has_viewer, self._context.engine, sha256)

    async def viewer(self, sha256: str) -> bytes | None:
        return await trio.to_thread.run_sync(read_viewer, self._context.engine, sha256)

    async def last(self, wanted: GameFilter) -> Finished | None:
        return next(iter(await self._context.read(latest_games, wanted, 1)), None)

    async def games(self, wanted: GameFilter, limit: int) -> list[ListedGame]:
        """The games with a result, the last to end first."""
        return await self._judge(await self._context.read(latest_games, wanted, limit))

    async def between(self, one: Entrant, other: Entrant, before: int | None, limit: int) -> list[ListedGame]:
        """A pair's ranked games, in the same order."""
        numbers = self._counter.totals.of(one).against(other).numbers[:]
        games = await self._context.read(latest_between, (one, other), numbers, before, limit)
        return await self._judge(games)

    async def numbered(self, numbers: list[int]) -> list[ListedGame]:
        """In the order given."""
        games = await self._context.read(read_games, numbers)
        return await self._judge(sorted(games, key=lambda game: numbers.index(game.result.number)))

    async def latest(self) -> list[ListedGame]:
        async with self._reading:
            # Time alone can change which results count, and that shows only in the standings.
            revision, standings = self._counter.revision, self._publisher.standings
            if self._latest[0] != revision or self._latest[1] is not standings:
                self._latest = revision, standings, await self.games(GameFilter(), _LATEST)
            return self._latest[2]

    def taken_up(self) -> list[LiveGame]:
        """The running games that may be shown, oldest first. Read no more of one than its `scheduled`."""
        self._turns = {number: turn for number, turn in self._turns.items() if number in self._running}
        self._look(game for number, game in self._running.items() if number not in self._turns)
        return [game for number, game in self._running.items() if number in self._turns]

    def describe(self, games: Sequence[LiveGame]) -> list[RunningGame]:
        """Describe some of the games that `taken_up` has just returned."""
        self._look(games)
        scheduled = (game.scheduled for game in games)
        return [
            RunningGame(each.number, each.entrants, each.origin, self._turns[each.number])
            for each in scheduled
        ]

    def _look(self, games: Iterable[LiveGame]) -> None:
        for game in list(games):
            if game.number not in self._awaited:
                self._awaited.add(game.number)
                game.when_stored(partial(self._see, game))

    def _see(self, game: LiveGame) -> None:
        self._awaited.remove(game.number)
        if game.is_shown_to_all and game.scheduled.origin is not Origin.BASELINE:
            self._turns[game.number] = game.referee.clock.turn

    async def _judge(self, games: list[Finished]) -> list[ListedGame]:
        now = self._context.timekeeper.now()

        def judge(book: Book) -> list[ListedGame]:
            return [ListedGame(game, _why_not(book, game, now)) for game in games]

        return await self._counter.book.ask(judge) if games else []


def _why_not(book: Book, game: Finished, now: float) -> str | None:
    if verdict := set_aside(game.result):
        return verdict.reason
    if not game.origin.is_rated:
        return _UNRANKED[game.origin]
    try:
        return book.verdict(game.result, now).reason
    except LookupError:
        # It is on disk, and the counter is about to hear of it.
        return None
