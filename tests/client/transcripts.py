"""Plays games on reconchess's own loop, and writes down the messages that a server would have sent."""

import random

import chess
from reconchess import LocalGame, Player, play_turn

SIDES = {chess.WHITE: "white", chess.BLACK: "black"}


class Recorder(Player):
    """Plays at random from a seed, notes every call, and edits the lists that it is given."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.calls = []

    def note(self, *call):
        self.calls.append(repr(call))

    def handle_game_start(self, color, board, opponent_name):
        self.note("start", color, board, opponent_name)

    def handle_opponent_move_result(self, captured_my_piece, capture_square):
        self.note("opponent", captured_my_piece, capture_square)

    def choose_sense(self, sense_actions, move_actions, seconds_left):
        self.note("sense", sense_actions, move_actions, seconds_left)
        sense_actions.pop()
        move_actions.reverse()
        return self.random.choice([*sense_actions, None])

    def handle_sense_result(self, sense_result):
        self.note("sensed", sense_result)

    def choose_move(self, move_actions, seconds_left):
        self.note("move", move_actions, seconds_left)
        castling = [move for move in move_actions if move.uci() in ("e1g1", "e1c1", "e8g8", "e8c8")]
        promotions = [move for move in move_actions if move.promotion]
        pushes = [move for move in move_actions if abs(move.to_square - move.from_square) == 8]
        move = self.random.choice([*move_actions, *(castling + promotions) * 20, *pushes * 2, None])
        if move is not None and move.promotion == chess.QUEEN:
            return chess.Move(move.from_square, move.to_square)
        return move

    def handle_move_result(self, requested_move, taken_move, captured_opponent_piece, capture_square):
        self.note("moved", requested_move, taken_move, captured_opponent_piece, capture_square)

    def handle_game_end(self, winner_color, win_reason, game_history):
        self.note("end", winner_color, win_reason)
        self.history = game_history


def name(square):
    return None if square is None else chess.square_name(square)


class TranscribedGame(LocalGame):
    def __init__(self):
        super().__init__(seconds_per_player=None)
        self.steps = {chess.WHITE: [], chess.BLACK: []}
        self.actions = []

    def sense(self, square):
        moves = [move.uci() for move in self.move_actions()]
        observation = {"phase": "sense", "captured": name(self.opponent_move_results()), "moves": moves}
        window = super().sense(square)
        seen = {name(at): piece and piece.symbol() for at, piece in window}
        self.note(observation, chess.SQUARE_NAMES, name(square) or "pass", {"seen": seen})
        return window

    def move(self, requested_move):
        moves = [move.uci() for move in self.move_actions()]
        action = requested_move.uci() if requested_move else "pass"
        if requested_move and action not in moves:
            action += "q"
        _, taken, captured = reply = super().move(requested_move)
        result = {"taken": taken and taken.uci(), "captured": name(captured)}
        self.note({"phase": "move"}, moves, action, result)
        return reply

    def note(self, observation, offered, action, result):
        self.actions.append([SIDES[self.turn], action])
        self.steps[self.turn].append(
            {
                "observation": observation,
                "actions": [*offered, "pass"],
                "action": action,
                "result": result,
                "truth": self.board.copy(stack=False),
            }
        )

    def end_message(self, color):
        winner = self.get_winner_color()
        return {
            "score": 0.5 if winner is None else int(winner == color),
            "winner": SIDES.get(winner),
            "reason": self.get_win_reason().name.lower(),
            "actions": self.actions,
        }


def start_message(color):
    opponent = {"name": SIDES[not color]}
    return {"side": SIDES[color], "username": SIDES[color], "opponent": opponent, "clock": None, "steps": []}


def play_on_reconchess(seed):
    """The finished game, and its two recorders by colour."""
    game = TranscribedGame()
    players = {color: Recorder(2 * seed + color) for color in chess.COLORS}
    game.store_players("white", "black")
    for color, player in players.items():
        player.handle_game_start(color, chess.Board(), SIDES[not color])
    game.start()
    while not game.is_over():
        play_turn(game, players[game.turn], end_turn_last=False)
    game.end()
    for player in players.values():
        player.handle_game_end(game.get_winner_color(), game.get_win_reason(), game.get_game_history())
    return game, players
