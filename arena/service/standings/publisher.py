"""Holds the standings that are on show, keeps samples of them, and tells spectators of changes."""

import math
from collections.abc import Callable, Mapping

from arena.leagues.league import League
from arena.model import Account, Entrant, Kind
from arena.ratings import Estimate, Row, Standings
from arena.service.context import LeagueContext
from arena.service.listeners import call_safely
from arena.service.standings.movement import DAY_SECONDS, Movement

_GROWTH = 1.05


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
        self._sampled: dict[Entrant, tuple[int, float]] | None = None
        self._by_points = context.league.by_points

    @property
    def league(self) -> League:
        return self._context.league

    def publish(self, standings: Standings, now: float) -> None:
        if self._by_points != self.league.by_points:  # A mean has not moved from an Elo.
            self._by_points, self.movement = self.league.by_points, Movement()
        self.standings, main = standings, standings.tables[0]
        self.rows = {row.entrant[:2]: row for row in (*main.unlisted, *reversed(main.rows))}
        self.movement.note(standings, now)
        self.changes_at = min(standings.changes_at or math.inf, self.movement.changes_at)
        self._sample(standings.estimates, now)

    def tell_spectators(self) -> None:
        for spectator in list(self.spectators):
            call_safely(spectator)

    def _sample(self, estimates: Mapping[Entrant, Estimate], now: float) -> None:
        """A fit forgets its past, so store each whose games have grown by 5%, or at all in a day."""
        if self._sampled is None:
            self._sampled = {entrant: (estimate.games, 0) for entrant, estimate in estimates.items()}
        for entrant, estimate in estimates.items():
            games, at = self._sampled.get(entrant, (0, 0))
            if estimate.games != games and (estimate.games >= games * _GROWTH or now >= at + DAY_SECONDS):
                self._sampled[entrant] = estimate.games, now
                self._context.journal.batch().add_sample(self.league.name, entrant, now, estimate)
