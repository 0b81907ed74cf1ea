import psycopg
import pytest

from tests.server.clients import socket_game
from tests.server.harness import eventually


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
async def test_a_read_only_database_is_reported_and_waited_out(arena, database):
    white, _, game = await socket_game(arena)
    await white.next("turn")

    async def unhealthy():
        return "read-only" in (await arena.anyone.raw("GET", "/healthz")).text

    with psycopg.connect(database, autocommit=True) as owner:
        setting = f"ALTER DATABASE {owner.info.dbname} SET default_transaction_read_only ="
        owner.execute(f"{setting} on")
        owner.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        await white.send("act", game=game, number=0, action="e7")
        await eventually(unhealthy)
        await arena.anyone.post("/api/v1/accounts", {"username": "cy", "password": "password"}, 503)
        owner.execute(f"{setting} off")
    assert await white.next("result")
