"""Listing finished games. These block, so call them in a thread."""

from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import Engine, select

from arena.model import SIDES, Account, Ending, Entrant, Kind, Match
from arena.store.tables import AccountRow, MatchRow, SeatRow, core

_accounts, _matches, _seats = core(AccountRow), core(MatchRow), core(SeatRow)


@dataclass(frozen=True, slots=True)
class Finished:
    match: Match
    ending: Ending
    ended_at: float


@dataclass(frozen=True, slots=True)
class GameFilter:
    player: str | None = None
    kind: Kind | None = None
    version: int | None = None
    before: int | None = None


def list_games(engine: Engine, league: str, wanted: GameFilter, limit: int) -> list[Finished]:
    """The highest number first. Only those with a result: another might name an opponent too early."""
    numbers = select(_seats.c.match_number).where(_seats.c.league == league, _seats.c.score.is_not(None))
    if wanted.player is None:
        numbers = numbers.where(_seats.c.position == 0)
    else:
        account = select(_accounts.c.id).where(_accounts.c.folded_name == wanted.player.casefold())
        numbers = numbers.where(_seats.c.account_id == account.scalar_subquery())
        if wanted.kind is not None:
            numbers = numbers.where(_seats.c.kind == wanted.kind)
        if wanted.version is not None:
            numbers = numbers.where(_seats.c.version == wanted.version)
    if wanted.before is not None:
        numbers = numbers.where(_seats.c.match_number < wanted.before)
    numbers = numbers.order_by(_seats.c.match_number.desc()).limit(limit)
    columns = _matches.c["number", "ranked", "scheduled_at", "ended_at", "reason"]
    query = select(*columns, *_seats.c["account_id", "kind", "version", "score"], _accounts.c.name)
    query = query.select_from(_matches.join(_seats).join(_accounts))
    query = query.where(_matches.c.league == league, _matches.c.number.in_(numbers))
    with engine.connect() as connection:
        rows = connection.execute(query.order_by(_matches.c.number.desc(), _seats.c.position)).all()
    games = []
    for _, group in groupby(rows, lambda row: row.number):
        seats = list(group)
        game = seats[0]
        entrants = tuple(
            Entrant(Account(seat.account_id, seat.name), Kind(seat.kind), seat.version) for seat in seats
        )
        winner = next((side for side in SIDES if seats[side].score == 1), None)
        match = Match(league, game.number, game.ranked, game.scheduled_at, entrants)
        games.append(Finished(match, Ending(game.reason, winner), game.ended_at))
    return games
