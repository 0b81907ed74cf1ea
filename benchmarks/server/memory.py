"""The server's memory over 100,000 short games among the same bots."""

import asyncio

from load import bots_playing
from rig import arena_server

GAMES, BOTS, SLOTS = 100_000, 32, 4
CONFIG = "[leagues.rbc]\nrush_games = 1000000\nturn_limit = 2"


async def main() -> None:
    with arena_server(CONFIG, BOTS) as server:
        async with bots_playing(server.url, server.tokens, SLOTS) as tally:
            for milestone in range(GAMES // 10, GAMES + 1, GAMES // 10):
                while sum(server.endings().values()) < milestone:
                    await asyncio.sleep(1)
                    tally.latencies.clear()
                print(f"{milestone:>7,} games: {server.process.memory_info().rss / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
