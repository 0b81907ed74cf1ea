"""The systems whose games are all known at the start."""

import math
from itertools import combinations

import numpy as np

from arena.tournaments.adaptive import merits_by_elo
from arena.tournaments.certainty import Estimates
from arena.tournaments.history import History
from arena.tournaments.rounds import Group, Round
from arena.tournaments.system import Merit, System
from arena.tournaments.terms import Seed, TournamentTerms, by_lot, by_seed


class SingleRound(System):
    """A system with one round, of these groups."""

    def __init__(self, groups: tuple[Group, ...]) -> None:
        self._round = Round(1, groups, last=True)

    def plan(self, history: History) -> Round:
        return self._round


class RoundRobin(SingleRound):
    """Every pair plays."""

    def __init__(self, terms: TournamentTerms) -> None:
        super().__init__((Group(tuple(range(terms.entrants)), terms.games),))
        self._games_each = (terms.entrants - 1) * terms.games

    def merits(self, history: History, estimates: Estimates) -> list[Merit]:
        """Points, then the games between those tied, Sonneborn-Berger, and games won.

        The games of an entrant that forfeited more than half of its own count for nobody. Games that its
        opponents forfeited are not held against it.
        """
        crosstable = estimates.crosstable
        counts = 2 * crosstable.forfeits.sum(axis=1) <= self._games_each
        counted = np.outer(counts, counts)
        scored = crosstable.points * counted
        points = scored.sum(axis=1)
        tiebreaks = {
            "direct_encounter": (scored * (points[:, None] == points)).sum(axis=1),
            "sonneborn_berger": scored @ points,
            "wins": (crosstable.wins * counted).sum(axis=1),
        }
        merits = []
        for seed, own in enumerate(points.tolist()):
            figures = {name: float(column[seed]) for name, column in tiebreaks.items()}
            merits.append(Merit((own, *figures.values()), own, figures, listed_last=not counts[seed]))
        return merits


class Gauntlet(SingleRound):
    """Seed 0 plays each of the others."""

    def __init__(self, terms: TournamentTerms) -> None:
        super().__init__(tuple(Group((0, opponent), terms.games) for opponent in range(1, terms.entrants)))

    def merits(self, history: History, estimates: Estimates) -> list[Merit]:
        return [Merit((points,), points) for points in estimates.crosstable.points.sum(axis=1).tolist()]


class Equal(SingleRound):
    """The system in which each entrant plays about `games` games, against all others if that is enough."""

    def __init__(self, terms: TournamentTerms) -> None:
        others, colour_pairs = terms.entrants - 1, terms.games // 2
        steps = math.ceil(colour_pairs / 2)
        if 2 * steps < others:
            pairs, games = _drawn_pairs(terms, steps), 2
        else:
            pairs = set(combinations(range(terms.entrants), 2))
            games = 2 * max(1, round(colour_pairs / others))
        super().__init__(tuple(Group(pair, games) for pair in sorted(pairs.difference(terms.apart))))

    def merits(self, history: History, estimates: Estimates) -> list[Merit]:
        return merits_by_elo(estimates)


def _drawn_pairs(terms: TournamentTerms, steps: int) -> set[tuple[Seed, Seed]]:
    """Stands the entrants in a ring by lot, and pairs those that are any of `steps` distances apart."""
    ring = sorted(range(terms.entrants), key=lambda seed: by_lot(terms.lot, "ring", seed))
    longer = sorted(range(2, (terms.entrants + 1) // 2), key=lambda step: by_lot(terms.lot, "step", step))
    # Neighbours always meet, which links everyone.
    distances = [1, *longer[: steps - 1]]
    return {by_seed(seed, ring[at - distance]) for at, seed in enumerate(ring) for distance in distances}
