"""Finding and voiding all of one account's results. These block, so call them in a thread."""

from collections.abc import Collection

from sqlalchemy import Connection, Engine, literal, select

from arena.model import Account
from arena.ratings import State
from arena.store.audit_log import AuditEntry
from arena.store.matches import MatchStatus
from arena.store.rows import fetch
from arena.store.schema.tables import GAMES, IS_RATED, MATCH_RESULTS, MATCHES, RULINGS, SEATS, STANDS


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
    at = entry.at.timestamp()
    theirs = select(SEATS.c.match_number).filter_by(league=league, account_id=account.id)
    theirs = theirs.where(SEATS.c.score.is_not(None), SEATS.c.match_number <= last)
    theirs = theirs.where(SEATS.c.match_number.not_in(spared))
    chosen = (GAMES.c.league == league) & GAMES.c.number.in_(theirs) & IS_RATED & STANDS
    ruling = {"at": at, "organiser": entry.admin, "state": str(State.VOIDED), "reason": entry.reason}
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
    connection.execute(emptied.values(status=MatchStatus.VOIDED, changed_at=at))
