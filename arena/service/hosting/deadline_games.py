"""Starts the games that hosted bots are owed after a deadline, with the code that they had then."""

from collections.abc import Iterator
from copy import deepcopy

import structlog
import trio

from arena.matchmaking import Pairing
from arena.service.admin.league_controls import LeagueControls
from arena.service.context import LeagueContext
from arena.service.hosting.submissions import Submissions
from arena.service.play.players import Players
from arena.service.play.scheduler import Scheduler

log = structlog.get_logger()

_LOOK_SECONDS = 1
_UNSETTLED_SECONDS = 10
_SETTLED_SECONDS = 300
"""A void can leave a bot short again."""


class DeadlineGames:
    def __init__(
        self, context: LeagueContext, players: Players, scheduler: Scheduler, submissions: Submissions
    ) -> None:
        self.next: Pairing | None = None
        self._context = context
        self._players = players
        self._scheduler = scheduler
        self._submissions = submissions
        self._plan: Iterator[Pairing] = iter(())

    def start_next(self) -> None:
        assert self.next is not None
        game, self.next = self.next, next(self._plan, None)
        self._scheduler.start_on_ladder(game)

    async def keep_planned(self, controls: LeagueControls) -> None:
        planned_for, look_at = None, 0.0
        while True:
            await trio.sleep(_LOOK_SECONDS)
            league, deadline = self._context.league, controls.settings.deadline
            if (terms := (league, deadline, self._players.suspended)) != planned_for:
                planned_for, look_at, self.next = terms, 0.0, None
            if deadline is None or not (controls.is_frozen and league.bots.takes_submissions):
                continue
            if self._submissions.is_checking(deadline):
                self._submissions.skip_older_checks(deadline)
            elif self.next is None and trio.current_time() >= look_at and not league.is_archived:
                is_settled = await self._make_plan(controls)
                look_at = trio.current_time() + (_SETTLED_SECONDS if is_settled else _UNSETTLED_SECONDS)

    async def _make_plan(self, controls: LeagueControls) -> bool:
        """Returns whether the frozen standings are final."""
        try:
            frozen = await controls.frozen()
        except Exception:
            log.exception("cannot plan the games after the deadline", league=self._context.league.name)
            return False
        if frozen.owed and not frozen.checks_left:
            self._plan = deepcopy(frozen.owed.quota).plan(frozen.owed.playing)
            self.next = next(self._plan, None)
            self._scheduler.consider()
        return not (frozen.games_left or frozen.checks_left)
