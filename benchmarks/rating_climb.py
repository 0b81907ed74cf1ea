"""How much a published rating gains from games alone, as its interval narrows."""

import random
from collections import Counter
from statistics import fmean

from arena.games.rbc import ReconBlindChess
from arena.model import Account, Entrant, Kind
from arena.ratings.ranked import RatingSettings, Result, rate

NEWCOMER, *POOL = (Entrant(Account(number, f"bot{number}"), Kind.BOT, 1) for number in range(21))
MILESTONES = (10, 100, 800)
TRIALS = 200


def margins(rng: random.Random) -> list[float]:
    """Elo less published rating at each milestone, for a newcomer among equals who have all met 40 times."""
    results = Counter(
        Result(first, second, rng.randint(0, 1))
        for first in POOL
        for second in POOL
        for _ in range(20 if first != second else 0)
    )
    found = []
    for game in range(1, MILESTONES[-1] + 1):
        sides = [NEWCOMER, POOL[game % len(POOL)]]
        rng.shuffle(sides)
        results[Result(sides[0], sides[1], rng.randint(0, 1))] += 1
        if game in MILESTONES:
            rating = rate(results, RatingSettings(), ReconBlindChess()).by_entrant[NEWCOMER]
            found.append(rating.elo - rating.rating)
    return found


if __name__ == "__main__":
    trials = [margins(random.Random(seed)) for seed in range(TRIALS)]
    for games, column in zip(MILESTONES, zip(*trials, strict=True), strict=True):
        print(f"after {games} games the rating is {fmean(column):.1f} below the Elo")
