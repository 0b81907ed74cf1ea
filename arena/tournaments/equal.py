"""Equal games for every entrant, however many there are, and places by Elo."""

import math
from itertools import combinations

from arena.tournaments.adaptive import merits_by_elo
from arena.tournaments.certainty import Estimates
from arena.tournaments.crosstable import Crosstable
from arena.tournaments.history import History
from arena.tournaments.protocol import Merit
from arena.tournaments.rounds import Group
from arena.tournaments.single_round import SingleRound
from arena.tournaments.terms import Seed, TournamentTerms, by_lot, by_seed


class Equal(SingleRound):
    """Each entrant plays about `games` games: against all the others if that is enough for all to meet."""

    def __init__(self, terms: TournamentTerms) -> None:
        others, colour_pairs = terms.entrants - 1, terms.games // 2
        steps = math.ceil(colour_pairs / 2)
        if 2 * steps < others:
            pairs, games = _drawn_pairs(terms, steps), 2
        else:
            pairs = set(combinations(range(terms.entrants), 2))
            games = 2 * max(1, round(colour_pairs / others))
        super().__init__(tuple(Group(pair, games) for pair in sorted(pairs.difference(terms.apart))))

    def merits(self, history: History, crosstable: Crosstable, estimates: Estimates) -> list[Merit]:
        return merits_by_elo(crosstable, estimates)


def _drawn_pairs(terms: TournamentTerms, steps: int) -> set[tuple[Seed, Seed]]:
    """Stands the entrants in a ring by lot, and pairs those that are any of `steps` distances apart."""
    ring = sorted(range(terms.entrants), key=lambda seed: by_lot(terms.lot, "ring", seed))
    longer = sorted(range(2, (terms.entrants + 1) // 2), key=lambda step: by_lot(terms.lot, "step", step))
    # Neighbours always meet, which links everyone.
    distances = [1, *longer[: steps - 1]]
    return {by_seed(seed, ring[at - distance]) for at, seed in enumerate(ring) for distance in distances}
