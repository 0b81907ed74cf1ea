"""Keeps the ratings fitted and the leaderboard published."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import structlog
import trio

from arena.league import League
from arena.model import Entrant, Kind
from arena.ratings.ranked import Ratings, rate
from arena.service.ledger import Ledger
from arena.service.players import Player, Roster
from arena.service.status import Status, as_datetime, describe, why_waiting
from arena.service.timekeeper import Flag, Timekeeper

log = structlog.get_logger()

# A burst of results shares one refit and one update.
_REFIT_REST_SECONDS = 0.2
_PUBLISH_REST_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Row:
    rank: int
    name: str
    kind: Kind
    version: int | None
    rating: float
    elo: float
    bound: float
    games: int
    online: bool
    group: int


@dataclass(frozen=True, slots=True)
class Standings:
    rows: tuple[Row, ...]
    games: int
    online: int
    unlisted: int
    """Entrants who have played, but too little to be listed."""
    advantage: float
    drawelo: float
    fitted: bool
    anchors: tuple[Entrant, ...]

    @property
    def comparable(self) -> bool:
        return len({row.group for row in self.rows}) <= 1

    @property
    def span(self) -> tuple[float, float]:
        """From the lowest end of any interval to the highest."""
        return min(row.elo - row.bound for row in self.rows), max(row.elo + row.bound for row in self.rows)


class Board:
    def __init__(self, league: League, roster: Roster, ledger: Ledger, timekeeper: Timekeeper) -> None:
        self.is_stale = Flag()
        self.spectators: set[Callable[[], None]] = set()
        """Called when the standings have changed."""
        self.players: dict[Callable[[Status], None], Player] = {}
        """Each is called with its player's status whenever that may have changed."""
        self._league = league
        self._roster = roster
        self._ledger = ledger
        self._timekeeper = timekeeper
        self._ratings: Ratings
        self._ranks: dict[Entrant, int] = {}
        self.standings: Standings

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        await self._refit()
        self.standings = self._draw_up()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_fitted)
            nursery.start_soon(self._keep_published)
            task_status.started()

    def status(self, player: Player) -> Status:
        return self._status(player, self._opponents())

    async def _keep_fitted(self) -> None:
        while True:
            await self._ledger.has_news.wait()
            try:
                await self._refit()
            except Exception:
                # Ratings are only a cache: games go on, and the next result tries again.
                log.exception("the ratings could not be fitted", league=self._league.name)
            self.is_stale.set()
            await trio.sleep(_REFIT_REST_SECONDS)

    async def _refit(self) -> None:
        results, league = dict(self._ledger.results), self._league
        self._ratings = await trio.to_thread.run_sync(
            rate, results, league.rating, league.game, abandon_on_cancel=True
        )

    async def _keep_published(self) -> None:
        while True:
            await self.is_stale.wait()
            began = time.thread_time()
            if (standings := self._draw_up()) != self.standings:
                self.standings = standings
                for spectator in list(self.spectators):
                    spectator()
            opponents = self._opponents()
            for tell, player in list(self.players.items()):
                tell(self._status(player, opponents))
            # However many are connected, games keep most of the loop.
            await trio.sleep(max(_PUBLISH_REST_SECONDS, 9 * (time.thread_time() - began)))

    def _draw_up(self) -> Standings:
        ratings = self._ratings
        current = [
            (rating, player)
            for entrant, rating in ratings.by_entrant.items()
            if (player := self._roster.behind(entrant)).version == entrant.version
        ]
        listed = [
            (rating, player)
            for rating, player in current
            if rating.games >= self._league.rating.games_to_list
        ]
        self._ranks = {rating.entrant: rank for rank, (rating, _) in enumerate(listed, 1)}
        rows = tuple(
            Row(
                rank=self._ranks[rating.entrant],
                name=player.account.name,
                kind=player.kind,
                version=player.version if player.kind is Kind.BOT else None,
                rating=rating.rating,
                elo=rating.elo,
                bound=rating.bound,
                games=rating.games,
                online=player.is_online,
                group=rating.group,
            )
            for rating, player in listed
        )
        return Standings(
            rows=rows,
            games=ratings.games,
            online=sum(player.is_online for player in self._roster),
            unlisted=len(current) - len(listed),
            advantage=ratings.advantage,
            drawelo=ratings.drawelo,
            fitted=ratings.fitted,
            anchors=ratings.anchors,
        )

    def _opponents(self) -> list[Entrant]:
        now = self._timekeeper.now()
        return [
            player.entrant
            for player in self._roster
            if player.is_ranked and not player.conduct.is_paused(now)
        ]

    def _status(self, player: Player, opponents: list[Entrant]) -> Status:
        schedule = self._league.schedule
        cause, seconds = why_waiting(player, opponents, self._ledger.pairs, schedule, self._timekeeper.now())
        until = as_datetime(seconds)
        rating = self._ratings.by_entrant.get(player.entrant)
        games = rating.games if rating else 0
        return Status(
            waiting=cause,
            message=describe(cause, until, schedule),
            until=until,
            version=player.version,
            games=games,
            games_to_list=max(0, self._league.rating.games_to_list - games),
            rating=rating.rating if rating else None,
            elo=rating.elo if rating else None,
            bound=rating.bound if rating else None,
            rank=self._ranks.get(player.entrant),
        )
