"""The intervals of an adaptive tournament hold the truth as often as they say, even on a small budget."""

import numpy as np
import pytest

from arena.tournaments import TournamentTerms
from benchmarks.tournaments.adaptive import play


@pytest.mark.parametrize("spread", [20, 100, 300])
def test_intervals_and_place_ranges_cover_when_few_pairs_meet(spread):
    covered = []
    for run in range(60):
        rng = np.random.default_rng(run)
        elo = rng.normal(0, spread, 30)
        places = np.argsort(np.argsort(-elo)) + 1
        for row in play(TournamentTerms("adaptive", 30, budget=360, lot=run), elo, "plain", rng).standings():
            is_near = abs(row.elo - elo[row.seed] + elo.mean()) <= row.margin
            covered.append((is_near, row.best_place <= places[row.seed] <= row.worst_place))
    # The errors within a tournament go together, so 60 of them measure 95% to about 2 points.
    assert np.mean(covered, axis=0).min() >= 0.93
