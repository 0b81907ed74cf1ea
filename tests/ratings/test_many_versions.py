"""Bounds that are worked out on demand, after one result at a time, equal those of a cold and dense fit."""

import random

import pytest
from msgspec.structs import astuple, replace

from arena.model import Account, Entrant, Kind
from arena.ratings import State
from tests.ratings.test_bayeselo import book_of, everyone, game

BOTS, UPLOADS, GAMES_AN_UPLOAD = 8, 400, 6


def term(*, is_mixed):
    dice, games = random.Random(1), []
    current = [Entrant(Account(number, f"bot{number}"), Kind.BOT, 1) for number in range(BOTS)]
    all_so_far = list(current)
    for _ in range(UPLOADS):
        bot = dice.randrange(BOTS)
        current[bot] = current[bot]._replace(version=current[bot].version + 1)
        all_so_far.append(current[bot])
        for _ in range(GAMES_AN_UPLOAD):
            games.append((*dice.sample(current, 2), dice.choice([0, 0.5, 1, 1])))
    if is_mixed:
        games += [(*dice.sample(all_so_far, 2), dice.choice([0, 1])) for _ in range(10 * UPLOADS)]
    apart = [Entrant(Account(BOTS + number, f"human{number}"), Kind.HUMAN) for number in range(2)]
    return [(*apart, 1), *games], current


@pytest.mark.parametrize(
    ("is_mixed", "anchors"),
    [(False, ()), (True, ()), (False, ("bot0=1400", "bot1=1600"))],
    ids=["in turn", "mixed", "given anchors"],
)
def test_they_equal_a_cold_fit(is_mixed, anchors, monkeypatch):
    games, current = term(is_mixed=is_mixed)
    newer = current[0]._replace(version=999)
    news = [(current[0], current[1], 1), (newer, current[2], 0), (newer, current[3], 0.5)]
    cold = book_of([(*each, 1) for each in games + news], anchors=anchors)
    expected = everyone(cold)

    monkeypatch.setattr("arena.ratings.bayes_ratings.LARGEST_EXACT", 100)
    monkeypatch.delattr("arena.ratings.bayes_ratings.margins")
    book, voided = book_of([(*each, 1) for each in games], anchors=anchors), game(current[4], current[5], 1)
    book.add(voided)
    book.standings(0)
    book.replace(voided, replace(voided, state=State.VOIDED))
    for each in news:
        book.standings(0)
        book.add(game(*each))

    assert list(book.standings(0).estimates) == list(cold.standings(0).estimates)
    found = everyone(book)
    assert found.keys() == expected.keys()
    for entrant, estimate in expected.items():
        assert astuple(found[entrant]) == pytest.approx(astuple(estimate), abs=0.01)
    assert book.superiority(newer, current[0]) == pytest.approx(cold.superiority(newer, current[0]), abs=1e-4)
