"""Reading a league and its games back. These block, so call them in a thread."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Engine, func, select
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col

from arena.leagues.league import League
from arena.matchmaking import Conduct
from arena.model import SIDES, Account, Ending, Entrant, Json, Kind, Origin, ScheduledGame, SetupError, Side
from arena.ratings import Source
from arena.referee import Event, Referee, Terms, Verb
from arena.store.batch import BotRecord
from arena.store.clocks import ClockReading, read_readings
from arena.store.packing import unpack
from arena.store.schema.accounts import AccountRow
from arena.store.schema.games import GameRow, LogRow, SeatRow
from arena.store.schema.leagues import BotRow, LeagueRow
from arena.store.schema.tables import EVENTS
from arena.store.submissions import Submission, read_submissions

_SIDE_AT = {None: None, 0: Side.FIRST, 1: Side.SECOND}


@dataclass(frozen=True, slots=True)
class StoredGame:
    scheduled: ScheduledGame
    game: str
    terms: Json
    events: list[Event]
    ending: Ending | None

    @property
    def has_digest(self) -> bool:
        """False for a game that an earlier release stored."""
        return bool(self.events) and self.events[-1].digest is not None

    def new_referee(self) -> Referee:
        return Referee(*Terms.from_json(self.game, self.terms))


@dataclass(frozen=True, slots=True)
class StoredLeague:
    bots: list[BotRecord]
    running: list[StoredGame]
    last_number: int
    clocks: list[ClockReading]
    submissions: list[Submission]


def save_leagues(engine: Engine, leagues: Sequence[League]) -> None:
    """Store leagues ahead of a server, so that games can be put in them."""
    for league in leagues:
        # Another node may be making it at this moment.
        with Session(engine) as session, suppress(IntegrityError):
            known = session.get(LeagueRow, league.name) or LeagueRow(
                name=league.name, game=league.game_name, config={}
            )
            check_same_game(league, known.game)
            known.config = league.config
            session.add(known)
            session.commit()


def check_same_game(league: League, stored_game: str) -> None:
    if stored_game != league.game_name:
        raise SetupError(
            f"The league {league.name} holds games of {stored_game},"
            f" so it cannot play {league.game_name}. Use a new name."
        )


def open_league(engine: Engine, name: str) -> StoredLeague:
    """What a league needs to carry on."""
    with Session(engine) as session:
        names = session.execute(select(col(AccountRow.id), col(AccountRow.name)))
        accounts = {number: Account(number, name) for number, name in names if number is not None}
        bots = [
            BotRecord(
                accounts[bot.account_id],
                bot.version,
                bot.ranked,
                bot.max_games,
                Conduct(bot.faults, bot.paused_until, bot.lifted_at),
            )
            for bot in session.scalars(select(BotRow).filter_by(league=name))
        ]
        running = session.scalars(select(GameRow).filter_by(league=name, ended_at=None)).all()
        last_number = session.scalar(select(func.max(GameRow.number)).where(col(GameRow.league) == name))
        return StoredLeague(
            bots,
            [_read_game(session, row) for row in sorted(running, key=lambda row: row.number)],
            last_number or 0,
            read_readings(session.connection(), name),
            read_submissions(session.connection(), name),
        )


def read_game(engine: Engine, league: str, number: int) -> StoredGame | None:
    with Session(engine) as session:
        row = session.get(GameRow, (league, number))
        return None if row is None or row.source != Source.REFEREED else _read_game(session, row)


def _read_game(session: Session, row: GameRow) -> StoredGame:
    seats = session.execute(
        select(SeatRow, col(AccountRow.name))
        .filter_by(league=row.league, match_number=row.number)
        .join(AccountRow)
        .order_by(col(SeatRow.position))
    ).all()
    entrants = tuple(
        Entrant(Account(seat.account_id, name), Kind(seat.kind), seat.version) for seat, name in seats
    )
    code = tuple(seat.code for seat, _ in seats)
    winner = next((SIDES[seat.position] for seat, _ in seats if seat.score == 1), None)
    return StoredGame(
        ScheduledGame(row.league, row.number, Origin(row.origin), row.scheduled_at, entrants, code),
        row.game,
        row.terms,
        _read_events(session, row),
        None if row.reason is None else Ending(row.reason, winner),
    )


def _read_events(session: Session, row: GameRow) -> list[Event]:
    if row.ended_at is not None and (log := session.get(LogRow, (row.league, row.number))):
        return unpack(log.packed)
    lines = session.execute(
        select(EVENTS).filter_by(league=row.league, match_number=row.number).order_by(EVENTS.c.number)
    )
    return [
        Event(Verb(line.verb), _SIDE_AT[line.position], line.action, line.seconds, line.digest)
        for line in lines
    ]
