"""Players' replay files, kept in the database so that a backup has them. Call these in a thread."""

from typing import NamedTuple

from sqlalchemy import Connection, Engine, func, select

from arena.model import Account
from arena.store.rows import fetch, fetch_value
from arena.store.schema.tables import ACCOUNTS, REPLAYS


class Replay(NamedTuple):
    account: Account
    at: float
    name: str
    size: int
    sha256: str
    id: int = 0


def add_replay(connection: Connection, league: str, number: int, replay: Replay, content: bytes) -> None:
    about = {"at": replay.at, "name": replay.name, "size": replay.size, "sha256": replay.sha256}
    key = {"league": league, "match_number": number, "account_id": replay.account.id}
    connection.execute(REPLAYS.insert(), {**key, **about, "content": content})


def replays_of(engine: Engine, league: str, number: int) -> list[Replay]:
    """Each account's latest replay of a result."""
    query = select(ACCOUNTS.c.id, ACCOUNTS.c.name, *REPLAYS.c[Replay._fields[1:]]).join(REPLAYS)
    query = query.where(REPLAYS.c.league == league, REPLAYS.c.match_number == number)
    rows = fetch(engine, query.order_by(REPLAYS.c.id))
    return list({row[0]: Replay(Account(*row[:2]), *row[2:]) for row in rows}.values())


def content_of(engine: Engine, replay: Replay) -> bytes:
    return fetch_value(engine, select(REPLAYS.c.content).filter_by(id=replay.id)) or b""


def uploaded_since(engine: Engine, account: Account, since: float) -> tuple[int, int]:
    """How many files and bytes the account has uploaded, in all leagues."""
    query = select(func.count(), func.sum(REPLAYS.c.size))
    [(files, size)] = fetch(engine, query.where(REPLAYS.c.account_id == account.id, REPLAYS.c.at > since))
    return files, int(size or 0)
