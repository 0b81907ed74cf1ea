"""Action latency in an RBC league while another runs 50 games that are programs, against none.

Those are the short games of `arena new-game`, so processes keep starting. Give seconds for one quick round.
"""

import asyncio
import json
import shlex
import sys
from contextlib import AsyncExitStack
from importlib.resources import files
from statistics import median, quantiles

from load import Tally, bots_playing
from rig import arena_server

PLAYING, SLOTS = 32, 4
THINKS = {"quiet": 0.13, "busy": 0.03}
BESIDE, BESIDE_THINK = 30, 0.2
SECONDS, ROUNDS = (float(sys.argv[1]), 1) if sys.argv[1:] else (10, 4)
STARTER = shlex.join([sys.executable, str(files("arena.programs") / "starter.py.txt")])
CONFIG = f"""
[leagues.rbc]
[leagues.programs]
game = {json.dumps(f"exec:{STARTER}")}
max_programs = 50
"""


async def p99(think: float, *, with_programs: bool) -> float:
    with arena_server(CONFIG, PLAYING + BESIDE) as server:
        async with AsyncExitStack() as stack:
            own, others = server.tokens[:PLAYING], server.tokens[PLAYING:]
            tally = await stack.enter_async_context(bots_playing(server.url, own, SLOTS, think))
            beside = Tally()
            if with_programs:
                playing = bots_playing(server.url, others, SLOTS, BESIDE_THINK, "programs")
                beside = await stack.enter_async_context(playing)
            await asyncio.sleep(3)
            tally.latencies.clear()
            beside.latencies.clear()
            await asyncio.sleep(SECONDS)
            result = quantiles(tally.latencies, n=100)[-1] * 1e3
            print(
                f"p99 {result:.1f} ms at {len(tally.latencies) / SECONDS:.0f} actions a second, beside "
                f"{len(beside.running)} programs at {len(beside.latencies) / SECONDS:.0f}"
            )
        if failed := server.endings().get("server_error"):
            sys.exit(f"{failed} games failed")
    return result


async def main() -> None:
    for name, think in THINKS.items():
        rounds = [[await p99(think, with_programs=each) for each in (True, False)] for _ in range(ROUNDS)]
        beside, alone = map(median, zip(*rounds, strict=True))
        print(f"{name}: p99 {beside:.1f} ms beside the programs, {alone:.1f} ms alone: {beside / alone:.2f}×")


if __name__ == "__main__":
    asyncio.run(main())
