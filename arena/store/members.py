"""Each league's list of members, its code and its admins. These block, so call them in a thread."""

from collections import defaultdict

from sqlalchemy import Connection, Table, select

from arena.model import Account
from arena.store.accounts import CREDENTIALS
from arena.store.coordination import notify
from arena.store.password_links import Target, drop_links
from arena.store.rows import replace_row
from arena.store.schema.tables import ACCOUNTS, LEAGUE_ADMINS, LEAGUE_CODES, LEAGUE_MEMBERS

ByLeague = defaultdict[str, set[Account]]


def read_lists(connection: Connection, *, is_removed: bool = False) -> ByLeague:
    return _by_league(connection, LEAGUE_MEMBERS, is_removed=is_removed)


def save_listing(connection: Connection, league: str, account: Account, *, is_removed: bool) -> None:
    replace_row(connection, LEAGUE_MEMBERS, league=league, account_id=account.id, is_removed=is_removed)
    notify(connection, CREDENTIALS)


def read_admins(connection: Connection) -> ByLeague:
    return _by_league(connection, LEAGUE_ADMINS)


def is_any_league_admin(connection: Connection, account: Account) -> bool:
    return connection.scalar(select(LEAGUE_ADMINS.c.league).filter_by(account_id=account.id)) is not None


def set_league_admin(connection: Connection, league: str, account: Account, *, is_admin: bool) -> None:
    key = {"league": league, "account_id": account.id}
    connection.execute(LEAGUE_ADMINS.delete().filter_by(**key))
    if is_admin:
        connection.execute(LEAGUE_ADMINS.insert(), key)
        # Whoever holds a link to an ordinary account was not given an admin's.
        drop_links(connection, Target(account))
    notify(connection, CREDENTIALS)


def read_code(connection: Connection, league: str) -> str | None:
    return connection.scalars(select(LEAGUE_CODES.c.code).filter_by(league=league)).first()


def league_with_code(connection: Connection, code: str) -> str | None:
    return connection.scalars(select(LEAGUE_CODES.c.league).filter_by(code=code)).first()


def save_code(connection: Connection, league: str, code: str, *, in_place_of: str | None) -> None:
    connection.execute(LEAGUE_CODES.delete().filter_by(league=league, code=in_place_of))
    connection.execute(LEAGUE_CODES.insert(), {"league": league, "code": code})


def _by_league(connection: Connection, table: Table, **where: object) -> ByLeague:
    query = select(table.c.league).filter_by(**where).add_columns(*ACCOUNTS.c["id", "name"]).join(ACCOUNTS)
    found: ByLeague = defaultdict(set)
    for league, *account in connection.execute(query):
        found[league].add(Account(*account))
    return found
