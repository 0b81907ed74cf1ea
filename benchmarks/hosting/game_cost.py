"""The CPU time of one game between random bots, hosted and through `arena-bot connect`."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.hosting.rig import family, hosting, wait_for_games
from benchmarks.server.rig import Server, arena_server

_ROUNDS, _GAMES, _WARM_UP_GAMES = 3, 30, 3
_SETTINGS = "rush_games = 100000"
# The seed makes every game the same one, of 240 actions. The mean of random games is 241.
_BOT = """
import random
from arena_client import Bot

class Random(Bot):
    def start(self):
        random.seed(f"102 {self.side}")

    def act(self, observation, actions):
        return random.choice(actions)
"""


class Cost(NamedTuple):
    """In milliseconds a game."""

    server: float
    bots: float
    machine: float
    """With the kernel's own threads, which clear namespaces away, and anything else that is running."""


def measure() -> dict[str, bool]:
    costs: dict[str, list[Cost]] = {"connected": [], "hosted": []}
    for _ in range(_ROUNDS):
        with _connected() as (server, clients):
            costs["connected"].append(_cost(server, clients))
        with hosting(_SETTINGS, [_BOT] * 2) as server:
            costs["hosted"].append(_cost(server, server.process.children()))
    connected, hosted = (Cost(*map(median, zip(*each, strict=True))) for each in costs.values())
    print(f"CPU time of a game, in ms (medians of {_ROUNDS} rounds of {_GAMES} games)")
    for way, cost in zip(costs, (connected, hosted), strict=True):
        print(
            f"  {way}: server {cost.server:.1f}, the rest {cost.bots:.1f}; whole machine {cost.machine:.1f}"
        )
    ratio = (hosted.server + hosted.bots) / (connected.server + connected.bots)
    print(
        f"  hosted / connected: {ratio:.2f}; whole machine {hosted.machine / connected.machine:.2f}",
        flush=True,
    )
    return {"a hosted game costs at most 1.3 times the CPU": ratio <= 1.3}


@contextmanager
def _connected() -> Iterator[tuple[Server, list[psutil.Process]]]:
    with arena_server(f"[leagues.rbc]\n{_SETTINGS}", 2) as server, ExitStack() as stack:
        folder, clients = server.database.parent / "client", []
        folder.mkdir()
        (folder / "bot.py").write_text(_BOT)
        command = [sys.executable, "-m", "arena_client", "connect", "bot.py", "--server", server.url]
        for number, token in enumerate(server.tokens):
            client = subprocess.Popen(
                [*command, "--username", f"bot{number}", "--ranked", "--max-games", "1"],
                stdout=subprocess.DEVNULL,
                cwd=folder,
                env=os.environ | {"ARENA_TOKEN": token, "XDG_CONFIG_HOME": str(folder)},
            )
            stack.enter_context(client)
            stack.callback(client.terminate)
            clients.append(psutil.Process(client.pid))
        yield server, clients


def _cost(server: Server, others: Sequence[psutil.Process]) -> Cost:
    def so_far() -> list[float]:
        machine = psutil.cpu_times()
        busy = machine.user + machine.nice + machine.system + machine.irq + machine.softirq
        return [_seconds([server.process]), _seconds([each for one in others for each in family(one)]), busy]

    first, before = wait_for_games(server, _WARM_UP_GAMES), so_far()
    last, after = wait_for_games(server, first + _GAMES), so_far()
    return Cost(*(1000 * (end - start) / (last - first) for start, end in zip(before, after, strict=True)))


def _seconds(processes: Sequence[psutil.Process]) -> float:
    """With that of their children that have exited."""
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
