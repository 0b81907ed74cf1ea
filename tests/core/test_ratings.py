import math

import pytest

from arena.games.rbc import ReconBlindChess
from arena.model import Account, Entrant, Kind
from arena.ratings.ranked import RatingSettings, Result, rate

A, B, C, D = (Entrant(Account(number, name), Kind.BOT, 1) for number, name in enumerate("abcd"))


def match(one, other, wins, losses):
    """That many wins and losses for `one` with each colour."""
    counts = [(one, other, 1, wins), (other, one, 0, wins), (one, other, 0, losses), (other, one, 1, losses)]
    return {Result(*result): count for *result, count in counts if count}


def rated(results, **settings):
    return rate(results, RatingSettings(**settings), ReconBlindChess())


def test_two_players_by_hand():
    # 30-10 and the prior's two draws, which count as two wins each: 32 to 12.
    ratings = rated(match(A, B, 15, 5)).by_entrant
    gap = 400 * math.log10(32 / 12)
    bound = 1.96 * 400 / math.log(10) / math.sqrt(32 * 12 / 44) / 2
    assert ratings[A].elo == pytest.approx(1500 + gap / 2, abs=0.05)
    assert ratings[B].rating == pytest.approx(1500 - gap / 2 - 0.2 * bound, abs=0.05)


def test_the_order_is_by_published_rating_not_by_elo():
    results = match(A, C, 300, 200) | match(B, C, 2, 1)
    ratings = rated(results, advantage=0, drawelo=0.01, bound_weight=0.5).by_entrant
    assert ratings[B].elo > ratings[A].elo
    assert next(iter(ratings)) == A


def test_both_constants_are_fitted_from_200_games():
    results = {Result(A, B, 1): 70, Result(B, A, 1): 60, Result(A, B, 0): 30, Result(B, A, 0.5): 39}
    early = rated(results)
    assert (early.fitted, early.advantage, early.drawelo) == (False, 0, 0.01)
    results[Result(B, A, 0)] = 1
    late = rated(results)
    assert (late.fitted, late.advantage > 100, late.drawelo > 50) == (True, True, True)
    fixed = rated(results, advantage=5)
    assert (fixed.advantage, fixed.drawelo > 50) == (5, True)


def test_constants_with_no_finite_best_value_keep_their_starting_values():
    ratings = rated({Result(A, B, 0.5): 150, Result(B, A, 0.5): 150})
    assert (ratings.fitted, ratings.drawelo) == (False, 0.01)


def test_anchors_hold_their_mean():
    newer = B._replace(version=2)
    results = match(A, B, 9, 1) | match(A, newer, 3, 3) | match(C, A, 1, 6)
    latest = rated(results, anchors=("B", "c", "absent"), mean_rating=1000).by_entrant
    assert latest[newer].elo + latest[C].elo == pytest.approx(2000)
    assert rated(results, anchors=("b:1",)).by_entrant[B].elo == pytest.approx(1500)


def test_groups_that_never_met_are_told_apart():
    ratings = rated(match(A, B, 3, 1) | match(C, D, 2, 2)).by_entrant
    assert ratings[A].group == ratings[B].group != ratings[C].group


def test_no_games():
    assert rated({}).by_entrant == {}
