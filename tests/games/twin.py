"""Plays one game on our rules and on reconchess's LocalGame, and compares every reply."""

import chess
from reconchess import LocalGame

from arena.games.rbc import ReconBlindChess
from arena.model import Side

SIDE_OF = {chess.WHITE: Side.FIRST, chess.BLACK: Side.SECOND, None: None}


def name_of(square):
    return None if square is None else chess.square_name(square)


class Twin:
    def __init__(self, move_limit=100, turn_limit=None):
        self.ours = ReconBlindChess(move_limit or "none", turn_limit or "none").new_state()
        self.theirs = LocalGame(None, None, move_limit, turn_limit)
        self.theirs.start()
        self.moves = []

    def sense(self, action):
        self.moves = [move.uci() for move in self.theirs.move_actions()]
        captured = name_of(self.theirs.opponent_move_results())
        prompt = self.ours.prompt()
        assert self.ours.to_act is SIDE_OF[self.theirs.turn]
        assert prompt.observation == {"phase": "sense", "captured": captured, "moves": self.moves}
        assert list(prompt.actions) == [*map(name_of, self.theirs.sense_actions()), "pass"]

        window = self.theirs.sense(None if action == "pass" else chess.parse_square(action))
        result = self.ours.apply(action)
        assert list(result) == ["seen"]
        assert list(result["seen"].items()) == [
            (name_of(square), piece and piece.symbol()) for square, piece in window
        ]
        return result

    def move(self, action):
        prompt = self.ours.prompt()
        assert self.ours.to_act is SIDE_OF[self.theirs.turn]
        assert prompt.observation == {"phase": "move"}
        assert list(prompt.actions) == [*self.moves, "pass"]

        _, taken, captured = self.theirs.move(None if action == "pass" else chess.Move.from_uci(action))
        self.theirs.end_turn()
        result = self.ours.apply(action)
        assert result == {"taken": taken and taken.uci(), "captured": name_of(captured)}
        assert self.ours.fen() == self.theirs.board.fen(en_passant="fen")

        ending = self.ours.ending
        assert (ending is not None) == self.theirs.is_over()
        if ending is not None:
            assert ending.reason == self.theirs.get_win_reason().name.lower()
            assert ending.winner is SIDE_OF[self.theirs.get_winner_color()]
        return result
