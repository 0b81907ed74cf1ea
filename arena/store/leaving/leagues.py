"""Removes all that is stored of a league. These block, so call them in a thread."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from arena.store.accounts import CREDENTIALS
from arena.store.code import drop_unused
from arena.store.coordination import notify
from arena.store.league_settings import LEAGUE_SETTINGS
from arena.store.leaving.holdings import tables
from arena.store.rows import replace_row
from arena.store.schema.tables import DELETED_LEAGUES, GAMES, LEAGUES, MAILS, SEATS, SUBMISSIONS


def depose_owners(connection: Connection, leagues: Collection[str]) -> dict[str, int]:
    """Let no present owner write again, so that each opens its league afresh. Returns the new epochs."""
    epochs = {}
    for name in sorted(leagues):
        update = LEAGUES.update().filter_by(name=name).values(epoch=LEAGUES.c.epoch + 1)
        epochs[name] = connection.scalar(update.returning(LEAGUES.c.epoch)) or 0
    return epochs


def read_epochs(connection: Connection) -> dict[str, int]:
    return {row.name: row.epoch for row in connection.execute(select(*LEAGUES.c["name", "epoch"]))}


def count_rows(connection: Connection, league: str) -> dict[str, int]:
    """The league's rows by table, and also its `running` games and its `players`."""
    queries = {
        table.name: select(func.count()).select_from(table) for table in tables() if "league" in table.c
    }
    queries["running"] = queries[GAMES.name].filter_by(ended_at=None)
    queries["players"] = select(func.count(SEATS.c.account_id.distinct())).select_from(SEATS)
    return {name: connection.scalar(query.filter_by(league=league)) or 0 for name, query in queries.items()}


def delete_league(connection: Connection, league: str) -> None:
    """Call `depose_owners` first."""
    codes = set(connection.scalars(select(SUBMISSIONS.c.sha256).filter_by(league=league)))
    for table in tables():
        if "league" in table.c:
            connection.execute(table.delete().where(table.c.league == league))
    drop_unused(connection, league, codes)
    # A notice's key begins with its kind and its league. A new league's notices must not pass for sent.
    about = func.substr(MAILS.c.key, func.length(MAILS.c.kind) + 1, len(league) + 2)
    connection.execute(MAILS.delete().where(about == f" {league} "))
    gone = LEAGUES.delete().filter_by(name=league).returning(*LEAGUES.c["epoch", "revision"])
    replace_row(connection, DELETED_LEAGUES, name=league, **connection.execute(gone).one()._asdict())
    notify(connection, LEAGUE_SETTINGS)
    notify(connection, CREDENTIALS)
