"""Leagues share a node's few connections to PostgreSQL."""

import psycopg
import pytest
import trio

from arena.store.database import locate
from tests.server.clients import socket_game
from tests.server.harness import Arena, eventually

pytestmark = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


async def commit_in_each(owned):
    owned = list(owned)
    for service in owned:
        service.context.journal.batch()
    with trio.fail_after(20):
        for service in owned:
            await service.context.journal.flushed()


async def test_two_nodes_serve_more_leagues_than_there_are_connections(database, postgres, nursery):
    """PostgreSQL and PgBouncer each admit 100. `benchmarks/many_leagues.py` plays in 200 leagues."""
    leagues = {f"league{number}": {} for number in range(110)}
    with postgres.pooled(database) as pooled:
        nodes = [Arena(locate(None, pooled), nursery, leagues) for _ in range(2)]

        async def is_healthy_with(*shares):
            is_shared_out = [len(node.node.owned) for node in nodes[: len(shares)]] == list(shares)
            return is_shared_out and (await nodes[0].anyone.raw("GET", "/healthz")).ok

        await nodes[0].start()
        await eventually(lambda: is_healthy_with(110), 120)
        await commit_in_each(nodes[0].node.owned.values())
        await nodes[1].start()
        await eventually(lambda: is_healthy_with(55, 55), 120)
        await commit_in_each(service for node in nodes for service in node.node.owned.values())
        for node in nodes:
            await node.stop()


async def test_stuck_leagues_hold_up_no_other_and_cost_no_time(arena, database):
    stuck = [f"stuck{number}" for number in range(7)]
    arena.leagues |= {name: {} for name in [*stuck, "free"]}
    await arena.restart()
    white, _, game = await socket_game(arena)
    await white.next("turn")
    owned = arena.node.owned
    table = owned["rbc"].games.running[game]
    with psycopg.connect(database) as blocker:
        blocker.execute("SELECT FROM leagues WHERE name <> 'free' FOR UPDATE")
        for name in stuck:
            owned[name].context.journal.batch()
        await white.send("act", game=game, number=0, action="e7")
        await trio.sleep(0.1)
        await commit_in_each([owned["free"]])
        left = table.seconds_left(table.referee.clock.running[0])
        assert "cannot write" in (await arena.anyone.get("/healthz", 503))["message"]
        assert table.seconds_left(table.referee.clock.running[0]) == left
    assert await white.next("result")


async def test_commits_do_not_wait_for_queries(arena):
    busy = [arena.engine.connect() for _ in range(12)]
    await commit_in_each(arena.node.owned.values())
    for connection in busy:
        connection.close()


async def test_a_commit_left_amid_a_pipeline_does_not_keep_its_league_from_an_owner(arena, database):
    await arena.stop()
    frozen = psycopg.connect(database).pgconn
    frozen.enter_pipeline_mode()
    frozen.send_query_params(b"UPDATE leagues SET commits = commits + 1", [])
    frozen.send_flush_request()
    frozen.flush()
    frozen.get_result()

    async def has_owner():
        return "rbc" in arena.node.owned

    async with trio.open_nursery() as nursery:
        nursery.start_soon(arena.start)
        await trio.sleep(1)
        await eventually(has_owner)
    frozen.finish()
