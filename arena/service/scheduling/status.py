"""Tells each player its rating, and why it is not playing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial

from msgspec import Struct

from arena.hosting.settings import BotPlace
from arena.leagues.league import BROKEN_PROGRAM
from arena.matchmaking import PairHistory
from arena.matchmaking.pairing import Matchmaker
from arena.model import Entrant, Kind
from arena.model.times import Time, as_datetime, to_the_second
from arena.ratings import Row
from arena.service.context import LeagueContext
from arena.service.listeners import tell_each
from arena.service.play.notices import PAUSE
from arena.service.play.players import Player, Players
from arena.service.scheduling.seating import Seating
from arena.service.standings.publisher import StandingsPublisher


class Cause(StrEnum):
    NOT_OPEN = "not_open"
    ARCHIVED = "archived"
    LEAGUE_PAUSED = "league_paused"
    OFFLINE = "offline"
    NO_SUBMISSION = "no_submission"
    NOT_RANKED = "not_ranked"
    PAUSED = "paused"
    SLOTS_FULL = "slots_full"
    ONE_GAME_AT_A_TIME = "one_game_at_a_time"
    NOBODY_ELSE = "nobody_else"
    TOO_FEW = "too_few"
    OPPONENTS_BUSY = "opponents_busy"
    RUNNERS_BUSY = "runners_busy"
    NEXT_GAME_DUE = "next_game_due"
    LEAGUE_FULL = "league_full"
    GAME_BROKEN = "game_broken"


_MESSAGES = {
    Cause.NOT_OPEN: "This league opens at {until}. No game starts before then.",
    Cause.ARCHIVED: "This league is archived, so no more games start.",
    Cause.LEAGUE_PAUSED: PAUSE,
    Cause.GAME_BROKEN: BROKEN_PROGRAM,
    Cause.LEAGUE_FULL: "This league is playing as many games at once as it can, so waiting for one to end.",
    Cause.OFFLINE: "Not connected.",
    Cause.NO_SUBMISSION: "This league runs its bots itself, and no submission of this one has been accepted.",
    Cause.NOT_RANKED: "Not in ranked mode, so only challenges and tournaments are played.",
    Cause.PAUSED: "Paused until {until}, after {faults} crashes, no-shows or games without a move in a row.",
    Cause.SLOTS_FULL: "All slots are in use.",
    Cause.ONE_GAME_AT_A_TIME: "This account keeps losing on time, so it gets one game at a time.",
    Cause.NOBODY_ELSE: "Nobody else is here in ranked mode.",
    Cause.TOO_FEW: "A game here takes {sides} players, so ranked mode needs {missing} more.",
    Cause.OPPONENTS_BUSY: "Waiting for an opponent to have a free slot.",
    Cause.RUNNERS_BUSY: "Hosted, and playing whenever its turn for a runner comes.",
    Cause.NEXT_GAME_DUE: "Everyone here has been played {rush} times. The next game is due at {until}.",
}
_MORE_THAN_TWO = {
    Cause.PAUSED: "Paused until {until}, after repeated crashes, no-shows or games without a move.",
    Cause.OPPONENTS_BUSY: "Waiting for {sides} players to have a free slot at once.",
}
_SOLO = {
    Cause.OPPONENTS_BUSY: "The next game is about to start.",
    Cause.NEXT_GAME_DUE: "The first {rush} games have been played. The next is due at {until}.",
}


class PlayerStatus(Struct, frozen=True, tag="status", omit_defaults=True):
    waiting: Cause
    message: str
    until: Time | None
    version: int
    games: int
    games_to_list: int
    rating: float | None
    elo: float | None
    bound: float | None
    rank: int | None
    mean: float | None = None
    """In place of `elo`, where points are rated."""
    decimals: int = 0
    """How many to show of the rating, the mean and the bound."""


@dataclass(eq=False)
class PlayerStatuses:
    """Works out each player's status, and tells those who listen."""

    _context: LeagueContext
    _players: Players
    _pairs: PairHistory
    _publisher: StandingsPublisher
    _seating: Seating
    listeners: dict[Callable[[PlayerStatus], None], Player] = field(default_factory=dict)
    """Each is called with its player's status whenever that may have changed."""

    def of(self, player: Player) -> PlayerStatus:
        return self._status(player, self._opponents())

    async def tell_listeners(self) -> None:
        await tell_each(self.listeners, partial(self._status, opponents=self._opponents()))

    def _opponents(self) -> list[Entrant]:
        now = self._context.timekeeper.now()
        return [each.entrant for each in self._players if each.is_ranked and not each.conduct.is_paused(now)]

    def _status(self, player: Player, opponents: list[Entrant]) -> PlayerStatus:
        schedule, (cause, seconds) = self._context.league.schedule, self._why_waiting(player, opponents)
        until = as_datetime(seconds)
        time = None if seconds is None else to_the_second(seconds)
        sides = self._context.league.sides
        message = {1: _SOLO, 2: _MESSAGES}.get(sides, _MORE_THAN_TWO).get(cause, _MESSAGES[cause])
        missing = self._missing(player, opponents) if cause is Cause.TOO_FEW else 0
        message = message.format(
            until=time,
            faults=schedule.faults_to_pause,
            rush=schedule.rush_games,
            sides=sides,
            missing=missing,
        )
        row = self._publisher.rows.get((player.account, player.kind))
        rates_versions = self._context.league.rule_set.rates_versions
        if row is None or (rates_versions and row.entrant.version != player.version):
            row = Row(player.entrant, player.account.name, None, 0)
        to_list = max(0, self._publisher.standings.tables[0].games_to_list - row.games)
        figures = row.rating, row.elo, row.bound, row.rank, row.mean, row.decimals
        return PlayerStatus(cause, message, until, player.version, row.games, to_list, *figures)

    def _missing(self, player: Player, opponents: list[Entrant]) -> int:
        """How many more must come for the player to have a lineup."""
        sides = self._context.league.sides
        return sides - len(self._pairs.ties.fill([player.entrant], opponents, sides))

    def _why_waiting(self, player: Player, opponents: list[Entrant]) -> tuple[Cause, float | None]:
        now = self._context.timekeeper.now()
        if (league := self._context.league).why_closed(now):
            return (Cause.ARCHIVED, None) if league.is_archived else (Cause.NOT_OPEN, league.opens_at)
        if self._context.is_paused:
            return Cause.LEAGUE_PAUSED, None
        if self._context.why_closed:
            return Cause.GAME_BROKEN, None
        if player.client is None:
            must_submit = league.bots is BotPlace.HOSTED and player.kind is Kind.BOT and not player.hosted
            return Cause.NO_SUBMISSION if must_submit else Cause.OFFLINE, None
        if not player.is_ranked:
            return Cause.NOT_RANKED, None
        if player.conduct.is_paused(now):
            return Cause.PAUSED, player.conduct.paused_until
        if not player.free_ranked_slots:
            return Cause.SLOTS_FULL, None
        if self._players.limited_by(player.account):
            return Cause.ONE_GAME_AT_A_TIME, None
        if league.sides > 2 and self._missing(player, opponents):
            return Cause.TOO_FEW, None
        due = Matchmaker(self._pairs, league.schedule, now, sides=league.sides).next_due(
            player.entrant, opponents
        )
        if due is None:
            return Cause.NOBODY_ELSE, None
        if due > now:
            return Cause.NEXT_GAME_DUE, due
        if self._seating.free_games <= 0:
            return Cause.LEAGUE_FULL, None
        return Cause.RUNNERS_BUSY if player.hosted else Cause.OPPONENTS_BUSY, None
