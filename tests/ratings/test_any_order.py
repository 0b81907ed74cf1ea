"""However a book came by its results, it must say what one that was given them in order says."""

import random

import pytest
from msgspec.structs import replace

from arena.ratings import Details, Facts, Finish, Result, State, Tournament, chronicle, rule_set_class
from tests.ratings.league import DAY, HOUR, NOON, WEEK, League, entrant, seat

SETTINGS = {
    "opleague": {"games_to_list": 2, "start_rating": 11900, "best_places": 2},
    "heroes": {"games_to_list": 2, "tactician_games": 3, "faction_wins": 1},
    "nelfe": {"ranked_games": {"Pong": "sports", "Tetris": "puzzle"}, "ban_marks": 1},
}
PLAYERS = ["ann", "bo", "cy", "bot"]
FACTS = Facts((NOON + 20 * WEEK, NOON + 50 * WEEK), (Tournament("Cup", official=True),))

pytestmark = pytest.mark.parametrize("rules", SETTINGS)
seeds = pytest.mark.parametrize("seed", range(8))


@pytest.fixture(autouse=True)
def frequent_snapshots(monkeypatch):
    monkeypatch.setattr(chronicle, "_RESULTS_PER_SNAPSHOT", 7)
    monkeypatch.setattr(chronicle, "_SNAPSHOT_BYTES_PER_RESULT", 10**6)


def random_results(rng, count=50):
    results, now = [], NOON
    for number in range(count):
        now += rng.choice([1, 1, HOUR, 12 * HOUR, DAY, DAY, 11 * WEEK])
        score = rng.choice([0, 0, 1, 1, 1, 0.5])
        one, other = (f"{name}/{rng.choice(['Zerg', 'Haven'])}" for name in rng.sample(PLAYERS, 2))
        details = Details(
            category=rng.choice(["map", "map", "duel"]),
            tournament=rng.choice(["", "Cup"]),
            game=rng.choice(["Pong", "Tetris"]),
            practice=rng.random() < 0.1,
            finish=Finish.ABANDON if rng.random() < 0.1 else Finish.PLAYED,
        )
        results.append(Result(number, now, (seat(one, score), seat(other, 1 - score)), details))
    return results


def book_of(rules, results=(), facts=FACTS):
    book = rule_set_class(rules)(**SETTINGS[rules]).open_book()
    book.set_facts(facts)
    for result in results:
        book.add(result)
    return book


def all_it_says(book, results):
    end = max(result.played_at for result in results)
    return (
        [book.standings(moment) for moment in (end, (NOON + end) / 2, end + 30 * WEEK)],
        [book.verdict(result, end) for result in results],
        [book.history(entrant(name), end) for name in PLAYERS],
    )


@seeds
def test_the_order_of_entering_and_confirming_never_matters(rules, seed):
    rng = random.Random(seed)
    results = random_results(rng)
    book, known = book_of(rules, facts=Facts()), {}
    numbers = {}
    for step, result in enumerate(rng.sample(results * 2, 2 * len(results))):
        if result.number in known:
            book.replace(known[result.number], replace(result, number=numbers[result.number]))
        else:
            numbers[result.number] = step
            known[result.number] = replace(result, number=step, state=State.AWAITING)
            book.add(known[result.number])
        if step % 20 == 0:
            book.set_facts(FACTS if step >= 60 else replace(FACTS, season_ends=(NOON + step * DAY,)))
        if rng.random() < 0.4:
            book.standings(rng.choice(results).played_at)
    renumbered = [replace(result, number=numbers[result.number]) for result in results]
    assert all_it_says(book, renumbered) == all_it_says(book_of(rules, renumbered), renumbered)
    assert book.standings(results[-1].played_at) == book_of(rules, results).standings(results[-1].played_at)


@seeds
def test_a_voided_result_might_never_have_been_entered(rules, seed):
    rng = random.Random(seed)
    results = random_results(rng)
    book = book_of(rules, results)
    for _ in range(3):
        all_it_says(book, results)
        gone = results.pop(rng.randrange(len(results)))
        book.replace(gone, replace(gone, state=State.VOIDED))
        assert all_it_says(book, results) == all_it_says(book_of(rules, results), results)


@seeds
def test_updating_result_by_result_equals_rebuilding(rules, seed):
    results = random_results(random.Random(seed), 30)
    book, whole = book_of(rules), book_of(rules, results)
    for count, result in enumerate(results, 1):
        book.add(result)
        book.standings(result.played_at + 20 * WEEK)
        found = book.standings(result.played_at)
        assert found == book_of(rules, results[:count]).standings(result.played_at)
        assert found.tables == whole.standings(result.played_at).tables


@seeds
def test_nothing_changes_before_the_time_given(rules, seed):
    results = random_results(random.Random(seed), 12)
    book, now = book_of(rules, results), NOON
    for _ in range(40):
        standings = book.standings(now)
        now = standings.changes_at or now + 1000 * WEEK
        assert book.standings(now - 0.5) == standings


def test_a_latest_result_is_played_alone_and_a_recent_void_replays_little(rules, monkeypatch):
    *results, latest = random_results(random.Random(0), 100)
    book, played = book_of(rules, results), []
    book.standings(latest.played_at + WEEK)
    ladder = type(book._ladder)
    play = ladder.play
    monkeypatch.setattr(ladder, "play", lambda self, result: played.append(result) or play(self, result))
    book.add(latest)
    book.standings(latest.played_at + WEEK)
    book.verdict(results[0], latest.played_at)
    assert played == [latest]
    book.replace(results[-1], replace(results[-1], state=State.VOIDED))
    book.standings(latest.played_at)
    assert len(played) < 10


def test_results_at_one_time_count_in_the_order_entered(rules):
    league = League(rules, **({} if rules == "nelfe" else {"games_to_list": 1}))
    league.play("ann", "bo", at=NOON)
    league.play("bo", "ann", at=NOON)
    assert [row.name for row in league.table().rows] == ["bo", "ann"]
    assert league.book.verdict(league.results[0], NOON - 1).reason == "It is dated in the future."
