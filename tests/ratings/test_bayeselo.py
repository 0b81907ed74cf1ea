import dataclasses
import math
import random

import pytest
from msgspec.structs import replace

import bayeselo
from arena.model import Account, Entrant, Kind
from arena.ratings import Constants, Counted, FittedBook, Result, Seat, State, as_json, rule_set_class
from bayeselo.results import Seating

A, B, C, D = (Entrant(Account(number, name), Kind.BOT, 1) for number, name in enumerate("abcd"))
RBC = Constants(0, 0.01)


def match(one, other, wins, losses):
    """That many wins and losses for `one` with each colour."""
    return [(one, other, 1, wins), (other, one, 0, wins), (one, other, 0, losses), (other, one, 1, losses)]


def game(first, second, score, number=1):
    return Result(number, 0, (Seat(first, score), Seat(second, 1 - score)))


def book_of(counts, constants=RBC, **settings):
    book = rule_set_class("bayeselo")(**settings).open_book(constants)
    assert isinstance(book, FittedBook)
    book.add_counts(Counted(*count) for count in counts)
    return book


def rated(counts, **settings):
    return everyone(book_of(counts, **settings))


def everyone(book):
    return book.estimates(book.standings(0).groups)


def figures(book):
    return book.standings(0).tables[0].figures


def test_two_players_by_hand():
    # 30-10 and the prior's two draws, which count as two wins each: 32 to 12.
    ratings = rated(match(A, B, 15, 5))
    gap = 400 * math.log10(32 / 12)
    bound = 1.96 * 400 / math.log(10) / math.sqrt(32 * 12 / 44) / 2
    assert ratings[A].elo == pytest.approx(1500 + gap / 2, abs=0.05)
    assert ratings[B].rating == pytest.approx(1500 - gap / 2 - 0.2 * bound, abs=0.05)


def test_the_order_is_by_published_rating_not_by_elo():
    ratings = rated(match(A, C, 300, 200) + match(B, C, 2, 1), advantage=0, drawelo=0.01, bound_weight=0.5)
    assert ratings[B].elo > ratings[A].elo
    assert next(iter(ratings)) == A


def test_both_constants_are_fitted_from_200_games():
    counts = [(A, B, 1, 70), (B, A, 1, 60), (A, B, 0, 30), (B, A, 0.5, 39)]
    book = book_of(counts)
    assert figures(book) == {"comparable": True, "fitted": False, "advantage": 0, "drawelo": 0.01}
    book.add(game(B, A, 0))
    late = figures(book)
    assert (late["fitted"], late["advantage"] > 100, late["drawelo"] > 50) == (True, True, True)
    fixed = figures(book_of([*counts, (B, A, 0, 1)], advantage=5))
    assert (fixed["advantage"], fixed["drawelo"] > 50) == (5, True)


def test_with_no_referee_the_first_seat_has_no_advantage():
    winner_first = [(A, B, 1, 150), (B, A, 1, 50), (A, B, 0.5, 20), (A, B, 0, 1)]
    found = figures(book_of(winner_first, constants=None))
    assert (found["advantage"], found["fitted"]) == (0, True)


@pytest.mark.parametrize("wins_draws_losses", [(5, 4, 2), (3, 1, 0), (6, 0, 2)])
def test_with_no_referee_a_few_games_get_the_drawelo_that_bayeselo_gives_them(wins_draws_losses):
    counts = [(A, B, *each) for each in zip((1, 0.5, 0), wins_draws_losses, strict=True) if each[1]]
    results = dataclasses.replace(bayeselo.Results.from_games(counts), seating=Seating.SIDES)
    found = figures(book_of(counts, constants=None))
    assert (found["advantage"], found["drawelo"]) == pytest.approx(
        (0, bayeselo.fit(results).drawelo), abs=0.02
    )


def test_with_no_referee_and_no_draws_drawelo_is_0():
    assert figures(book_of([(A, B, 1, 2), (B, C, 1, 1), (C, B, 1, 1)], constants=None))["drawelo"] == 0


def test_constants_with_no_finite_best_value_keep_their_starting_values():
    found = figures(book_of([(A, B, 0.5, 150), (B, A, 0.5, 150)]))
    assert (found["fitted"], found["drawelo"]) == (False, 0.01)


def test_anchors_hold_their_mean():
    newer = B._replace(version=2)
    counts = match(A, B, 9, 1) + match(A, newer, 3, 3) + match(C, A, 1, 6)
    held = rated(counts, anchors=("B", "c", "absent"), mean_rating=1000)
    assert held[B].elo + held[C].elo == pytest.approx(2000)
    assert rated(counts, anchors=("b:2",))[newer].elo == pytest.approx(1500)


@pytest.mark.parametrize("versions", [1, 9])
def test_anchors_with_ratings_of_their_own(versions):
    others = [count for number in range(versions) for count in match(A, D._replace(version=number + 1), 1, 1)]
    counts = match(A, B, 6, 4) + match(B, C, 6, 4) + others
    book = book_of(counts, anchors=("A=2300", "c:1 = 2000", "absent=5"))
    held = everyone(book)
    assert [(held[bot].rating, held[bot].bound) for bot in (A, C)] == [(2300, 0), (2000, 0)]
    # Forty games and some virtual draws at odds of 150 Elo, with both opponents known.
    chance = 1 / (1 + 10 ** (150 / 400))
    assert held[B].elo == pytest.approx(2150, abs=4)
    assert held[B].bound == pytest.approx(1.96 * 173.7 / math.sqrt(45 * chance * (1 - chance)), rel=0.03)
    assert "The Elo of a v1 is held at 2,300." in book.standings(0).tables[0].notes


def test_an_anchor_with_a_rating_is_one_version_or_a_human():
    newer, human = A._replace(version=2), Entrant(D.account, Kind.HUMAN)
    held = rated(
        match(A, B, 3, 3) + match(newer, C, 3, 3) + match(human, B, 3, 3), anchors=("a=900", "d=900")
    )
    assert [round(held[each].elo) for each in (A, B, human, newer)] == [900, 900, 900, 1500]


@pytest.mark.parametrize(("other", "cause"), [("b", "all have a rating"), ("A=2", "two ratings")])
def test_anchors_that_contradict_each_other(other, cause):
    with pytest.raises(ValueError, match=cause):
        book_of([], anchors=("a=1", other))


def test_groups_that_never_met_are_told_apart():
    book = book_of(match(A, B, 4, 1) + match(C, D, 3, 3))
    ratings = book.standings(0).estimates
    assert ratings[A].group == ratings[B].group != ratings[C].group
    assert not figures(book)["comparable"]
    assert 0.9 < book.superiority(A, B) < 1
    assert book.superiority(A, C) is book.superiority(A, A._replace(version=9)) is None


def test_no_games():
    assert rated([]) == {}


def test_only_current_versions_with_ten_games_are_listed():
    newer = B._replace(version=2)
    book = book_of(match(A, B, 9, 1) + match(A, newer, 2, 2))
    (table,) = book.standings(0).tables
    assert ([row.entrant for row in table.rows], [row.entrant for row in table.unlisted]) == ([A], [newer])
    later = book.standings(0, {B.account: 3})
    assert later.tables[0].unlisted == ()
    assert (set(later.estimates), set(later.groups)) == ({A}, {A, B, newer})
    (row,) = as_json(later)["tables"][0]["rows"]
    assert set(row) == {"rank", "name", "kind", "version", "rating", "elo", "bound", "games", "group"}


def test_adding_and_voiding_one_by_one_equals_loading_the_totals():
    rng, book, kept = random.Random(1), book_of([], fit_from_games=20), []
    for number in range(80):
        if kept and rng.random() < 0.3:
            old = kept.pop(rng.randrange(len(kept)))
            book.replace(old, replace(old, state=State.VOIDED))
        else:
            kept.append(game(*rng.sample([A, B, C, D], 2), rng.choice([0, 0.5, 1, 1]), number))
            book.add(kept[-1])
        if rng.random() < 0.5:
            totals = [(*(seat.entrant for seat in one.seats), one.seats[0].score, 1) for one in kept]
            found, fresh = book.standings(0).estimates, rated(totals, fit_from_games=20)
            assert {key: value.rating for key, value in found.items()} == pytest.approx(
                {key: value.rating for key, value in fresh.items()}, abs=0.01
            )


def test_voiding_the_only_game_empties_the_book():
    book, only = book_of([(A, B, 1, 1)]), game(A, B, 1)
    assert len(book.standings(0).estimates) == 2
    book.replace(only, voided := replace(only, state=State.VOIDED))
    assert book.standings(0).estimates == {}
    assert book.verdict(voided, 0).reason == "An admin voided it."
