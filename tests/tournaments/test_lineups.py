"""Tournaments of games that have not two sides, or are judged by points."""

import random
from collections import Counter
from itertools import combinations

import pytest

from arena.model import Ending, Refusal
from arena.tournaments import Outcome, Tournament, TournamentTerms, game_count
from tests.tournaments.driver import Driver, ranks

SYSTEMS = ["round-robin", "equal", "gauntlet", "knockout", "adaptive"]


def judge_by(driver, points_of):
    """Gives each side `points_of(key, seed)`, and places the absent last as the referee does."""

    def judge(key):
        absent = driver.absent[key]
        points = [points_of(key, seed) for seed in key.lineup]
        merits = [(side not in absent, each * (side not in absent)) for side, each in enumerate(points)]
        places = [1 + sum(other > merit for other in merits) for merit in merits]
        return Outcome.of_ending(Ending("over", points=points, places=places), absent)

    return judge


def in_order_of_seeds(driver, absent=frozenset()):
    return driver.finish(judge_by(driver, lambda key, seed: -seed), absent)


def lineups(system, entrants, **options):
    planned = Tournament(TournamentTerms(system, entrants, **options)).snapshot().next_round()
    return [key.lineup for pairing in planned.pairings() for key in pairing.game_keys()]


def seats(games):
    return Counter(seat for lineup in games for seat in enumerate(lineup))


def meetings(games, entrants):
    met = Counter(pair for lineup in games for pair in combinations(sorted(lineup), 2))
    return [met[pair] for pair in combinations(range(entrants), 2)]


@pytest.mark.parametrize("system", ["round-robin", "equal"])
def test_pairs_meet_about_equally_often_and_sides_are_level(system):
    for seed in range(15):
        rng = random.Random(seed)
        sides = rng.choice([3, 4, 5, 8, 16])
        entrants, wanted = sides + rng.randrange(12), rng.randint(1, 20)
        games = lineups(system, entrants, games=wanted, sides=sides, lot=seed)
        assert {len(set(lineup)) for lineup in games} == {sides}
        assert len(games) == game_count(TournamentTerms(system, entrants, wanted, sides=sides)).least
        assert list(seats(games).values()) == [len(games) // entrants] * (entrants * sides)
        met = meetings(games, entrants)
        assert max(met) - min(met) <= 3
        if system == "round-robin":
            assert abs(sum(met) / len(met) - wanted) < sides * (sides - 1) / (entrants - 1)


def test_those_who_share_a_person_never_meet_and_lose_no_games_where_there_is_room():
    roomy, crowded = (lineups("equal", each, games=12, sides=4, apart=((0, 1),)) for each in (9, 5))
    assert not any({0, 1} <= set(lineup) for lineup in roomy + crowded)
    assert list(seats(roomy).values()) == [3] * 36
    assert {seed for lineup in crowded for seed in lineup} == set(range(5))


def test_a_gauntlet_has_its_runner_in_every_game_from_every_side():
    games = lineups("gauntlet", 8, games=8, sides=4)
    assert all(0 in lineup for lineup in games)
    assert {seats(games)[side, 0] for side in range(4)} == {len(games) // 4}
    assert set(meetings(games, 8)[:7]) == {8, 12}


@pytest.mark.parametrize("sides", [1, 3])
def test_the_games_of_a_lap_share_a_number_and_give_each_entrant_each_side(sides):
    driver = Driver("round-robin", 5, games=6, sides=sides, by_points=True)
    in_order_of_seeds(driver)
    dealt = Counter(
        (driver.tournament.opening(key), *seat) for key in driver.outcomes for seat in enumerate(key.lineup)
    )
    laps = 6 if sides == 1 else 4
    assert len({number for number, *_ in dealt}) == laps
    assert list(dealt.values()) == [1] * (laps * sides * 5)


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        (TournamentTerms("swiss", 8, sides=4), "two by two, and this game has 4 sides"),
        (TournamentTerms("knockout", 3, sides=4), "with 4 sides needs from 4 to 2000 entrants, not 3"),
        (TournamentTerms("equal", 5, games=0, sides=4), "at least 1"),
        (TournamentTerms("adaptive", 5, budget=9, sides=4), "at least 10"),
        (TournamentTerms("round-robin", 2000, games=100, sides=4), "at most 100,000"),
    ],
)
def test_terms_that_cannot_work_are_refused_in_words(terms, words):
    with pytest.raises(Refusal, match=words):
        game_count(terms)


@pytest.mark.parametrize(
    ("sides", "entrants", "heats"),
    [(4, 16, [[4] * 4, [4] * 2, [4]]), (4, 9, [[5, 4], [4]]), (4, 5, [[5], [4]]), (3, 7, [[4, 3], [4], [3]])],
)
def test_the_better_half_of_each_heat_goes_on(sides, entrants, heats):
    driver = Driver("knockout", entrants, games=sides, sides=sides)
    places = ranks(in_order_of_seeds(driver))
    bracket = driver.tournament.snapshot().bracket()
    assert [sorted((len(heat.seeds) for heat in each), reverse=True) for each in bracket.rounds] == heats
    assert [places[seed] for seed in range(sides)] == list(range(1, sides + 1))


def test_a_tied_heat_plays_on_and_then_the_higher_seeds_go_on():
    driver = Driver("knockout", 8, sides=4)
    places = ranks(driver.finish(judge_by(driver, lambda key, seed: 0)))
    assert places == {0: 1, 1: 2, 2: 2, 3: 2, 4: 5, 5: 5, 6: 5, 7: 5}
    assert len(driver.outcomes) == game_count(driver.terms).most == 3 * 6 * 4


@pytest.mark.parametrize("system", ["round-robin", "swiss", "knockout", "equal"])
def test_by_points_a_few_large_wins_beat_many_small_ones(system):
    def points_of(key, seed):
        return (10 if key.number % 4 == 0 else -1) * (1 if seed == 1 else -1)

    for by_points, winner in (True, 1), (False, 0):
        driver = Driver(system, 2, by_points=by_points, games=8)
        first = driver.finish(judge_by(driver, points_of))[0]
        assert (first.mean is None, first.elo is None) == (not by_points, by_points)
        assert first.seed == winner


@pytest.mark.parametrize("by_points", [False, True])
def test_games_go_ahead_without_an_absent_entrant_and_meeting_it_gains_nothing(by_points):
    """All who come are equal, and take what the absent side loses."""
    driver = Driver("round-robin", 7, games=3, sides=3, by_points=by_points)
    judge = judge_by(driver, lambda key, seed: -2 if seed == 0 else int(0 in key.lineup))
    *others, last = driver.finish(judge, absent=frozenset({0}))
    assert (last.seed, last.games, last.forfeits, last.listed_last) == (0, 0, 9, True)
    assert {(row.games, row.forfeits) for row in others} == {(9, 0)}
    assert {row.rank for row in others} == {1}


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_ends_whoever_stays_away_or_withdraws_and_a_restart_changes_nothing(system):
    for seed in range(12):
        rng = random.Random(seed)
        sides = rng.choice([1, 3, 4, 6])
        entrants, by_points = max(2, sides) + rng.randrange(8), sides == 1 or rng.random() < 0.5
        options = {"budget": rng.randint(2, 5) * entrants} if system == "adaptive" else {"games": 3}
        driver = Driver(system, entrants, sides=sides, by_points=by_points, lot=seed, **options)
        judge = judge_by(driver, lambda key, seed, rng=rng: rng.randrange(4))
        absent = frozenset(rng.sample(range(entrants), rng.choice([0, 1, entrants - 1, entrants])))
        for _ in range(6):
            driver.step(judge, absent)
            if rng.random() < 0.3:
                driver.withdraw(rng.randrange(entrants))
            if driver.outcomes and rng.random() < 0.3:
                driver.release(rng.choice([*driver.outcomes]))
            due = [sorted(driver.tournament.due_with(each)) for each in range(entrants)]
            driver.restart()
            assert due == [sorted(driver.tournament.due_with(each)) for each in range(entrants)]
        standings = driver.finish(judge, absent)
        assert driver.tournament.snapshot().games_left() == (0, 0)
        assert not any(row.games for row in standings if row.seed in absent)
        driver.restart()
        assert driver.tournament.is_over
        assert driver.standings() == standings


@pytest.mark.parametrize("by_points", [False, True])
def test_an_adaptive_budget_goes_mostly_to_the_contenders(by_points):
    driver, rng = Driver("adaptive", 12, budget=150, places=1, sides=3, by_points=by_points), random.Random(0)
    standings = driver.finish(judge_by(driver, lambda key, seed: rng.gauss(-seed / 2, 1)))
    assert 150 - 3 < len(driver.outcomes) <= 150
    assert standings[0].games > 3 * standings[-1].games
