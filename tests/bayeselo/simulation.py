"""Games drawn from the model, and ways to write them down."""

import numpy as np

import bayeselo

RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


def play(rng, elo, white, black, advantage=32.8, drawelo=97.3):
    """White's score in each game, between players with these internal ratings."""
    lead = elo[white] - elo[black] + advantage + rng.logistic(0, 400 / np.log(10), len(white))
    return np.select([lead > drawelo, lead < -drawelo], [1.0, 0.0], 0.5)


def anyone(rng, players, games):
    white = rng.integers(players, size=games)
    return white, (white + rng.integers(1, players, games)) % players


def neighbours(rng, players, games, reach):
    lower = np.arange(games) % (players - 1)
    upper = np.minimum(lower + rng.integers(1, reach + 1, games), players - 1)
    swap = rng.random(games) < 0.5
    return np.where(swap, lower, upper), np.where(swap, upper, lower)


def league(players, games, seed=0, **constants):
    """Tuples of games between random pairs."""
    rng = np.random.default_rng(seed)
    white, black = anyone(rng, players, games)
    score = play(rng, rng.normal(0, 150, players), white, black, **constants)
    return [(f"p{w}", f"p{b}", RESULTS[s]) for w, b, s in zip(white, black, score, strict=True)]


def pgn(games):
    return "".join(
        f'[Event "Test"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n\n1. e4 e5 {result}\n\n'
        for white, black, result in games
    )


def listing(results):
    """How often each game occurred, whatever the order of players."""
    found = {}
    for first, second, counts in zip(
        results.pairs.first, results.pairs.second, results.counts.T, strict=True
    ):
        one, other = results.names[first], results.names[second]
        games = [(one, other, result) for result in ("1-0", "1/2-1/2", "0-1")]
        games += [(other, one, result) for result in ("0-1", "1/2-1/2", "1-0")]
        found |= {game: int(count) for game, count in zip(games, counts, strict=True) if count}
    return found


def table(games, **settings):
    return {player.name: player.elo for player in bayeselo.rate(games, **settings)}
