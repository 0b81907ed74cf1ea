"""Action latency while a million-game league refits, against the same load with no refit."""

import asyncio
import os
import re
import secrets
import signal
import sys
from functools import partial
from statistics import median, quantiles

import requests
from big_league import fill
from load import bots_playing
from rig import arena_server

PAST_GAMES, PAST_BOTS, PLAYING, SLOTS, THINK = 1_000_000, 1000, 32, 4, 0.03
SECONDS, ROUNDS = 10, 4
# The signal switches refitting off and on, so that both are measured on one server, turn about.
SWITCHABLE = """
import signal
from arena.service.league import LeagueService
rate, is_on = LeagueService._rate, [True]
async def rate_if_on(self):
    if is_on[0]:
        await rate(self)
LeagueService._rate = rate_if_on
signal.signal(signal.SIGUSR1, lambda *_: is_on.append(not is_on.pop()))
import arena.__main__
"""


def refits(url: str) -> tuple[float, float]:
    """How many there have been, and their seconds."""
    headers = {"Authorization": f"Bearer {os.environ['ARENA_METRICS_TOKEN']}"}
    text = requests.get(f"{url}/metrics", headers=headers, timeout=60).text
    return tuple(
        float(re.search(rf"arena_refit_seconds_{part}\S+ (\S+)", text)[1]) for part in ("count", "sum")
    )


async def main() -> None:
    os.environ["ARENA_METRICS_TOKEN"] = secrets.token_urlsafe()
    past = partial(fill, games=PAST_GAMES, bots=PAST_BOTS)
    with arena_server("[leagues.rbc]", PLAYING, (sys.executable, "-c", SWITCHABLE), past) as server:
        requests.get(f"{server.url}/api/v1/leagues/rbc/standings", timeout=600)
        p99 = []
        async with bots_playing(server.url, server.tokens, SLOTS, THINK) as tally:
            await asyncio.sleep(SECONDS)
            count, seconds = refits(server.url)
            for _ in range(2 * ROUNDS):
                await asyncio.sleep(1)
                tally.latencies.clear()
                await asyncio.sleep(SECONDS)
                p99.append(quantiles(tally.latencies, n=100)[-1] * 1e3)
                server.process.send_signal(signal.SIGUSR1)
            count, seconds = (
                now - before for now, before in zip(refits(server.url), (count, seconds), strict=True)
            )
    refitting, idle = median(p99[0::2]), median(p99[1::2])
    print(f"{count:.0f} refits of {seconds / count:.2f} s each")
    print(f"p99 {refitting:.1f} ms while refitting, {idle:.1f} ms with no refit: {refitting / idle:.2f}×")


if __name__ == "__main__":
    asyncio.run(main())
