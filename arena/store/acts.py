"""The log of what organisers did, and why. These block, so call them in a thread."""

from typing import NamedTuple

from sqlalchemy import Connection, Engine, select

from arena.store.tables import ActRow, core

_acts = core(ActRow)


class Act(NamedTuple):
    league: str | None
    """None for an act on the whole server, such as on an account. Only admins see those."""
    at: float
    organiser: str
    act: str
    subject: str
    reason: str
    id: int = 0


def record(connection: Connection, act: Act) -> None:
    """In the transaction of the act itself, so that there is never one without the other."""
    connection.execute(_acts.insert(), {key: value for key, value in act._asdict().items() if key != "id"})


def list_acts(engine: Engine, league: str | None, before: int | None, limit: int) -> list[Act]:
    """The latest first. `before` is an act's id."""
    query = select(*_acts.c[Act._fields]).where(_acts.c.league == league)
    if before is not None:
        query = query.where(_acts.c.id < before)
    with engine.connect() as connection:
        return [Act(*row) for row in connection.execute(query.order_by(_acts.c.id.desc()).limit(limit))]
