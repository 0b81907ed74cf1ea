"""Turns per CPU second of our RBC rules and of reconchess's LocalGame, on the same random games."""

import argparse
import random
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import chess
from reconchess import LocalGame

from arena.games.rbc import ReconBlindChess


class Turn(NamedTuple):
    sense: str
    move: str
    sense_square: chess.Square | None
    chess_move: chess.Move | None


def print_random_games(count: int, seed: int) -> None:
    rng = random.Random(seed)
    for _ in range(count):
        state, actions = ReconBlindChess().new_state(), []
        while state.ending is None:
            actions.append(rng.choice(state.prompt().actions))
            state.apply(actions[-1])
        print(*actions)


def random_games(count: int, seed: int) -> list[list[Turn]]:
    # Made in another process, or our move caches would have met every position before the clock starts.
    command = [sys.executable, __file__, "--print-games", f"--games={count}", f"--seed={seed}"]
    logs = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    return [
        [
            Turn(
                sense,
                move,
                None if sense == "pass" else chess.parse_square(sense),
                None if move == "pass" else chess.Move.from_uci(move),
            )
            for sense, move in zip(log[::2], log[1::2], strict=True)
        ]
        for log in logs
    ]


def play_on_arena(turns: list[Turn]) -> None:
    state = ReconBlindChess().new_state()
    for turn in turns:
        assert state.ending is None
        state.prompt()
        state.apply(turn.sense)
        state.prompt()
        state.apply(turn.move)
    assert state.ending is not None


def play_on_local_game(turns: list[Turn]) -> None:
    game = LocalGame()
    game.start()
    for turn in turns:
        assert not game.is_over()
        game.sense_actions()
        game.move_actions()
        game.opponent_move_results()
        game.sense(turn.sense_square)
        game.move(turn.chess_move)
        game.end_turn()
    assert game.is_over()


def turns_per_second(play: Callable[[list[Turn]], None], games: list[list[Turn]]) -> float:
    started = time.process_time()
    for turns in games:
        play(turns)
    return sum(map(len, games)) / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--print-games", action="store_true", help="print the games' actions and stop")
    options = parser.parse_args()
    if options.print_games:
        print_random_games(options.games, options.seed)
        return

    games = random_games(options.games, options.seed)
    ours, theirs = turns_per_second(play_on_arena, games), turns_per_second(play_on_local_game, games)
    print(f"{len(games)} games, {sum(map(len, games)):,} turns")
    for name, rate in ("Arena", ours), ("LocalGame", theirs):
        print(f"{name:<10}{rate:>9,.0f} turns/s{1e6 / rate:>8.1f} µs a turn")
    print(f"{ours / theirs:.1f}× LocalGame")


if __name__ == "__main__":
    main()
