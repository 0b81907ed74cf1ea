"""A submission's check: a short game from each side against random actions, which is stored nowhere."""

import random
from collections.abc import Callable

import msgspec
import structlog

from arena.model import SIDES, Account, Entrant, Json, Kind, Origin, Refusal, ScheduledGame, Side
from arena.referee import Referee, messages
from arena.runner_messages import Cancel, Tell
from arena.service.context import LeagueContext
from arena.service.hosting.runner import Job, Place
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import SeatReport, Submission, Submissions

log = structlog.get_logger()

_ACTIONS = 6
_ENOUGH_SECONDS = 10
"""No further action is asked of a bot that has thought for this long."""
_LONGEST_ACTION_SECONDS = 120
_MOST_RANDOM_ACTIONS = 1000
_OPPONENT = Entrant(Account(0, "random"), Kind.BOT)


class SubmissionCheck:
    """One submission's check, which is begun afresh if its runner fails."""

    def __init__(
        self,
        context: LeagueContext,
        pool: RunnerPool,
        submissions: Submissions,
        submission: Submission,
        on_stop: Callable[[Account, float], None],
    ) -> None:
        """`on_stop` is told how long the check held its cores."""
        self.context = context
        self.pool = pool
        self.submission = submission
        self.is_running = False
        self._submissions = submissions
        self._on_stop = on_stop
        self._job: CheckJob | None = None
        """None once it has been told to give up its cores."""
        self._began_at = 0.0
        self._output: list[str] = []

    def run(self, place: Place) -> None:
        self.is_running, self._output = True, []
        self._began_at = self.context.timekeeper.steady()
        self._job = CheckJob(self, Side.FIRST, place)

    def postpone(self) -> None:
        """Give up its cores, to be begun afresh later."""
        if job := self._job:
            self._job = None
            job.send(Cancel(job.number))

    def side_done(self, side: Side, place: Place, output: str, failure: str) -> None:
        name = self.context.league.game.side_names[side]
        self._output.append(output.rstrip())
        if self._job is None:
            self.stop()
        elif failure:
            self._finish(f"The check failed in a game as {name}.\n{failure}", passed=False)
        elif side is Side.FIRST:
            self._job = CheckJob(self, Side.SECOND, place)
        else:
            self._finish("", passed=True)

    def _finish(self, verdict: str, *, passed: bool) -> None:
        self.stop()
        output = "\n\n".join(filter(None, [*self._output, verdict]))
        self._submissions.record_check(self.submission, passed=passed, output=output)

    def stop(self) -> None:
        """Give up the cores. Without an outcome, the submission waits for its check again."""
        self.is_running = False
        self._on_stop(self.submission.account, self.context.timekeeper.steady() - self._began_at)


class CheckJob(Job):
    def __init__(self, check: SubmissionCheck, side: Side, place: Place) -> None:
        super().__init__()
        league, submission = check.context.league, check.submission
        self._check, self._side, self._now = check, side, check.context.timekeeper.steady
        self._failure = ""
        self._has_crashed = self._is_over = False
        self._thought = 0.0
        bot = Entrant(submission.account, Kind.BOT)
        entrants = (bot, _OPPONENT) if side is Side.FIRST else (_OPPONENT, bot)
        self._scheduled = ScheduledGame(league.name, 0, Origin.CHALLENGE, 0.0, entrants)
        seconds = league.timing.ready_seconds
        check.pool.run(
            self, place, submission.sha256, submission.account, seconds, shows_build=side is Side.FIRST
        )
        self._referee: Referee
        self._judge(self._set_up)

    @property
    def description(self) -> str:
        submission = self._check.submission
        return f"the check of {submission.account.name}'s submission {submission.number}"

    def loaded(self) -> None:
        self._judge(self._begin)

    def thought(self, number: int, seconds: float, action: str | None) -> None:
        if self._is_over or number != len(self._referee.steps[self._side]):
            return
        self._referee.charge(self._side, seconds, self._now())
        if self._referee.ending or seconds >= _LONGEST_ACTION_SECONDS:
            self._cancel(f"The bot ran out of time: it had not acted after {seconds:.1f} s.")
        elif action is not None:
            self._thought += seconds
            self._judge(lambda: self._act(action))

    def crashed(self) -> None:
        # As in any game, what a bot does after the end costs it nothing.
        self._has_crashed |= not self._is_over
        self._is_over = True

    def done(self, report: SeatReport) -> None:
        self.crashed()
        failure = self._failure
        if self._has_crashed:
            failure = "\n".join(filter(None, [report.limit, report.traceback])) or "The bot stopped."
        self._check.side_done(self._side, self.place, report.output, failure)

    def lost(self) -> None:
        self._check.stop()

    def _set_up(self) -> None:
        self._referee = referee = Referee(*self._check.context.league.terms)
        referee.set_up(random.randrange(2**32))
        for side in SIDES:
            referee.take(side, self._now())
            referee.expect(side, float("inf"), self._now())
        self._tell(messages.start_message(self._scheduled, referee, self._side))

    def _begin(self) -> None:
        for side in SIDES:
            self._referee.declare_ready(side, self._now())
        self._play_on()

    def _act(self, action: str) -> None:
        steps = self._referee.steps[self._side]
        played = len(steps)
        try:
            self._referee.act(self._side, action, self._now())
        except Refusal as refusal:
            self._cancel(f"The bot chose an action that was refused: {refusal}")
            return
        for step in steps.since(played):
            self._tell(messages.result_message(self._scheduled, step))
        self._play_on()

    def _play_on(self) -> None:
        referee, side, now = self._referee, self._side, self._now()
        for _ in range(_MOST_RANDOM_ACTIONS):
            if not referee.may_act(side.other):
                break
            referee.act(side.other, random.choice(referee.prompt().actions), now)
        has_shown_enough = len(referee.steps[side]) >= _ACTIONS or (
            self._thought > _ENOUGH_SECONDS and not referee.steps_this_turn(side)
        )
        if referee.may_act(side) and not has_shown_enough:
            self._tell(messages.turn_message(self._scheduled, referee, side, now))
            return
        referee.resign(side.other, now)
        self._is_over = True
        self._tell(messages.end_message(self._scheduled, referee, side))

    def _judge(self, step: Callable[[], None]) -> None:
        if self._is_over:
            return
        try:
            step()
        except Exception:
            # A fault in the game's rules is not the bot's.
            log.exception("the game of a check failed", league=self._scheduled.league)
            self._cancel("")

    def _cancel(self, failure: str) -> None:
        self._failure, self._is_over = failure, True
        self.send(Cancel(self.number))

    def _tell(self, message: Json) -> None:
        self.send(Tell(self.number, msgspec.Raw(msgspec.json.encode(message))))
