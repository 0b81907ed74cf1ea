"""Simulated matches with a known answer. `python -m tests.local.simulation` prints the manual's figures."""

import random
from collections import Counter
from functools import cache

from scipy.optimize import brentq

from arena.local.elo import estimate
from arena.local.sprt import Sprt, SprtVerdict

# The first side's advantage and the draw margin, in Elo.
KINDS = {"no draws": (0, 0), "many draws": (30, 250), "lopsided openings": (300, 60)}


def expected_score(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def game_chances(lead, margin):
    win, loss = expected_score(lead - margin), expected_score(-lead - margin)
    return {1: win, 0.5: max(0, 1 - win - loss), 0: loss}


@cache
def pair_chances(elo, kind):
    """Of each pair score, such that the lead in logistic Elo is exactly `elo`."""
    advantage, margin = KINDS[kind]

    def chances(lead):
        found = Counter()
        for first, first_chance in game_chances(lead + advantage, margin).items():
            for second, second_chance in game_chances(lead - advantage, margin).items():
                found[(first + second) / 2] += first_chance * second_chance
        return found

    def excess(lead):
        return sum(score * chance for score, chance in chances(lead).items()) - expected_score(elo)

    return chances(brentq(excess, -3000, 3000))


def play(dice, elo, kind, pairs):
    chances = pair_chances(elo, kind)
    return dice.choices(list(chances), list(chances.values()), k=pairs)


def coverage(elo, kind, pairs, runs):
    dice, covered = random.Random(1), 0
    for _ in range(runs):
        found = estimate(Counter(play(dice, elo, kind, pairs)))
        covered += found.low <= elo <= found.high
    return covered / runs


def run_tests(sprt, elo, kind, runs):
    """The share of runs that accept H1, and their mean length in games."""
    dice, accepted, games = random.Random(1), 0, 0
    ratio = cache(lambda counts: sprt.log_likelihood_ratio(dict(counts)))
    for _ in range(runs):
        pairs, verdict = Counter(), None
        while verdict is None:
            pairs.update(play(dice, elo, kind, 1))
            verdict = sprt.verdict(ratio(frozenset(pairs.items())))
        accepted += verdict is SprtVerdict.H1
        games += 2 * pairs.total()
    return accepted / runs, games / runs


if __name__ == "__main__":
    for kind in KINDS:
        covered = [coverage(elo, kind, pairs, 2000) for elo in (0, 100, 400) for pairs in (8, 10, 50, 200)]
        print(f"{kind}: the interval covers {min(covered):.1%} to {max(covered):.1%}")
        for elo in (0, 30, 200):
            accepted, games = run_tests(Sprt(0, 30, 0.05, 0.05), elo, kind, 4000)
            print(f"  at {elo:+} Elo, H1 is accepted in {accepted:.1%}, after {games:.0f} games on average")
