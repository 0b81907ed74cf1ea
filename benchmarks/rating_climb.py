"""How much a published rating gains from games alone, as its interval narrows."""

import random
from itertools import permutations
from statistics import fmean

from arena.model import Account, Entrant, Kind
from arena.ratings import Constants, Counted
from arena.ratings.bayes import BayesElo

NEWCOMER, *POOL = (Entrant(Account(number, f"bot{number}"), Kind.BOT, 1) for number in range(21))
MILESTONES = (10, 100, 800)
TRIALS = 200


def margins(rng: random.Random) -> list[float]:
    """Elo less rating at each milestone, for a newcomer among equals who have all met 40 times."""
    book = BayesElo().open_book(Constants(advantage=0, drawelo=0.01))
    book.add_counts(Counted(*pair, rng.randint(0, 1), 1) for pair in permutations(POOL, 2) for _ in range(20))
    found = []
    for game in range(1, MILESTONES[-1] + 1):
        book.add_counts([Counted(*rng.sample([NEWCOMER, POOL[game % len(POOL)]], 2), rng.randint(0, 1), 1)])
        if game in MILESTONES:
            estimate = book.standings(0).estimates[NEWCOMER]
            found.append(estimate.elo - estimate.rating)
    return found


if __name__ == "__main__":
    trials = [margins(random.Random(seed)) for seed in range(TRIALS)]
    for games, column in zip(MILESTONES, zip(*trials, strict=True), strict=True):
        print(f"after {games} games the rating is {fmean(column):.1f} below the Elo")
