"""The nodes that use a database, and each one's blocking session with PostgreSQL, for locks and notices.

A node is alive for exactly as long as this session is. PostgreSQL ends one that has fallen silent.
"""

from collections.abc import Collection
from typing import NamedTuple

import psycopg
from sqlalchemy import BigInteger, Connection, Engine, func, select, text
from sqlalchemy.exc import OperationalError

from arena.model import SetupError
from arena.store.database import is_shared
from arena.store.postgresql import SILENCE_SECONDS, TRANSACTION_POOLING
from arena.store.rows import replace_row
from arena.store.schema.tables import LEAGUES, NODES

_CHANNEL = "arena"
_NODE_LOCKS, _LEAGUE_LOCKS = 0x41524E01, 0x41524E02
_LIVE = text(
    "SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2"
    f" AND classid = {_NODE_LOCKS}"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)
_TRY_LOCKS = text(
    "SELECT name FROM unnest(CAST(:names AS text[])) AS name"
    f" WHERE pg_try_advisory_lock({_LEAGUE_LOCKS}, hashtext(name))"
)
_UNLOCK = text(
    f"SELECT pg_advisory_unlock({_LEAGUE_LOCKS}, hashtext(name)) FROM unnest(CAST(:names AS text[])) AS name"
)
_END_SILENT_COMMITS = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
    " WHERE datname = current_database() AND usename = current_user"
    " AND state = 'active' AND wait_event = 'ClientRead'"
    f" AND state_change < now() - interval '{SILENCE_SECONDS} s' AND pid IN"
    " (SELECT pid FROM pg_locks WHERE relation = 'leagues'::regclass AND mode = 'RowExclusiveLock')"
)


class Peer(NamedTuple):
    id: int
    address: str
    leagues: list[str]
    """The leagues that it serves."""
    secret: str
    """What shows this node that a request was relayed by another."""


class Survey(NamedTuple):
    nodes: list[Peer]
    """The live nodes."""
    owners: dict[str, int | None]
    epochs: dict[str, int]


def notify(connection: Connection, notice: str) -> None:
    """Tell every node, if the transaction commits."""
    if is_shared(connection):
        connection.execute(select(func.pg_notify(_CHANNEL, notice)))


def is_served(connection: Connection) -> bool:
    return connection.scalar(_LIVE) is not None


def live_nodes(connection: Connection) -> list[Peer]:
    live = set(connection.scalars(_LIVE))
    return [node for node in read_nodes(connection) if node.id in live]


class NodeSession:
    """The one connection by which a node shows that it is alive, and locks its leagues."""

    def __init__(self, engine: Engine, node: Peer) -> None:
        self._connection = connection = engine.connect()
        try:
            self._backend = connection.scalar(func.pg_backend_pid())
            connection.execute(select(func.pg_advisory_lock(_NODE_LOCKS, node.id)))
            connection.exec_driver_sql(f"LISTEN {_CHANNEL}")
            connection.execute(NODES.delete().where(NODES.c.id.not_in(_LIVE.columns(objid=BigInteger))))
            replace_row(connection, NODES, **node._asdict())
            notify(connection, "nodes")
        except BaseException:
            self.close()
            raise

    def survey(self) -> Survey:
        # A pooler's mode can be changed while it runs.
        if self._connection.scalar(func.pg_backend_pid()) != self._backend:
            raise SetupError(TRANSACTION_POOLING)
        rows = self._connection.execute(select(*LEAGUES.c["name", "owner", "epoch"])).all()
        owners, epochs = {row.name: row.owner for row in rows}, {row.name: row.epoch for row in rows}
        return Survey(live_nodes(self._connection), owners, epochs)

    def list_leagues(self, node: Peer) -> None:
        """Tell the other nodes which leagues this one now serves."""
        self._connection.execute(NODES.update().where(NODES.c.id == node.id).values(leagues=node.leagues))
        self.announce()

    def try_locks(self, leagues: list[str]) -> list[str]:
        """Try to lock these leagues, and return those that it got."""
        return list(self._connection.scalars(_TRY_LOCKS, {"names": leagues}))

    def unlock(self, leagues: list[str], node: int) -> None:
        mine = select(LEAGUES.c.name).where(LEAGUES.c.name.in_(leagues), LEAGUES.c.owner == node)
        # The session must not wait for a commit that is stuck. The next owner's claim does.
        free = mine.with_for_update(key_share=True, skip_locked=True)
        self._connection.execute(LEAGUES.update().where(LEAGUES.c.name.in_(free)).values(owner=None))
        self._connection.execute(_UNLOCK, {"names": leagues})
        self.announce()

    def end_silent_commits(self) -> None:
        """End the commits of a node that froze amid a pipeline. It is not idle, so no timeout does."""
        self._connection.execute(_END_SILENT_COMMITS)

    def announce(self) -> None:
        notify(self._connection, "nodes")

    def notices(self, seconds: float) -> Collection[str]:
        """The notices that have come, after waiting that long at most for the first."""
        driver = self._connection.connection.driver_connection
        assert isinstance(driver, psycopg.Connection)
        try:
            return [notice.payload for notice in driver.notifies(timeout=seconds, stop_after=1)]
        except psycopg.Error as error:
            raise OperationalError(None, None, error) from error

    def close(self) -> None:
        # Without a rollback, which would wait for a database that is away.
        self._connection.invalidate()
        self._connection.close()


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
