"""The running games that have a hosted side: their jobs, their use of the runners, and parking."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from arena.model import SIDES, Account, Origin, Side
from arena.service.context import LeagueContext
from arena.service.hosting.fair_shares import FairShares
from arena.service.hosting.runner import Place
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.seat_job import SeatJob
from arena.service.hosting.submissions import Submissions
from arena.service.play.live_game import LiveGame

_PATIENCE_SECONDS = 60
"""How long a hosted bot keeps its core for one action of a person or a remote bot, while others wait."""
_SHORT_PATIENCE_SECONDS = 5
"""The same once it has been parked, or the game has lasted `_LONG_GAME_SECONDS`."""
_LONG_GAME_SECONDS = 1800


@dataclass(eq=False, slots=True)
class _HostedGame:
    game: LiveGame
    jobs: list[SeatJob]
    began_at: float
    changed_at: float
    awaited: Sequence[Side] = SIDES
    seconds: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """How long the game has waited for each side, to get ready or to act."""

    def note_change(self, now: float) -> None:
        for side in self.awaited:
            self.seconds[side] += now - self.changed_at
        referee, self.changed_at = self.game.referee, now
        self.awaited = [side for side in SIDES if not referee.ready[side]] or [referee.clock.side]

    @property
    def payers(self) -> list[Account]:
        """A challenge counts only against its sender, or a rival could use up a bot's share."""
        scheduled = self.game.scheduled
        sides = (
            side for side in SIDES if scheduled.origin is not Origin.CHALLENGE or not scheduled.code[side]
        )
        return [scheduled.entrants[side].account for side in sides]


class HostedGames:
    def __init__(self, context: LeagueContext, pool: RunnerPool, submissions: Submissions) -> None:
        self._now = context.timekeeper.steady
        self._pool = pool
        self._submissions = submissions
        self._games: dict[int, _HostedGame] = {}
        self.shares = FairShares(self._now)
        self.held: Counter[Account] = Counter()
        """The slots of each account's running games."""

    def __len__(self) -> int:
        return len(self._games)

    def place_in_queue(self, account: Account) -> tuple[int, float]:
        return self.held[account], self.shares.used(account)

    def waiting_to_wake(self) -> Iterator[SeatJob]:
        """The parked jobs whose turn has come."""
        return (job for each in self._games.values() for job in each.jobs if job.is_parked and job.is_awaited)

    def add(self, game: LiveGame, places: Sequence[Place]) -> None:
        """Start each hosted side's process. It has that place until the game ends."""
        sides = [side for side in SIDES if game.scheduled.code[side]]
        jobs = [
            SeatJob(game, side, place, self._pool, self._submissions)
            for side, place in zip(sides, places, strict=True)
        ]
        hosted = self._games[game.number] = _HostedGame(game, jobs, self._now(), self._now())
        game.watchers.append(partial(self._note_change, game.number))
        self.held.update(dict.fromkeys(hosted.payers, len(jobs)))

    def remove(self, game: LiveGame) -> None:
        if (hosted := self._games.pop(game.number, None)) is None:
            return
        payers, slots = hosted.payers, len(hosted.jobs)
        self.held.subtract(dict.fromkeys(payers, slots))
        spent = hosted.seconds if len(payers) > 1 else [self._now() - hosted.began_at]
        for account, seconds in zip(payers, spent, strict=True):
            self.shares.charge(account, seconds * slots)

    def wake_parked(self) -> None:
        for job in self.waiting_to_wake():
            if not any(core.jobs for core in job.place.cores):
                job.wake()

    def park_those_kept_waiting(self) -> None:
        """Free the cores of bots whose opponent, a person or a remote bot, is slow."""
        now = self._now()
        for hosted in self._games.values():
            job, game = hosted.jobs[0], hosted.game
            if len(hosted.jobs) > 1 or job.is_awaited or game.referee.ending or not game.stored:
                continue
            is_slow = job.was_parked or now - hosted.began_at > _LONG_GAME_SECONDS
            is_due = now - hosted.changed_at > (_SHORT_PATIENCE_SECONDS if is_slow else _PATIENCE_SECONDS)
            if is_due and not any(core.parked for core in job.place.cores):
                job.park()

    def _note_change(self, number: int) -> None:
        if hosted := self._games.get(number):
            hosted.note_change(self._now())
