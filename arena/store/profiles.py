"""What anyone may know of an account, its versions and its past ratings. Call these in a thread."""

from typing import NamedTuple

from sqlalchemy import Connection, Engine, select

from arena.model import Account, Entrant
from arena.ratings import Table
from arena.store.accounts import sought_name
from arena.store.rows import entrant_columns, fetch
from arena.store.schema.tables import ACCOUNTS, SAMPLES, VERSION_NOTES

Trails = dict[Entrant, list[tuple[float, float]]]
"""Times and ratings, oldest first."""


class Profile(NamedTuple):
    account: Account
    affiliation: str


class RatingSample(NamedTuple):
    at: float
    rating: float
    centre: float | None = None
    """The Elo or the mean."""
    bound: float | None = None


def find_profile(engine: Engine, name: str) -> Profile | None:
    query = select(*ACCOUNTS.c["id", "name", "affiliation"]).filter_by(folded_name=sought_name(name))
    return next((Profile(Account(row.id, row.name), row.affiliation) for row in fetch(engine, query)), None)


def read_samples(engine: Engine, league: str, entrant: Entrant, by_points: bool) -> list[RatingSample]:
    """An entrant's past ratings, oldest first."""
    query = select(*SAMPLES.c["at", "rating", "elo", "bound"])
    query = query.filter_by(league=league, by_points=by_points, **entrant_columns(entrant))
    return [RatingSample(*row) for row in fetch(engine, query.order_by(SAMPLES.c.at))]


def read_trails(engine: Engine, league: str, table: Table, since: float, before: float) -> Trails:
    """The samples of each listed row that has any in that span, led by its last one before it."""
    query = select(*SAMPLES.c["at", "rating"]).filter_by(league=league).order_by(SAMPLES.c.at.desc())
    query = query.where(SAMPLES.c.games >= table.games_to_list, SAMPLES.c.at < before)
    found = {}
    with engine.connect() as connection:
        for row in table.rows:
            own = query.filter_by(by_points=row.mean is not None, **entrant_columns(row.entrant))
            if recent := connection.execute(own.where(SAMPLES.c.at > since)).all():
                older = connection.execute(own.where(SAMPLES.c.at <= since).limit(1)).all()
                found[row.entrant] = [(at, rating) for at, rating in reversed([*recent, *older])]
    return found


def save_version_note(connection: Connection, league: str, bot: Entrant, note: str) -> None:
    """Replace that version's note. An empty one removes it."""
    key = {"league": league, "account_id": bot.account.id, "version": bot.version}
    connection.execute(VERSION_NOTES.delete().filter_by(**key))
    if note:
        connection.execute(VERSION_NOTES.insert(), {**key, "note": note})


def read_version_notes(engine: Engine, league: str, account: Account) -> dict[int, str]:
    query = select(*VERSION_NOTES.c["version", "note"]).filter_by(league=league, account_id=account.id)
    return {row.version: row.note for row in fetch(engine, query)}
