"""The ways to share out a stage of the adaptive system. `met` holds the colour pairs played, by seeds."""

import heapq
from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import log_ndtr

from arena.tournaments.elo_estimates import expected_score
from arena.tournaments.terms import Seed, by_seed
from bayeselo.arrays import Floats, Ints
from bayeselo.model import ELO_PER_UNIT

_NEIGHBOURS = 12
_DOUBT_SHARE = 0.15
"""The order of two entrants is in doubt if its chance of being wrong is this share of the greatest."""

Allotment = Counter[tuple[Seed, Seed]]
"""Colour pairs, for pairs that have the better seed first."""
_Meetings = NDArray[np.integer]


def with_neighbours(ranked: list[Seed], met: _Meetings, laps: int) -> Allotment:
    """In each lap, everyone plays whichever of the next few in the ranking it has met least."""
    allotment, met = Allotment(), met.copy()
    rested: set[Seed] = set()
    for _ in range(laps):
        waiting = ranked.copy()
        if len(waiting) % 2:
            games = met.sum(axis=1)
            resting = max(reversed(waiting), key=lambda seed: (seed not in rested, games[seed]))
            rested.add(resting)
            waiting.remove(resting)
        while waiting:
            seed = waiting.pop(0)
            opponent = waiting.pop(int(met[seed, waiting[:_NEIGHBOURS]].argmin()))
            met[seed, opponent] += 1
            met[opponent, seed] += 1
            allotment[by_seed(seed, opponent)] += 1
    return allotment


class Contest(NamedTuple):
    """Entrants that a chain of doubtful orders links, and so contend for the same places."""

    positions: Ints
    doubt: float


def contests(elo: Floats, covariance: Floats, places: int) -> list[Contest]:
    """The contests for the first places, among entrants that are given best first."""
    variances = covariance.diagonal()
    above, below = np.triu_indices(min(places, len(elo)), 1, len(elo))
    spreads = np.sqrt((variances[above] + variances[below] - 2 * covariance[above, below]).clip(1e-30))
    # In logarithms, so that there is a greatest doubt even when every order is all but certain.
    wrong = log_ndtr((elo[below] - elo[above]) / spreads)
    doubts = np.zeros_like(covariance)
    doubts[above, below] = np.exp(wrong - wrong.max())
    doubts[doubts < _DOUBT_SHARE] = 0
    labels = connected_components(doubts, directed=False)[1]
    members = (np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) > 1))
    return [Contest(positions, float(doubts[positions].sum())) for positions in members]


def among_contests(found: list[Contest], ranked: Ints, met: _Meetings, colour_pairs: int) -> Allotment:
    """A contest's share grows with the root of its doubt, since each further game tells less."""
    weights = np.cumsum([0, *(contest.doubt**0.5 for contest in found)])
    shares = np.diff(np.rint(colour_pairs * weights / weights[-1])).astype(int).tolist()
    allotment = Allotment()
    for contest, share in zip(found, shares, strict=True):
        allotment += among_contenders(ranked[contest.positions].tolist(), met, share)
    return allotment


def among_contenders(contenders: list[Seed], met: _Meetings, colour_pairs: int) -> Allotment:
    """Each colour pair goes to the two that have met least, so that no one match-up outweighs the others."""
    # Where there are more pairs than games, pairs of neighbours come first, which gives everyone a part.
    queue = [
        (int(met[one, other]), below - above, above, by_seed(one, other))
        for (above, one), (below, other) in combinations(enumerate(contenders[: colour_pairs + 1]), 2)
    ]
    heapq.heapify(queue)
    allotment = Allotment()
    for _ in range(colour_pairs):
        meetings, distance, above, pair = queue[0]
        allotment[pair] += 1
        heapq.heapreplace(queue, (meetings + 1, distance, above, pair))
    return allotment


def evening_out(seeds: Ints, elo: Floats, deviations: Floats, met: _Meetings, colour_pairs: int) -> Allotment:
    """Each colour pair goes to the widest interval that a game can still narrow."""
    expected = expected_score(elo[seeds, None] - elo[seeds])
    information = 2 * expected * (1 - expected) / ELO_PER_UNIT**2
    np.fill_diagonal(information, 0)
    most = information.max(axis=1)
    variances, meetings = deviations[seeds] ** 2, met[np.ix_(seeds, seeds)]
    allotment = Allotment()
    for _ in range(colour_pairs):
        # The cube favours wide intervals, and yet an entrant that wins every game does not take them all.
        need = variances**3
        one = int((need * most).argmax())
        worth = information[one] * (need[one] + need) / (1 + meetings[one])
        worth[one] = -1
        other = int(worth.argmax())
        variances[[one, other]] = 1 / (1 / variances[[one, other]] + information[one, other])
        meetings[[one, other], [other, one]] += 1
        allotment[by_seed(int(seeds[one]), int(seeds[other]))] += 1
    return allotment
