"""Connections to PostgreSQL, directly or through a pooler: how many a node has, and how they are set up.

At rest a node keeps 6, so three nodes and a command fit in PgBouncer's default pool of 20.
At most it has 19, so five nodes fit in PostgreSQL's default limit of 100.
"""

import selectors
from collections.abc import Callable
from typing import Any

import psycopg
from psycopg.pq import ExecStatus
from sqlalchemy import URL, Engine, NullPool, PoolProxiedConnection, QueuePool, create_engine, event, func
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from arena.model import SetupError

SILENCE_SECONDS = 5
"""PostgreSQL ends the session of a node that has been silent for this long, which frees its locks."""
LOCK_TIMEOUT = "lock_timeout = '1s'"
"""For a league's writes: one that is kept waiting gives its connection up to the other leagues."""
TRANSACTION_POOLING = (
    "The database is behind a pooler in transaction mode, where no node can hold a league's lock."
    " Set pool_mode = session, or connect to PostgreSQL directly."
)
_WAIT_SECONDS = 10
# SQLSTATEs that pass, though psycopg calls them internal errors.
_READ_ONLY, _SILENT_IN_TRANSACTION = "25006", "25P03"


class WatchedPool(QueuePool):
    """A pool that raises OperationalError, which every caller expects, if it has no connection to give."""

    on_failure: Callable[[str], None] | None = None
    """Called with the cause, in the thread that asked."""

    def connect(self) -> PoolProxiedConnection:
        try:
            try:
                return super().connect()
            except PoolTimeout as error:
                raise psycopg.OperationalError("all of this node's connections are busy") from error
        except psycopg.OperationalError as error:
            if self.on_failure:
                self.on_failure(str(error).partition("\n")[0])
            raise


def engine_for_queries(url: URL) -> Engine:
    return _pooled(url, [], pool_size=2, max_overflow=10, pool_pre_ping=True)


def engine_for_commits(url: URL) -> Engine:
    """The journals' own pool, so that slow pages hold up no game. They retry, so it needs no ping."""
    return _pooled(url, [LOCK_TIMEOUT], pool_size=3, max_overflow=3)


def engine_for_session(url: URL) -> Engine:
    """The engine for a node's session. It has no pool, since the locks must end with the session."""
    settings = [f"idle_session_timeout = '{SILENCE_SECONDS}s'"]
    return _engine(url, settings, poolclass=NullPool, isolation_level="AUTOCOMMIT")


def refuse_transaction_pooling(engine: Engine) -> None:
    """Refuse a pooler that lends one backend to two connections, or moves a connection to another."""
    engine = engine.execution_options(isolation_level="AUTOCOMMIT")
    with engine.connect() as one, engine.connect() as other:
        first, others, *later = [each.scalar(func.pg_backend_pid()) for each in (one, other, one, one)]
    if others == first or set(later) != {first}:
        raise SetupError(TRANSACTION_POOLING)


def _pooled(url: URL, settings: list[str], **options: object) -> Engine:
    return _engine(url, settings, poolclass=WatchedPool, pool_timeout=_WAIT_SECONDS, **options)


def _engine(url: URL, settings: list[str], **options: Any) -> Engine:
    # Without these a database that has vanished from the network is waited for for many minutes.
    patience = {
        "connect_timeout": SILENCE_SECONDS,
        "tcp_user_timeout": SILENCE_SECONDS * 1000,
        "keepalives_idle": SILENCE_SECONDS,
    }
    engine = create_engine(url, connect_args=patience, hide_parameters=True, **options)
    settings = [f"idle_in_transaction_session_timeout = '{SILENCE_SECONDS}s'", *settings]

    @event.listens_for(engine, "connect", insert=True)
    def configure(connection: psycopg.Connection, _record: object) -> None:
        # Not as options of the connection, which a pooler refuses or drops.
        try:
            _run_first(connection, "".join(f"SET {setting};" for setting in settings))
        except BaseException:
            connection.close()
            raise

    @event.listens_for(engine, "handle_error")
    def count_as_away(context: ExceptionContext) -> OperationalError | None:
        """Treat a read-only database as away: it is failing over, or its hosted disk is nearly full."""
        error = context.original_exception
        if getattr(error, "sqlstate", None) not in (_READ_ONLY, _SILENT_IN_TRANSACTION):
            return None
        # A session can stay read-only after its database has ceased to be.
        context.is_disconnect = True
        return OperationalError(None, None, error, connection_invalidated=True)

    return engine


def _run_first(connection: psycopg.Connection, statements: str) -> None:
    """Run a connection's first statements with a time limit. A full pooler would hold them for minutes."""
    connection.pgconn.send_query(statements.encode())
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        while True:
            if connection.pgconn.is_busy():
                if not selector.select(SILENCE_SECONDS):
                    raise psycopg.OperationalError(
                        "a new connection got no answer; if there is a pooler, its connections are all in use"
                    )
                connection.pgconn.consume_input()
            elif (result := connection.pgconn.get_result()) is None:
                return
            elif result.status != ExecStatus.COMMAND_OK:
                raise psycopg.OperationalError(result.get_error_message())
