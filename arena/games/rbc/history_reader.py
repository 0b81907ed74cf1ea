"""Reads a finished game back from reconchess's JSON."""

from itertools import count
from typing import Annotated, Generic, TypeVar

import msgspec
from chess import SQUARE_NAMES
from msgspec import Meta, Struct
from msgspec.structs import astuple

from arena.games.protocol import GAME_OVER
from arena.games.rbc.encoding import WIN_REASONS
from arena.games.rbc.state import PASS
from arena.games.record import Played, ReadGame
from arena.model import SIDES, Ending

_Entry = TypeVar("_Entry")


class _Typed(Struct):
    value: str


class _BySide(Struct, Generic[_Entry]):
    true: list[_Entry]
    false: list[_Entry]


class _History(Struct):
    senses: _BySide[Annotated[int, Meta(ge=0, le=63)] | None]
    requested_moves: _BySide[_Typed | None]
    white_name: str | None = None
    black_name: str | None = None
    winner_color: bool | None = None
    win_reason: _Typed | None = None


def read_history(text: str) -> ReadGame | None:
    if '"GameHistory"' not in text:
        return None
    history = msgspec.json.decode(text, type=_History)
    actions = []
    for ply in count():
        turn, side = ply // 2, SIDES[ply % 2]
        senses, moves = astuple(history.senses)[side], astuple(history.requested_moves)[side]
        if turn < len(senses):
            square = senses[turn]
            actions.append(Played(side, PASS if square is None else SQUARE_NAMES[square], 0.0))
        if turn >= len(moves):
            break
        actions.append(Played(side, move.value if (move := moves[turn]) else PASS, 0.0))
    named = history.win_reason.value if history.win_reason else None
    reason = next((ours for ours, theirs in WIN_REASONS.items() if theirs == named), GAME_OVER)
    winner = None if history.winner_color is None else SIDES[not history.winner_color]
    names = history.white_name or "white", history.black_name or "black"
    # The file does not say what the limits were, and they must not end the game sooner than it ended.
    return ReadGame(names, actions, Ending(reason, winner), settings={"move_limit": "none"})
