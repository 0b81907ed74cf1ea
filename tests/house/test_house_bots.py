import random
import subprocess
import sys

import chess
import pytest

from arena.games.rbc import ReconBlindChess
from arena_client.house.army import army_of
from arena_client.house.judge import best_move
from benchmarks.house_bots import HOUSE, Tally, house_bot, play_match
from tests.house.wild import wild_game


def score(first, second, games):
    tally = Tally()
    play_match(first, second, games, tally)
    return tally.points[first, second] / games


@pytest.mark.parametrize(("rung", "games"), [(1, 100), (2, 100), (3, 50), (4, 24)], ids=HOUSE[1:])
def test_each_bot_beats_the_one_below(rung, games):
    assert score(HOUSE[rung], HOUSE[rung - 1], games) >= 0.65


@pytest.mark.parametrize("opponent", ["RandomBot", "AttackerBot"])
def test_the_best_beats_the_bots_of_reconchess(opponent):
    assert score(HOUSE[-1], opponent, 30) >= 0.85


@pytest.mark.parametrize("name", HOUSE)
def test_a_bot_can_take_over_any_game_at_any_point(name):
    choices = 0
    for _ in range(2):
        for state, driver in wild_game([house_bot(name), house_bot(name)], turn_limit=120):
            if random.random() < 0.3:
                actions = state.prompt().actions
                assert driver.choose(actions, None) in actions
                choices += 1
    assert choices > 150


def test_the_bots_import_neither_the_server_nor_reconchess():
    modules = ", ".join(ReconBlindChess.house_bots.values())
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "arena_client.house.tracker" in loaded
    assert {"arena", "reconchess"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("4k3/8/8/8/q7/8/4R3/R3K3 w", {"e2e8"}),
        ("k7/8/8/8/8/5n2/6P1/3RKR2 w", {"g2f3", "f1f3"}),
        ("k3r3/8/8/8/8/8/q3R3/4K3 w", {"e2e8"}),
        ("kr6/8/8/8/8/8/8/K6r w", {"a1a2"}),
    ],
    ids=["takes the king", "takes the checker", "stays on the pin", "flees"],
)
def test_the_judge_sees_one_ply(fen, expected):
    board = chess.Board(fen)
    guesses = {army_of(board, chess.BLACK): 1.0}
    assert best_move(board, chess.WHITE, list(board.pseudo_legal_moves), guesses).uci() in expected
