"""Keeps those who are not members out of a league's games."""

from dataclasses import dataclass, field
from functools import partial

import trio

from arena.matchmaking import PairHistory, Ties
from arena.model import Origin
from arena.service.context import LeagueContext
from arena.service.members.directory import MemberDirectory, read_directory
from arena.service.play.live_games import LiveGames
from arena.service.play.players import Players
from arena.store.teams import read_ties
from arena.store.transactions import transact


@dataclass(eq=False)
class Outsiders:
    _context: LeagueContext
    _players: Players
    _games: LiveGames
    _pairs: PairHistory
    _barring: trio.Lock = field(default_factory=trio.Lock)

    async def bar(self) -> None:
        """Give them no more games, and make them resign theirs. Tournaments and grades go by a cut-off."""
        async with self._barring:
            await self._follow_teams()
            league = self._context.league
            directory = (
                MemberDirectory()
                if league.membership.is_open
                else await transact(self._context.engine, read_directory)
            )
            is_member = partial(directory.is_member, league)
            self._players.admit_only(is_member)
            for game in list(self._games.running.values()):
                if game.scheduled.origin in (Origin.TOURNAMENT, Origin.BASELINE):
                    continue
                sides = game.scheduled.sides
                outside = [side for side in sides if not is_member(game.entrant(side).account)]
                if len(outside) == len(sides):
                    # None has earned another's loss.
                    game.when_stored(game.abandon)
                    continue
                for side in outside:
                    game.when_stored(partial(game.resign, side))

    async def _follow_teams(self) -> None:
        """Find out which accounts share a person, and so may not meet."""
        ties, before = Ties(await transact(self._context.engine, read_ties)), self._pairs.ties
        if any(ties[account] != before[account] for account in {*ties, *before}):
            self._pairs.ties = ties
            self._players.mark(*self._players)
