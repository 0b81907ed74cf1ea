"""Server CPU for a game action with 64 games at once, against a bare aiohttp WebSocket echo.

The same bots then play Trails, eight to a game.
"""

import asyncio
import socket
import sys
from statistics import median

import aiohttp
from aiohttp import web
from load import bots_playing
from rig import arena_server, cpu_seconds, listening

BOTS, SLOTS, SECONDS, ROUNDS = 32, 4, 5, 3
TRAILS = 'game = "trails"\nplayers = 8\nrush_games = 10000'
MESSAGE = '{"type":"act","game":1234,"number":12,"action":"e2e4"}'


def serve_echo() -> None:
    async def echo(request: web.Request) -> web.WebSocketResponse:
        response = web.WebSocketResponse()
        await response.prepare(request)
        async for message in response:
            await response.send_str(message.data)
        return response

    app = web.Application()
    app.router.add_get("/", echo)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, print=None, shutdown_timeout=0.1)


async def echo_cost() -> float:
    """With as many connections, and as many messages in flight, as the games have."""
    echoes = 0

    async def talk(session: aiohttp.ClientSession, url: str) -> None:
        nonlocal echoes
        connection = await session.ws_connect(url)
        for _ in range(SLOTS // 2):
            await connection.send_str(MESSAGE)
        async for _ in connection:
            echoes += 1
            await connection.send_str(MESSAGE)

    with listening([sys.executable, __file__, "echo"]) as (url, process):
        async with aiohttp.ClientSession() as session:
            talkers = [asyncio.create_task(talk(session, url)) for _ in range(BOTS)]
            await asyncio.sleep(1)
            cpu, count = cpu_seconds(process), echoes
            await asyncio.sleep(SECONDS)
            cost = (cpu_seconds(process) - cpu) / (echoes - count)
            for talker in talkers:
                talker.cancel()
    return cost


async def action_cost(settings: str = "") -> float:
    """Scheduling, rating and publishing are all charged to the actions."""
    with arena_server(f"[leagues.rbc]\n{settings}", BOTS) as server:
        async with bots_playing(server.url, server.tokens, SLOTS) as tally:
            await asyncio.sleep(2)
            cpu, count = cpu_seconds(server.process), len(tally.latencies)
            await asyncio.sleep(SECONDS)
            assert not tally.errors, tally.errors
            return (cpu_seconds(server.process) - cpu) / (len(tally.latencies) - count)


if __name__ == "__main__":
    if sys.argv[1:] == ["echo"]:
        serve_echo()
    else:
        rounds = [
            [*map(asyncio.run, (action_cost(), echo_cost(), action_cost(TRAILS)))] for _ in range(ROUNDS)
        ]
        action, echo, of_eight = (median(column) * 1e6 for column in zip(*rounds, strict=True))
        print(f"{action:.0f} µs an action, {echo:.0f} µs an echo: {action / echo:.1f}×")
        print(f"{of_eight:.0f} µs an action in a game of eight: {of_eight / action:.2f}× one in RBC")
