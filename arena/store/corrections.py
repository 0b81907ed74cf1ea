"""Writing the results that no referee saw, and correcting any. These block, so call them in a thread."""

from collections.abc import Collection, Sequence

import msgspec
from sqlalchemy import Connection, Engine, func, literal, select

from arena.leagues.league import League
from arena.model import Account, Json, Origin
from arena.model.times import Time, as_datetime
from arena.ratings import Result, State
from arena.store.audit_log import AuditEntry
from arena.store.batch import seat_row
from arena.store.matches import MatchStatus
from arena.store.rows import add_rows, fetch, fetch_value
from arena.store.schema.tables import GAMES, IS_RATED, MATCH_RESULTS, MATCHES, RULINGS, SEATS, STANDS


class Ruling(msgspec.Struct, frozen=True):
    at: Time
    admin: str = msgspec.field(name="organiser")
    state: State
    reason: str


def add_results(connection: Connection, league: League, results: Sequence[Result]) -> None:
    games = (
        _outcome(result)
        | {"number": result.number, "source": result.source, "state": result.state}
        | {"scheduled_at": result.played_at, "ended_at": result.played_at}
        for result in results
    )
    seats = (
        seat_row(league.name, result.number, position, seat.entrant)
        | {"score": seat.score, "faction": seat.faction or None, "place": seat.place}
        | {"points": seat.points, "ended_at": result.played_at, "reason": result.details.finish}
        for result in results
        for position, seat in enumerate(result.seats)
    )
    common = {"league": league.name, "game": league.game_name, "terms": {}, "origin": str(Origin.LADDER)}
    add_rows(connection, GAMES, games, **common)
    add_rows(connection, SEATS, seats)


def amend_result(connection: Connection, league: str, old: Result, new: Result) -> None:
    """Store a result's new state and outcome. Its time and players stay."""
    changes = {"state": new.state} | (_outcome(new) if new.details != old.details else {})
    connection.execute(GAMES.update().filter_by(league=league, number=new.number).values(changes))
    if "reason" in changes:
        seats = SEATS.update().filter_by(league=league, match_number=new.number)
        connection.execute(seats.values(reason=changes["reason"]))
    for position, seat in enumerate(new.seats if new.seats != old.seats else ()):
        place = SEATS.update().filter_by(league=league, match_number=new.number, position=position)
        connection.execute(place.values(score=seat.score, faction=seat.faction or None))


def void_results(connection: Connection, league: str, numbers: Sequence[int]) -> None:
    chosen = (GAMES.c.league == league) & GAMES.c.number.in_(numbers)
    connection.execute(GAMES.update().where(chosen).values(state=State.VOIDED))


def _outcome(result: Result) -> Json:
    return {"reason": result.details.finish, "details": msgspec.to_builtins(result.details)}


def add_rulings(connection: Connection, results: Sequence[Result], entry: AuditEntry) -> None:
    """Store a ruling on each result, with the state that it left the result in."""
    rows = ({"match_number": result.number, "state": result.state} for result in results)
    add_rows(connection, RULINGS, rows, league=entry.league, **_ruled_by(entry))


def _ruled_by(entry: AuditEntry) -> Json:
    return {"at": entry.at.timestamp(), "organiser": entry.admin, "reason": entry.reason}


def rulings_on(engine: Engine, league: str, number: int) -> list[Ruling]:
    query = select(RULINGS).filter_by(league=league, match_number=number).order_by(RULINGS.c.id)
    rows = fetch(engine, query)
    return [Ruling(as_datetime(row.at), row.organiser, State(row.state), row.reason) for row in rows]


def count_in_state(engine: Engine, league: str, state: State) -> int:
    query = select(func.count()).select_from(GAMES).filter_by(league=league, state=state)
    return fetch_value(engine, query) or 0


def numbers_in_state(engine: Engine, league: str, state: State, limit: int) -> list[int]:
    """The numbers of the results in that state, the highest first."""
    query = select(GAMES.c.number).filter_by(league=league, state=state)
    return [row.number for row in fetch(engine, query.order_by(GAMES.c.number.desc()).limit(limit))]


def games_of(engine: Engine, league: str, account: Account) -> dict[int, bool]:
    """The account's rated games that count or yet may, by number, and whether each has its result."""
    query = select(GAMES.c.number, SEATS.c.score).select_from(SEATS.join(GAMES))
    query = query.where(SEATS.c.league == league, SEATS.c.account_id == account.id, IS_RATED, STANDS)
    rows = fetch(engine, query.where(SEATS.c.score.is_not(None) | GAMES.c.ended_at.is_(None)))
    return {number: score is not None for number, score in rows}


def void_in_bulk(
    connection: Connection,
    league: str,
    account: Account,
    last: int,
    spared: Collection[int],
    entry: AuditEntry,
) -> None:
    """Void the account's results up to `last`, each with a ruling, and the matches that are left with none.

    Play waits for this transaction, so it is three statements however many results there are.
    """
    theirs = select(SEATS.c.match_number).filter_by(league=league, account_id=account.id)
    theirs = theirs.where(SEATS.c.score.is_not(None), SEATS.c.match_number <= last)
    theirs = theirs.where(SEATS.c.match_number.not_in(spared))
    chosen = (GAMES.c.league == league) & GAMES.c.number.in_(theirs) & IS_RATED & STANDS
    ruling = _ruled_by(entry) | {"state": str(State.VOIDED)}
    rulings = select(GAMES.c.league, GAMES.c.number, *map(literal, ruling.values())).where(chosen)
    connection.execute(RULINGS.insert().from_select(["league", "match_number", *ruling], rulings))
    connection.execute(GAMES.update().where(chosen).values(state=State.VOIDED))

    links = select(MATCH_RESULTS.c.meeting).filter_by(league=league)
    standing = links.where(MATCH_RESULTS.c.meeting == MATCHES.c.id).join(GAMES).where(STANDS)
    emptied = MATCHES.update().where(
        MATCHES.c.league == league,
        MATCHES.c.id.in_(links.where(MATCH_RESULTS.c.match_number.in_(theirs))),
        MATCHES.c.status.not_in([MatchStatus.VOIDED, MatchStatus.WITHDRAWN]),
        ~standing.exists(),
    )
    connection.execute(emptied.values(status=MatchStatus.VOIDED, changed_at=ruling["at"]))
