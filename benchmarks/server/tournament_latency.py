"""Action latency while a tournament of 1,000 entrants plans a round, against the same load without."""

import asyncio
import multiprocessing
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import quantiles

import aiohttp
import click
import requests
from load import bots_playing
from rig import ARENA, Server, arena_server

PLAYING, SLOTS, THINK, IDLE_SECONDS = 16, 4, 0.06, 8
ENTRANT_THINK = 2
CONFIG = "[leagues.rbc]\n[leagues.final]"
# The server notes when each plan begins and ends. On Linux, all processes share the monotonic clock.
TIMED = """
import sys, time
from pathlib import Path
from arena.service.tournaments.live_tournament import LiveTournament
plan, notes = LiveTournament.plan_round, Path(sys.argv[sys.argv.index("--data") + 1], "plans")
async def timed(self):
    began = time.monotonic()
    await plan(self)
    with notes.open("a") as file:
        print(began, time.monotonic(), file=file)
LiveTournament.plan_round = timed
import arena.__main__
"""


class Spans(list):
    """Takes latencies, and keeps when each began and ended."""

    def append(self, seconds: float) -> None:
        now = time.monotonic()
        super().append((now - seconds, now))


def strength(name: str) -> float:
    return random.Random(name).gauss(0, 300)


async def enter(socket: aiohttp.ClientWebSocketResponse, name: str) -> None:
    """An entrant. One side resigns on its first turn, so that the scores are those of a real field."""
    loses: dict[int, bool] = {}
    await socket.send_json({"type": "hello", "ranked": False, "max_games": 1})
    async for frame in socket:
        message = frame.json()
        game = message.get("game")
        match message["type"]:
            case "offer":
                await socket.send_json({"type": "take", "game": game})
            case "start":
                other = message["opponent"]["name"]
                luck = random.Random(game).gauss(0, 300) * (1 if name < other else -1)
                loses[game] = strength(name) + luck < strength(other)
                await asyncio.sleep(random.uniform(0, 2 * ENTRANT_THINK))
                await socket.send_json({"type": "ready", "game": game})
            case "turn" if loses[game]:
                await socket.send_json({"type": "resign", "game": game})
            case "turn":
                action = {"number": message["number"], "action": message["actions"][0]}
                await socket.send_json({"type": "act", "game": game, **action})


def run_entrants(url: str, tokens: dict[str, str], connected: multiprocessing.Event) -> None:
    async def run() -> None:
        connector = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(url, connector=connector) as session, asyncio.TaskGroup() as tasks:
            for name, token in tokens.items():
                headers = {"Authorization": f"Bearer {token}"}
                socket = await session.ws_connect("/api/v1/leagues/final/play", headers=headers)
                tasks.create_task(enter(socket, name))
            connected.set()

    asyncio.run(run())


def hold(server: Server, names: list[str], options: list[str]) -> tuple[float, float]:
    """Runs the tournament to its end. Returns when its first plan began, and when it ended."""
    schedule = [
        "admin",
        "tournament",
        "big",
        "--league",
        "final",
        "--start",
        "now",
        "--reason",
        "A benchmark",
    ]
    schedule += ["--entrants", ",".join(names), "--data", server.database.parent, *options]
    subprocess.run([*ARENA, *schedule], check=True, stdout=subprocess.DEVNULL)
    address = f"{server.url}/api/v1/leagues/final/tournaments/big"
    # As for a spectator, the standings are worked out again and again meanwhile.
    while (reply := requests.get(address, timeout=60).json())["state"] != "finished":
        time.sleep(2)
    print(f"{reply['games']:,} games, {sum(row['forfeits'] for row in reply['standings'])} forfeits")
    return plans(server)[0][0], time.monotonic()


def plans(server: Server) -> list[tuple[float, ...]]:
    lines = Path(server.database.parent, "plans").read_text().splitlines()
    return [tuple(map(float, line.split())) for line in lines]


async def measure(server: Server, names: list[str], options: list[str]) -> None:
    async def idle() -> tuple[float, float]:
        began = time.monotonic()
        await asyncio.sleep(IDLE_SECONDS)
        return began, time.monotonic()

    async with bots_playing(server.url, server.tokens[:PLAYING], SLOTS, THINK) as tally:
        tally.latencies = spans = Spans()
        await asyncio.sleep(2)
        before, held, after = (
            await idle(),
            await asyncio.to_thread(hold, server, names, options),
            await idle(),
        )
    planning = plans(server)
    print(f"{len(planning)} plans, the longest of {max(end - start for start, end in planning):.2f} s")
    baseline = None
    for label, windows in [
        ("with no tournament", [before, after]),
        ("while a round is planned", planning),
        ("in the second after a plan", [(end, end + 1) for _, end in planning]),
        ("over the whole tournament", [held]),
    ]:
        seconds = [end - start for start, end in spans if any(start < b and a < end for a, b in windows)]
        p99 = quantiles(seconds, n=100, method="inclusive")[-1] * 1e3
        baseline = baseline or p99
        print(f"p99 {p99:.1f} ms {label}, of {len(seconds):,} actions: {p99 / baseline:.2f}×", end="")
        print(f" (the worst took {max(seconds) * 1e3:.0f} ms)")


@click.command()
@click.argument("system", type=click.Choice(["swiss", "adaptive"]))
@click.option("--entrants", default=1000)
def main(system: str, entrants: int) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    size = ["--rounds", "4"] if system == "swiss" else ["--budget", str(4 * entrants)]
    with arena_server(CONFIG, PLAYING + entrants, (sys.executable, "-c", TIMED)) as server:
        tokens = {f"bot{number}": server.tokens[number] for number in range(PLAYING, PLAYING + entrants)}
        # In a process of their own, so that they do not delay the bots that are timed.
        connected = multiprocessing.Event()
        field = multiprocessing.Process(
            target=run_entrants, args=(server.url, tokens, connected), daemon=True
        )
        field.start()
        try:
            if not connected.wait(300):
                sys.exit("The entrants did not connect.")
            asyncio.run(measure(server, list(tokens), ["--system", system, *size]))
        finally:
            field.terminate()


if __name__ == "__main__":
    main()
