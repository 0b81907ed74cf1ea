"""The work that a bot gets done beside an opponent that spins in all the processes that it may have."""

import os
from collections.abc import Sequence
from statistics import mean

from benchmarks.hosting.rig import hosting, output, players, wait_for_games
from benchmarks.server.rig import ARENA

_GAMES_A_PAIR = 3
_SETTINGS = f"rush_games = {_GAMES_A_PAIR}\nturn_limit = 2"
_WORKER = """
import time
from arena_client import Bot

class Worker(Bot):
    def act(self, observation, actions):
        rounds, until = 0, time.monotonic() + (0.5 if self.opponent.startswith("bot") else 0)
        while time.monotonic() < until:
            sum(range(1000))
            rounds += 1
        print(rounds)
        return "pass"
"""
# Python's threads take turns, so it forks. Arena's own code may use 4 of its 128.
_NEIGHBOUR = """
import os
from arena_client import Bot

class Neighbour(Bot):
    def start(self):
        gate, opener = os.pipe()
        for _ in range({spinners} if self.opponent == "bot0" else 0):
            if os.fork() == 0:
                os.close(opener)
                os.read(gate, 1)
                while True:
                    pass
        os.close(opener)

    def act(self, observation, actions):
        return "pass"
"""
_IDLE, _SPINNING = 1, 2


def measure() -> dict[str, bool]:
    print("Rounds of a loop in half a second")
    one_core = ("taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), *ARENA)
    shares = [_share("a core each", ARENA), _share("one core for everything", one_core)]
    return {"a bot gets 90% of its work done beside a spinning one": min(shares) >= 0.9}


def _share(layout: str, command: Sequence[str]) -> float:
    sources = [_WORKER, _NEIGHBOUR.format(spinners=0), _NEIGHBOUR.format(spinners=124)]
    rounds: dict[int, list[int]] = {_IDLE: [], _SPINNING: []}
    with hosting(_SETTINGS, sources, command) as server:
        wait_for_games(server, 3 * _GAMES_A_PAIR)
        for game, pair in players(server).items():
            if 0 in pair:
                rounds[max(pair)] += map(int, output(server, 0, game).split())
    alone, beside = mean(rounds[_IDLE]), mean(rounds[_SPINNING])
    print(
        f"  {layout}: {alone:.0f} alone, {beside:.0f} beside 124 spinners: {beside / alone:.1%}", flush=True
    )
    return beside / alone
