"""Keeps the running games' hosted sides on runners, through failures and slow opponents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from arena.model import SIDES, Account, Origin, Side
from arena.service.context import LeagueContext
from arena.service.hosting.fair_shares import FairShares
from arena.service.hosting.runner import Place
from arena.service.hosting.runner_deaths import VoidingDeaths
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.seat import HostedSeat, SeatParts
from arena.service.hosting.submissions import Submissions
from arena.service.play.live_game import LiveGame

_PATIENCE_SECONDS = 60
"""How long a hosted bot keeps its core for one action of a person or a remote bot, while others wait."""
_SHORT_PATIENCE_SECONDS = 5
"""The same once it has been parked, or the game has lasted `_LONG_GAME_SECONDS`."""
_LONG_GAME_SECONDS = 1800
_WITHOUT_RUNNER_SECONDS = 600


@dataclass(eq=False, slots=True)
class _Seated:
    game: LiveGame
    seats: list[HostedSeat]
    began_at: float
    changed_at: float
    stranded_at: float | None = None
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

    def wanting(self) -> list[HostedSeat]:
        """The seats to find places for now."""
        seats = [seat for seat in self.seats if seat.is_unplaced]
        if any(seat.deaths.is_suspect or seat.was_parked for seat in self.seats):
            # A suspect runs without its opponent, which could otherwise kill the runner on its turn.
            is_loading = any(seat.job and not seat.job.is_loaded for seat in self.seats)
            return [] if is_loading else [seat for seat in seats if seat.is_awaited][:1]
        return seats


class HostedGames:
    def __init__(self, context: LeagueContext, pool: RunnerPool, submissions: Submissions) -> None:
        self._now = context.timekeeper.steady
        self._pool = pool
        self._parts = SeatParts(pool, submissions, VoidingDeaths(self._now))
        self._games: dict[int, _Seated] = {}
        self.shares = FairShares(self._now)
        self.held: Counter[Account] = Counter()
        """The slots of each account's running games."""

    def __len__(self) -> int:
        return len(self._games)

    def place_in_queue(self, account: Account) -> tuple[int, float]:
        return self.held[account], self.shares.used(account)

    def unplaced(self) -> Iterator[HostedSeat]:
        for seated in self._games.values():
            yield from (
                seat for seat in seated.seats if seat.is_unplaced or (seat.job and seat.job.is_parked)
            )

    def has_awaited_parked(self) -> bool:
        return any(seat.job and seat.is_awaited for seat in self.unplaced())

    def add(self, game: LiveGame, places: Sequence[Place] = ()) -> None:
        seats = [HostedSeat(game, side, self._parts) for side in SIDES if game.scheduled.code[side]]
        seated = self._games[game.number] = _Seated(game, seats, self._now(), self._now())
        game.watchers.append(partial(self._note_change, game.number))
        self.held.update(dict.fromkeys(seated.payers, len(seats)))
        for seat, place in zip(seats, places, strict=False):
            seat.run(place)

    def remove(self, game: LiveGame) -> None:
        if (seated := self._games.pop(game.number, None)) is None:
            return
        payers, slots = seated.payers, len(seated.seats)
        self.held.subtract(dict.fromkeys(payers, slots))
        spent = seated.seconds if len(payers) > 1 else [self._now() - seated.began_at]
        for account, seconds in zip(payers, spent, strict=True):
            self.shares.charge(account, seconds * slots)

    def restore(self) -> bool:
        """Put waiting seats back on runners. Returns whether any is left that new work must not overtake."""
        is_blocked = False
        for seated in list(self._games.values()):
            for seat in seated.seats:
                seat.abandon_if_unresumable()
            self._follow_parked(seated)
            if not (seats := seated.wanting()) or self._now() < seats[0].deaths.rests_until:
                continue
            if seats[0].deaths.is_suspect and self._is_trying_suspect():
                continue
            avoid = [core for seat in seats for core in seat.failed_on]
            needs = [seat.submission.needs for seat in seats]
            if not is_blocked and (places := self._pool.find_for(needs, avoid) or self._pool.find_for(needs)):
                for seat, place in zip(seats, places, strict=True):
                    seat.run(place)
                continue
            # Two games that each kept one core could wait for each other's for ever.
            for seat in seated.seats:
                if seat.job and not seat.is_awaited:
                    seat.job.cancel()
            is_blocked |= self._pool.slots > 0 and all(map(self._pool.can_run, needs))
        return is_blocked

    def look(self, *, others_wait: bool) -> None:
        """Call it often. It parks the bots of slow opponents, and ends the games that no runner can take."""
        now = self._now()
        for seated in list(self._games.values()):
            game, seats = seated.game, seated.wanting()
            is_runnable = all(self._pool.can_run(seat.submission.needs) for seat in seats)
            if not seats or (is_runnable and self._pool.slots and not self._pool.is_failing):
                seated.stranded_at = None
            elif seated.stranded_at is None:
                seated.stranded_at = now
            elif now - seated.stranded_at > _WITHOUT_RUNNER_SECONDS:
                game.when_stored(game.abandon)
            if others_wait and len(seated.seats) == 1:
                self._park_if_kept_waiting(seated, now)

    def _park_if_kept_waiting(self, seated: _Seated, now: float) -> None:
        [seat], game = seated.seats, seated.game
        if not (seat.job and seat.job.is_loaded) or seat.is_awaited or game.referee.ending or not game.stored:
            return
        is_slow = seat.was_parked or now - seated.began_at > _LONG_GAME_SECONDS
        is_due = now - seated.changed_at > (_SHORT_PATIENCE_SECONDS if is_slow else _PATIENCE_SECONDS)
        if is_due and not any(core.parked for core in seat.job.place.cores):
            seat.job.park()

    def _follow_parked(self, seated: _Seated) -> None:
        seat = seated.seats[0]
        if not ((job := seat.job) and job.is_parked) or job.is_cancelled:
            return
        runner, cores, _ = job.place
        if seat.is_awaited:
            if not any(core.jobs for core in cores):
                job.wake()
        elif (
            any(core.is_recalled for core in cores) and not runner.is_draining and seat.submission.can_resume
        ):
            job.cancel()

    def _note_change(self, number: int) -> None:
        if seated := self._games.get(number):
            seated.note_change(self._now())

    def _is_trying_suspect(self) -> bool:
        return any(
            seat.job and seat.deaths.is_suspect for each in self._games.values() for seat in each.seats
        )
