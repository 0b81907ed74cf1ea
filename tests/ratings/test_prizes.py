"""Prize places, and a few of the seasons that `benchmarks/prize_seasons.py` simulates by the hundred."""

import pytest

from arena.model import Account, Entrant, Kind
from arena.ratings.prizes import outranked, prize_places, with_prize_intervals
from benchmarks.prize_seasons import BOTS, FIELDS
from tests.ratings.test_bayeselo import A, B, C, D, book_of, match


def places(counts):
    rows = book_of(counts).standings(0).tables[0].rows
    return {row.name: place for row, place in prize_places(rows, 40).items()}


@pytest.mark.parametrize(
    ("earlier", "games", "factor"), [(0, 12, 1), (29, 12, 1.604), (29, 220, 1.144), (29, 440, 1)]
)
def test_the_interval_is_widened_for_the_chances_that_a_bot_had(earlier, games, factor):
    trials = [
        count for version in range(earlier) for count in match(A._replace(version=version + 1), B, 5, 5)
    ]
    standings = book_of(trials + match(A._replace(version=30), B, games // 4, games // 4)).standings(0)
    table = standings.tables[0]
    rows = zip(with_prize_intervals(table, standings.groups, 440), table.rows, strict=True)
    factors = {row.name: row.bound / plain.bound for row, plain in rows}
    assert factors == pytest.approx({"a": factor, "b": 1}, abs=0.001)


@pytest.mark.parametrize("bot", ["rerolls", "leaves"])
def test_a_weaker_bot_that_waits_for_luck_takes_first_prize_in_at_most_5_percent_of_seasons(bot):
    assert sum(BOTS[bot](FIELDS["close"], seed) for seed in range(20)) <= 1


def test_a_bot_that_is_50_ahead_takes_it_in_95_percent_of_seasons():
    assert sum(BOTS["ahead"](FIELDS["close"], seed) for seed in range(200)) >= 190


def test_many_versions_do_not_make_a_group_the_main_one():
    private = [count for version in range(1, 9) for count in match(A._replace(version=version), B, 5, 0)]
    assert places(private + match(C, D, 30, 20)) == {"c": 1, "d": 2}


def test_a_crowd_of_new_accounts_does_not_take_the_places_of_those_who_played_more():
    crowd = match(C, D, 5, 0) + match(D, Entrant(Account(9, "e"), Kind.BOT, 1), 5, 0)
    assert places(match(A, B, 400, 200) + crowd) == {"a": 1, "b": 2}


def test_groups_of_the_same_size_are_each_placed_by_themselves():
    assert places(match(A, B, 9, 1) + match(C, D, 6, 4)) == {"a": 1, "b": 2, "c": 1, "d": 2}


def test_only_the_best_of_those_who_share_a_person_is_placed_and_each_is_a_chance():
    human = Entrant(A.account, Kind.HUMAN)
    wins = {A: 19, B: 16, C: 13, human: 11}
    standings = book_of(
        [each for who in wins for each in match(who, D, wins[who], 20 - wins[who])]
    ).standings(0)
    table, a, b, c = standings.tables[0], A.account, B.account, C.account
    # b is a team of the people a and c, so c loses nothing by a's place.
    ties = {a: {a, b}, b: {a, b, c}, c: {b, c}}
    beaten = outranked(table.rows, 40, ties)
    assert {row.entrant: better.entrant for row, better in beaten.items()} == {B: A, human: A}
    rows = zip(with_prize_intervals(table, standings.groups, 40, ties), table.rows, strict=True)
    assert {row.entrant for row, plain in rows if row.bound > plain.bound} == {A, B, C}
