"""The process that plays one hosted side of a game, as the league sees it."""

import math
from functools import partial

from msgspec.structs import replace

from arena import runner_messages as messages
from arena.model import Refusal, Side
from arena.service.hosting.runner import Job, Place
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import SeatReport, Submissions
from arena.service.play.live_game import LiveGame


class SeatJob(Job):
    """The only process that a side gets. If its runner loses it, the game has no result."""

    def __init__(
        self, game: LiveGame, side: Side, place: Place, pool: RunnerPool, submissions: Submissions
    ) -> None:
        super().__init__()
        self.game, self.side = game, side
        self.is_parked = self.was_parked = False
        self._submissions = submissions
        self._offence = ""
        game.take(side)
        # The runner times the loading, so that fetching and building are not counted.
        game.expect(side, math.inf)
        code = game.scheduled.code[side]
        assert code is not None
        pool.run(self, place, code, game.entrant(side).account, game.referee.timing.ready_seconds)
        self._unfollow = place.runner.link.follow(self.number, game, side)

    @property
    def description(self) -> str:
        return f"{self.game.entrant(self.side).account.name} in game {self.game.number}"

    @property
    def is_awaited(self) -> bool:
        """Whether it is loading, or has the turn."""
        referee = self.game.referee
        return referee.has_turn(self.side) or not (referee.ready[self.side] or referee.ending)

    def loaded(self) -> None:
        self.game.when_stored(partial(self.game.declare_ready, self.side))

    def thought(self, number: int, seconds: float, action: str | None) -> None:
        self.game.when_stored(partial(self._judge, number, seconds, action))

    def _judge(self, number: int, seconds: float, action: str | None) -> None:
        if number != len(self.game.referee.steps[self.side]):
            return
        self.game.charge(self.side, seconds)
        try:
            if action is not None:
                self.game.act(self.side, action)
        except Refusal as refusal:
            self._offence = f"The bot chose an action that was refused: {refusal}"
            self.game.resign(self.side, crashed=True)

    def crashed(self) -> None:
        self.game.when_stored(partial(self.game.resign, self.side, crashed=True))

    def done(self, report: SeatReport) -> None:
        self.crashed()
        self._leave()
        if self._offence:
            report = replace(report, traceback=self._offence)
        self._submissions.store_report(self.game.number, self.side, report)

    def lost(self) -> None:
        self._leave()
        self.game.when_stored(self.game.interrupt)

    def park(self) -> None:
        """Stop the bot where it is, and free its cores for other jobs."""
        self.is_parked = self.was_parked = True
        self.game.hold(self.side)
        for core in self.place.cores:
            core.jobs.remove(self)
            core.parked = self
        self.send(messages.Park(self.number))

    def wake(self) -> None:
        self.is_parked = False
        for core in self.place.cores:
            core.jobs.append(self)
            core.parked = None
        self.send(messages.Wake(self.number))
        self.game.release(self.side)

    def _leave(self) -> None:
        self.is_parked = False
        self._unfollow()
