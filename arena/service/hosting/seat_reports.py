"""Shows the reports of hosted seats to those who may read them, and deletes the old ones."""

from dataclasses import dataclass
from functools import partial

import trio
from msgspec import Struct

from arena.model import Account, Refusal
from arena.service.context import LeagueContext
from arena.service.hosting.code_access import CodeAccess
from arena.service.hosting.submissions import Submissions
from arena.service.play.live_games import LiveGames
from arena.store.seat_reports import SeatReport as SeatReport
from arena.store.seat_reports import drop_reports, read_report

_DAY_SECONDS = 24 * 3600
_SWEEP_SECONDS = 3600


class HostedSeat(Struct):
    side: str
    name: str
    code: str
    report: SeatReport | None
    """None if it has been deleted, or has yet to come."""


@dataclass(eq=False)
class SeatReports:
    _context: LeagueContext
    _games: LiveGames
    _submissions: Submissions
    _access: CodeAccess

    async def readable(self, viewer: Account, number: int) -> list[HostedSeat]:
        """Nothing is shown while a game runs, or an author could follow what the bot knows."""
        game = await self._games.find(number)
        if game is None or number in self._games.running:
            raise Refusal("not_found", "No finished game has that number.")
        seats = []
        for side in game.scheduled.sides:
            owner, code = game.entrant(side).account, game.scheduled.code[side]
            if code and await self._access.may_read(viewer, owner):
                await self._context.journal.flushed()
                report = await self._context.read(read_report, number, side, self._kept_since())
                seats.append(HostedSeat(game.referee.game.side_names[side], owner.name, code, report))
        return seats

    async def keep_swept(self) -> None:
        while True:
            if self._submissions.is_used:
                sweep = partial(drop_reports, league=self._context.league.name, until=self._kept_since())
                self._context.journal.batch().add_work(sweep)
            await trio.sleep(_SWEEP_SECONDS)

    def _kept_since(self) -> float:
        return self._context.timekeeper.now() - self._context.league.hosting.output_days * _DAY_SECONDS
