"""Games until a newcomer is known to ±50 Elo: the scheduler's order against a random one."""

import random
from collections import Counter
from collections.abc import Callable
from itertools import permutations
from statistics import fmean

import bayeselo
from arena.matchmaking import PairHistory, ScheduleSettings
from arena.matchmaking.history import Lineup
from arena.matchmaking.information import Strength, Strengths
from arena.matchmaking.pairing import Matchmaker, Seeker
from arena.model import Account, Entrant, Kind

NEWCOMER, *POOL = (Entrant(Account(number, f"bot{number}"), Kind.BOT, 1) for number in range(61))
SPREAD, TARGET, SLOTS = 1500, 50, 4
RULES = ScheduleSettings()

Order = Callable[[PairHistory, Strengths, random.Random], list[Lineup]]


def scheduled(history: PairHistory, estimates: Strengths, rng: random.Random) -> list[Lineup]:
    """The pool is idle, so all of it has waited longer than the newcomer."""
    seekers = [Seeker(bot, SLOTS, -rng.uniform(1, 600)) for bot in POOL] + [Seeker(NEWCOMER, SLOTS, 0)]
    return Matchmaker(history, RULES, 0, estimates).pair(seekers, [NEWCOMER])


def at_random(history: PairHistory, estimates: Strengths, rng: random.Random) -> list[Lineup]:
    return [tuple(rng.sample([NEWCOMER, bot], 2)) for bot in rng.choices(POOL, k=SLOTS)]


def games_to_settle(order: Order, seed: int) -> int:
    """The pool has played its 40 games a pair. Ratings are refitted after each round of games."""
    rng = random.Random(seed)
    strength = {bot: rng.uniform(0, SPREAD) for bot in (NEWCOMER, *POOL)}
    results: Counter[tuple[Entrant, Entrant, int]] = Counter()
    history = PairHistory()

    def play(first: Entrant, second: Entrant, games: int) -> None:
        chance = 1 / (1 + 10 ** ((strength[second] - strength[first]) / 400))
        results.update((first, second, int(rng.random() < chance)) for _ in range(games))
        history.add_finished((first, second), games, 1, 0)

    for first, second in permutations(POOL, 2):
        play(first, second, RULES.rush_games // 2)
    while True:
        rows = [(*result, count) for result, count in results.items()]
        players = bayeselo.rate(rows, advantage=0, drawelo=0.01, intervals="covariance").players
        for player in players:
            if player.name == NEWCOMER and player.plus <= TARGET:
                return player.games
        estimates = Strengths(
            {player.name: Strength.from_bound(player.elo, player.plus) for player in players}
        )
        for pairing in order(history, estimates, rng):
            play(*pairing, 1)


if __name__ == "__main__":
    ours, random_order = (
        fmean(games_to_settle(order, seed) for seed in range(20)) for order in (scheduled, at_random)
    )
    print(f"{ours:.0f} games against {random_order:.0f} in random order: {ours / random_order:.2f}")
