import json
import math

import chess
import numpy as np
import pytest
from reconchess import GameHistoryEncoder, WinReason

from arena_client import RbcBot
from arena_client.driver import IllegalAction
from arena_client.rbc import RbcDriver, notation
from arena_client.rbc.history import game_history
from arena_client.rbc.player_driver import PlayerDriver
from tests.client.transcripts import Recorder, play_on_reconchess, start_message


@pytest.fixture(scope="module")
def games():
    return [play_on_reconchess(seed) for seed in range(12)]


def test_the_games_cover_the_awkward_moves(games):
    steps = [step for game, _ in games for side in game.steps.values() for step in side]
    taken = {step["result"].get("taken") for step in steps} - {None}
    assert taken & {"e1g1", "e8g8"}
    assert taken & {"e1c1", "e8c8"}
    assert any(move.endswith("q") for move in taken)


@pytest.mark.parametrize("color", chess.COLORS)
def test_a_player_gets_the_calls_that_reconchess_makes(games, color):
    for seed, (game, originals) in enumerate(games):
        player = Recorder(2 * seed + color)
        driver = PlayerDriver(player)
        driver.start(start_message(color))
        for step in game.steps[color]:
            driver.observe(step["observation"])
            assert driver.choose(step["actions"], None) == step["action"]
            driver.learn(step["action"], step["result"])
        driver.end(game.end_message(color))
        assert player.calls == originals[color].calls
        assert comparable(player.history) == comparable(originals[color].history)


def comparable(history):
    """The server's record names the queen of a promotion that named no piece."""
    fields = json.loads(json.dumps(history, cls=GameHistoryEncoder))
    for moves in fields["requested_moves"].values():
        moves[:] = [move and move["value"].removesuffix("q") for move in moves]
    return fields


@pytest.mark.parametrize(
    ("winner", "reason", "expected"),
    [
        ("white", "resignation", (True, WinReason.RESIGN)),
        ("black", "time", (False, WinReason.TIMEOUT)),
        ("black", "crash", (False, WinReason.TIMEOUT)),
        ("white", "no_show", (True, WinReason.TIMEOUT)),
        (None, "turn_limit", (None, WinReason.TURN_LIMIT)),
        (None, "aborted", (None, None)),
        (None, "server_error", (None, None)),
    ],
)
def test_a_history_holds_the_servers_result(winner, reason, expected):
    actions = [["white", "e7"], ["white", "e2e4"], ["black", "pass"]]
    history = game_history({"winner": winner, "reason": reason, "actions": actions}, "ada", "bob")
    assert (history.get_winner_color(), history.get_win_reason()) == expected
    assert (history.get_white_player_name(), history.get_black_player_name()) == ("ada", "bob")
    assert history.num_turns() == 2
    assert not history.has_move(history.last_turn())


class Diarist(RbcBot):
    def start(self):
        self.calls = []

    def opponent_moved(self, captured):
        self.calls.append(("opponent_moved", captured))

    def sense(self, moves):
        self.calls.append(("sense", self.seconds_left))
        moves.clear()
        return np.int64(chess.E7)

    def sensed(self, seen):
        self.calls.append(("sensed", seen))

    def move(self, moves):
        self.calls.append(("move", self.seconds_left))
        return moves[0]

    def moved(self, requested, taken, captured):
        self.calls.append(("moved", requested, taken, captured))

    def end(self, score, reason):
        self.calls.append(("end", score, reason))


def test_a_typed_bot_gets_its_calls_in_order():
    driver = RbcDriver(bot := Diarist())
    driver.start(start_message(chess.WHITE))
    assert (bot.color, bot.opponent, bot.seconds_left) == (chess.WHITE, "black", math.inf)
    driver.observe({"phase": "sense", "captured": None, "moves": ["e2e4"]})
    assert driver.choose([*chess.SQUARE_NAMES, "pass"], 9.5) == "e7"
    driver.learn("e7", {"seen": {"e7": None, "d7": "p"}})
    driver.observe({"phase": "move"})
    assert driver.choose(["e2e4", "pass"], 9.0) == "e2e4"
    driver.learn("e2e4", {"taken": "e2e3", "captured": None})
    driver.observe({"phase": "sense", "captured": "e3", "moves": []})
    driver.end({"score": 0, "reason": "time"})
    assert bot.calls == [
        ("sense", 9.5),
        ("sensed", {chess.E7: None, chess.D7: chess.Piece.from_symbol("p")}),
        ("move", 9.0),
        ("moved", chess.Move.from_uci("e2e4"), chess.Move.from_uci("e2e3"), None),
        ("opponent_moved", chess.E3),
        ("end", 0, "time"),
    ]


@pytest.mark.parametrize("color", chess.COLORS)
def test_the_board_holds_own_pieces_exactly_and_the_enemy_as_seen(games, color):
    def own(board):
        pieces = {square: piece for square, piece in board.piece_map().items() if piece.color == color}
        return pieces, board.has_kingside_castling_rights(color), board.has_queenside_castling_rights(color)

    for game, _ in games:
        driver = RbcDriver(bot := Diarist())
        driver.start(start_message(color))
        for step in game.steps[color]:
            driver.observe(step["observation"])
            driver.learn(step["action"], step["result"])
            assert own(bot.board) == own(step["truth"])
            assert bot.board.turn == color
            assert len(bot.board.pieces(chess.KING, not color)) <= 1
            for square in map(chess.parse_square, step["result"].get("seen", ())):
                assert bot.board.piece_at(square) == step["truth"].piece_at(square)
        turns = (len(game.steps[color]) + 1) // 2
        assert sum(call[0] == "opponent_moved" for call in bot.calls) == turns - (color == chess.WHITE)


@pytest.mark.parametrize("square", [-1, 64, 5.0, "e4"])
def test_what_is_no_square_is_illegal(square):
    with pytest.raises(IllegalAction, match=repr(square)):
        notation.sense_action(square)


@pytest.mark.parametrize("move", ["e2e4", chess.Move.from_uci("e2e5"), chess.Move.null()])
def test_what_is_no_offered_move_is_illegal(move):
    with pytest.raises(IllegalAction, match=str(move)):
        notation.move_action(move, ["e2e4", "pass"])


def test_a_move_may_be_made_of_numpy_integers():
    assert notation.move_action(chess.Move(np.int64(chess.E2), np.uint8(chess.E4)), ["e2e4"]) == "e2e4"
