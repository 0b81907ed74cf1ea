"""Every system, with entrants that come, go and withdraw, games that fail, and restarts."""

import random
from collections import Counter

import pytest

from arena.tournaments import SYSTEMS, GameKey, Group, Round, Tournament, draw_seeds, game_count
from tests.tournaments.driver import BOTH_FORFEIT, RESULTS, Driver, by_chance, ranks

every_system = pytest.mark.parametrize("system", SYSTEMS)


def some_driver(system: str, rng: random.Random) -> Driver:
    entrants = rng.randint(2, 11)
    if system == "adaptive":
        budget = 2 * rng.randint(2 * entrants, 8 * entrants)
        return Driver(
            system, entrants, budget=budget, places=rng.choice([1, 3, "all"]), lot=rng.randrange(99)
        )
    rounds = rng.choice([None, rng.randint(1, entrants - 1)]) if system == "swiss" else None
    return Driver(system, entrants, games=rng.choice([2, 4]), rounds=rounds)


def run_with_trouble(driver: Driver, rng: random.Random, judge, leaving: bool) -> None:
    seeds = range(driver.terms.entrants)
    slots = [rng.randint(1, 3) for _ in seeds]
    present = set(seeds)
    for _ in range(20_000):
        if driver.tournament.is_over:
            return
        luck = rng.random()
        if luck < 0.15:
            present ^= {rng.choice(seeds)}
        elif luck < 0.18:
            before = driver.tournament
            driver.restart()
            assert driver.tournament.forfeits(seeds, ()) == before.forfeits(seeds, ())
        elif luck < 0.23 and driver.running:
            driver.release(rng.choice(driver.running))
        elif luck < 0.25 and driver.outcomes and leaving:
            driver.release(rng.choice([*driver.outcomes]))
        elif luck < 0.26 and leaving:
            driver.withdraw(rng.choice(seeds))
        elif driver.running:
            key = rng.choice(driver.running)
            driver.record(key, judge(key))
        elif leaving:
            overdue = [seed for seed in driver.tournament.awaited(present) if rng.random() < 0.7]
            for key, outcome in driver.tournament.forfeits(overdue, present).items():
                driver.record(key, outcome)
        busy = Counter(seed for key in driver.running for seed in key.lineup)
        free = {seed: slots[seed] - busy[seed] for seed in present}
        for key in driver.start(free):
            free[key.lineup[0]] -= 1
            free[key.lineup[1]] -= 1
        assert min(free.values(), default=0) >= 0
        assert not driver.tournament.start_games(free)
    raise AssertionError("the tournament does not end")


def planned_games(driver: Driver) -> list[GameKey]:
    return [key for planned in driver.rounds for each in planned.pairings() for key in each.game_keys()]


@every_system
def test_it_ends_with_every_game_settled_once_whoever_leaves(system):
    for seed in range(25):
        rng = random.Random(seed)
        driver = some_driver(system, rng)
        run_with_trouble(driver, rng, lambda key, rng=rng: rng.choice(RESULTS), leaving=True)
        planned, snapshot = planned_games(driver), driver.tournament.snapshot()
        assert len(planned) == len(set(planned))
        for key in set(planned) - set(driver.outcomes):
            assert set(key.lineup) & set(driver.withdrawn)
        assert snapshot.games_left() == (0, 0)
        assert snapshot.games_played == sum(outcome.played for outcome in driver.outcomes.values())
        if system != "knockout":
            assert set(driver.outcomes) <= set(planned)
            assert len(planned) <= game_count(driver.terms).most
        if system == "swiss":
            assert len({frozenset(key.lineup) for key in planned}) * driver.terms.games == len(planned)
            assert (
                max(Counter(each.bye for each in driver.rounds if each.bye is not None).values(), default=1)
                == 1
            )
        driver.restart()
        assert driver.tournament.is_over
        assert driver.standings() == snapshot.standings()


@every_system
def test_delays_and_restarts_change_no_game_and_no_place(system):
    for seed in range(12):
        rng = random.Random(seed)
        troubled, calm = some_driver(system, rng), some_driver(system, random.Random(seed))
        run_with_trouble(troubled, rng, by_chance(seed), leaving=False)
        assert ranks(calm.finish(by_chance(seed))) == ranks(troubled.standings())
        least, most = game_count(calm.terms)
        assert least <= len(troubled.outcomes) <= most
        if system != "knockout":
            assert least == most
            assert troubled.outcomes == calm.outcomes
            sides = Counter(
                (key.lineup[0], key.lineup[1], calm.tournament.opening(key)) for key in calm.outcomes
            )
            assert all(
                count == sides[second, first, opening] == 1
                for (first, second, opening), count in sides.items()
            )


@pytest.mark.parametrize("system", ["round-robin", "swiss", "adaptive"])
def test_the_same_results_under_other_seeds_give_the_same_places(system):
    for seed in range(12):
        rng = random.Random(seed)
        driver = some_driver(system, rng)
        before = ranks(driver.finish(by_chance(seed)))
        new = rng.sample(range(driver.terms.entrants), driver.terms.entrants)
        rounds = [
            Round(
                each.number,
                tuple(Group(tuple(new[one] for one in group.seeds), group.games) for group in each.groups),
                each.last,
                None if each.bye is None else new[each.bye],
            )
            for each in driver.rounds
        ]
        outcomes = {
            key._replace(lineup=tuple(new[one] for one in key.lineup)): outcome
            for key, outcome in driver.outcomes.items()
        }
        after = ranks(Tournament(driver.terms, rounds, outcomes).snapshot().standings())
        assert after == {new[one]: rank for one, rank in before.items()}


def test_seeds_follow_ratings_and_the_lot_and_not_the_order_of_registration():
    ratings = {"a": None, "b": -20.0, "c": None, "d": 1700.0, "e": None}
    draws = {tuple(draw_seeds(ratings, lot)) for lot in range(60)}
    assert {draw[:2] for draw in draws} == {("d", "b")}
    assert len(draws) == 6
    assert draw_seeds(dict(reversed(ratings.items())), 5) == draw_seeds(ratings, 5)


@every_system
def test_it_ends_when_nobody_comes(system):
    driver = Driver(system, 6, budget=60 if system == "adaptive" else None)
    standings = driver.finish(by_chance(0), absent=frozenset(range(6)))
    assert set(driver.outcomes.values()) == {BOTH_FORFEIT}
    assert {(row.points, row.games, row.elo) for row in standings} == {(0, 0, None)}
