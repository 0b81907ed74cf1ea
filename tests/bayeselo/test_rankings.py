"""Games of more than two sides, in the library."""

import random
from itertools import combinations

import pytest

import bayeselo
from bayeselo import Ranking, Results


def rankings(sizes, games=60, seed=0):
    rng = random.Random(seed)
    lineups = [rng.sample(range(9), rng.choice(sizes)) for _ in range(games)]
    return [Ranking(each, [round(rng.gauss(player / 4, 1)) for player in each]) for each in lineups]


def elo(ratings):
    return {player.name: player.elo for player in ratings}


def test_two_players_are_an_ordinary_game():
    games = rankings([2])
    pairs = [(*game.players, (1 + (b > a) - (b < a)) / 2) for game in games for a, b in [game.places]]
    assert bayeselo.rate(games).players == bayeselo.rate(pairs).players


def test_a_pair_among_five_is_half_a_game_without_colours():
    games = rankings([5])
    pairs = [
        (one, other, (1 + (b > a) - (b < a)) / 2)
        for game in games
        for (one, a), (other, b) in combinations(zip(game.players, game.places, strict=True), 2)
    ]
    twice = bayeselo.rate([Ranking(game.players, game.places, 2) for game in games], drawelo=80)
    for player in bayeselo.rate(pairs, advantage=0, drawelo=80):
        found = twice[player.name]
        assert (found.elo, found.plus, found.score) == pytest.approx((player.elo, player.plus, player.score))


def test_games_are_counted_as_games_and_wins_by_opponent():
    ratings = bayeselo.rate([Ranking(["a", "b", "c", "d"], [1, 2, 2, 4], 3), ("a", "b", "0-1")])
    b = ratings["b"]
    assert (ratings.fit.results.games, b.games, b.wins, b.draws, b.losses) == (4, 4, 4, 3, 3)
    assert (b.score, b.draw_rate, ratings["d"].games, ratings["d"].score) == (0.55, 0.3, 3, 0)


@pytest.mark.parametrize("advantage", [None, 200, "fit"])
def test_neither_the_advantage_nor_the_order_of_players_matters(advantage):
    games = rankings([3, 8])
    by_place = [sorted(zip(game.places, game.players, strict=True)) for game in games]
    sorted_games = [Ranking([name for _, name in each], [place for place, _ in each]) for each in by_place]
    found = bayeselo.rate(sorted_games, advantage=advantage)
    assert found.advantage == 0
    assert elo(found) == pytest.approx(elo(bayeselo.rate(games)), abs=0.01)


def test_drawelo_follows_the_ties():
    fit = bayeselo.fit(rankings([4]))
    assert fit.expected_draws == pytest.approx(fit.results.draws)
    assert 0.1 < fit.results.draws / fit.results.games < 0.4
    assert bayeselo.fit([Ranking([1, 2, 3], [1, 2, 3])]).drawelo == 0


@pytest.mark.parametrize("sizes", [([2], [3, 6]), ([4, 6], [2]), ([2, 3, 6], [2, 3, 6])])
def test_games_can_be_added_and_taken_back(sizes):
    kept, gone = rankings(sizes[0], 8, seed=1), rankings(sizes[1], seed=2)
    left = Results.from_games(gone) + Results.from_games(kept) - Results.from_games(gone)
    expected = Results.from_games(kept)
    assert (left.games, len(left.pairs), left.has_first_move) == (8, len(expected.pairs), 2 in sizes[0])
    found = bayeselo.rate(left, advantage=0, drawelo=80)
    for player in bayeselo.rate(expected, advantage=0, drawelo=80):
        row = found[player.name]
        assert (row.games, row.wins, row.draws) == (player.games, player.wins, player.draws)
        assert row.elo == pytest.approx(player.elo, abs=0.01)
    assert not (left - expected).names
    with pytest.raises(ValueError, match="never been added"):
        left - Results.from_games(gone)


def test_a_game_with_one_player_twice_is_left_out():
    results = Results.from_games([Ranking([1, 2, 1], [1, 2, 3]), Ranking([1, 3, 4], [1, 2, 3])])
    assert (results.games, results.self_play, results.names) == (1, 1, (1, 3, 4))


@pytest.mark.parametrize(
    "game",
    [
        (["a"], [1]),
        ("abc", [1, 2, 3]),
        ([1, 2, 3], [1, 2]),
        ([1, 2], ["1", "2"]),
        ([1, 2], [1, float("nan")]),
    ],
)
def test_a_malformed_ranking_is_refused(game):
    with pytest.raises(ValueError, match="a ranking has"):
        Ranking(*game)
