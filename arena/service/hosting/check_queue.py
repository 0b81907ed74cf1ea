"""The submissions that wait for a check, in the order in which they get one."""

from arena.model import Account
from arena.service.context import LeagueContext
from arena.service.hosting.check import SubmissionCheck
from arena.service.hosting.fair_shares import FairShares
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import Submissions

_RUN_SECONDS = 120
"""Once checks have held cores for this long since a game last began, a game goes first."""


class CheckQueue:
    def __init__(self, context: LeagueContext, pool: RunnerPool, submissions: Submissions) -> None:
        self._context = context
        self._pool = pool
        self._submissions = submissions
        self._checks: dict[tuple[Account, int], SubmissionCheck] = {}
        self._shares = FairShares(context.timekeeper.steady)
        self._run_seconds = 0.0

    @property
    def gives_way(self) -> bool:
        return self._run_seconds >= _RUN_SECONDS

    def game_began(self) -> None:
        self._run_seconds = 0.0

    def waiting(self) -> list[SubmissionCheck]:
        self._checks = {
            each[:2]: self._checks.get(each[:2])
            or SubmissionCheck(self._context, self._pool, self._submissions, each, self._stopped)
            for each in self._submissions.waiting()
        }
        return [check for check in self._checks.values() if not check.is_running]

    def next(self) -> SubmissionCheck | None:
        """An account has one check at a time, and whoever's checks have taken least goes first."""
        if not (waiting := self.waiting()):
            return None
        busy = {check.submission.account for check in self._checks.values() if check.is_running}
        ready = (check for check in waiting if check.submission.account not in busy)
        return min(ready, key=self._place, default=None)

    def _place(self, check: SubmissionCheck) -> tuple[bool, float]:
        """What a tournament is waiting for goes before what came too late for it."""
        submission = check.submission
        return self._submissions.locks.is_too_late(submission.received_at), self._shares.used(
            submission.account
        )

    def _stopped(self, account: Account, seconds: float) -> None:
        self._run_seconds += seconds
        self._shares.charge(account, seconds)
