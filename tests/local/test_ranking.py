"""The lineups and the summary of a match of any shape."""

from collections import Counter
from itertools import permutations

import pytest
from scipy import stats

from arena.local.intervals import points_interval, score_interval
from arena.local.ranking import MatchRanking
from arena.local.rotation import lineup_of
from arena.local.saved_game import SavedGame
from arena.model import Ending


@pytest.mark.parametrize("bots", [2, 3, 4, 8, 16])
def test_every_bot_has_every_side_once_in_each_rotation(bots):
    for rotation in range(6):
        lineups = [lineup_of(rotation * bots + game + 1, bots, bots) for game in range(bots)]
        assert all(sorted(each) == [*range(bots)] for each in [*lineups, *zip(*lineups, strict=True)])


def test_three_bots_sit_in_every_order_equally_often():
    orders = Counter(tuple(lineup_of(number, 3, 3)) for number in range(1, 25))
    assert orders == dict.fromkeys(permutations(range(3)), 4)


@pytest.mark.parametrize("count", [8, 30, 5000])
def test_the_interval_of_points_is_students(count):
    values = [(7 * each) % 11 - 3.5 for each in range(count)]
    assert points_interval(values) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_a_clean_sweep_is_not_certain():
    low, high = score_interval([1.0] * 8, least=-1)
    assert 0 < low < 0.8
    assert high == 1


def test_the_luck_of_a_seed_cancels_out_of_a_lead():
    ranking = MatchRanking("AB", 1, by_points=True)
    for number in range(1, 22):
        [bot], luck = lineup_of(number, 2, 1), 100 * ((number - 1) // 2)
        ranking.add(SavedGame(number, ("x",), ("1",), [], Ending("done", points=[luck + bot])))
    lines = ranking.summary_lines()
    assert "B leads A by 1.00 points a game (1.00 to 1.00)." in lines
    assert "The figures leave out 1 game whose rotation is incomplete." in lines
