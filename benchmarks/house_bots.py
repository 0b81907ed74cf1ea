"""A seeded round robin of the house bots in one process: the crosstable, and each bot's CPU time a turn."""

import argparse
import importlib
import itertools
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from arena.games.rbc import ReconBlindChess
from arena.model import SIDES, Ending
from arena_client.driver import Driver
from arena_client.rbc import RbcBot, RbcDriver
from arena_client.rbc.player_driver import PlayerDriver

HOUSE = list(ReconBlindChess.house_bots)
RECONCHESS = {"RandomBot": "reconchess.bots.random_bot", "AttackerBot": "reconchess.bots.attacker_bot"}


@dataclass
class Tally:
    points: defaultdict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))
    turn_seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    reasons: Counter[str] = field(default_factory=Counter)


def house_bot(name: str) -> RbcBot:
    bot_class: Callable[[], RbcBot] = getattr(
        importlib.import_module(ReconBlindChess.house_bots[name]), name.title()
    )
    return bot_class()


def new_driver(name: str) -> Driver:
    if name in RECONCHESS:
        # Afresh for each game: AttackerBot uses up a list in its module.
        module = importlib.reload(importlib.import_module(RECONCHESS[name]))
        return PlayerDriver(getattr(module, name)())
    return RbcDriver(house_bot(name))


def play_game(drivers: Sequence[Driver], turn_seconds: Sequence[list[float]]) -> Ending:
    """Both arguments are by side. Each turn's CPU time, the driver's too, is added to `turn_seconds`."""
    state = ReconBlindChess().new_state()
    for side_name, driver in zip(ReconBlindChess.side_names, drivers, strict=True):
        driver.start({"side": side_name, "username": "bot", "opponent": {"name": "opponent"}, "clock": None})
    while state.ending is None:
        side, spent = state.to_act, 0.0
        for _phase in "sense", "move":
            prompt = state.prompt()
            spent -= time.process_time()
            drivers[side].observe(prompt.observation)
            action = drivers[side].choose(prompt.actions, None)
            spent += time.process_time()
            result = state.apply(action)
            spent -= time.process_time()
            drivers[side].learn(action, result)
            spent += time.process_time()
        turn_seconds[side].append(spent)
    return state.ending


def play_match(first: str, second: str, games: int, tally: Tally) -> None:
    for number in range(games):
        names = (second, first) if number % 2 else (first, second)
        ending = play_game([new_driver(name) for name in names], [tally.turn_seconds[name] for name in names])
        tally.reasons[ending.reason] += 1
        for side in SIDES:
            tally.points[names[side], names[side.other]] += ending.score(side) or 0


def print_table(names: Sequence[str], games: int, tally: Tally) -> None:
    print(f"The row's score against the column, over {games} games a pair; then its CPU time a turn.\n")
    rows = [["", *names, "mean ms", "worst ms"]]
    for name in names:
        scores = ["" if other == name else f"{tally.points[name, other] / games:.0%}" for other in names]
        seconds = tally.turn_seconds[name]
        rows.append([name, *scores, f"{statistics.fmean(seconds) * 1e3:.2f}", f"{max(seconds) * 1e3:.1f}"])
    for row in rows:
        print("".join(f"{cell:>12}" for cell in row))
    plies = sum(map(len, tally.turn_seconds.values())) / tally.reasons.total()
    endings = ", ".join(f"{count} by {reason}" for reason, count in tally.reasons.most_common())
    print(f"\n{plies:.0f} plies a game. Endings: {endings}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", nargs="+", choices=[*HOUSE, *RECONCHESS], default=HOUSE)
    parser.add_argument("--games", type=int, default=100, help="for each pair")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    random.seed(options.seed)
    tally = Tally()
    for first, second in itertools.combinations(options.bots, 2):
        play_match(first, second, options.games, tally)
    print_table(options.bots, options.games, tally)


if __name__ == "__main__":
    main()
