"""Runs the hosted sides of games, and counts what each account uses of the runners."""

import math
from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from arena.hosting.settings import Hosting
from arena.matchmaking.capacity import Place
from arena.matchmaking.core_shares import CoreShares
from arena.model import Account, Reason, Refusal, Side
from arena.service.context import LeagueContext
from arena.service.hosting.runner import Job, JobGroup
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import Submissions
from arena.service.play.live_game import LiveGame
from arena.store.seat_reports import SeatReport, save_report

_IDLE_SECONDS = 60
"""How long a hosted bot keeps its cores for one action of a person or a remote bot, while others wait."""


class HostedGames:
    """The running games that have a hosted side."""

    def __init__(self, context: LeagueContext, pool: RunnerPool, submissions: Submissions) -> None:
        self.shares = CoreShares()
        self._submissions = submissions
        self._context = context
        self._pool = pool
        self._games: dict[LiveGame, HostedGame] = {}

    def within_share(self, accounts: Collection[Account]) -> set[Account]:
        return self.shares.within_share(accounts, self._pool.slots)

    def waiting_to_resume(self) -> list[tuple[LiveGame, Side]]:
        """The hosted sides that have the turn in a paused game."""
        paused = (each for each in self._games.values() if each.is_paused)
        return [(each.game, side) for each in paused for side in each.sides if side in each.awaited]

    def add(
        self, game: LiveGame, places: Sequence[Place], hosting: Hosting, sender: Side | None
    ) -> "HostedGame":
        """Start each hosted side's process. It has that place until the game is over for it."""
        hosted = self._games[game] = HostedGame(self._context, game, sender)
        hosted.hosting, hosted.places = hosting, dict(zip(hosted.sides, places, strict=True))
        for side, place in hosted.places.items():
            submission = self._submissions.behind(game.entrant(side))
            SeatJob(self._context, self._pool, hosted, side, place, submission.pins if submission else "")
        for side in hosted.payers:
            self.shares.held[game.entrant(side).account] += len(places)
        return hosted

    def release(self, game: LiveGame, side: Side) -> None:
        """Settle the account of a side that is out."""
        if (hosted := self._games.get(game)) and hosted.payers.get(side) == [side]:
            self._settle(hosted, side)

    def remove(self, game: LiveGame) -> None:
        if hosted := self._games.pop(game, None):
            for side in list(hosted.payers):
                self._settle(hosted, side)

    def _settle(self, hosted: "HostedGame", payer: Side) -> None:
        account, slots = hosted.game.entrant(payer).account, len(hosted.sides)
        hosted.count_time()
        seconds = sum(hosted.seconds[side] for side in hosted.payers.pop(payer))
        self.shares.held[account] -= slots
        self.shares.charge(account, seconds * slots, self._context.timekeeper.steady())


class HostedGame(JobGroup):
    """The jobs of one game."""

    def __init__(self, context: LeagueContext, game: LiveGame, sender: Side | None) -> None:
        self.game, sides = game, [side for side in game.scheduled.sides if side not in game.referee.out]
        self.sides = [side for side in sides if game.scheduled.code[side]]
        super().__init__(context, game.scheduled.origin, has_client=len(self.sides) < len(sides))
        self.places: dict[Side, Place] = {}
        self.payers = {side: [side] for side in sides} if sender is None else {sender: list(sides)}
        """Whose time each pays for. A challenge's sender pays for all, or it could use up a rival's share."""
        self.awaited: Sequence[Side] = sides
        self.seconds = [0.0] * len(game.scheduled.sides)
        """How long it has held its cores for each side, to get ready or to act."""
        self._questions: set[tuple[Side, int, int]] = set()
        """Each hosted side that is choosing, with its steps and refusals so far."""
        self._changed_at = self._counted_at = self.since
        # It comes before the watchers that tell the bots, so that a pause comes before the next turn.
        game.watchers.append(self._note_change)

    @property
    def is_due(self) -> bool:
        return not self.game.referee.ending and any(side in self.sides for side in self.awaited)

    @property
    def is_idle(self) -> bool:
        return not self.is_due and self._now() - self._changed_at >= _IDLE_SECONDS

    @property
    def thinking_since(self) -> float | None:
        return self._changed_at if self.game.referee.started and self.is_due else None

    def set_paused(self, *, is_paused: bool) -> None:
        self.count_time()
        super().set_paused(is_paused=is_paused)
        self.game.hold(self.sides if is_paused else ())

    def count_time(self) -> None:
        """Sides that share cores think in turn, so only the first of them that is awaited is counted."""
        began, self._counted_at = self._counted_at, self._now()
        places = self.places if self.game.referee.started else {}
        working = {places.get(side, side): side for side in reversed(self.awaited)}
        for side in () if self.is_paused else working.values():
            self.seconds[side] += self._counted_at - began

    def _note_change(self) -> None:
        referee = self.game.referee
        self.count_time()
        self._changed_at = self._now()
        self.awaited = [side for side in referee.sides if not referee.ready[side]] or referee.clock.running
        asked = (side for side in referee.clock.running if side in self.sides)
        before = self._questions
        self._questions = {
            (each, len(referee.steps[each]), len(referee.refusals.get(each, ()))) for each in asked
        }
        self.pause_if_asked(is_between_actions=before.isdisjoint(self._questions))
        if self.is_paused:
            self._context.needs_scheduling.set()


class SeatJob(Job):
    """The only process that a hosted side gets. If its runner loses it in play, the game has no result."""

    def __init__(
        self,
        context: LeagueContext,
        pool: RunnerPool,
        hosted: HostedGame,
        side: Side,
        place: Place,
        pins: str,
    ) -> None:
        super().__init__(hosted, pins)
        self._context, self._game, self._side = context, hosted.game, side
        game = hosted.game
        self._offence = ""
        self._used = 0.0
        """The time that it had used on the action now due, if it has been asked for that again."""
        game.take(side)
        # The runner times the loading, so that fetching and building are not counted.
        game.expect(side, math.inf)
        code = game.scheduled.code[side]
        assert code is not None
        pool.run(self, place, code, game.entrant(side).account, game.referee.timing.ready_seconds)
        self._unfollow = self.runner.link.follow(self.number, game, side)

    @property
    def description(self) -> str:
        return f"{self._game.listed_name(self._side)} in game {self._game.number}"

    def loaded(self) -> None:
        self._game.when_stored(partial(self._game.declare_ready, self._side))

    def thought(self, number: int, seconds: float, action: str | None) -> None:
        self._game.when_stored(partial(self._judge, number, seconds, action))

    def _judge(self, number: int, seconds: float, action: str | None) -> None:
        game, side = self._game, self._side
        if number != len(game.referee.steps[side]):
            return
        game.charge(side, self._used + seconds)
        try:
            if action is not None:
                game.act(side, action)
                self._used = game.referee.clock.elapsed(side, game.now())
        except Refusal as refusal:
            self._offence = f"The bot chose an action that was refused: {refusal}"
            game.resign(side, crashed=True)

    def crashed(self) -> None:
        self._game.when_stored(partial(self._game.resign, self._side, crashed=True))

    def lacked_wheels(self) -> None:
        self._game.when_stored(partial(self._game.decline, self._side))

    def done(self, report: SeatReport) -> None:
        self.crashed()
        self._unfollow()
        if self._game.referee.out.get(self._side) == Reason.ILLEGAL_ACTION:
            self._offence = "The bot chose too many actions that were refused."
        if self._offence:
            report = replace(report, traceback=self._offence)
        seat = self._context.league.name, self._game.number, self._side, self._context.timekeeper.now()
        self._context.journal.batch().add_work(lambda each: save_report(each, *seat, report))

    def lost(self) -> None:
        self._unfollow()
        self._game.when_stored(self._interrupt)

    def _interrupt(self) -> None:
        if self._side not in self._game.referee.out:
            self._game.interrupt()
