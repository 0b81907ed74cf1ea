"""A submission's check: short games against random actions, which are stored nowhere."""

from collections.abc import Callable
from functools import partial

import msgspec
import structlog

from arena.hosting.messages import Cancel, Tell
from arena.matchmaking.capacity import Place
from arena.matchmaking.core_shares import CoreShares
from arena.model import Side
from arena.referee.check_game import CheckGame, check_sides
from arena.service.context import LeagueContext
from arena.service.hosting.runner import Job, JobGroup
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import Submission, Submissions
from arena.service.play.program_asker import ProgramAsker
from arena.store.seat_reports import SeatReport
from arena_client.sandbox.advice import TRY_IT, advice_for_verdict

log = structlog.get_logger()


class SubmissionCheck(JobGroup):
    """One submission's check, from its first job. If its runner fails, the submission waits for another."""

    thinking_since: float | None = None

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
        self.hosting = submissions.awaited.get(submission[:2], self.hosting)
        self._submissions = submissions
        self._shares = shares
        self._began_at = self.since
        self._output: list[str] = []
        self._sides_left = check_sides(context.league.game)
        CheckJob(self, self._sides_left.pop(0), place, None)

    def side_done(self, side: Side, place: Place, pins: str, output: str, failure: str) -> None:
        self._output.append(output.rstrip())
        self.thinking_since = None
        if self._sides_left and not failure:
            CheckJob(self, self._sides_left.pop(0), place, pins)
            return
        name = self.context.league.game.side_names[side]
        verdict = failure and f"The check failed in a game as {name}.\n{failure}"
        installed = pins and f"Installed {', '.join(line.partition(' ')[0] for line in pins.splitlines())}."
        output = "\n\n".join(filter(None, [installed, *self._output, verdict]))
        self.charge_account()
        self._submissions.record_check(self.submission, passed=not failure, output=output, pins=pins)

    def charge_account(self) -> None:
        self._shares.charge(self.submission.account, self._now() - self._began_at, self._now())


class CheckJob(Job):
    """The bot's process for one of a check's games."""

    def __init__(self, check: SubmissionCheck, side: Side, place: Place, pins: str | None) -> None:
        super().__init__(check, pins)
        league, submission = check.context.league, check.submission
        self._check, self._side = check, side
        self._failure = ""
        self._has_crashed = self._is_over = False
        self._asker: ProgramAsker | None = None
        seconds = league.timing.ready_seconds
        check.pool.run(
            self, place, submission.sha256, submission.account, seconds, shows_build=side is Side.FIRST
        )
        self._game: CheckGame
        self._judge(self._set_up)

    @property
    def description(self) -> str:
        submission = self._check.submission
        return f"the check of {submission.account.name}'s submission {submission.number}"

    def loaded(self) -> None:
        if not self._is_over:
            self._judge(self._game.loaded)

    def thought(self, number: int, seconds: float, action: str | None) -> None:
        self._judge(lambda: self._game.thought(number, seconds, action))

    def crashed(self) -> None:
        # As in any game, what a bot does after the end costs it nothing.
        self._has_crashed |= not self._is_over
        self._end()

    def done(self, report: SeatReport) -> None:
        self.crashed()
        failure = self._failure
        if self._has_crashed:
            failure = "\n".join(filter(None, [report.limit, report.traceback]))
            failure = failure or f"The bot stopped. Submit it again. {TRY_IT}"
        self._check.side_done(self._side, self.place, self.pins or "", report.output, failure)

    def lost(self) -> None:
        self._end()
        self._check.charge_account()

    def _set_up(self) -> None:
        league = self._check.context.league
        self._game = CheckGame(league.name, league.terms, self._check.submission.account, self._side)
        self._asker = ProgramAsker(self._check.context, self._game.referee, "a check", self._hear_program)

    def _hear_program(self, command: Callable[[float], None]) -> None:
        self._judge(partial(self._game.hear_program, command))

    def _end(self) -> None:
        self._is_over = True
        if self._asker:
            self._game.referee.fail(0.0)
            self._asker.look()

    def _judge(self, step: Callable[[], None]) -> None:
        if self._is_over:
            return
        try:
            step()
            if self._game.failure:
                self._cancel(f"The bot {self._game.failure}.\n{advice_for_verdict(self._game.failure)}")
            else:
                self._tell()
            if self._asker:
                self._asker.look()
        except Exception:
            # A fault in the game's rules is not the bot's.
            log.exception("the game of a check failed", league=self._check.context.league.name)
            self._cancel("")

    def _tell(self) -> None:
        for message in self._game.untold():
            if message["type"] == "turn":
                self._check.pause_if_asked()
                self._check.thinking_since = self._check.context.timekeeper.steady()
            self._is_over = message["type"] == "end"
            self.send(Tell(self.number, msgspec.Raw(msgspec.json.encode(message))))

    def _cancel(self, failure: str) -> None:
        self._failure = failure
        self._end()
        self.send(Cancel(self.number))
