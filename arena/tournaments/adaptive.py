"""A budget of games, spent where the result is in doubt. Its rounds are stages, each planned from the fit."""

import math

import numpy as np
import scipy  # It loads `optimize` at first use, which spares every start of the server.
from scipy.special import chdtrc

from arena.tournaments.adaptive_pairing import (
    Allotment,
    among_contenders,
    among_contests,
    contests,
    evening_out,
    with_neighbours,
)
from arena.tournaments.certainty import Estimates, expected_score
from arena.tournaments.crosstable import Crosstable
from arena.tournaments.history import History
from arena.tournaments.rounds import Group, Round
from arena.tournaments.system import Merit, System
from arena.tournaments.terms import Seed, TournamentTerms, by_lot, unworkable
from bayeselo.arrays import Floats, Ints

_ALL_PLAY_ALL_SHARE = 0.75
"""All meet if that takes no more of the budget than this, so that some is left to adapt with."""
_NEIGHBOUR_SHARE = 0.4
_NEIGHBOUR_STAGES = 5
_LATER_STAGES = 12
_LEVEL_STAGES = 3
"""In so many of the later stages all contenders meet equally often, which shows up any circle among them."""
_MISFIT_CHANCE = 0.05


class Adaptive(System):
    def __init__(self, terms: TournamentTerms) -> None:
        entrants, all_play_all = terms.entrants, terms.entrants * (terms.entrants - 1)
        least = min(all_play_all, 4 * entrants)
        if terms.budget is None or terms.budget < least or terms.budget % 2:
            raise unworkable(
                f"An adaptive tournament of {entrants} entrants needs a budget that is an even number of "
                f"games, at least {least}. With {2 * all_play_all}, all meet and half is left over."
            )
        if terms.places != "all" and terms.places < 1:
            raise unworkable('The places to make sure of are a number from 1, or "all".')
        self._terms, self._budget = terms, terms.budget
        self._all_meet = all_play_all <= max(least, _ALL_PLAY_ALL_SHARE * terms.budget)
        # In a lap, everyone plays one colour pair. The first stage's ring is two laps.
        self._laps = 0 if self._all_meet else max(0, int(_NEIGHBOUR_SHARE * terms.budget / entrants) - 2)
        self._first_stages = 1 + min(self._laps, _NEIGHBOUR_STAGES)

    def plan(self, history: History) -> Round:
        number, left = len(history.rounds) + 1, self.unplanned(history)
        if len(history.remaining) < 2:
            return Round(number, (), last=True)
        if number == 1:
            groups = self._first_groups(history.remaining)
        else:
            allotted = sorted(self._allot(history, number, left // 2).items())
            groups = tuple(Group(pair, 2 * colour_pairs) for pair, colour_pairs in allotted)
        return Round(number, groups, last=Round(number, groups, last=False).games in (0, left))

    def merits(self, history: History, estimates: Estimates) -> list[Merit]:
        return merits_by_elo(estimates)

    def unplanned(self, history: History) -> int:
        return self._budget - sum(planned.games for planned in history.rounds)

    def _first_groups(self, seeds: list[Seed]) -> tuple[Group, ...]:
        if self._all_meet or len(seeds) <= 3:
            return (Group(tuple(seeds), 2),)
        # A ring links everyone. It is drawn by lot, so a wrong seeding does no harm.
        ring = sorted(seeds, key=lambda seed: by_lot(self._terms.lot, "ring", seed))
        return tuple(Group(tuple(sorted((ring[at - 1], ring[at]))), 2) for at in range(len(ring)))

    def _allot(self, history: History, number: int, left: int) -> Allotment:
        """Shares out one stage's part of the `left` colour pairs."""
        crosstable = Crosstable(self._terms.entrants, history.settled())
        estimates = Estimates(crosstable)
        elo, met = _elo_after_forfeits(estimates), crosstable.games // 2
        seeds = np.array(history.remaining)
        if number <= self._first_stages:
            stages = self._first_stages - 1
            laps = self._laps * (number - 1) // stages - self._laps * (number - 2) // stages
            return with_neighbours(seeds[np.argsort(-elo[seeds], kind="stable")].tolist(), met, laps)
        stage = number - self._first_stages
        share = min(left, max(math.ceil(left / max(1, _LATER_STAGES - stage + 1)), 3))
        # Games are not spent on an entrant that mostly stays away, unless there is nobody else.
        forfeits, games = crosstable.forfeits.sum(axis=1)[seeds], crosstable.games.sum(axis=1)[seeds]
        if np.count_nonzero(forfeits <= games) > 1:
            seeds = seeds[forfeits <= games]
        if not estimates.rated[seeds].all():
            unrated = seeds[~estimates.rated[seeds]]
            others = seeds[estimates.rated[seeds]]
            middle = others[np.argsort(abs(elo[others]), kind="stable")[:2]]
            return among_contenders([*unrated.tolist(), *middle.tolist()], met, share)
        if self._terms.places == "all":
            return evening_out(seeds, elo, estimates.deviations, met, share)
        ranked = seeds[np.argsort(-elo[seeds], kind="stable")]
        found = contests(elo[ranked], estimates.covariance(ranked), self._terms.places)
        positions = np.concatenate(
            [np.arange(min(self._terms.places, len(ranked))), *(each.positions for each in found)]
        )
        contenders = ranked[np.unique(positions)]
        # The fit leans toward the pairs that played most, which is fair only while one scale suits them all.
        if stage <= _LEVEL_STAGES or _is_intransitive(contenders, estimates):
            return among_contenders(contenders.tolist(), met, share)
        return among_contests(found, ranked, met, share)


def merits_by_elo(estimates: Estimates) -> list[Merit]:
    """Elo, less what an entrant's forfeits cost it. One that has only forfeited is listed last."""
    # Rounded, so that like records tie whatever the order of the arithmetic.
    scores = (_elo_after_forfeits(estimates).round(2) + 0.0).tolist()
    crosstable, rated = estimates.crosstable, estimates.rated.tolist()
    return [
        Merit(
            (rated[seed], scores[seed]),
            points,
            {"elo_after_forfeits": scores[seed]},
            listed_last=bool(not rated[seed] and crosstable.forfeits[seed].any()),
        )
        for seed, points in enumerate(crosstable.points.sum(axis=1).tolist())
    ]


def _is_intransitive(seeds: Ints, estimates: Estimates) -> bool:
    """Whether these entrants' scores against each other stray from their ratings, by Pearson's test."""
    table = estimates.crosstable
    one, other = (seeds[side] for side in np.triu(table.games[np.ix_(seeds, seeds)]).nonzero())
    freedom = len(one) - len(seeds) + 1
    games, scores = table.games[one, other], table.wins[one, other] + table.draws[one, other] / 2
    expected = expected_score(estimates.elo[one] - estimates.elo[other]).clip(0.01, 0.99)
    misfit = ((scores - games * expected) ** 2 / (games * expected * (1 - expected))).sum()
    return freedom > 0 and bool(chdtrc(freedom, misfit) < _MISFIT_CHANCE)


def _elo_after_forfeits(estimates: Estimates) -> Floats:
    """Each rating as it would be if the entrant had lost the games that it forfeited, with the others' held.

    Otherwise a leader could keep a lucky rating by staying away. Its opponents gain nothing.
    """
    crosstable, scores = estimates.crosstable, estimates.elo.copy()

    def surplus(elo: float, games: Ints, score: float) -> float:
        return float(games @ expected_score(elo - estimates.elo)) - score

    for seed in np.flatnonzero(crosstable.forfeits.any(axis=1) & estimates.rated):
        played, own = crosstable.games[seed], estimates.elo[seed]
        record = played + crosstable.forfeits[seed], surplus(own, played, 0)
        scores[seed] = scipy.optimize.brentq(surplus, own - 20_000, own + 1, args=record)
    return scores
