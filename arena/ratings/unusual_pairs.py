"""Finds the pairs of players whose score is far from what their other games predict."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import betainc, expit, logit, rel_entr

from arena.model import Entrant
from arena.ratings.results import unversioned
from arena.ratings.strengths import LOGITS_PER_ELO, Floats, Places, Scores, fit_strengths

FALSE_ALARMS = 0.02
"""The share of honest leagues in which a pair may be listed for its score."""
_FEWEST_GAMES = 5
# Styles clash. Without this allowance, any two honest bots would be listed once they had played enough.
_LEAST_MATCH_UP_VARIANCE = (50 * LOGITS_PER_ELO) ** 2
_MEDIAN_DEVIANCE = 0.455
_GAMES_TO_STAND_ALONE = 20
_LONE_GAMES, _LONE_LOSSES, _LONE_SHARE = 20, 0.9, 0.8
_ROUNDS, _TESTED_IN_A_ROUND = 12, 25
_DEVIATIONS = np.linspace(-10, 10, 201)
_DEVIATION_WEIGHTS = np.exp(-(_DEVIATIONS**2) / 2) / np.exp(-(_DEVIATIONS**2) / 2).sum()


class UnusualPair(NamedTuple):
    gainer: Entrant
    """Who scored more than expected. Neither entrant has a version."""
    giver: Entrant
    games: int
    points: float
    """The gainer's."""
    expected_points: float | None = None
    """None if the giver has next to no other games to go by."""
    chance: float | None = None
    """The chance, by the fit, that an honest league with as many pairs has one that is this far out."""


class _Test(NamedTuple):
    chance: float
    """Of a score as far out, on either side, for this pair alone."""
    pair: int
    expected_points: float


def unusual_pairs(entrants: Sequence[Entrant], scores: Scores) -> list[UnusualPair]:
    """The least likely pairs first, and then those whose loser plays nobody else.

    `entrants` are sorted, and `scores` refers to them by position, with the lesser as `one`.
    """
    if not len(scores.games):
        return []
    league = _Pairs(entrants, scores)
    found = {test.pair: league.describe(test) for test in league.far_out()}
    return [*found.values(), *(lone for pair, lone in league.lone_givers() if pair not in found)]


class _Pairs:
    """A league's totals for each pair of players, over all their versions."""

    def __init__(self, entrants: Sequence[Entrant], scores: Scores) -> None:
        self._players = sorted(set(map(unversioned, entrants)))
        places, size = {player: place for place, player in enumerate(self._players)}, len(self._players)
        player_of = np.array([places[unversioned(entrant)] for entrant in entrants])
        keys = player_of[scores.one] * size + player_of[scores.other]
        keys, self._pair_of_row = np.unique(keys, return_inverse=True)
        self._totals = Scores(keys // size, keys % size, self._sum(scores.games), self._sum(scores.points))
        pooled = _pool_versions(scores, player_of)
        self._rows = scores._replace(one=pooled[scores.one], other=pooled[scores.other])
        self._size = len(entrants)
        self._is_testable = self._totals.games >= _FEWEST_GAMES
        self._match_up_variance = _LEAST_MATCH_UP_VARIANCE
        self._tests = max(1, int(self._is_testable.sum()))

    def far_out(self) -> list[_Test]:
        """The pairs that are unlikely even among so many, by Bonferroni's correction.

        Thrown games bend the fit, which hides other puppets and makes honest opponents look odd. So the
        doubtful pairs are set aside, the worst first, and each is then judged by a fit that has none of them.
        """
        is_aside, strengths = np.zeros(len(self._totals.games), bool), np.zeros(self._size)
        for rounds_left in reversed(range(_ROUNDS + 1)):
            is_kept = ~is_aside[self._pair_of_row]
            strengths = fit_strengths(self._rows.only(is_kept), strengths, np.arange(self._size))
            worst = self._worst(strengths, np.flatnonzero(self._is_testable & ~is_aside))
            if not rounds_left or not (doubtful := self._doubtful(worst, strengths, is_kept)):
                break
            is_aside[doubtful] = True
        tests = sorted(self._test(pair, strengths, is_kept) for pair in np.flatnonzero(is_aside).tolist())
        return [test for test in tests if test.chance * self._tests < FALSE_ALARMS]

    def describe(self, test: _Test) -> UnusualPair:
        one, other, games, points = (column[test.pair].item() for column in self._totals)
        expected = test.expected_points
        if points < expected:
            one, other, points, expected = other, one, games - points, games - expected
        chance = test.chance * self._tests
        return UnusualPair(self._players[one], self._players[other], int(games), points, expected, chance)

    def lone_givers(self) -> Iterator[tuple[int, UnusualPair]]:
        """One-sided pairs whose loser hardly plays anyone else, or meets the league only by the winner."""
        one, other, games, points = self._totals
        size, is_ahead = len(self._players), 2 * points > games
        winners, losers = np.where(is_ahead, one, other), np.where(is_ahead, other, one)
        won, played = np.maximum(points, games - points), np.bincount(np.r_[one, other], np.r_[games, games])
        shares = games / played[losers]
        # The search for a ring is slow, and no use where the pair is a sliver of the loser's games.
        is_suspect = (games >= _LONE_GAMES) & (won >= _LONE_LOSSES * games) & (shares >= 0.05) & (size > 2)
        suspects = sorted(np.flatnonzero(is_suspect).tolist(), key=lambda pair: winners[pair])
        for winner, pairs in groupby(suspects, lambda pair: winners[pair]):
            rest = self._totals.only((one != winner) & (other != winner))
            _, groups = connected_components(coo_array((rest.games, rest[:2]), (size, size)), directed=False)
            members = np.bincount(groups)[groups]
            for pair in pairs:
                loser = losers[pair]
                if shares[pair] >= _LONE_SHARE or members[loser] < members.max():
                    players = self._players[winner], self._players[loser]
                    yield pair, UnusualPair(*players, int(games[pair]), float(won[pair]))

    def _worst(self, strengths: Floats, pairs: Places) -> Places:
        """The few pairs that are worth testing, by their deviance from the fit.

        The median pair, which a few cheats cannot move far, also shows how much styles clash in this league.
        """
        games, points = self._totals.games[pairs], self._totals.points[pairs]
        expected = self._sum(self._rows.games * self._rows.expected(strengths))[pairs]
        deviances = 2 * (rel_entr(points, expected) + rel_entr(games - points, games - expected))
        weights = expected * (1 - expected / games)
        if len(pairs):
            typical = float(np.median((deviances / _MEDIAN_DEVIANCE - 1) / weights))
            self._match_up_variance = max(_LEAST_MATCH_UP_VARIANCE, typical)
        deviances /= 1 + self._match_up_variance * weights
        worst = np.argsort(-deviances)[:_TESTED_IN_A_ROUND]
        return pairs[worst[deviances[worst] > 2]]

    def _doubtful(self, worst: Places, strengths: Floats, is_kept: NDArray[np.bool_]) -> list[int]:
        """The pairs to set aside next: one for a player, since its others may only look odd by that one."""
        doubtful: list[int] = []
        touched: set[int] = set()
        for test in sorted(self._test(pair, strengths, is_kept) for pair in worst.tolist()):
            players = {self._totals.one[test.pair], self._totals.other[test.pair]}
            if test.chance < min(0.01, 1 / self._tests) and not players & touched:
                doubtful.append(test.pair)
                touched |= players
        return doubtful

    def _test(self, pair: int, strengths: Floats, is_kept: NDArray[np.bool_]) -> _Test:
        """Rate the two by their other games alone, and average a binomial tail over the doubt in that."""
        is_theirs = self._pair_of_row == pair
        theirs = self._rows.only(is_theirs)
        games, points = self._totals.games[pair], self._totals.points[pair]
        shares = np.bincount(np.r_[theirs.one, theirs.other], np.tile(theirs.games / games, 2), self._size)
        plays = shares > 0
        others = self._rows.only(is_kept & ~is_theirs & (plays[self._rows.one] | plays[self._rows.other]))
        strengths = fit_strengths(others, strengths, np.flatnonzero(plays))
        expected = float((theirs.games * theirs.expected(strengths)).sum())
        variance = (shares**2 / others.precisions(strengths)).sum() + self._match_up_variance
        lead = logit(expected / games)
        if points < expected:
            points, lead = games - points, -lead
        tails = betainc(points, games - points + 1, expit(lead + np.sqrt(variance) * _DEVIATIONS))
        return _Test(min(1.0, 2 * float(tails @ _DEVIATION_WEIGHTS)), pair, expected)

    def _sum(self, column: Floats) -> Floats:
        return np.asarray(np.bincount(self._pair_of_row, column), float)


def _pool_versions(scores: Scores, player_of: Places) -> Places:
    """For each entrant, the version whose strength it is taken to have.

    A version that has played around has its own, or a bot that improved would be listed. Any other takes
    that of the last such version, or the first to come, so that one kept for throwing games explains nothing.
    """
    own, rivals = np.r_[scores.one, scores.other], player_of[np.r_[scores.other, scores.one]]
    by_rival = coo_array((np.tile(scores.games, 2), (own, rivals)), (len(player_of),) * 2).tocsr()
    stands_alone = by_rival.sum(axis=1) - by_rival.max(axis=1).toarray() >= _GAMES_TO_STAND_ALONE
    pooled = []
    for _, group in groupby(range(len(player_of)), player_of.__getitem__):
        versions = list(group)
        last = next((version for version in versions if stands_alone[version]), versions[0])
        for version in versions:
            last = version if stands_alone[version] else last
            pooled.append(last)
    return np.array(pooled)
