"""Which side each entrant of a lineup gets."""

from collections.abc import Callable, Sequence
from random import Random

import scipy  # It loads `optimize` at first use, which spares every start of the server.

from arena.matchmaking.history import Lineup, PairRecord, pair_of
from arena.model import Entrant

GamesOn = Callable[[Entrant, int], int]
"""How many games an entrant has had on a side."""


def in_side_order(entrants: Sequence[Entrant], games_on: GamesOn) -> Lineup:
    """Each on a side that it has had least. Lots settle ties, or the same neighbours would always recur."""
    counts = [[games_on(each, side) for side in range(len(entrants))] for each in entrants]
    lots = Random(sum(map(sum, counts)))
    costs = [[count + lots.random() / len(entrants) for count in row] for row in counts]
    _, sides = scipy.optimize.linear_sum_assignment(costs)
    return tuple(entrants[row] for row in sides.argsort())


def in_colour_order(one: Entrant, other: Entrant, record: PairRecord, games_on: GamesOn) -> Lineup:
    """The two of a game for two, who take turns at the first move against each other."""
    pair = pair_of(one, other)
    if record.lead:
        first = pair[1] if record.lead > 0 else pair[0]
    else:
        first = record.last_second or min(pair, key=lambda each: games_on(each, 0) - games_on(each, 1))
    return pair if first == pair[0] else pair[::-1]
