"""1,000 connected bots and 2,000 running games: what the server loses, and the memory that it takes."""

import asyncio
import resource
from statistics import quantiles

from load import bots_playing
from rig import arena_server, cpu_seconds

BOTS, SLOTS, THINK, SECONDS = 1000, 4, 0.75, 300
OUR_FAULT = {"time", "no_show", "aborted", "server_error", "crash"}


async def main() -> None:
    with arena_server("[leagues.rbc]", BOTS) as server:
        async with bots_playing(server.url, server.tokens, SLOTS, THINK) as tally:
            memory = games = 0
            cpu = cpu_seconds(server.process)
            for _ in range(SECONDS):
                await asyncio.sleep(1)
                memory = max(memory, server.process.memory_info().rss)
                games = max(games, len(tally.running))
            busy = (cpu_seconds(server.process) - cpu) / SECONDS
            endings, errors = server.endings(), len(tally.errors)
    lost = sum(count for reason, count in endings.items() if reason in OUR_FAULT)
    print(f"up to {games} games at once, in {memory / 1e6:.0f} MB at most")
    print(f"{sum(endings.values())} finished, {lost} lost to the server, {errors} errors")
    print(f"{len(tally.latencies) / SECONDS:.0f} actions a second on {busy:.0%} of a core")
    print(f"p99 latency {quantiles(tally.latencies, n=100)[-1] * 1e3:.0f} ms")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * BOTS, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    asyncio.run(main())
