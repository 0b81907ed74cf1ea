"""A hosted side of a game, which outlasts the runners that play it."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from arena import runner_messages as messages
from arena.model import Refusal, Side
from arena.service.hosting.runner import Core, Job, Place
from arena.service.hosting.runner_deaths import MOST_DEATHS, RunnerDeaths, VoidingDeaths
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import SeatReport, Submission, Submissions
from arena.service.play.live_game import LiveGame

_KEPT_KILLING = f"Its runner failed {MOST_DEATHS} times in a row while it was loading or choosing one action."


class SeatParts(NamedTuple):
    pool: RunnerPool
    submissions: Submissions
    voiding_deaths: VoidingDeaths


class HostedSeat:
    """Its clock runs only while its bot is loaded and awake on a runner."""

    def __init__(self, game: LiveGame, side: Side, parts: SeatParts) -> None:
        self.game = game
        self.side = side
        self.parts = parts
        self.job: SeatJob | None = None
        self.deaths = RunnerDeaths()
        self.failed_on: list[Core] = []
        """The cores of the last runner that gave it up."""
        self.has_lost = False
        self.was_parked = False
        self.was_resumed = False
        self.must_resume = False
        """Its runners die too often on its turn, so it gets no game played again."""
        game.take(side)
        # The runner times the loading, so that fetching and building are not counted.
        game.expect(side, math.inf)
        game.hold(side)

    @property
    def is_awaited(self) -> bool:
        """Whether the game cannot go on without it."""
        referee = self.game.referee
        return referee.has_turn(self.side) or not (referee.ready[self.side] or referee.ending)

    @property
    def is_unplaced(self) -> bool:
        return self.job is None and not (self.has_lost or self.game.referee.ending)

    @property
    def submission(self) -> Submission:
        submission = self.parts.submissions.behind(self.game.entrant(self.side))
        assert submission is not None
        return submission

    def abandon_if_unresumable(self) -> None:
        """Won or lost, and even if it has caught up here, so that it cannot pick the games to play again."""
        is_interrupted = self.was_resumed or (self.job is None and len(self.game.referee.steps[self.side]))
        if is_interrupted and not (self.submission.can_resume or self.must_resume or self.has_lost):
            self.has_lost = True
            self.game.when_stored(self.game.abandon)

    def run(self, place: Place) -> None:
        self.job = SeatJob(self, place)

    def lose(self) -> None:
        self.has_lost = True
        self.game.when_stored(partial(self.game.resign, self.side, crashed=True))

    def store(self, report: SeatReport) -> None:
        self.parts.submissions.store_report(self.game.number, self.side, report)


class SeatJob(Job):
    def __init__(self, seat: HostedSeat, place: Place) -> None:
        super().__init__()
        self.is_loaded = False
        self.is_parked = False
        self.is_cancelled = False
        self._seat, self._game, self._side = seat, seat.game, seat.side
        self._is_late = False
        self._doubted_at: float | None = None
        game, side = seat.game, seat.side
        self._is_replay = len(game.referee.steps[side]) > 0
        seat.was_resumed |= self._is_replay
        self._offence = ""
        # Catching up may take as long as playing did.
        used = sum(event.seconds for event in game.referee.log if event.side is side)
        code, seconds = game.scheduled.code[side], game.referee.timing.ready_seconds + used
        assert code is not None
        seat.parts.pool.run(self, place, code, game.entrant(side).account, seconds)
        self._unfollow: Callable[[], None] = place.runner.link.follow(self.number, game, side)
        game.before_flag[side] = self._doubt

    @property
    def description(self) -> str:
        return f"{self._game.entrant(self._side).account.name} in game {self._game.number}"

    def loaded(self) -> None:
        if not (self.is_cancelled or self.is_parked):
            self.is_loaded = True
            if not self._game.referee.has_turn(self._side):
                self._seat.deaths.count = 0
            self._game.when_stored(partial(self._game.declare_ready, self._side))
            self._game.release(self._side)

    def chose(self, number: int, action: str) -> None:
        if self.is_loaded and not self.is_cancelled:
            self._game.when_stored(partial(self._act, number, action))

    def _act(self, number: int, action: str) -> None:
        if number != len(self._game.referee.steps[self._side]):
            return
        try:
            self._game.act(self._side, action)
        except Refusal as refusal:
            self._offence = f"The bot chose an action that was refused: {refusal}"
            self._seat.lose()
        self._seat.deaths.count = 0

    def crashed(self) -> None:
        seat, game = self._seat, self._game
        if seat.has_lost or self.is_cancelled or game.referee.ending:
            return
        if self._is_replay and not (self.is_loaded or seat.must_resume):
            # An honest bot may rely on what it noted while choosing, which the steps do not bring back.
            seat.parts.submissions.note_cannot_resume(seat.submission)
            seat.abandon_if_unresumable()
        else:
            seat.lose()

    def done(self, report: SeatReport) -> None:
        self.crashed()
        self._leave()
        if self._offence:
            report = replace(report, traceback=self._offence)
        self._seat.store(report)

    def lost(self, heard_at: float) -> None:
        seat, game, side = self._seat, self._game, self._side
        has_turn, seat.failed_on = game.referee.has_turn(side), list(self.place.runner.cores.values())
        if self._is_late:
            # Its runner had seen the flag fall.
            self._leave()
            return
        game.hold(side, give_back=(self._doubted_at or game.now()) - heard_at if self.is_loaded else 0)
        self._leave()
        if (
            self.has_started
            and not (self.is_parked or self.is_cancelled)
            and (has_turn or not self.is_loaded)
        ):
            seat.deaths.add(game.now())
            if not seat.submission.can_resume:
                seat.must_resume |= seat.parts.voiding_deaths.add(seat.submission.account)
        if seat.deaths.is_culprit and seat.is_unplaced:
            seat.store(SeatReport(limit=_KEPT_KILLING, traceback=self.failure))
            seat.lose()

    def is_out_of_time(self) -> bool:
        referee = self._game.referee
        is_past = referee.has_turn(self._side) and self._game.now() >= referee.clock.flag_falls_at
        return not self._is_late and (is_past or self._doubted_at is not None)

    def confirm_out_of_time(self) -> None:
        self._is_late, self._doubted_at = True, None
        self._game.release(self._side)

    def _doubt(self) -> None:
        """The flag waits for the runner's next word, which shows whether the bot or the runner was slow."""
        if not self._is_late:
            self._game.hold(self._side)
            self._doubted_at = self._game.now()

    def park(self) -> None:
        self.is_parked = self._seat.was_parked = True
        self.is_loaded = False
        self._game.hold(self._side)
        for core in self.place.cores:
            core.jobs.remove(self)
            core.parked = self
        self.send(messages.Park(self.number))

    def wake(self) -> None:
        self.is_parked = self._is_replay = False
        for core in self.place.cores:
            core.jobs.append(self)
            core.parked = None
        self.send(messages.Wake(self.number))

    def cancel(self) -> None:
        """Give up its cores, to be started again later from the game's steps."""
        if not self.is_cancelled:
            self.is_cancelled = True
            self._game.hold(self._side)
            self._unfollow()
            self.send(messages.Cancel(self.number))

    def _leave(self) -> None:
        self._unfollow()
        del self._game.before_flag[self._side]
        self._seat.job = None
