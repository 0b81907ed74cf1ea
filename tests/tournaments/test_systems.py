"""The rules of each system."""

import random
from collections import Counter
from itertools import combinations

import pytest

from arena.tournaments import GameKey, Outcome
from tests.tournaments.driver import (
    DRAW,
    FIRST_WINS,
    Driver,
    better_seed_wins,
    by_chance,
    drawn,
    first_scores,
    ranks,
)


def by_elo(elo: list[float], seed: int = 0):
    def judge(key: GameKey) -> Outcome:
        chance = 1 / (1 + 10 ** ((elo[key.lineup[1]] - elo[key.lineup[0]]) / 400))
        return first_scores(random.Random(f"{seed} {key}").random() < chance)

    return judge


def test_entrants_that_nothing_separates_share_a_place():
    for system, budget in ("round-robin", None), ("swiss", None), ("adaptive", 12):
        assert set(ranks(Driver(system, 4, budget=budget).finish(drawn)).values()) == {1}
    assert ranks(Driver("gauntlet", 4).finish(drawn)) == {0: 1, 1: 2, 2: 2, 3: 2}


@pytest.mark.parametrize(
    ("opponents", "points"), [([1], {0: 0, 1: 6, 2: 4, 3: 2, 4: 0}), ([1, 2], {0: 4, 1: 6, 2: 4, 3: 4, 4: 2})]
)
def test_in_a_round_robin_one_that_played_under_half_counts_for_nobody(opponents, points):
    driver = Driver("round-robin", 5)
    for opponent in opponents:
        for key in driver.start({0: 2, opponent: 2}):
            driver.record(key, better_seed_wins(key))
    standings = driver.finish(better_seed_wins, absent=frozenset({0}))
    assert {row.seed: row.points for row in standings} == points
    assert [(row.seed, row.rank) for row in standings if row.listed_last] == [(0, 5)] * (opponents == [1])


def test_one_whose_opponents_all_stay_away_wins_the_round_robin():
    standings = Driver("round-robin", 3).finish(drawn, absent=frozenset({0, 1}))
    assert ranks(standings) == {2: 1, 0: 2, 1: 2}


def test_a_swiss_pairs_the_upper_half_with_the_lower_and_then_like_scores():
    driver = Driver("swiss", 9, rounds=2)
    driver.finish(better_seed_wins)
    first, second = driver.rounds
    assert ([group.seeds for group in first.groups], first.bye) == ([(0, 4), (1, 5), (2, 6), (3, 7)], 8)
    assert second.bye == 7
    assert sum(len({0, 1, 2, 3, 8}.intersection(group.seeds)) == 1 for group in second.groups) == 1
    assert [(each.points, each.unsettled) for each in driver.tournament.snapshot().scores(first)] == [
        ((2, 0), 0)
    ] * 4


@pytest.mark.parametrize(
    ("entrants", "rounds"), [(5, 4), (6, 4), (6, 5), (8, 7), (10, 9), (13, 12), (14, 13)]
)
def test_a_swiss_never_pairs_itself_into_a_corner(entrants, rounds):
    for seed in range(6):
        driver = Driver("swiss", entrants, rounds=rounds)
        driver.finish(by_chance(seed))
        assert len({frozenset(key.lineup) for key in driver.outcomes}) == rounds * (entrants // 2)


def test_a_large_swiss_has_no_rematch_and_few_unlike_scores():
    driver = Driver("swiss", 201, rounds=4)
    driver.finish(better_seed_wins)
    assert len({frozenset(key.lineup) for key in driver.outcomes}) == 400
    wins = Counter(min(group.seeds) for planned in driver.rounds[:3] for group in planned.groups)
    wins.update(planned.bye for planned in driver.rounds[:3])
    assert sum(wins[group.seeds[0]] != wins[group.seeds[1]] for group in driver.rounds[3].groups) <= 3


def test_a_swiss_bye_and_an_opponents_withdrawal_cost_no_tiebreak():
    driver = Driver("swiss", 5, rounds=2)
    for key in driver.start():
        driver.record(key, better_seed_wins(key))
    driver.withdraw(2)
    rows = {row.seed: row for row in driver.finish(better_seed_wins)}
    assert [group.seeds for group in driver.rounds[1].groups] == [(0, 1), (3, 4)]
    # Seed 2 counts as 1 point for the round it missed. Seed 4's bye counts as its own 2 points.
    assert rows[0].tiebreaks == {"buchholz": 1 + 2, "sonneborn_berger": 2 * 1 + 2 * 2}
    assert rows[4].tiebreaks == {"buchholz": 2 + 2, "sonneborn_berger": 2 * 2}


def test_a_voided_swiss_game_is_replayed_before_the_next_round_and_no_pairing_changes():
    driver = Driver("swiss", 8, rounds=3)
    while len(driver.rounds) < 2:
        driver.step(better_seed_wins)
    voided, paired = next(iter(driver.outcomes)), [*driver.rounds]
    driver.release(voided)
    driver.restart()
    for key in driver.start():
        if key != voided:
            driver.record(key, DRAW)
    assert (driver.running, driver.tournament.needs_round) == ([voided], False)
    driver.finish(drawn)
    assert driver.rounds[:2] == paired


def test_a_knockout_gives_the_top_seeds_byes_and_keeps_them_apart():
    driver = Driver("knockout", 6, games=4)
    assert ranks(driver.finish(better_seed_wins)) == {0: 1, 1: 2, 2: 3, 3: 4, 4: 5, 5: 5}
    bracket = driver.tournament.snapshot().bracket()
    assert [[each.seeds for each in pairings] for pairings in bracket.rounds] == [
        [(0, None), (3, 4), (1, None), (2, 5)],
        [(0, 3), (1, 2)],
        [(0, 1)],
    ]
    assert (bracket.third_place.seeds, bracket.third_place.points) == ((3, 2), (0, 3))
    assert len(driver.outcomes) == 6 * 3


def test_a_knockout_tie_plays_five_more_colour_pairs_and_then_the_higher_seed_goes_on():
    driver = Driver("knockout", 2)
    assert ranks(driver.finish(lambda key: FIRST_WINS)) == {0: 1, 1: 2}
    assert len(driver.outcomes) == 12
    driver = Driver("knockout", 2)
    assert (
        ranks(driver.finish(lambda key: first_scores(key.lineup[0] == 1) if key.number == 4 else DRAW))[1]
        == 1
    )
    assert len(driver.outcomes) == 6


def test_when_a_replay_has_another_winner_that_one_goes_on():
    driver = Driver("knockout", 4)
    driver.finish(better_seed_wins)
    for key in [key for key in driver.outcomes if set(key.lineup) == {0, 3}]:
        driver.release(key)
    standings = driver.finish(lambda key: first_scores(key.lineup[0] > key.lineup[1]))
    assert ranks(standings) == {3: 1, 1: 2, 2: 3, 0: 4}


def test_a_walkover_counts_as_forfeits():
    driver = Driver("knockout", 2)
    driver.withdraw(0)
    rows = [(row.seed, row.points, row.games, row.forfeits) for row in driver.finish(better_seed_wins)]
    assert rows == [(1, 2, 0, 0), (0, 0, 0, 2)]
    driver.withdraw(1)
    assert [(row.points, row.forfeits) for row in driver.standings()] == [(0, 2)] * 2


def test_a_later_withdrawal_does_not_undo_a_walkover():
    driver = Driver("knockout", 4)
    driver.withdraw(0)
    while not any(key.round == 2 for key in driver.outcomes):
        driver.step(better_seed_wins)
    driver.withdraw(3)
    driver.restart()
    assert ranks(driver.finish(better_seed_wins)) == {1: 1, 2: 2, 3: 3, 0: 4}


@pytest.mark.parametrize("system", ["round-robin", "swiss", "knockout", "gauntlet"])
def test_a_withdrawn_winner_is_listed_last_and_the_others_move_up(system):
    driver = Driver(system, 4)
    order = [row.seed for row in driver.finish(better_seed_wins)]
    driver.withdraw(order[0])
    standings = driver.standings()
    assert [row.seed for row in standings] == [*order[1:], order[0]]
    assert (standings[0].rank, standings[-1].listed_last, driver.tournament.is_over) == (1, True, True)


def test_the_adaptive_system_spends_on_the_contenders():
    driver = Driver("adaptive", 10, budget=500)
    standings = driver.finish(by_elo([-600] * 7 + [0, 10, 20]))
    games = driver.tournament.snapshot().crosstable.games
    assert {row.seed for row in standings[:3]} == {7, 8, 9}
    assert min(games[pair] for pair in combinations(range(10), 2)) == 2
    assert sum(games[pair] for pair in combinations((7, 8, 9), 2)) >= 350


def test_contenders_that_beat_each_other_in_a_circle_meet_equally_often_and_tie():
    def judge(key: GameKey) -> Outcome:
        if max(key.lineup) > 2:
            return better_seed_wins(key)
        return first_scores((key.lineup[0] + 1) % 3 == key.lineup[1])

    driver = Driver("adaptive", 6, budget=30 + 12 * 18)
    assert [row.rank for row in driver.finish(judge)] == [1, 1, 1, 4, 5, 6]
    games = driver.tournament.snapshot().crosstable.games
    assert games[0, 1] == games[0, 2] == games[1, 2] > 50


def test_the_one_that_does_best_against_all_contenders_wins_though_it_loses_to_the_second():
    chances = {(0, 1): 0.35, (0, 2): 0.9, (1, 2): 0.4}

    def judge(key: GameKey) -> Outcome:
        won = random.Random(str(key)).random() < chances.get((min(key.lineup), max(key.lineup)), 1)
        return first_scores(won == (key.lineup[0] < key.lineup[1]))

    driver = Driver("adaptive", 5, budget=1000)
    assert [row.seed for row in driver.finish(judge)] == [0, 1, 2, 3, 4]
    games = driver.tournament.snapshot().crosstable.games
    top = [games[pair] for pair in combinations(range(3), 2)]
    assert max(top) - min(top) <= 2


def test_a_small_budget_still_gives_everyone_games_and_finds_a_clear_winner():
    driver = Driver("adaptive", 41, budget=900)
    standings = driver.finish(by_elo([0] * 40 + [500]))
    assert standings[0].seed == 40
    assert min(row.games for row in standings) >= 14
    assert len(driver.outcomes) == 900


def test_for_grades_the_intervals_are_evened_out():
    def widest(**options) -> float:
        elo = [450, 150, 50, 0, 0, -50, -150, -450]
        tables = (Driver(entrants=8, **options).finish(by_elo(elo, seed)) for seed in range(8))
        return sum(max(row.margin for row in table) for table in tables)

    assert widest(system="adaptive", budget=560, places="all") < 0.95 * widest(system="round-robin", games=20)


def test_an_adaptive_leader_cannot_keep_its_place_by_staying_away():
    driver = Driver("adaptive", 4, budget=100)
    while len(driver.outcomes) < 12:
        driver.step(better_seed_wins)
    assert driver.standings()[0].seed == 0
    rows = {row.seed: row for row in driver.finish(drawn, absent=frozenset({0}))}
    assert rows[0].elo == max(row.elo for row in rows.values())
    assert rows[0].rank > 1
    assert rows[0].forfeits < 20
