"""A node's standing session with PostgreSQL, which holds its advisory locks and hears notices. It blocks.

A node is alive for exactly as long as this session is. PostgreSQL ends one that has fallen silent.
"""

from collections.abc import Collection
from typing import NamedTuple

import psycopg
from sqlalchemy import BigInteger, Connection, Engine, func, select, text
from sqlalchemy.exc import OperationalError

from arena.store.database import SILENCE_SECONDS, is_shared
from arena.store.nodes import Peer, read_nodes, save_node
from arena.store.tables import LeagueRow, NodeRow, core

_CHANNEL = "arena"
_NODE_LOCKS, _LEAGUE_LOCKS = 0x41524E01, 0x41524E02
_LIVE = text(
    "SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2"
    f" AND classid = {_NODE_LOCKS}"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)
_leagues, _nodes = core(LeagueRow), core(NodeRow)


class Claim(NamedTuple):
    owner: int | None
    epoch: int


class Survey(NamedTuple):
    nodes: list[Peer]
    """The live ones."""
    claims: dict[str, Claim]


def notify(connection: Connection, notice: str) -> None:
    """Tell every node, if the transaction commits."""
    if is_shared(connection):
        connection.execute(select(func.pg_notify(_CHANNEL, notice)))


def is_served(connection: Connection) -> bool:
    return connection.scalar(_LIVE) is not None


def live_nodes(connection: Connection) -> list[Peer]:
    live = set(connection.scalars(_LIVE))
    return [node for node in read_nodes(connection) if node.id in live]


class Session:
    def __init__(self, engine: Engine, node: Peer) -> None:
        self._connection = connection = engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        try:
            connection.exec_driver_sql(f"SET idle_session_timeout = {SILENCE_SECONDS * 1000}")
            connection.execute(select(func.pg_advisory_lock(_NODE_LOCKS, node.id)))
            connection.exec_driver_sql(f"LISTEN {_CHANNEL}")
            connection.execute(_nodes.delete().where(_nodes.c.id.not_in(_LIVE.columns(objid=BigInteger))))
            save_node(connection, node)
            notify(connection, "nodes")
        except BaseException:
            self.close()
            raise

    def survey(self) -> Survey:
        rows = self._connection.execute(select(*_leagues.c["name", "owner", "epoch"]))
        claims = {name: Claim(owner, epoch) for name, owner, epoch in rows}
        return Survey(live_nodes(self._connection), claims)

    def try_lock(self, league: str) -> bool:
        return bool(
            self._connection.scalar(select(func.pg_try_advisory_lock(_LEAGUE_LOCKS, func.hashtext(league))))
        )

    def unlock(self, league: str, node: int) -> None:
        mine = (_leagues.c.name == league) & (_leagues.c.owner == node)
        self._connection.execute(_leagues.update().where(mine).values(owner=None))
        self._connection.execute(select(func.pg_advisory_unlock(_LEAGUE_LOCKS, func.hashtext(league))))
        self.announce()

    def announce(self) -> None:
        notify(self._connection, "nodes")

    def notices(self, seconds: float) -> Collection[str]:
        """Waits that long at most for the first."""
        driver = self._connection.connection.driver_connection
        assert isinstance(driver, psycopg.Connection)
        try:
            return [notice.payload for notice in driver.notifies(timeout=seconds, stop_after=1)]
        except psycopg.Error as error:
            raise OperationalError(None, None, error) from error

    def close(self) -> None:
        # Its locks must end with it, so it cannot go back to the pool.
        self._connection.invalidate()
        self._connection.close()
