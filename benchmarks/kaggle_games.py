"""Times `arena match` beside kaggle-environments' own `env.run`, with the same agents, one game at a time.

Each time is that of a whole process. A run of few games is taken from one of many, which leaves a game's
time without that of starting. The bytes are those of a game's packed log, as a server stores it.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from arena.local.journal import read_journal
from arena.store.packing import pack
from arena_client.processes.leftovers import adopt_orphans

Clock = Callable[[], float]

_OWN_AGENT = """
from kaggle_environments import environments
def agent(observation, configuration):
    play = environments[{game!r}]["agents"][{agent!r}]
    return play(*(observation, configuration)[: play.__code__.co_argcount])
"""
_RUN = """
import sys, kaggle_environments
game, players, games = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
print(sum(len(kaggle_environments.make(game).run(["bot.py"] * players)) - 1 for _ in range(games)))
"""
GAMES = {
    "connectx": (2, "random", 40),
    "connectx/negamax": (2, "negamax", 3),
    "hungry_geese": (4, "greedy", 12),
    "rps": (2, "statistical", 1),
    "halite": (4, "random", 2),
}
"""The players, the agent that comes with the game, and the number of games."""


def processor_seconds() -> float:
    """Those of all the processes that were started, once the last has ended."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(os.times()[2:4])


def timed(command: list[str], folder: Path, clock: Clock) -> tuple[float, str]:
    began = clock()
    printed = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return clock() - began, printed


def time_kaggle(game: str, players: int, games: int, folder: Path, clock: Clock) -> tuple[float, int]:
    seconds, printed = timed([sys.executable, "-c", _RUN, game, str(players), str(games)], folder, clock)
    return seconds, int(printed.split()[-1])


def time_arena(game: str, players: int, games: int, folder: Path, clock: Clock) -> tuple[float, int, float]:
    """Also returns the steps, and the mean bytes of a game."""
    options = ["--game", f"kaggle:{game}", "--games", str(games), "--parallel", "1", "--out", str(games)]
    arena = str(Path(sys.executable).with_name("arena"))
    seconds, _ = timed([arena, "match", *["bot.py"] * players, *options, "--quiet"], folder, clock)
    _, played, _ = read_journal(folder / str(games) / "match-001")
    if any(saved.ending.out or not saved.ending.is_result for saved in played):
        sys.exit(f"A bot failed at {game}.")
    # The seed and the first reply are dealt, and then a reply for each step.
    steps = sum(sum(each.side is None for each in saved.actions) - 2 for saved in played)
    return seconds, steps, statistics.mean(len(pack(saved.log)) for saved in played)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(GAMES))
    parser.add_argument("--cpu", action="store_true", help="count CPU time, as on a busy machine")
    options = parser.parse_args()
    clock = processor_seconds if options.cpu else time.perf_counter
    adopt_orphans()
    print(
        "game             games  ms a step: Arena  Kaggle  ratio   whole run, s: Arena  Kaggle   steps    kB"
    )
    for row in options.games:
        game, (players, agent, games) = row.partition("/")[0], GAMES[row]
        with tempfile.TemporaryDirectory() as name:
            (folder := Path(name)).joinpath("bot.py").write_text(_OWN_AGENT.format(game=game, agent=agent))
            few, theirs_few = (
                time_arena(game, players, 1, folder, clock),
                time_kaggle(game, players, 1, folder, clock),
            )
            seconds, steps, size = time_arena(game, players, games + 1, folder, clock)
            their_seconds, their_steps = time_kaggle(game, players, games + 1, folder, clock)
        ours = 1000 * (seconds - few[0]) / (steps - few[1])
        theirs = 1000 * (their_seconds - theirs_few[0]) / (their_steps - theirs_few[1])
        print(
            f"{row:16} {games + 1:5} {ours:17.2f} {theirs:7.2f} {ours / theirs:6.2f} {seconds:21.1f} "
            f"{their_seconds:7.1f} {steps / (games + 1):7.0f} {size / 1000:5.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
