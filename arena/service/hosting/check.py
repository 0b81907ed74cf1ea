"""A submission's check: a short game from each side against random actions, which is stored nowhere."""

import random
from collections.abc import Callable

import msgspec
import structlog

from arena.hosting.messages import Cancel, Tell
from arena.matchmaking.capacity import Place
from arena.matchmaking.core_shares import CoreShares
from arena.model import SIDES, Account, Entrant, Json, Kind, Origin, Refusal, ScheduledGame, Side
from arena.referee import Referee, messages
from arena.service.context import LeagueContext
from arena.service.hosting.runner import Job, JobGroup
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import Submission, Submissions
from arena.store.seat_reports import SeatReport

log = structlog.get_logger()

_ACTIONS = 6
_ENOUGH_SECONDS = 10
"""No further action is asked of a bot that has thought for this long."""
_LONGEST_ACTION_SECONDS = 120
_MOST_RANDOM_ACTIONS = 1000
_OPPONENT = Entrant(Account(0, "random"), Kind.BOT)


class SubmissionCheck(JobGroup):
    """One submission's check, from its first job. If its runner fails, the submission waits for another."""

    def __init__(
        self,
        context: LeagueContext,
        pool: RunnerPool,
        submissions: Submissions,
        shares: CoreShares,
        submission: Submission,
        place: Place,
    ) -> None:
        super().__init__(context, None, has_client=False)
        self.context = context
        self.pool = pool
        self.submission = submission
        self.asked_at: float | None = None
        self._submissions = submissions
        self._shares = shares
        self._began_at = self.since
        self._output: list[str] = []
        CheckJob(self, Side.FIRST, place)

    @property
    def thinking_since(self) -> float | None:
        return self.asked_at

    def side_done(self, side: Side, place: Place, output: str, failure: str) -> None:
        self._output.append(output.rstrip())
        self.asked_at = None
        if side is Side.FIRST and not failure:
            CheckJob(self, Side.SECOND, place)
            return
        name = self.context.league.game.side_names[side]
        verdict = failure and f"The check failed in a game as {name}.\n{failure}"
        output = "\n\n".join(filter(None, [*self._output, verdict]))
        self.charge_account()
        self._submissions.record_check(self.submission, passed=not failure, output=output)

    def charge_account(self) -> None:
        self._shares.charge(self.submission.account, self._now() - self._began_at, self._now())


class CheckJob(Job):
    def __init__(self, check: SubmissionCheck, side: Side, place: Place) -> None:
        super().__init__(check)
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
        self._check.charge_account()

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
            self._check.pause_if_asked()
            self._check.asked_at = now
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
