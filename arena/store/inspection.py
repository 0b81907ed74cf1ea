"""Blocking queries for the bare rows of a league's games, which verification checks."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Engine, select

from arena.model import Entrant, Origin, Reason
from arena.ratings import State
from arena.store.leagues import last_number
from arena.store.rows import entrant_in, fetch
from arena.store.schema.tables import ACCOUNTS, GAMES, SEATS, SKIPPED, TOURNAMENT_GAMES
from arena.store.tournaments import KEY_COLUMNS, key_in
from arena.tournaments import GameKey

_GAMES_AT_ONCE = 1000


class GameSummary(NamedTuple):
    number: int
    source: str
    ended_at: float | None
    reason: str | None
    scores: list[float | None]
    """The seats' scores, by position."""
    has_points: bool


class Mark(NamedTuple):
    """The games that had ended at some moment: those up to a number, less the running ones."""

    last_number: int
    running: list[int]


class TournamentGame(NamedTuple):
    number: int
    tournament: str | None
    key: GameKey | None
    """None, like `tournament`, if no tournament claims the game."""
    is_marked: bool
    """Whether its origin is a tournament."""
    is_voided: bool
    seats: list[Entrant]
    no_shows: set[int]
    """The sides that were out from the start."""


def tournament_games(engine: Engine, league: str) -> list[TournamentGame]:
    """The games that a tournament claims, or whose origin says that one should."""
    claims = TOURNAMENT_GAMES.c
    query = select(*GAMES.c["number", "origin", "state"], claims.tournament, *claims[KEY_COLUMNS])
    query = query.add_columns(*SEATS.c["account_id", "kind", "version", "out", "reason"], ACCOUNTS.c.name)
    query = query.select_from(GAMES.outerjoin(TOURNAMENT_GAMES).join(SEATS).join(ACCOUNTS))
    query = query.where((GAMES.c.origin == Origin.TOURNAMENT) | claims.tournament.is_not(None))
    rows = fetch(engine, query.where(GAMES.c.league == league).order_by(GAMES.c.number, SEATS.c.position))
    games = []
    for (number, origin, state, tournament, *parts), of_game in groupby(rows, lambda row: row[:-6]):
        key = None if tournament is None else key_in(*parts)
        is_marked, is_voided = origin == Origin.TOURNAMENT, state != State.CONFIRMED
        seats = list(of_game)
        no_shows = {side for side, seat in enumerate(seats) if seat.out and seat.reason == Reason.NO_SHOW}
        lineup = list(map(entrant_in, seats))
        games.append(TournamentGame(number, tournament, key, is_marked, is_voided, lineup, no_shows))
    return games


def summaries(engine: Engine, league: str) -> Iterator[GameSummary]:
    """A league's games in order, with no transaction left open between them."""
    query = select(
        *GAMES.c["number", "source", "ended_at", "reason"], *SEATS.c["position", "score", "points"]
    )
    query = query.select_from(GAMES.outerjoin(SEATS)).where(GAMES.c.league == league)
    for first in range(1, mark(engine, league).last_number + 1, _GAMES_AT_ONCE):
        page = query.where(GAMES.c.number.between(first, first + _GAMES_AT_ONCE - 1))
        rows = fetch(engine, page.order_by(GAMES.c.number, SEATS.c.position))
        for (number, source, ended_at, reason), of_game in groupby(rows, lambda row: row[:4]):
            seats = [seat for seat in of_game if seat.position is not None]
            has_points = all(seat.points is not None for seat in seats)
            yield GameSummary(number, source, ended_at, reason, [seat.score for seat in seats], has_points)


def mark(engine: Engine, league: str) -> Mark:
    with engine.connect() as connection:
        last = last_number(connection, league)
        running = select(GAMES.c.number).filter_by(league=league, ended_at=None)
        return Mark(last, list(connection.scalars(running.where(GAMES.c.number <= last))))


def skipped_numbers(engine: Engine, league: str) -> list[range]:
    """The game numbers that never had a result, in order."""
    query = select(*SKIPPED.c["first", "last"]).filter_by(league=league).order_by("first")
    return [range(first, last + 1) for first, last in fetch(engine, query)]
