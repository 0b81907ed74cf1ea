"""Bots that have not changed keep their ratings, whatever versions another bot starts."""

import random
from itertools import permutations

import pytest

import bayeselo
from arena.ratings import Counted
from tests.ratings.test_bayeselo import A, B, C, D, book_of, everyone, match, rated

STRENGTHS = {A: 0, B: 400, C: 550, D: 700}
UNCHANGED = (B, C, D)
SETTINGS = pytest.mark.parametrize("anchors", [(), ("a",), ("a", "c"), ("d",)], ids=str)


def chance(gap):
    return 1 / (1 + 10 ** (-gap / 400))


def league():
    """200 games a pair, which went as expected."""
    counts = []
    for first, second in permutations(STRENGTHS, 2):
        wins = round(100 * chance(STRENGTHS[first] - STRENGTHS[second]))
        counts += [(first, second, 1, wins), (first, second, 0, 100 - wins)]
    return counts


def versions(strengths, games):
    """Of A, from its second on."""
    rng, counts = random.Random(1), []
    for version, strength in enumerate(strengths, 2):
        bot = A._replace(version=version)
        for game in range(games):
            other = UNCHANGED[(version + game) % 3]
            score = int(rng.random() < chance(strength - STRENGTHS[other]))
            counts.append((bot, other, score, 1) if rng.random() < 0.5 else (other, bot, 1 - score, 1))
    return counts


def largest_move(news, anchors=()):
    before, after = rated(league(), anchors=anchors), rated(league() + news, anchors=anchors)
    return max(abs(after[bot].rating - before[bot].rating) for bot in UNCHANGED)


@SETTINGS
@pytest.mark.parametrize(
    ("strengths", "games"),
    [([0] * 300, 10), ([0] * 300, 1), ([-2000] * 300, 10), (range(0, 900, 3), 10), ([0, 700] * 150, 10)],
    ids=["weak", "one game each", "never winning", "improving", "erratic"],
)
def test_300_versions_move_nobody_else(strengths, games, anchors):
    assert largest_move(versions(strengths, games), anchors) < 30


def test_nor_do_more_versions_than_the_exact_intervals_allow():
    assert largest_move(versions([0] * 2100, 4)) < 30


@SETTINGS
@pytest.mark.parametrize(("strength", "games"), [(2000, 1), (-2000, 1), (800, 300), (-300, 300)])
def test_one_new_version_moves_nobody_else_however_strong(strength, games, anchors):
    assert largest_move(versions([strength], games), anchors) < 30


def test_a_stronger_version_of_the_anchor_is_rated_above_it():
    ratings = rated(league() + versions([600], 600), anchors=("a",))
    assert ratings[A._replace(version=2)].elo == pytest.approx(2100, abs=30)


def test_an_anchor_holds_a_group_that_its_first_version_never_met():
    newer = A._replace(version=2)
    ratings = rated(match(A, B, 1, 0) + match(newer, C, 2, 8) + match(C, D, 5, 5), anchors=("a",))
    assert [ratings[A].elo, ratings[newer].elo] == pytest.approx([1500, 1500])


def test_versions_link_no_groups():
    apart = [count for version in range(2, 12) for count in match(A._replace(version=version), B, 1, 1)]
    apart += [count for version in range(12, 22) for count in match(A._replace(version=version), C, 1, 1)]
    assert book_of(apart).superiority(B, C) is None


def test_with_five_versions_it_is_plain_bayeselo():
    counts = league() + versions([0] * 4, 10)
    ours = rated(counts, advantage=0, drawelo=0.01)
    plain = bayeselo.rate(counts, advantage=0, drawelo=0.01, intervals="covariance")
    for player in plain:
        assert ours[player.name].elo - ours[B].elo == pytest.approx(player.elo - plain[B].elo, abs=0.01)
        assert ours[player.name].bound == pytest.approx(player.plus, abs=0.01)


def test_the_ratings_depend_on_the_results_alone():
    counts = league() + versions(range(0, 600, 30), 3)
    at_once, book = rated(counts), book_of([])
    for count in random.Random(1).sample(counts, len(counts)):
        book.add_counts([Counted(*count)])
        one_by_one = everyone(book)
    for bot, estimate in at_once.items():
        assert one_by_one[bot].rating == pytest.approx(estimate.rating, abs=0.01)
    assert at_once[A._replace(version=9)].games == 3
