"""Prize places, and some of the seasons that `benchmarks/prize_seasons.py` simulates by the hundred."""

import pytest

from arena.model import Account, Entrant, Kind
from arena.ratings.prizes import grouped, groups_by_games, outranked, prize_places, with_prize_intervals
from benchmarks.prize_seasons import BOTS, FIELDS
from tests.ratings.test_bayeselo import A, B, C, D, book_of, match

HOUSE, *OTHERS = (Entrant(Account(number, f"bot{number}"), Kind.BOT, 1) for number in range(10, 19))


def prize_rows(counts, rush_games=40):
    book = book_of(counts)
    return {row.name: row for row in with_prize_intervals(book.standings(0).tables[0], book, rush_games)}


def places(counts, rush_games=40):
    return {row.name: place for row, place in prize_places(prize_rows(counts, rush_games).values()).items()}


@pytest.mark.parametrize("earlier", [0, 29])
@pytest.mark.parametrize(("games", "factor"), [(12, 1.634), (220, 1.144), (440, 1), (880, 1)])
def test_the_widening_goes_by_the_share_of_the_schedule_and_not_by_versions(earlier, games, factor):
    trials = [count for n in range(earlier) for count in match(A._replace(version=n + 1), B, 5, 5)]
    counts = trials + match(A._replace(version=30), B, games // 4, games // 4)
    widened, plain = (prize_rows(counts, rush_games)["a"].bound for rush_games in (440, 0))
    assert widened / plain == pytest.approx(factor, abs=0.001)


def test_those_of_another_group_are_no_part_of_the_schedule():
    own = match(A, B, 6, 4)
    assert prize_rows(own + match(C, D, 6, 4))["a"].bound == pytest.approx(prize_rows(own)["a"].bound)


@pytest.mark.parametrize("rush_games", [0, 40, 400])
@pytest.mark.parametrize("lucky", [1, 8])
def test_256_to_144_outranks_8_to_2_against_the_same_opponent(lucky, rush_games):
    counts = match(A, C, 128, 72) + [count for bot in OTHERS[:lucky] for count in match(bot, C, 4, 1)]
    assert places(counts, rush_games)["a"] == 1


def test_doubt_about_a_newcomer_is_not_added_to_the_others():
    alone = prize_rows(match(A, C, 128, 72), 0)["a"].bound
    assert prize_rows(match(A, C, 128, 72) + match(B, C, 4, 1), 0)["a"].bound < 1.05 * alone


def test_many_games_with_a_partner_do_not_hide_how_few_link_the_two_to_the_rest():
    field = match(C, D, 100, 100) + match(C, HOUSE, 100, 100) + match(D, HOUSE, 100, 100)
    assert places(field + match(A, B, 100, 100) + match(B, C, 1, 0))["a"] > 3


def test_a_weaker_bot_that_leaves_when_it_leads_wins_under_4_percent_of_seasons():
    # A rate of 1% fails this one time in 300, and one of 9% passes it one time in 20.
    assert sum(BOTS["leaves"](FIELDS["close"], seed) for seed in range(100)) <= 4


def test_a_bot_that_is_50_ahead_wins_95_percent_of_seasons():
    assert sum(BOTS["ahead"](FIELDS["close"], seed) for seed in range(200)) >= 190


def test_a_house_bot_links_nobody_and_those_who_met_only_house_bots_are_one_group():
    loners = OTHERS[:2]
    lineups = [(A, B), (C, D), *((each, HOUSE) for each in (A, C, *loners))]
    rows = prize_rows([count for pair in lineups for count in match(*pair, 3, 2)]).values()
    group_of = groups_by_games(lineups, lambda account: account == HOUSE.account)
    groups = {frozenset(row.entrant for row in its) for its in grouped(rows, group_of)}
    assert groups == {frozenset(each) for each in ((A, B), (C, D), (HOUSE, *loners))}


def test_ratings_that_do_not_compare_are_placed_separately():
    assert places(match(A, B, 9, 1) + match(C, D, 6, 4)) == {"a": 1, "b": 2, "c": 1, "d": 2}


def test_only_the_best_of_those_who_share_a_person_is_placed():
    human = Entrant(A.account, Kind.HUMAN)
    wins = {A: 19, B: 16, C: 13, human: 11}
    book = book_of([each for who in wins for each in match(who, D, wins[who], 20 - wins[who])])
    a, b, c = A.account, B.account, C.account
    # b is a team of the people a and c, so c loses nothing by a's place.
    beaten = outranked(book.standings(0).tables[0].rows, {a: {a, b}, b: {a, b, c}, c: {b, c}})
    assert {row.entrant: better.entrant for row, better in beaten.items()} == {B: A, human: A}
