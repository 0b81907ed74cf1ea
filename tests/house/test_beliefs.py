from collections import Counter

import chess

from arena_client.house.army import army_of, pieces_of, squares_of
from arena_client.house.tracker import Tracker
from tests.house.wild import wild_game


def test_no_move_loses_the_truth_from_a_small_set():
    checked = 0
    for _ in range(12):
        bots = [Tracker(), Tracker()]
        for state, _driver in wild_game(bots, turn_limit=60):
            bot, board = bots[state.to_act], chess.Board(state.fen())
            truth = army_of(board, not bot.color)
            if state.prompt().observation["phase"] == "sense":
                if truth not in bot.weights:
                    assert is_a_queen_in_disguise(truth, bot.weights)
                checked += 1
                bot.weights = {truth: 1.0}
    assert checked > 1000


def is_a_queen_in_disguise(truth, guesses):
    """Promotions to a rook or a bishop are followed as queens."""
    differences = [sorted(pieces_of(truth ^ guess)) for guess in guesses]
    return any(
        difference == [(piece_type, square), (chess.QUEEN, square)]
        for difference in differences
        for piece_type in (chess.BISHOP, chess.ROOK)
        for square in chess.SquareSet(chess.BB_BACKRANKS)
    )


def test_guesses_stay_few_and_possible_after_the_truth_is_lost():
    turns_without_truth = 0
    for _ in range(2):
        bots = [Tracker(), Tracker()]
        for state, _driver in wild_game(bots, turn_limit=100):
            if state.prompt().observation["phase"] == "sense":
                continue
            bot, board = bots[state.to_act], chess.Board(state.fen())
            guesses = bot.weights
            truth = army_of(board, not bot.color)
            turns_without_truth += truth not in guesses
            assert 0 < len(guesses) <= Tracker.capacity
            for guess in list(guesses)[:10]:
                assert not squares_of(guess) & board.occupied_co[bot.color]
                assert squares_of(guess).bit_count() == guess.bit_count()
                assert Counter(piece_type for piece_type, _ in pieces_of(guess))[chess.KING] == 1
    assert turns_without_truth > 100
