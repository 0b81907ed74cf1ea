"""Reads a finished game back from its PGN."""

import io
from contextlib import suppress

import chess
import chess.pgn

from arena.games.protocol import GAME_OVER
from arena.games.record import Played, ReadGame
from arena.model import Ending, Reason, Side
from arena.model.time_control import parse_clock

_WINNERS = {"1-0": Side.FIRST, "0-1": Side.SECOND}
_REASONS = {"time forfeit": Reason.TIME, "abandoned": Reason.CRASH, "adjudication": Reason.ADJUDICATION}


class _StrictBuilder(chess.pgn.GameBuilder[chess.pgn.Game]):
    def handle_error(self, error: Exception) -> None:
        raise error


def read_pgn(text: str) -> ReadGame | None:
    if not text.lstrip().startswith("[") or '"]' not in text:
        return None
    file = io.StringIO(text)
    if (game := chess.pgn.read_game(file, Visitor=_StrictBuilder)) is None:
        return None
    if chess.pgn.read_headers(file) is not None:
        raise ValueError("it holds more than one game")
    if not text.rstrip().endswith((*_WINNERS, "1/2-1/2", "*")):
        raise ValueError("it stops before its result")
    tags, board = game.headers, game.board()
    clocks = [
        _clock(tags.get(f"{side}TimeControl") or tags.get("TimeControl", "?")) for side in ("White", "Black")
    ]
    controls = [parse_clock(clock or "none") for clock in clocks]
    left, turns = [control.seconds if control else 0.0 for control in controls], [0, 0]
    actions = []
    if "FEN" in tags:
        actions.append(Played(None, board.shredder_fen() if board.chess960 else board.fen(), 0.0))
    has_begun = False
    for node in game.mainline():
        side, spent = Side.FIRST if board.turn == chess.WHITE else Side.SECOND, 0.0
        has_begun = has_begun or node.comment.split()[:1] != ["book"]
        if has_begun and (control := controls[side]) and (after := node.clock()) is not None:
            turns[side] += 1
            spent, left[side] = max(0.0, left[side] + control.earned_by(turns[side]) - after), after
        actions.append(Played(side if has_begun else None, board.uci(node.move), spent))
        board.push(node.move)
    ending = Ending(_REASONS.get(tags.get("Termination", ""), GAME_OVER), _WINNERS.get(tags["Result"]))
    settings = {"chess960": True} if board.chess960 else {}
    return ReadGame((tags["White"], tags["Black"]), actions, ending, tuple(clocks), settings)


def _clock(tag: str) -> str | None:
    with suppress(ValueError):
        parse_clock(clock := "none" if tag == "-" else tag)
        return clock
    return None
