"""What keeps a bot's many versions from moving everybody else's rating.

BayesElo gives each player a virtual draw against its opponents, and measures intervals from the mean of all.
Hundreds of versions of a weak bot would so draw hundreds of games with the leaders, and be most of that mean.
A *lineage* is one bot's versions, and its *run* is those between the first and the latest.
Players here are positions in `Results.names`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from arena.model import Entrant
from bayeselo import Fit, Results
from bayeselo.arrays import Floats, sum_by
from bayeselo.pairs import Pairs
from bayeselo.settings import PRIOR

_PRIORS_OF_A_RUN = 3
# Any more, and versions that really differ would be squeezed together, and their opponents with them.
_LINK_GAMES = 1


def lineages_in(results: Results[Entrant]) -> list[list[int]]:
    """Each bot's or human's versions within one group, oldest first."""
    entrants, groups = results.names, results.pairs.groups.tolist()
    found = defaultdict(list)
    for player, entrant in enumerate(entrants):
        found[entrant.account.id, entrant.kind, groups[player]].append(player)
    return [sorted(players, key=lambda player: entrants[player].version) for players in found.values()]


def long_ones(lineages: Iterable[list[int]]) -> list[list[int]]:
    """The lineages with many versions. With none, the fit is plain BayesElo."""
    return [players for players in lineages if len(players) - 2 > _PRIORS_OF_A_RUN]


def with_virtual_games(results: Results[Entrant], long: Sequence[list[int]]) -> Results[Entrant]:
    """Adds the prior as games. A run shares a few versions' draws, and even games hold it together."""
    runs = [players[1:-1] for players in long]
    shares = np.ones(len(results.names))
    for run in runs:
        shares[run] = _PRIORS_OF_A_RUN / len(run)
    return _with_draws(results, shares) + _links(results, runs, shares)


def variance_shifts(long: Sequence[list[int]], fit: Fit[Entrant]) -> tuple[Floats, Floats]:
    """What each variance gains when these bots' later versions leave the mean, and the least it can be.

    A large group's variances are estimates, whose error could take one below that least.
    """
    groups, sizes = fit.results.pairs.groups, fit.results.pairs.group_sizes
    weights = np.ones(len(groups))
    weights[[player for players in long for player in players[1:]]] = 0
    weights /= sum_by(groups, weights, len(sizes))[groups]
    shift = weights - 1 / sizes[groups]
    covariances = fit.hessian.solve(shift[:, None], 1e-8)[:, 0]
    gains = sum_by(groups, shift * covariances, len(sizes))[groups] - 2 * covariances
    return gains, (1 - weights) ** 2 / fit.hessian.diagonal


def _with_draws(results: Results[Entrant], shares: Floats) -> Results[Entrant]:
    """Adds virtual draws, which are BayesElo's own where all shares are 1."""
    pairs, games = results.pairs, results.games_by_pair
    # Squared, so that a long run takes next to none of its opponents' own draws from the others they met.
    by_first, by_second = games * shares[pairs.second] ** 2, games * shares[pairs.first] ** 2
    per_game = PRIOR / 4 * shares / pairs.sum_by_player(by_first, by_second)
    counts = results.counts.copy()
    counts[1::3] += by_first * per_game[pairs.first] + by_second * per_game[pairs.second]
    return Results(results.names, pairs, counts)


def _links(results: Results[Entrant], runs: Sequence[list[int]], shares: Floats) -> Results[Entrant]:
    """The games that link versions, in the league's own mix of results so as not to sway the constants."""
    links = np.sort(np.hstack([[run[:-1], run[1:]] for run in runs]), axis=0)
    first, second = links[:, np.lexsort(links[::-1])]
    totals = results.counts.sum(axis=1)
    mix = (totals + totals[::-1]) / (2 * totals.sum())
    counts = np.outer(mix, _LINK_GAMES * (1 - shares[first]))
    return Results(results.names, Pairs(len(results.names), first, second), counts)
