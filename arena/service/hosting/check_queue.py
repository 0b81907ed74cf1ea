"""The submissions that wait for a check, in the order in which they get one."""

import sys

from arena.model import Account
from arena.service.context import LeagueContext
from arena.service.hosting.check import SubmissionCheck
from arena.service.hosting.fair_shares import FairShares
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import Submissions

_RUN_SECONDS = 120
"""Once checks have held cores for this long since a game last began, a game goes first."""
_SLOTS_PER_OTHER_CHECK = 8
"""While a tournament needs the runners, checks that none waits for get one of so many slots."""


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
        # One that was skipped while it ran holds its cores until it stops.
        running = {key: check for key, check in self._checks.items() if check.is_running}
        self._checks = running | {
            each[:2]: self._checks.get(each[:2])
            or SubmissionCheck(self._context, self._pool, self._submissions, each, self._stopped)
            for each in self._submissions.waiting()
        }
        return [check for check in self._checks.values() if not check.is_running]

    def make_room(self) -> None:
        """Postpone the running checks that would hold a tournament up."""
        others = self._running_others()
        for check in others[self._most_others() :]:
            check.postpone()

    def next(self) -> SubmissionCheck | None:
        """An account has one check at a time, and whoever's checks have taken least goes first."""
        if not (waiting := self.waiting()):
            return None
        busy = {check.submission.account for check in self._checks.values() if check.is_running}
        has_room = len(self._running_others()) < self._most_others()
        allowed = (check for check in waiting if has_room or self._is_awaited(check))
        ready = (check for check in allowed if check.submission.account not in busy)
        return min(ready, key=self._place, default=None)

    def _is_awaited(self, check: SubmissionCheck) -> bool:
        return self._submissions.tournaments.cut_off_awaiting(check.submission) is not None

    def _running_others(self) -> list[SubmissionCheck]:
        """Those that no tournament waits for."""
        return [each for each in self._checks.values() if each.is_running and not self._is_awaited(each)]

    def _most_others(self) -> int:
        is_needed = self._submissions.tournaments.need_runners()
        return self._pool.slots // _SLOTS_PER_OTHER_CHECK if is_needed else sys.maxsize

    def _place(self, check: SubmissionCheck) -> tuple[bool, float]:
        return not self._is_awaited(check), self._shares.used(check.submission.account)

    def _stopped(self, account: Account, seconds: float) -> None:
        self._run_seconds += seconds
        self._shares.charge(account, seconds)
