"""The `average` rule set, and the fit behind it."""

import csv
import io
import random
import subprocess
import sys
from itertools import permutations
from statistics import fmean

import numpy as np
import pytest
from msgspec.structs import replace

from arena.mean_points import decimals_among
from arena.mean_points.fit import fit_means
from arena.ratings import Result, Seat, State, as_csv, as_json
from arena.ratings.average import Average
from arena.ratings.prizes import prize_places, with_prize_intervals
from benchmarks import mean_points as simulated
from tests.ratings.league import entrant


def result(number, lineup, points):
    who = [entrant(each) if isinstance(each, str) else each for each in lineup]
    return Result(
        number, number, tuple(Seat(one, 0.5, points=its) for one, its in zip(who, points, strict=True))
    )


def book_of(games, **settings):
    book = Average(**settings).open_book()
    for number, game in enumerate(games):
        book.add(result(number, *game))
    return book


def rows_of(games, **settings):
    return {row.name: row for row in book_of(games, **settings).standings(0).tables[0].rows}


def hands(name, chips):
    """Two-sided games against the house, from each side in turn."""
    return [
        ((name, "house"), (won, -won)) if index % 2 else (("house", name), (-won, won))
        for index, won in enumerate(chips)
    ]


@pytest.mark.parametrize("shape", ["solo", "zero sum, 2", "zero sum, 3", "shared, 3", "partners, 4"])
def test_in_a_full_round_robin_the_mean_is_the_plain_mean(shape):
    dice, shape = np.random.default_rng(1), simulated.SHAPES[shape]
    lineups = np.array([*permutations(range(5), len(shape))] * 2)
    points = 7 + simulated.play(dice, shape, simulated.LUCK["heavy tails"], dice.normal(size=5), lineups)
    means = fit_means(zip(lineups.tolist(), points, strict=True)).by_name
    assert [means[each].mean for each in range(5)] == pytest.approx(
        [points[lineups == each].mean() for each in range(5)]
    )


@pytest.mark.parametrize("shape", ["solo", "zero sum, 3", "zero sum, 8", "shared, 3", "partners, 4"])
def test_intervals_hold_the_truth_as_often_as_they_say(shape):
    dice = np.random.default_rng(1)
    held, _ = simulated.coverage(dice, simulated.SHAPES[shape], simulated.LUCK["normal"], 50, leagues=60)
    assert 0.93 <= held <= 0.97


@pytest.mark.parametrize("sides", [2, 4])
def test_a_bot_that_meets_only_weak_opponents_gains_nothing(sides):
    (plain, fitted), (_, error) = simulated.gain_from_weak_opponents(np.random.default_rng(1), sides, 40)
    assert plain > 0.4
    assert abs(fitted) < 3 * error < 0.1


def test_a_poker_bot_that_wins_few_large_pots_ranks_above_one_that_wins_many_small_ones():
    rows = rows_of(hands("few", [7, -1, -1, -1, -1] * 40) + hands("many", [1, 1, 1, 1, -3] * 40))
    assert list(rows) == ["few", "many", "house"]
    assert rows["few"].rating == pytest.approx(rows["few"].mean - 0.2 * rows["few"].bound)


@pytest.mark.parametrize("shape", ["shared, 3", "partners, 4"])
def test_a_strong_partner_is_no_credit(shape):
    dice, shape = np.random.default_rng(1), simulated.SHAPES[shape]
    strengths = np.array([0, 0, 3, 0, 0, 0, 0, 0.0])
    carried = np.insert(
        simulated.lineups_among(dice, range(3, 8), len(shape) - 2, 300), [0, 1], [0, 2], axis=1
    )
    lineups = np.r_[carried, simulated.lineups_among(dice, range(8), len(shape), 600)]
    points = simulated.play(dice, shape, simulated.LUCK["normal"], strengths, lineups)
    means = fit_means(zip(lineups.tolist(), points, strict=True)).by_name
    assert points[lineups == 0].mean() - points[lineups == 1].mean() > 1
    assert abs(means[0].mean - means[1].mean) < means[0].bound + means[1].bound < 0.7


def test_the_better_side_is_no_credit():
    even = [((one, other), (2, -2)) for one, other in permutations("abc", 2)] * 5
    means = fit_means([*even, *[(("a", "b"), (2, -2))] * 50]).by_name
    assert [each.mean for each in means.values()] == [0, 0, 0]


def test_inseparable_partners_stay_in_doubt_however_long_they_play():
    dice = random.Random(1)
    games = [
        (lineup, [dice.gauss(15, 3)] * 2) for lineup in ["ab", "ba", "bc", "cb", "cd", "dc", "da", "ad"] * 200
    ]
    assert min(fit_means(games).bounds) > 1
    assert (
        max(fit_means([*games, *[(pair, [dice.gauss(15, 3)] * 2) for pair in ["ac", "bd"] * 200]]).bounds)
        < 0.3
    )


@pytest.mark.parametrize("others", [[], [3, 3], [0, 9, 4, 1, 7, 2]], ids=str)
@pytest.mark.parametrize("points", [0, 3, 1e-9, -1e300])
def test_games_that_all_gave_the_same_points_leave_some_doubt(points, others):
    def bound(games):
        played = [("a", [points])] * games + [("b", [each * (points or 1)]) for each in others]
        return fit_means(played).by_name["a"].bound

    assert 0 < bound(100) < bound(10) < bound(1) < float("inf")


def test_luck_that_cancels_between_the_sides_of_a_deal_narrows_the_interval():
    dice, games = random.Random(1), []
    for _ in range(100):
        cards = dice.gauss(0, 10)
        for lineup, lead in ("ab", 1), ("ba", -1):
            won = cards + lead + dice.gauss(0, 1)
            games.append((lineup, (won, -won)))
    alone, paired = (fit_means(games, deals=deals) for deals in (None, [n // 2 for n in range(200)]))
    assert paired.by_name["a"].mean == alone.by_name["a"].mean
    assert abs(paired.by_name["a"].mean - 1) < paired.by_name["a"].bound < alone.by_name["a"].bound / 4
    assert paired.superiority("a", "b") > 0.999 > alone.superiority("a", "b") > 0.5


@pytest.mark.parametrize("laps", [1, 2, 4])
def test_a_deal_that_spans_a_round_robin_and_cancels_no_luck_leaves_the_intervals_much_as_they_were(laps):
    dice, lineups = np.random.default_rng(1), np.array([*permutations(range(20), 2)] * laps)
    points = simulated.play(dice, simulated.zero_sum(2), simulated.LUCK["normal"], np.zeros(20), lineups)
    games = list(zip(lineups.tolist(), points, strict=True))
    ratios = fit_means(games, deals=np.repeat(range(laps), 380).tolist()).bounds / fit_means(games).bounds
    assert 0.75 < ratios.mean() < 1.5


def test_a_lucky_start_or_one_jackpot_wins_no_prize():
    dice = random.Random(1)
    games = [(["steady"], [dice.gauss(11, 5)]) for _ in range(200)]
    games += [(["stopped"], [points]) for points in [13] * 10] + [
        (["jackpot"], [points]) for points in [90] + [8] * 9
    ]
    book = book_of(games)
    table = book.standings(0).tables[0]
    assert table.rows[-1].name == "steady"
    places = prize_places(with_prize_intervals(table, book, rush_games=40, sides=1))
    assert {row.name: place for row, place in places.items()}["steady"] == 1


def test_beating_a_sock_puppet_gains_nothing():
    honest = [game for name in ("ada", "twin") for game in hands(name, [3, 3, -1, -1] * 20)]
    thrown = [((("ada", "puppet"), (50, -50)), (("puppet", "ada"), (-50, 50)))[n % 2] for n in range(200)]
    rows = rows_of(honest + thrown)
    assert rows["ada"].mean == pytest.approx(rows["twin"].mean)


def test_a_new_version_starts_afresh_and_its_opponents_keep_their_results():
    old, new = (entrant("bot")._replace(version=version) for version in (1, 2))
    games = [*hands(old, [-4, -2] * 10), *hands(new, [5, 5])]
    book = book_of(games)
    table = book.standings(0).tables[0]
    assert [(row.name, row.games) for row in table.rows] == [("house", 22)]
    assert [(row.entrant, row.games) for row in table.unlisted] == [(new, 2)]
    assert book.estimates([old])[old].mean < 0 < table.rows[0].mean


def test_the_standings_are_the_same_in_any_order_and_after_voids_and_corrections():
    dice = random.Random(1)
    lineups = [dice.sample("abcdef", dice.choice([2, 3])) for _ in range(60)]
    results = [result(n, lineup, [dice.randint(-9, 9) for _ in lineup]) for n, lineup in enumerate(lineups)]
    plain, mended = book_of([]), book_of([])
    for each in results:
        plain.add(each)
    for each in dice.sample(results, 60):
        mended.add(wrong := result(each.number, "axyz", [99, 0, 0, 1]))
        mended.standings(0)
        mended.replace(wrong, each)
    assert mended.standings(0) == plain.standings(0)
    for each in results:
        mended.replace(each, replace(each, state=State.VOIDED))
    assert mended.standings(0) == book_of([]).standings(0)


def test_groups_that_have_not_met_do_not_compare_but_solo_games_all_do():
    book = book_of([("ab", (1, -1)), ("ba", (0, 0)), ("cd", (1, -1))], games_to_list=1)
    assert book.standings(0).tables[0].figures == {"comparable": False}
    assert book.superiority(entrant("a"), entrant("c")) is None
    solo = book_of([("a", [1]), ("c", [2])], games_to_list=1)
    assert solo.standings(0).tables[0].figures == {"comparable": True}
    assert solo.superiority(entrant("c"), entrant("a")) > 0.5


def test_a_game_without_points_is_left_out_in_words():
    book = book_of([("ab", (None, None)), ("ab", (1, -1))])
    table = book.standings(0).tables[0]
    assert (table.games, table.notes) == (1, ("Left out for having no points: 1 game.",))
    assert "no points" in book.verdict(result(0, "ab", (None, None)), 0).reason


@pytest.mark.parametrize("scale", [1e-4, 1, 1e6])
def test_exports_have_the_mean_with_enough_decimals(scale):
    chips = [scale * each for each in (1, 2, 2, -1, 3, 0) * 5]
    standings = book_of(hands("ada", chips)).standings(0)
    [first, _], [line, _] = (
        as_json(standings)["tables"][0]["rows"],
        csv.DictReader(io.StringIO(as_csv(standings))),
    )
    assert "elo" not in {*first, *line}
    assert [first["mean"], float(line["mean"])] == pytest.approx([fmean(chips)] * 2, rel=1e-3)


def test_decimals_show_a_typical_bound_to_two_digits():
    tables = [], [(20_000, 1500)], [(0.1, 0.052)], [(17, 0.9), (3, 0.8), (5, 30)], [(12, 1e-9)]
    assert list(map(decimals_among, tables)) == [0, 0, 3, 2, 3]


def test_the_fit_needs_no_scipy():
    code = "from arena.mean_points.fit import *; fit_means([('a', [1])])\n"
    code += "import sys; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
