"""The load generator: many random bots, each on a play socket of its own, in one process."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import aiohttp
import msgspec


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    """From each action to its result, in seconds."""
    running: set[int] = field(default_factory=set)
    errors: list[object] = field(default_factory=list)


async def _play(socket: aiohttp.ClientWebSocketResponse, slots: int, think: float, tally: Tally) -> None:
    sent_at: dict[int, float] = {}
    thinking: set[asyncio.Task[None]] = set()

    async def send(kind: str, **fields: object) -> None:
        await socket.send_frame(msgspec.json.encode({"type": kind, **fields}), aiohttp.WSMsgType.TEXT)

    async def act(turn: dict) -> None:
        if think:
            await asyncio.sleep(random.uniform(0, 2 * think))
        sent_at[turn["game"]] = time.perf_counter()
        await send("act", game=turn["game"], number=turn["number"], action=random.choice(turn["actions"]))

    await send("hello", ranked=True, max_games=slots)
    try:
        async for frame in socket:
            message = msgspec.json.decode(frame.data)
            match message["type"]:
                case "turn" if think:
                    thinking.add(task := asyncio.create_task(act(message)))
                    task.add_done_callback(thinking.discard)
                case "turn":
                    await act(message)
                case "result":
                    tally.latencies.append(time.perf_counter() - sent_at.pop(message["game"]))
                case "offer":
                    await send("take", game=message["game"])
                case "start":
                    tally.running.add(message["game"])
                    await send("ready", game=message["game"])
                case "end":
                    tally.running.discard(message["game"])
                case "error":
                    tally.errors.append(message)
        tally.errors.append("a socket was closed")
    finally:
        for task in thinking:
            task.cancel()


@asynccontextmanager
async def bots_playing(
    url: str, tokens: Sequence[str], slots: int, think: float = 0, league: str = "rbc"
) -> AsyncIterator[Tally]:
    """`think` is the mean time that a bot takes over an action."""
    tally = Tally()
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        bots = []
        for token in tokens:
            headers = {"Authorization": f"Bearer {token}"}
            socket = await session.ws_connect(f"{url}/api/v1/leagues/{league}/play", headers=headers)
            bots.append(asyncio.create_task(_play(socket, slots, think, tally)))
        try:
            yield tally
        finally:
            for bot in bots:
                bot.cancel()
            await asyncio.wait(bots)
