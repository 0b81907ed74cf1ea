"""Memory, and the use of the slots, with 200 hosted bots on 2 slots and with only 2 bots."""

import time
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.hosting.rig import SLOTS, family, hosting, output, players, wait_for_games
from benchmarks.server.rig import Server

_FEW, _MANY, _GAMES = 2, 200, 10
_MOST_KB_A_BOT = 100
"""The server's records, and what Python's allocator keeps. An idle Python process takes 100 times that."""
_SETTINGS = "rush_games = 100000\nturn_limit = 10"
# Games last about two seconds. The bot's own clock says when it had its slot, and checks are quick.
_BOT = """
import time
from arena_client import Bot

class Timed(Bot):
    def start(self):
        print(time.time())

    def act(self, observation, actions):
        time.sleep(0.05 if self.opponent.startswith("bot") else 0)
        return "pass"

    def end(self, score, reason):
        print(time.time())
"""


class Usage(NamedTuple):
    processes: float
    runner_kb: float
    server_kb: float
    busy: float
    gap_ms: float


def measure() -> dict[str, bool]:
    print(f"Hosted bots on {SLOTS} slots, over {_GAMES} games")
    few, many = _usage(_FEW), _usage(_MANY)
    growth = (many.runner_kb + many.server_kb - few.runner_kb - few.server_kb) / (_MANY - _FEW)
    print(f"  each waiting bot: {growth:.0f} kB", flush=True)
    return {
        "waiting bots take no memory": many.processes <= few.processes and growth <= _MOST_KB_A_BOT,
        "slots are 95% busy": min(few.busy, many.busy) >= 0.95,
    }


def _usage(bots: int) -> Usage:
    with hosting(_SETTINGS, [_BOT] * bots) as server:
        first, samples = wait_for_games(server, sum(server.endings().values()) + 1) + 1, []
        for game in range(first, first + _GAMES):
            time.sleep(0.5)  # So that the sample is from the middle of a game.
            samples.append(_memory(server))
            wait_for_games(server, game)
        seats = [(bot, game) for game, pair in players(server).items() for bot in pair]
        spans = [
            [float(line) for line in output(server, bot, game).split()]
            for bot, game in seats
            if first <= game < first + _GAMES
        ]
    # From the first game's start to the last one's, so that each game has its gap.
    spans.sort()
    whole, counted = (
        sum(start for start, _ in spans[-SLOTS:]) - sum(s for s, _ in spans[:SLOTS]),
        spans[:-SLOTS],
    )
    busy = sum(end - start for start, end in counted)
    usage = Usage(
        *map(median, zip(*samples, strict=True)), busy / whole, 1000 * (whole - busy) / len(counted)
    )
    print(
        f"  {bots} bots: {usage.processes:.0f} processes; runner and bots {usage.runner_kb / 1024:.1f} MB,"
        f" server {usage.server_kb / 1024:.1f} MB; slots {usage.busy:.1%} busy,"
        f" with {usage.gap_ms:.0f} ms between games",
        flush=True,
    )
    return usage


def _memory(server: Server) -> tuple[int, float, float]:
    """Each process is charged its share of the pages that it shares."""
    shares = []
    for process in family(server.process):
        with suppress(psutil.NoSuchProcess):
            shares.append(process.memory_full_info().pss / 1024)
    return len(shares), sum(shares[1:]), shares[0]
