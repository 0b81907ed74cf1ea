"""/healthz fails whenever a league cannot be served."""

import sqlite3
import threading
from contextlib import ExitStack, suppress

import psycopg
import pytest
import trio
from sqlalchemy import Engine, event
from sqlalchemy.exc import OperationalError
from structlog.testing import capture_logs

from tests.server.clients import Caller
from tests.server.harness import eventually

on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


async def until_health_says(arena, words, status=503):
    async def says_so():
        answer = await arena.anyone.raw("GET", "/healthz")
        return answer.status_code == status and words in answer.text

    arena.clock.jump(1)
    await eventually(says_so)


@pytest.fixture
def failing():
    """Statements fail while they hold any of these words."""
    words = set()

    def refuse(connection, cursor, statement, *rest):
        if any(word in statement for word in list(words)):
            raise OperationalError(statement, None, sqlite3.OperationalError("disk I/O error"))

    event.listen(Engine, "before_cursor_execute", refuse)
    yield words
    event.remove(Engine, "before_cursor_execute", refuse)


@pytest.mark.both_databases
async def test_a_league_that_cannot_read_its_past(arena, failing):
    failing.add("GROUP BY")
    await arena.restart()
    await until_health_says(arena, "rbc has not yet read its past")
    failing.clear()
    await until_health_says(arena, "ok", 200)


@pytest.mark.both_databases
async def test_a_database_that_cannot_be_written_while_nobody_plays(arena, failing, monkeypatch):
    monkeypatch.setenv("ARENA_METRICS_TOKEN", "for the scraper")
    failing.update(["INSERT", "UPDATE"])
    await until_health_says(arena, "disk I/O error")
    assert "arena_healthy 0.0" in (await Caller(arena, "for the scraper").raw("GET", "/metrics")).text
    failing.clear()
    await until_health_says(arena, "ok", 200)


async def test_a_commit_that_hangs(arena):
    with arena.disk_stalled():
        arena.node.owned["rbc"].context.journal.batch()
        await until_health_says(arena, "rbc cannot write to the database: a commit is overdue")
    await until_health_says(arena, "ok", 200)


async def test_a_flood_of_checks_is_not_a_flood_of_writes(arena):
    commits = []
    await arena.node.owned["rbc"].loaded.wait()
    arena.clock.rate = 0
    await trio.to_thread.run_sync(threading.Event().wait, 0.5)  # For the writes of the server's start.
    event.listen(arena.engine, "commit", commits.append)
    for _ in range(10):
        await arena.anyone.get("/healthz")
    arena.clock.rate = 1
    assert len(commits) == 1


@on_postgresql
async def test_a_league_with_no_owner(arena, failing):
    failing.add("SET epoch")
    await arena.node.owned.close("rbc")
    await until_health_says(arena, "rbc has no owner")
    failing.clear()
    await until_health_says(arena, "ok", 200)


@on_postgresql
async def test_running_out_of_connections_is_logged(arena, database):
    with capture_logs() as logs, ExitStack() as others:
        for connect in (lambda: psycopg.connect(database), arena.engine.connect):
            with suppress(psycopg.OperationalError, OperationalError):
                while True:
                    others.enter_context(connect())
        await until_health_says(arena, "too many clients")
    assert any("too many clients" in line["cause"] for line in logs if "get a connection" in line["event"])
