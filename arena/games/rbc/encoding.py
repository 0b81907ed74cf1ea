"""Our values in reconchess's JSON."""

from arena.games.rbc.position import SQUARE_BY_NAME
from arena.games.rbc.state import PASS, RbcState
from arena.games.record import Record
from arena.model import Ending, Json, Reason, Side

# The client crashes on any other reason than its own five.
WIN_REASONS = {
    "king_capture": "KING_CAPTURE",
    "move_limit": "MOVE_LIMIT",
    "turn_limit": "TURN_LIMIT",
    Reason.RESIGNATION: "RESIGN",
    Reason.TIME: "TIMEOUT",
    Reason.CRASH: "TIMEOUT",
    Reason.NO_SHOW: "TIMEOUT",
}
_SENSE_KEYS = ("senses", "sense_results")
_MOVE_KEYS = ("requested_moves", "taken_moves", "capture_squares", "fens_before_move", "fens_after_move")


def typed(kind: str, value: str | None) -> Json | None:
    return None if value is None else {"type": kind, "value": value}


def color(side: Side | None) -> bool | None:
    return None if side is None else side is Side.FIRST


def square(name: str | None) -> int | None:
    return None if name is None or name == PASS else SQUARE_BY_NAME[name]


def move(action: str | None) -> Json | None:
    return typed("Move", None if action == PASS else action)


def win_reason(ending: Ending) -> Json | None:
    return typed("WinReason", WIN_REASONS.get(ending.reason))


def sense_result(result: Json) -> list[tuple[int | None, Json | None]]:
    return [(square(name), typed("Piece", piece)) for name, piece in result["seen"].items()]


def move_result(action: str, result: Json) -> tuple[Json | None, Json | None, int | None]:
    return move(action), move(result["taken"]), square(result["captured"])


def game_history(record: Record) -> Json:
    state, ending = RbcState(move_limit=None, turn_limit=None), record.ending
    turns: dict[str, Json] = {key: {"true": [], "false": []} for key in _SENSE_KEYS + _MOVE_KEYS}
    fen = state.fen()
    for side, action, _ in record.actions:
        if "seen" in (result := state.apply(action)):
            entries: Json = dict(zip(_SENSE_KEYS, (square(action), sense_result(result)), strict=True))
        else:
            before, fen = fen, state.fen()
            entries = dict(zip(_MOVE_KEYS, (*move_result(action, result), before, fen), strict=True))
        for key, entry in entries.items():
            turns[key]["true" if side is Side.FIRST else "false"].append(entry)
    outcome = {"winner_color": color(ending.winner), "win_reason": win_reason(ending)}
    codes = zip(("white_code", "black_code"), record.match.code, strict=True)
    return {
        "type": "GameHistory",
        "white_name": record.match.entrants[Side.FIRST].account.name,
        "black_name": record.match.entrants[Side.SECOND].account.name,
        **{key: code for key, code in codes if code},
        **({**dict.fromkeys(outcome), "state": "voided"} if record.is_void else outcome),
        **turns,
    }
