"""A round robin of the NeurIPS 2022 shape, on a server that is killed on the way.

Run it from the project's folder: python -m benchmarks.faults.tournament
"""

import asyncio
import random
import secrets
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click

from benchmarks.faults.audit import audit, audit_tournaments, stored_games
from benchmarks.faults.commands import ArenaBot, RcConnect, Seat
from benchmarks.faults.round_robins import RoundRobins
from benchmarks.faults.run import token, until
from benchmarks.faults.servers import Servers
from benchmarks.faults.socket_bot import SocketBot

CONFIG = "[leagues.rbc]\nturn_limit = 1"
SLOTS, POLLING_SLOTS = 8, 32
"""`rc-connect` takes up games only every 5 s, so it needs many slots to keep up."""
STALL_SECONDS = 300


@click.command()
@click.option("--bots", default=18)
@click.option("--arena-bots", default=4, help="How many of them are the real arena-bot.")
@click.option("--rc-connects", default=2, help="How many are the real rc-connect. The rest share a process.")
@click.option("--games", default=60, help="For each pair.")
@click.option("--kills", default=10)
@click.option("--postgres", is_flag=True, help="Two nodes on PostgreSQL, in place of one on SQLite.")
def main(bots: int, arena_bots: int, rc_connects: int, games: int, kills: int, postgres: bool) -> None:
    """Exits with 1 unless every pair has played exactly its games, and nothing was lost."""
    folder = Path(tempfile.mkdtemp(prefix="arena-tournament-"))
    print(f"Logs are in {folder}, and stay if it fails.", flush=True)
    kinds = ["arena-bot"] * arena_bots + ["rc-connect"] * rc_connects
    kinds += ["socket"] * (bots - len(kinds))
    with ExitStack() as stack:
        servers = Servers(stack, folder, CONFIG, on_sqlite=not postgres)
        problems = asyncio.run(_run(servers, folder, kinds, games, kills))
    print(*problems, f"{len(problems)} problems", sep="\n")
    if problems:
        sys.exit(1)
    shutil.rmtree(folder)


async def _run(servers: Servers, folder: Path, kinds: Sequence[str], games: int, kills: int) -> list[str]:
    node, password = servers.nodes[0], secrets.token_hex()
    names = [f"{kind}-{number}" for number, kind in enumerate(kinds)]
    with ExitStack() as stack:
        bots, commands = [], []
        for name, kind in zip(names, kinds, strict=True):
            node.register(name, password)
            if kind == "socket":
                secret = token(node, name, password)
                bot = SocketBot(name, secret, random.Random(name), 0, ranked=False, slots=2 * SLOTS)
                stack.callback(asyncio.create_task(bot.run(node.url)).cancel)
            else:
                program, slots = (ArenaBot, SLOTS) if kind == "arena-bot" else (RcConnect, POLLING_SLOTS)
                commands.append(bot := program(node.url, folder, password, Seat(name, slots, ranked=False)))
                stack.callback(bot.stop)
            bots.append(bot)
        if not await until(lambda: all(each.is_connected for each in commands)):
            return ["a command did not connect"]
        final = RoundRobins(node)
        await asyncio.to_thread(final.schedule, names, games)

        began, total = time.monotonic(), len(names) * (len(names) - 1) // 2 * games
        for mark in sorted(random.Random(1).sample(range(1, total), kills)):
            if not await asyncio.to_thread(_wait_for_results, servers, mark):
                return [f"play stalled before game {mark}"]
            running = servers.count_games("ended_at IS NULL")
            await asyncio.to_thread(servers.kill_owner)
            print(
                f"{time.monotonic() - began:.0f} s: killed at game {mark}, with {running} running", flush=True
            )
        await asyncio.to_thread(_wait_for_results, servers, total)
        if not await until(final.are_finished, seconds=30):
            return ["the tournament did not finish"]
        print(f"finished after {time.monotonic() - began:.0f} s", flush=True)
        await asyncio.sleep(6)  # The last results reach the clients, and any game too many would begin.

        stored, [published] = await asyncio.to_thread(stored_games, servers.engine), final.published()
        print(f"endings: {dict(Counter(game.ending and game.ending.reason for game in stored))}")
        return [
            *servers.complaints(),
            *audit_tournaments(stored, final.due),
            *([] if published["games"] == total else [f"the API counts {published['games']} games"]),
            *audit([bot.diary for bot in bots], stored, final.counted()),
            *await asyncio.to_thread(servers.verify),
        ]


def _wait_for_results(servers: Servers, wanted: int) -> bool:
    """False if play stands still first."""
    seen, deadline = -1, 0.0
    while (results := servers.count_games("reason NOT IN ('aborted', 'server_error')")) < wanted:
        if results > seen:
            seen, deadline = results, time.monotonic() + STALL_SECONDS
        elif time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


if __name__ == "__main__":
    main()
