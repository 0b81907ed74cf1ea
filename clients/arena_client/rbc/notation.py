"""Between the protocol's strings and python-chess's values."""

import operator
from collections.abc import Sequence
from typing import Any

import chess

from arena_client.driver import IllegalAction

PASS = "pass"

_SQUARES = dict(zip(chess.SQUARE_NAMES, chess.SQUARES, strict=True))
_PROMOTIONS = {"": None, "q": chess.QUEEN, "r": chess.ROOK, "b": chess.BISHOP, "n": chess.KNIGHT}


def parse_square(name: str | None) -> chess.Square | None:
    return None if name is None or name == PASS else _SQUARES[name]


def parse_moves(ucis: Sequence[str]) -> list[chess.Move]:
    # Several times quicker than Move.from_uci, and every turn lists dozens.
    return [chess.Move(_SQUARES[uci[:2]], _SQUARES[uci[2:4]], _PROMOTIONS[uci[4:]]) for uci in ucis]


def parse_move(uci: str | None) -> chess.Move | None:
    return None if uci is None or uci == PASS else chess.Move.from_uci(uci)


def parse_window(seen: dict[str, str | None]) -> dict[chess.Square, chess.Piece | None]:
    return {
        _SQUARES[name]: None if symbol is None else chess.Piece.from_symbol(symbol)
        for name, symbol in seen.items()
    }


def sense_action(square: Any) -> str:
    """The action for what a bot returned as its sense: None, or any integer type, numpy's included."""
    if square is None:
        return PASS
    try:
        return chess.SQUARE_NAMES[chess.SQUARES.index(operator.index(square))]
    except (TypeError, ValueError):
        raise IllegalAction(f"it sensed {square!r}, which is not a square from 0 to 63 or None") from None


def move_action(move: object, actions: Sequence[str]) -> str:
    """The action for what a bot returned as its move. A promotion that names no piece is to a queen."""
    if move is None:
        return PASS
    if not isinstance(move, chess.Move):
        raise IllegalAction(f"it moved {move!r}, which is not a chess.Move or None")
    uci = move.uci()
    if uci in actions:
        return uci
    if uci + "q" in actions:
        return uci + "q"
    raise IllegalAction(f"it moved {uci}, which is not among the moves on offer")
