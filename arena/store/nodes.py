"""Blocking queries on the nodes that use a database, and on which of them owns each league."""

from typing import NamedTuple

from sqlalchemy import Connection, Engine, bindparam, select

from arena.store.database import is_shared
from arena.store.postgresql import LOCK_TIMEOUT
from arena.store.rows import replace_row
from arena.store.schema.tables import LEAGUES, NODES


class Peer(NamedTuple):
    id: int
    address: str
    leagues: list[str]
    """The leagues that it serves."""
    secret: str
    """What shows this node that a request was relayed by another."""


class Deposed(Exception):
    """Another node has taken the league over."""


class Fence(NamedTuple):
    """Lets a league's commits through only while no later owner has claimed it, and each only once."""

    league: str
    epoch: int

    def admits(self, connection: Connection, commit: int) -> bool:
        """Whether to make this commit: not if an earlier try made it. The row stays locked to the end."""
        wanted = {"league": self.league, "in_epoch": self.epoch, "commit": commit}
        if connection.execute(_ADVANCE, wanted).rowcount:
            return True
        if connection.scalar(select(LEAGUES.c.epoch).where(LEAGUES.c.name == self.league)) != self.epoch:
            raise Deposed
        return False


_ADVANCE = (
    LEAGUES.update()
    .where(LEAGUES.c.name == bindparam("league"), LEAGUES.c.epoch == bindparam("in_epoch"))
    .where(LEAGUES.c.commits < bindparam("commit"))
    .values(commits=bindparam("commit"))
)


def claim_league(engine: Engine, league: str, node: int) -> Fence:
    """Become the league's owner. No earlier one can write after this, so later reads are complete."""
    claim = LEAGUES.update().filter_by(name=league).values(epoch=LEAGUES.c.epoch + 1, commits=0, owner=node)
    with engine.begin() as connection:
        if is_shared(connection):
            connection.exec_driver_sql(f"SET LOCAL {LOCK_TIMEOUT}")
        return Fence(league, connection.execute(claim.returning(LEAGUES.c.epoch)).scalar_one())


def save_only_node(engine: Engine, node: Peer) -> None:
    with engine.begin() as connection:
        connection.execute(NODES.delete())
        replace_row(connection, NODES, **node._asdict())


def rewrite_node(engine: Engine, node: Peer) -> None:
    """A write that changes nothing, to show that writes can be made."""
    with engine.begin() as connection:
        if is_shared(connection):
            connection.execute(NODES.update().where(NODES.c.id == node.id).values(address=node.address))
        else:
            # SQLite would skip an update to the same value.
            replace_row(connection, NODES, **node._asdict())


def read_nodes(connection: Connection) -> list[Peer]:
    """Every node on record, dead ones included."""
    return [Peer(*row) for row in connection.execute(select(*NODES.c[Peer._fields]).order_by(NODES.c.id))]
