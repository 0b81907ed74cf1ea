"""PostgreSQL behind PgBouncer."""

from contextlib import ExitStack, closing

import psycopg
import pytest
from sqlalchemy.exc import OperationalError

from arena.model import SetupError
from arena.store import postgresql
from arena.store.coordination import NodeSession, Peer
from arena.store.database import locate, open_database


@pytest.mark.parametrize("round_robin", [0, 1])
@pytest.mark.parametrize("idle_backends", [0, 2, 3])
def test_transaction_mode_is_refused(postgres, round_robin, idle_backends):
    settings = {"pool_mode": "transaction", "server_round_robin": round_robin}
    with postgres.pooled(postgres.new_database(), **settings) as url:
        with ExitStack() as others:
            for _ in range(idle_backends):
                others.enter_context(psycopg.connect(url)).execute("SELECT")
        with pytest.raises(SetupError, match="pool_mode = session"), open_database(locate(None, url)):
            pass


def test_a_node_stops_if_the_pooler_is_put_in_transaction_mode(postgres):
    with (
        postgres.pooled(postgres.new_database()) as url,
        open_database(locate(None, url)) as engine,
        closing(NodeSession(postgresql.engine_for_session(engine.url), Peer(1, "", [], ""))) as session,
    ):
        with psycopg.connect(url, dbname="pgbouncer", autocommit=True) as console:
            console.execute("SET pool_mode = 'transaction'")
        session.announce()
        with psycopg.connect(url) as other:
            other.execute("SELECT")
            with pytest.raises(SetupError, match="pool_mode = session"):
                session.survey()


def test_a_full_pooler_is_not_waited_for_in_silence(postgres, monkeypatch):
    with (
        postgres.pooled(postgres.new_database(), default_pool_size=2) as url,
        open_database(locate(None, url)) as engine,
        engine.connect(),
        engine.connect(),
    ):
        monkeypatch.setattr(postgresql, "SILENCE_SECONDS", 0.2)
        with pytest.raises(OperationalError, match="all in use"):
            engine.connect()
