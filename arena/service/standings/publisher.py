"""Holds the standings that are on show, and tells spectators of changes."""

import math
from collections.abc import Callable

from arena.leagues.league import League
from arena.model import Account, Kind
from arena.ratings import Row, Standings
from arena.service.context import LeagueContext
from arena.service.listeners import call_safely
from arena.service.standings.movement import Movement


class StandingsPublisher:
    """The latest standings of a league, and the spectators who follow them."""

    def __init__(self, context: LeagueContext) -> None:
        self._context = context
        self.standings = context.league.rule_set.open_book().standings(context.timekeeper.now())
        """Empty until the league has read its past."""
        self.rows: dict[tuple[Account, Kind], Row] = {}
        """Each player's best row in the main table."""
        self.movement = Movement()
        self.changes_at = math.inf
        """The date on which the mere passing of time next changes what is shown."""
        self.spectators: set[Callable[[], None]] = set()
        """Called when anything that a spectator is shown may have changed."""

    @property
    def league(self) -> League:
        return self._context.league

    def publish(self, standings: Standings, now: float) -> None:
        self.standings, main = standings, standings.tables[0]
        self.rows = {row.entrant[:2]: row for row in (*main.unlisted, *reversed(main.rows))}
        self.movement.note(standings, now)
        self.changes_at = min(standings.changes_at or math.inf, self.movement.changes_at)

    def tell_spectators(self) -> None:
        for spectator in list(self.spectators):
            call_safely(spectator)
