"""How soon 2,000 spectators of a league of 1,000 see a result, with and without one who reads nothing."""

import asyncio
import re
import resource
import socket
import time
from contextlib import suppress
from functools import partial
from statistics import median

import aiohttp
from big_league import fill
from rig import Server, arena_server
from yarl import URL

SPECTATORS, BOTS, GAMES, RESULTS = 2000, 1000, 20_000, 18
FEED = "/leagues/rbc/live"
GAMES_SHOWN = re.compile(rb"ranked games[^<]*</dt><dd>([0-9,]+)")
EMPTY_MASK_PING = b"\x89\xfd" + bytes(4 + 125)


class Audience:
    def __init__(self) -> None:
        self.received_bytes = 0
        self._seen: dict[int, list[float]] = {}

    async def watch(self, feed: aiohttp.ClientWebSocketResponse) -> None:
        async for message in feed:
            self.received_bytes += len(message.data)
            if shown := GAMES_SHOWN.search(message.data):
                self._seen.setdefault(int(shown[1].replace(b",", b"")), []).append(time.perf_counter())

    async def last_to_see(self, games: int) -> float:
        async with asyncio.timeout(60):
            while len(self._seen.get(games, ())) < SPECTATORS:
                await asyncio.sleep(0.05)
        return self._seen[games][-1]


async def start_game(bots: list[aiohttp.ClientWebSocketResponse]) -> int:
    for bot in bots:
        while (message := await bot.receive_json())["type"] != "offer":
            pass
        for step in ("take", "ready"):
            await bot.send_json({"type": step, "game": message["game"]})
    return message["game"]


def stop_reading(url: URL) -> socket.socket:
    """A spectator whose connection is full: of answers to pings, since pages would take too long."""
    stalled = socket.create_connection((url.host, url.port), timeout=2)
    headers = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    key = "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
    stalled.sendall(f"GET {FEED} HTTP/1.1\r\nHost: {url.host}\r\n{headers}{key}\r\n".encode())
    assert b" 101 " in stalled.recv(100)
    with suppress(TimeoutError):
        while True:
            stalled.sendall(EMPTY_MASK_PING * 1000)
    return stalled


async def measure(server: Server, session: aiohttp.ClientSession) -> None:
    audience, bots, games = Audience(), [], GAMES
    watchers = [
        asyncio.create_task(audience.watch(await session.ws_connect(FEED, decode_text=False)))
        for _ in range(SPECTATORS)
    ]
    await audience.last_to_see(games)
    for token in server.tokens[:2]:
        headers = {"Authorization": f"Bearer {token}"}
        bots.append(await session.ws_connect("/api/v1/leagues/rbc/play", headers=headers))
        await bots[-1].send_json({"type": "hello", "ranked": True})

    async def report(title: str) -> float:
        nonlocal games
        delays, received = [], audience.received_bytes
        for _ in range(RESULTS):
            number, games = await start_game(bots), games + 1
            resigned_at = time.perf_counter()
            await bots[games % 2].send_json({"type": "resign", "game": number})
            delays.append(await audience.last_to_see(games) - resigned_at)
        size = (audience.received_bytes - received) / RESULTS / SPECTATORS
        print(f"{title}: median {median(delays):.2f} s, worst {max(delays):.2f} s, {size / 1e3:.1f} kB each")
        return median(delays)

    print(f"From a resignation until the last of {SPECTATORS:,} spectators has the new standings")
    baseline = await report("all reading")
    with await asyncio.to_thread(stop_reading, URL(server.url)) as stalled:
        ratio = await report("one not reading") / baseline
        was_dropped = stalled.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
    print(f"ratio {ratio:.2f}; the one not reading {'was dropped' if was_dropped else 'stayed connected'}")
    for watcher in watchers:
        watcher.cancel()


async def main() -> None:
    with arena_server("[leagues.rbc]", BOTS, fill=partial(fill, games=GAMES, bots=BOTS)) as server:
        async with aiohttp.ClientSession(server.url, connector=aiohttp.TCPConnector(limit=0)) as session:
            await measure(server, session)


if __name__ == "__main__":
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (2 * SPECTATORS, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )
    asyncio.run(main())
