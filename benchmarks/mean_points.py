"""How well the `average` rule set finds each entrant's true mean points, in simulated games.

python benchmarks/mean_points.py [--leagues N]
"""

import argparse
import time
from collections.abc import Callable

import numpy as np

from arena.mean_points.fit import MeanFit

ENTRANTS = 30
SEED = 1


def zero_sum(sides):
    return np.eye(sides) - (1 - np.eye(sides)) / (sides - 1)


SHAPES = {
    "solo": np.ones((1, 1)),
    "zero sum, 2": zero_sum(2),
    "zero sum, 3": zero_sum(3),
    "zero sum, 4": zero_sum(4),
    "zero sum, 8": zero_sum(8),
    "shared, 3": np.ones((3, 3)),
    "partners, 4": np.outer([1, -1, 1, -1], [1, -1, 1, -1]),
}
"""What each side's play is worth to each side."""

LUCK: dict[str, Callable] = {
    "normal": lambda dice, shape: dice.normal(size=shape),
    "heavy tails": lambda dice, shape: dice.standard_t(3, shape) / 3**0.5,
    "rare jackpots": lambda dice, shape: ((dice.random(shape) < 0.05) - 0.05) / (0.05 * 0.95) ** 0.5,
    "rare disasters": lambda dice, shape: -LUCK["rare jackpots"](dice, shape),
}
"""Each has mean 0 and variance 1."""


def lineups_among(dice, entrants, sides, games):
    return np.asarray(entrants)[dice.random((games, len(entrants))).argsort(axis=1)[:, :sides]]


def play(dice, shape, luck, strengths, lineups):
    """The points. The first side has an edge, and some entrants' points vary twice as much as others'."""
    spreads = np.resize([0.7, 1, 1.4], len(strengths))
    edge = 0.3 * (np.arange(len(shape)) == 0)
    return (strengths[lineups] + edge + spreads[lineups] * luck(dice, lineups.shape)) @ shape


def true_means(shape, strengths):
    """Each entrant's expected points against all the others, from every side."""
    others = (strengths.sum() - strengths) / (len(strengths) - 1)
    return strengths + (shape.sum() / len(shape) - 1) * others + 0.3 * shape[0].mean()


def coverage(dice, shape, luck, games_each, leagues):
    """The share of the 95% intervals that hold the truth, and the share that lie wholly above it."""
    errors = []
    while len(errors) < leagues:
        strengths = dice.normal(0, 0.3, ENTRANTS)
        lineups = lineups_among(dice, range(ENTRANTS), len(shape), games_each * ENTRANTS // len(shape))
        if len(np.unique(lineups)) == ENTRANTS:
            fit = MeanFit(range(ENTRANTS), [(lineups, play(dice, shape, luck, strengths, lineups))])
            errors.append((fit.means - true_means(shape, strengths)) / fit.bounds)
    return np.mean(np.abs(errors) <= 1), np.mean(np.array(errors) > 1)


def gain_from_weak_opponents(dice, sides, leagues):
    """The lead of a bot that meets only the weakest third over its twin: in plain means, and as fitted."""
    shape, leads = zero_sum(sides), []
    for _ in range(leagues):
        strengths = np.r_[0, 0, np.sort(dice.normal(0, 0.5, ENTRANTS - 2))]
        picked = np.c_[np.zeros(100, int), lineups_among(dice, range(2, 12), sides - 1, 100)]
        others = lineups_among(dice, range(1, ENTRANTS), sides, 100 * ENTRANTS // sides)
        lineups = np.r_[dice.permuted(picked, axis=1), others]
        points = play(dice, shape, LUCK["normal"], strengths, lineups)
        means = MeanFit(range(ENTRANTS), [(lineups, points)]).means
        leads.append((points[lineups == 0].mean() - points[lineups == 1].mean(), means[0] - means[1]))
    return np.mean(leads, axis=0), np.std(leads, axis=0) / leagues**0.5


def large_pots_rank_first(dice, games, leagues):
    """How often a bot that wins 20% of hands (+0.6 each) is rated above one that wins 80% (+0.2 each)."""
    count = 0
    for _ in range(leagues):
        lineups = np.c_[np.repeat([0, 1], games), dice.integers(2, 8, 2 * games)]
        wins = dice.random(2 * games) < np.repeat([0.2, 0.8], games)
        chips = np.where(wins, np.repeat([7, 1], games), np.repeat([-1, -3], games))
        order = dice.permuted(np.tile([0, 1], (2 * games, 1)), axis=1)
        games_played = [np.take_along_axis(each, order, 1) for each in (lineups, np.c_[chips, -chips])]
        fit = MeanFit(range(8), [tuple(games_played)])
        ratings = fit.means - 0.2 * fit.bounds
        count += ratings[0] > ratings[1]
    return count / leagues


def fit_seconds(dice, entrants, sides, games):
    lineups = (
        dice.integers(entrants, size=(games, 1))
        + np.arange(sides) * dice.integers(1, entrants // sides, (games, 1))
    ) % entrants
    points = play(dice, zero_sum(sides), LUCK["normal"], dice.normal(0, 0.3, entrants), lineups)
    began = time.process_time()
    MeanFit(range(entrants), [(lineups, points)])
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=200, help="simulated for each figure")
    leagues, dice = parser.parse_args().leagues, np.random.default_rng(SEED)
    print(f"95% intervals that hold the truth (and that lie above it), among {ENTRANTS} entrants")
    for games_each in (10, 100):
        print(f"\n{f'{games_each} games each':16}", *(f"{name:>16}" for name in LUCK))
        for name, shape in SHAPES.items():
            shares = (coverage(dice, shape, luck, games_each, leagues) for luck in LUCK.values())
            print(f"{name:16}", *(f"{held:9.1%} ({above:4.1%})" for held, above in shares))
    print("\nPoints gained by meeting only weak opponents, with standard errors")
    for sides in (2, 3, 4, 8):
        (plain, fitted), errors = gain_from_weak_opponents(dice, sides, leagues)
        print(f"{sides} sides: plain {plain:+.3f} ± {errors[0]:.3f}, fitted {fitted:+.3f} ± {errors[1]:.3f}")
    print("\nFew large pots are rated above many small ones")
    for games in (100, 1000):
        print(f"{games} games each: {large_pots_rank_first(dice, games, leagues):.1%} of leagues")
    print("\nCPU time of one fit")
    for entrants, sides, games in (100, 4, 100_000), (100, 2, 1_000_000), (2000, 4, 100_000):
        seconds = fit_seconds(dice, entrants, sides, games)
        print(f"{entrants} entrants, {games:,} games of {sides}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
