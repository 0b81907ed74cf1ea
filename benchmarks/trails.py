"""Seeded games of Trails in one process: the house bots' scores, and the rules' CPU time beside RBC's."""

import argparse
import importlib
import random
import statistics
import time
from collections.abc import Sequence

from arena.games import Game
from arena.games.rbc import ReconBlindChess
from arena.games.steps import Playback
from arena.games.trails import Trails
from arena_client.bots.finding import find_bot

HOUSE = list(Trails.house_bots)


def mean_scores(names: Sequence[str], games: int) -> list[float]:
    """Each bot's mean score when these play each other. The starts are drawn, so no side is favoured."""
    bots = [find_bot(importlib.import_module(Trails.house_bots[name])) for name in names]
    endings = []
    for _ in range(games):
        state, drivers = Trails(players=len(names)).new_state(), [bot.new_driver() for bot in bots]
        state.deal(str(random.getrandbits(53)))
        while state.ending is None:
            actions = {}
            for side in state.acting:
                prompt = state.prompt_for(side)
                drivers[side].observe(prompt.observation)
                actions[side] = drivers[side].choose(prompt.actions, None)
            state.step(actions)
        endings.append(state.ending)
    return [statistics.mean(ending.score(side) for ending in endings) for side in range(len(names))]


def seconds_per_action(game: Game, actions: int) -> float:
    """What the rules take under random play, with each game's set-up."""
    played, began = 0, time.process_time()
    while played < actions:
        playback = Playback(game.new_state())
        if playback.awaits_chance:
            playback.play(None, playback.draw(random.Random(played)))
        while (steps := playback.steps).ending is None:
            played += len(steps.acting)
            steps.step({side: random.choice(steps.prompt_for(side).actions) for side in steps.acting})
    return (time.process_time() - began) / played


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=400)
    games = parser.parse_args().games
    random.seed(0)
    for names in (HOUSE, *(HOUSE[rung : rung + 2] for rung in range(len(HOUSE) - 1))):
        scores = zip(names, mean_scores(names, games), strict=True)
        print(", ".join(f"{name} {score:.0%}" for name, score in scores))
    trails, rbc = (seconds_per_action(game, 50_000) for game in (Trails(players=8), ReconBlindChess()))
    print(f"An action in a game of eight: {trails * 1e6:.1f} µs, {trails / rbc:.2f} times one in RBC")


if __name__ == "__main__":
    main()
