"""How often the intervals hold the true rating, under the settings that the Arena server uses."""

import numpy as np
import pytest

import bayeselo
from bayeselo.model import ELO_PER_UNIT, Model
from tests.bayeselo.simulation import anyone, neighbours, play

PLAYERS = 20
GAMES_EACH = 200
LEAGUES = 300


@pytest.mark.parametrize(("advantage", "drawelo"), [(32.8, 97.3), (0, 0.01)], ids=["draws", "no draws"])
@pytest.mark.parametrize("constants", ["fitted", "fixed"])
@pytest.mark.parametrize(
    "schedule", [anyone, lambda *pool: neighbours(*pool, 5)], ids=["anyone", "neighbours"]
)
def test_95_percent_intervals_cover_93_to_97(advantage, drawelo, constants, schedule):
    rng = np.random.default_rng(2026)
    settings = {"advantage": advantage, "drawelo": drawelo}
    if constants == "fitted":
        settings = dict.fromkeys(settings, "fit")
    covered = []
    for _ in range(LEAGUES):
        elo = np.sort(rng.normal(0, 200, PLAYERS))
        white, black = schedule(rng, PLAYERS, PLAYERS * GAMES_EACH // 2)
        games = bayeselo.Results.from_arrays(white, black, play(rng, elo, white, black, advantage, drawelo))
        truth = 1500 + (elo - elo.mean()) * Model(0, drawelo / ELO_PER_UNIT).scale
        ratings = bayeselo.rate(games, intervals="covariance", offset=1500, **settings)
        covered += [abs(player.elo - truth[player.name]) <= player.plus for player in ratings]
    print(f"coverage {np.mean(covered):.1%}")
    assert 0.93 <= np.mean(covered) <= 0.97
