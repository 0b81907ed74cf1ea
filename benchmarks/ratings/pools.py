"""Seeded pools of simulated games, as arrays and as PGN. `pools.py NAME FILE` writes one."""

import random
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import chess
import numpy as np

from bayeselo.arrays import Floats, Ints


@dataclass(frozen=True)
class Shape:
    players: int
    games: int
    neighbourly: float = 0.0
    """The share of games played within `NEIGHBOURS` ranks. The others are between any two players."""


SHAPES = {"S": Shape(100, 200_000), "M": Shape(1000, 1_000_000), "L": Shape(10_000, 1_000_000, 0.95)}
NEIGHBOURS = 50
RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


@dataclass(frozen=True)
class Pool:
    players: int
    white: Ints
    black: Ints
    score: Floats


def simulate(shape: Shape) -> Pool:
    """Ratings are normal with deviation 200, and results follow the model with its default constants."""
    rng = np.random.default_rng(2026)
    elo = np.sort(rng.normal(0, 200, shape.players))
    white = rng.integers(shape.players, size=shape.games)
    anyone = (white + rng.integers(1, shape.players, shape.games)) % shape.players
    distance = rng.integers(1, NEIGHBOURS + 1, shape.games) * rng.choice([-1, 1], shape.games)
    neighbour = np.where((white + distance) // shape.players == 0, white + distance, white - distance)
    black = np.where(rng.random(shape.games) < shape.neighbourly, neighbour, anyone)
    lead = elo[white] - elo[black] + 32.8 + rng.logistic(0, 400 / np.log(10), shape.games)
    score = np.select([lead > 97.3, lead < -97.3], [1.0, 0.0], 0.5)
    numbers = rng.permutation(shape.players)
    return Pool(shape.players, numbers[white], numbers[black], score)


def write_pgn(pool: Pool, path: Path, moves: str = "") -> None:
    with path.open("w") as file:
        for white, black, score in zip(
            pool.white.tolist(), pool.black.tolist(), pool.score.tolist(), strict=True
        ):
            file.write(
                f'[Event "Test"]\n[Site "?"]\n[Date "2026.01.01"]\n[Round "1"]\n[White "Engine {white}"]\n'
                f'[Black "Engine {black}"]\n[Result "{RESULTS[score]}"]\n\n{moves}{RESULTS[score]}\n\n'
            )


def movetext(comment: str = "") -> str:
    """Sixty moves a side, with this comment after each."""
    rng, board = random.Random(1), chess.Board()
    words = []
    while board.ply() < 120 and not board.is_game_over():
        if board.turn == chess.WHITE:
            words.append(f"{board.fullmove_number}.")
        words.append(board.san_and_push(rng.choice(list(board.legal_moves))) + comment)
    return textwrap.fill(" ".join(words), 79, break_on_hyphens=False) + " "


if __name__ == "__main__":
    name, destination = sys.argv[1], Path(sys.argv[2])
    if name in SHAPES:
        write_pgn(simulate(SHAPES[name]), destination)
    else:
        comment = {"moves": "", "comments": " {+0.25/18 0.51s}"}[name]
        write_pgn(simulate(SHAPES["S"]), destination, movetext(comment))
