"""Takes each submission from its receipt, through its check, to a version of its bot."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import structlog
import trio

from arena.hosting.settings import Hosting
from arena.model import Account, Entrant, Kind, Refusal
from arena.model.times import to_the_second
from arena.service.context import LeagueContext
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.listeners import call_safely
from arena.service.members.cut_off import CutOff
from arena.service.play.players import Players
from arena.store.code import archive_size, read_archive
from arena.store.submissions import Submission as Submission
from arena.store.submissions import SubmissionState as SubmissionState
from arena.store.submissions import add_submission, read_output, save_outcome

log = structlog.get_logger()

_CHECKS_AWAITED = 3
_SKIPPED = (
    f"It was not checked, because {_CHECKS_AWAITED} newer submissions were also waiting for their checks"
    " at a tournament's cut-off. To have it play on the ladder, submit it again."
)


class Submissions:
    """An account's submissions become versions in the order of their receipt, whenever their checks end."""

    def __init__(
        self,
        context: LeagueContext,
        players: Players,
        stored: Iterable[Submission],
        pool: RunnerPool,
    ) -> None:
        self.awaited: dict[tuple[Account, int], Hosting] = {}
        """By account and number, those whose checks a tournament waits for, with its cut-off's limits."""
        self.stopped: Collection[Account] = ()
        """The baselines that have been removed, whose code plays no more."""
        self._receiving: list[tuple[Account, float]] = []
        self._pool = pool
        self._context = context
        self._players = players
        self._listeners: list[Callable[[Account], None]] = []
        self._histories: dict[Account, list[Submission]] = {}
        self._open: dict[tuple[Account, int], Submission] = {}
        self._versions: dict[tuple[Account, int | None], Submission] = {}
        for submission in stored:
            self._keep(submission)
        self.follow_settings()

    def listen(self, listener: Callable[[Account], None]) -> None:
        """It is called at once when the account has a new submission, an outcome or another version."""
        self._listeners.append(listener)

    def waiting(self) -> list[Submission]:
        """Those that wait for a check or are in one, the oldest first."""
        waiting = (each for each in self._open.values() if each.state is SubmissionState.CHECKING)
        return sorted(waiting, key=lambda each: each.received_at)

    @property
    def accounts(self) -> Collection[Account]:
        """Those that have ever submitted."""
        return self._histories.keys()

    @property
    def is_used(self) -> bool:
        return bool(self._histories) or self._context.league.bots.takes_submissions

    def unchecked(self, moment: float) -> set[Account]:
        """The accounts with a submission that came by then, and has yet to pass or fail."""
        receipts = [*self._receiving, *((each.account, each.received_at) for each in self.waiting())]
        is_on = self._context.league.bots.takes_submissions
        return {account for account, at in receipts if is_on and at <= moment}

    def check_first(self, cut_offs: Mapping[Submission, CutOff]) -> None:
        """Put first the checks that tournaments wait for, given oldest first and each with its cut-off.

        Only an entrant's last few are checked, or it could hold a tournament up for hours.
        """
        self.awaited = {each[:2]: cut_off.league.hosting for each, cut_off in cut_offs.items()}
        newer = Counter[tuple[Account, float]]()
        for each, cut_off in reversed(list(cut_offs.items())):
            newer[each.account, cut_off.at] += 1
            if newer[each.account, cut_off.at] > _CHECKS_AWAITED:
                self.record_check(each, passed=False, output=_SKIPPED)

    @contextmanager
    def receiving(self, account: Account) -> Iterator[float]:
        """Gives the time of receipt for a submission that is still to be stored and added."""
        self._receiving.append((account, at := self._context.timekeeper.now()))
        try:
            yield at
        finally:
            self._receiving.remove((account, at))
            self.tell_listeners(account)

    def find(self, account: Account, number: int) -> Submission:
        if not 1 <= number <= len(history := self.history(account)):
            raise Refusal("not_found", f"{account.name} has no submission {number} in this league.")
        return history[number - 1]

    def with_code(self, account: Account, number: int) -> Submission:
        """The same, but refuses one that was pruned."""
        submission = self.find(account, number)
        if submission.pruned_at is not None:
            when = to_the_second(submission.pruned_at)
            raise Refusal("not_found", f"An admin pruned the code of submission {number} at {when}.")
        return submission

    @property
    def kept_codes(self) -> set[str]:
        return {each.sha256 for its in self._histories.values() for each in its if each.pruned_at is None}

    def prune(self, submissions: Iterable[Submission], at: float) -> None:
        for submission in submissions:
            self._save(submission._replace(pruned_at=at))

    def check_code_is_kept(self, moment: float) -> None:
        """Refuse a cut-off in the past if code that would count at it has been pruned."""
        for account, history in self._histories.items():
            in_time = [each for each in history if each.version and each.received_at <= moment]
            if in_time and in_time[-1].pruned_at is not None:
                raise Refusal(
                    "conflict", f"The code that {account.name} had then was pruned. Choose a later time."
                )

    def waits_for(self, submission: Submission) -> str | None:
        """Why it is neither accepted nor rejected yet."""
        if not submission.is_open:
            return None
        if not self._context.league.bots.takes_submissions:
            return "The league has stopped taking submissions, so this one waits until it takes them again."
        if submission.state is SubmissionState.CHECKING and not self._pool.runners:
            return "It waits for its check, because no runner is connected just now."
        if submission.state is SubmissionState.CHECKING:
            return "It is being checked."
        return "It passed, and becomes a version once the submission before it has been checked."

    async def output(self, submission: Submission) -> str:
        """Of its check."""
        await self._context.journal.flushed()
        return await self._context.read(read_output, submission)

    def history(self, account: Account) -> Sequence[Submission]:
        return self._histories.get(account, ())

    def current(self, account: Account) -> Submission | None:
        """What the account's bot plays now. None if it is not hosted."""
        is_on = self._context.league.bots.takes_submissions
        if account not in self._histories or account in self.stopped or not is_on:
            return None
        return self.behind(self._players.player(account, Kind.BOT).entrant)

    def hosted(self) -> list[Submission]:
        """The current submission of every hosted bot."""
        return [each for each in map(self.current, self._histories) if each]

    def behind(self, entrant: Entrant) -> Submission | None:
        """The submission that became that version."""
        return self._versions.get((entrant.account, entrant.version)) if entrant.kind is Kind.BOT else None

    def was_submitted(self, entrant: Entrant, moment: float) -> bool:
        """Whether that version is a submission that had come by then."""
        submission = self.behind(entrant)
        return submission is not None and submission.received_at <= moment

    def is_hosted(self, entrant: Entrant) -> bool:
        return (entrant.account, entrant.version) in self._versions and entrant.kind is Kind.BOT

    def code_of(self, entrant: Entrant) -> str | None:
        submission = self.behind(entrant)
        return submission.sha256 if submission else None

    def add(self, account: Account, sha256: str, received_at: float, sender: str, note: str) -> Submission:
        """Queue a stored archive for its check."""
        submission = Submission(account, len(self.history(account)) + 1, sha256, received_at, sender, note)
        self._keep(submission)
        league = self._context.league.name
        self._context.journal.batch().add_work(partial(add_submission, league=league, submission=submission))
        self.tell_listeners(account)
        return submission

    def record_check(self, submission: Submission, *, passed: bool, output: str, pins: str = "") -> None:
        """Only the first outcome counts. A runner's own failure is none: check it again instead."""
        known = self._open.get((submission.account, submission.number))
        if known is None or known.state is not SubmissionState.CHECKING:
            return
        state = SubmissionState.PASSED if passed else SubmissionState.REJECTED
        self._save(known._replace(state=state, pins=pins), output)
        league, account = self._context.league.name, known.account
        log.info("submission checked", league=league, bot=account.name, number=known.number, passed=passed)
        self._promote(account)
        self.tell_listeners(account)

    def follow_settings(self) -> None:
        """Take up whether the league hosts bots. Those that passed while it did not become versions."""
        for account in self._histories:
            self._promote(account)
            self.tell_listeners(account)

    def tell_listeners(self, account: Account) -> None:
        player, current = self._players.player(account, Kind.BOT), self.current(account)
        player.hosted_version = current.version if current else None
        self._players.mark(player)
        for listener in self._listeners:
            call_safely(listener, account)

    async def archive_size(self, sha256: str) -> int | None:
        """None unless that code was submitted in this league."""
        if sha256 not in self.kept_codes:
            return None
        return await trio.to_thread.run_sync(archive_size, self._context.engine, sha256)

    async def read_archive(self, sha256: str) -> AsyncIterator[bytes]:
        """The zip, a megabyte at a time. Ask `archive_size` first whether it is this league's."""
        pieces = read_archive(self._context.engine, self._context.league.name, sha256)
        while piece := await trio.to_thread.run_sync(lambda: next(pieces, b"")):
            yield piece

    def _promote(self, account: Account) -> None:
        player = self._players.player(account, Kind.BOT)
        for submission in [each for each in self.history(account) if each.is_open]:
            if (
                submission.state is SubmissionState.CHECKING
                or not self._context.league.bots.takes_submissions
            ):
                break
            player.version += 1
            player.conduct = player.conduct.after_new_code()
            self._save(submission._replace(state=SubmissionState.ACCEPTED, version=player.version))
            # Dated by its receipt, so that a slow check cannot make it late for a deadline.
            self._players.save(player, version_at=submission.received_at)

    def _save(self, submission: Submission, output: str | None = None) -> None:
        self._keep(submission)
        league = self._context.league.name
        self._context.journal.batch().add_work(lambda each: save_outcome(each, league, submission, output))

    def _keep(self, submission: Submission) -> None:
        account, number = submission.account, submission.number
        self._histories.setdefault(account, [])[number - 1 : number] = [submission]
        if submission.is_open:
            self._open[account, number] = submission
        else:
            self._open.pop((account, number), None)
        if submission.version:
            self._versions[account, submission.version] = submission
