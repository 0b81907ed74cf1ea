"""Takes each submission from its receipt, through its check, to a version of its bot."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from functools import partial
from itertools import count

import structlog
import trio
from msgspec import Struct

from arena.model import Account, Entrant, Kind, Side
from arena.service.context import LeagueContext
from arena.service.listeners import call_safely
from arena.service.play.players import Players
from arena.store.archives import archive_size, read_piece
from arena.store.seat_reports import SeatReport as SeatReport
from arena.store.seat_reports import save_report
from arena.store.submissions import Submission as Submission
from arena.store.submissions import SubmissionState as SubmissionState
from arena.store.submissions import add_submission, save_outcome

log = structlog.get_logger()


class BotEnvironment(Struct, frozen=True):
    """What hosted bots run in, as a runner found it."""

    python: str
    packages: dict[str, str]
    """Each package's version, by its name."""


class Submissions:
    """An account's submissions become versions in the order of their receipt, whenever their checks end."""

    def __init__(self, context: LeagueContext, players: Players, stored: Iterable[Submission]) -> None:
        self.environment: BotEnvironment | None = None
        """Set when a runner reports it."""
        self.is_held: Callable[[Submission], bool] = lambda _submission: False
        """Whether a tournament keeps it from becoming a version for now."""
        self._context = context
        self._players = players
        self._listeners: list[Callable[[Account], None]] = []
        self._histories: dict[Account, list[Submission]] = {}
        self._open: dict[tuple[Account, int], Submission] = {}
        self._versions: dict[tuple[Account, int | None], Submission] = {}
        for submission in stored:
            self._keep(submission)

    def listen(self, listener: Callable[[Account], None]) -> None:
        """It is called at once when the account has a new submission, an outcome or another version."""
        self._listeners.append(listener)

    def waiting(self) -> list[Submission]:
        """Those that wait for a check or are in one, the oldest first."""
        waiting = (each for each in self._open.values() if each.state is SubmissionState.CHECKING)
        return sorted(waiting, key=lambda each: each.received_at)

    def history(self, account: Account) -> Sequence[Submission]:
        return self._histories.get(account, ())

    def current(self, account: Account) -> Submission | None:
        """What the account's bot plays now. None if it is not hosted."""
        if account not in self._histories or not self._context.league.bots.takes_submissions:
            return None
        return self.behind(self._players.player(account, Kind.BOT).entrant)

    def hosted(self) -> list[Submission]:
        """The current submission of every hosted bot."""
        return [each for each in map(self.current, self._histories) if each]

    def behind(self, entrant: Entrant) -> Submission | None:
        """The submission that became that version."""
        return self._versions.get((entrant.account, entrant.version)) if entrant.kind is Kind.BOT else None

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

    def record_check(self, submission: Submission, *, passed: bool, output: str) -> None:
        """Only the first outcome counts. A runner's own failure is none: check it again instead."""
        known = self._open.get((submission.account, submission.number))
        if known is None or known.state is not SubmissionState.CHECKING:
            return
        state = SubmissionState.PASSED if passed else SubmissionState.REJECTED
        self._save(known._replace(state=state), output)
        league, account = self._context.league.name, known.account
        log.info("submission checked", league=league, bot=account.name, number=known.number, passed=passed)
        self._promote(account)
        self.tell_listeners(account)

    def release_held(self) -> None:
        """Make versions of those that a tournament no longer holds."""
        for account in {each.account for each in self._open.values() if each.state is SubmissionState.PASSED}:
            if self._promote(account):
                self.tell_listeners(account)

    def tell_listeners(self, account: Account) -> None:
        for listener in self._listeners:
            call_safely(listener, account)

    async def archive_size(self, sha256: str) -> int | None:
        """None unless that code was submitted in this league."""
        if not any(each.sha256 == sha256 for history in self._histories.values() for each in history):
            return None
        return await trio.to_thread.run_sync(archive_size, self._context.engine, sha256)

    async def read_archive(self, sha256: str) -> AsyncIterator[bytes]:
        """The zip, a megabyte at a time. Ask `archive_size` first whether it is this league's."""
        for number in count():
            if not (piece := await trio.to_thread.run_sync(read_piece, self._context.engine, sha256, number)):
                return
            yield piece

    def store_report(self, number: int, side: Side, report: SeatReport) -> None:
        """A later report of the same seat replaces this one."""
        league, now = self._context.league.name, self._context.timekeeper.now()
        self._context.journal.batch().add_work(
            lambda each: save_report(each, league, number, side, now, report)
        )

    def _promote(self, account: Account) -> bool:
        player = self._players.player(account, Kind.BOT)
        before = player.version
        for submission in [each for each in self.history(account) if each.is_open]:
            if submission.state is SubmissionState.CHECKING or self.is_held(submission):
                break
            player.version += 1
            self._save(submission._replace(state=SubmissionState.ACCEPTED, version=player.version))
            # Dated by its receipt, so that a slow check cannot make it late for a deadline.
            self._players.save(player, version_at=submission.received_at)
        return player.version != before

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
