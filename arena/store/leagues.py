"""A league's stored games, bots and clocks. These block, so call them in a thread."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import IntegrityError

from arena.leagues.league import League
from arena.matchmaking import Conduct
from arena.model import Ending, Json, Origin, ScheduledGame, Side, places_by
from arena.ratings import Source
from arena.referee import Event, Referee, Terms, Verb
from arena.store.batch import BotRecord
from arena.store.packing import unpack
from arena.store.rows import AnyRow, account_in, entrant_in, replace_row
from arena.store.schema.tables import ACCOUNTS, BOTS, CLOCKS, EVENTS, GAMES, LEAGUES, LOGS, SEATS
from arena.store.submissions import Submission, read_submissions


@dataclass(frozen=True, slots=True)
class StoredGame:
    scheduled: ScheduledGame
    game: str
    terms: Json
    events: list[Event]
    ending: Ending | None
    has_places: bool
    """False for a game that an earlier release stored. Its ending's points are its scores."""

    @property
    def has_digest(self) -> bool:
        """False for a game that an earlier release stored."""
        return bool(self.events) and self.events[-1].digest is not None

    def new_referee(self) -> Referee:
        return Referee(*Terms.from_json(self.game, self.terms))


class ClockReading(NamedTuple):
    """The time that a side has used on its current action, which its log does not hold yet."""

    game: int
    events: int
    """The length of the game's log when it was read."""
    seconds_used: float
    side: int | None = None
    """None for whichever side was to act, in a reading of an earlier release."""


@dataclass(frozen=True, slots=True)
class StoredLeague:
    bots: list[BotRecord]
    running: list[StoredGame]
    last_number: int
    clocks: list[ClockReading]
    submissions: list[Submission]


def save_leagues(engine: Engine, leagues: Sequence[League]) -> None:
    """Store those of the leagues that are new, ahead of a server, so that games can be put in them."""
    for league in leagues:
        with suppress(IntegrityError), engine.begin() as connection:
            row = {"name": league.name, "game": league.game_name, "config": league.config}
            connection.execute(LEAGUES.insert(), row)


def open_league(engine: Engine, name: str) -> StoredLeague:
    """What a league needs to carry on."""
    running = select(GAMES).filter_by(league=name, ended_at=None)
    with engine.connect() as connection:
        games = [_read_game(connection, row) for row in connection.execute(running).all()]
        readings = connection.scalar(select(CLOCKS.c.readings).filter_by(league=name))
        return StoredLeague(
            read_bots(connection, name),
            sorted(games, key=lambda game: game.scheduled.number),
            last_number(connection, name),
            msgspec.convert(readings or [], list[ClockReading]),
            read_submissions(connection, name),
        )


def last_number(connection: Connection, league: str) -> int:
    return connection.scalar(select(func.max(GAMES.c.number)).filter_by(league=league)) or 0


def read_bots(connection: Connection, league: str) -> list[BotRecord]:
    bots = []
    for row in connection.execute(select(BOTS, ACCOUNTS.c.name).filter_by(league=league).join(ACCOUNTS)):
        conduct = Conduct(row.faults, row.paused_until, row.lifted_at)
        bots.append(BotRecord(account_in(row), row.version, row.ranked, row.max_games, conduct))
    return bots


def read_game(engine: Engine, league: str, number: int) -> StoredGame | None:
    query = select(GAMES).filter_by(league=league, number=number, source=Source.REFEREED)
    with engine.connect() as connection:
        row = connection.execute(query).first()
        return _read_game(connection, row) if row else None


def _read_game(connection: Connection, row: AnyRow) -> StoredGame:
    key = {"league": row.league, "match_number": row.number}
    query = select(SEATS, ACCOUNTS.c.name).filter_by(**key).join(ACCOUNTS).order_by(SEATS.c.position)
    seats = connection.execute(query).all()
    entrants, code = tuple(map(entrant_in, seats)), tuple(seat.code for seat in seats)
    packed = None if row.ended_at is None else connection.scalar(select(LOGS.c.packed).filter_by(**key))
    return StoredGame(
        ScheduledGame(row.league, row.number, Origin(row.origin), row.scheduled_at, entrants, code),
        row.game,
        row.terms,
        _read_events(connection, key) if packed is None else unpack(packed),
        None if row.reason is None else _ending(row.reason, seats),
        all(seat.place for seat in seats),
    )


def _ending(reason: str, seats: Sequence[AnyRow]) -> Ending:
    if any(seat.score is None for seat in seats):
        return Ending(reason)
    return Ending(
        reason,
        points=[seat.score if seat.points is None else seat.points for seat in seats],
        places=[seat.place for seat in seats if seat.place] or places_by([seat.score for seat in seats]),
        out={Side(seat.position): seat.reason for seat in seats if seat.out},
        is_cut_short=any(seat.place and seat.points is None for seat in seats),
    )


def _read_events(connection: Connection, key: Json) -> list[Event]:
    query = select(*EVENTS.c["verb", "position", "action", "seconds", "digest"]).filter_by(**key)
    lines = connection.execute(query.order_by(EVENTS.c.number))
    return [Event(Verb(verb), None if side is None else Side(side), *rest) for verb, side, *rest in lines]


def save_readings(connection: Connection, league: str, readings: list[ClockReading]) -> None:
    replace_row(connection, CLOCKS, league=league, readings=readings)
