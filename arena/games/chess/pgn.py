"""A finished game as PGN."""

from collections.abc import Iterable

import chess

from arena.games.chessboard.fen import is_fen
from arena.games.record import Evaluation, Record
from arena.model import Ending, Reason, Side
from arena.model.time_control import parse_clock
from arena.model.times import as_datetime

_COLUMNS = 80
_TERMINATIONS: dict[str, str] = {
    Reason.TIME: "time forfeit",
    Reason.CRASH: "abandoned",
    Reason.NO_SHOW: "abandoned",
    Reason.ABORTED: "unterminated",
    Reason.SERVER_ERROR: "unterminated",
    Reason.ADJUDICATION: "adjudication",
    Reason.MOVE_LIMIT: "adjudication",
}
_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1", None: "*"}
# Rating programs know nothing of `State`, but they pass over a game with no result.
_VOID_TAGS = {"Result": "*", "Termination": "adjudication", "State": "voided"}


def write_pgn(record: Record, *, chess960: bool = False) -> str:
    """The game as PGN. It ends with a blank line, so that files can be joined."""
    # python-chess's exporter takes several times as long, which would hold up a match of quick games.
    tags = _tags(record) | ({"Variant": "Chess960"} if chess960 else {})
    controls = [parse_clock(clock) for clock in record.odds or [record.clock] * 2]
    clocks, turns = [control.seconds if control else 0.0 for control in controls], [0, 0]
    board = chess.Board(chess960=chess960)
    tokens: list[str] = []
    notes: list[str] = []
    for place, (side, action, spent) in enumerate(record.actions):
        if is_fen(action):
            board.set_fen(action)
            if chess960 or action != chess.STARTING_FEN:
                tags |= {"FEN": action, "SetUp": "1"}
            continue
        if notes:
            tokens.append(f"{{ {' '.join(notes)} }}")
        if board.turn == chess.WHITE or notes or not tokens:
            tokens.append(f"{board.fullmove_number}{'.' if board.turn == chess.WHITE else '...'}")
        tokens.append(board.san_and_push(chess.Move.from_uci(action)))
        notes = ["book"] if side is None else []
        if evaluation := record.evaluations.get(place):
            notes.append(f"{_score(evaluation)}/{evaluation.depth} {spent:.3f}s")
        if side is not None and (control := controls[side]):
            turns[side] += 1
            clocks[side] += control.earned_by(turns[side]) - spent
            notes.append(_clock_note(clocks[side]))
    notes.append("voided by an admin" if record.is_void else _account_of(record.ending))
    tokens += [f"{{ {' '.join(notes)} }}", tags["Result"]]
    header = "".join(f'[{tag} "{_escape(value)}"]\n' for tag, value in tags.items())
    return f"{header}\n{_wrap(tokens)}\n\n"


def _score(evaluation: Evaluation) -> str:
    """As cutechess and fastchess write it: in pawns, or as the plies until mate."""
    if (mate := evaluation.mate) is None:
        return f"{(evaluation.cp or 0) / 100:+.2f}"
    return f"+M{2 * mate - 1}" if mate > 0 else f"-M{-2 * mate}"


def _clock_note(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * max(0.0, seconds)), 60_000)
    rest = f"{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")
    return f"[%clk {minutes // 60}:{minutes % 60:02}:{rest}]"


def _wrap(tokens: Iterable[str]) -> str:
    rows = [""]
    for token in tokens:
        if len(rows[-1]) + len(token) >= _COLUMNS:
            rows.append("")
        rows[-1] += f"{token} "
    return "\n".join(row.rstrip() for row in rows)


def _tags(record: Record) -> dict[str, str]:
    game, ending = record.match, record.ending
    scheduled = as_datetime(game.scheduled_at)
    tags = {
        "Event": game.league,
        "Site": "Arena",
        "Date": f"{scheduled:%Y.%m.%d}",
        "Round": str(game.number),
        "White": game.entrants[Side.FIRST].account.name,
        "Black": game.entrants[Side.SECOND].account.name,
        "Result": _RESULTS[ending.score(Side.FIRST)],
        "UTCTime": f"{scheduled:%H:%M:%S}",
        **_clock_tags(record),
        "Termination": _TERMINATIONS.get(ending.reason, "normal"),
    }
    tags |= {f"{side}Code": code for side, code in zip(("White", "Black"), game.code, strict=True) if code}
    return tags | _VOID_TAGS if record.is_void else tags


def _clock_tags(record: Record) -> dict[str, str]:
    names = ("WhiteTimeControl", "BlackTimeControl") if record.odds else ("TimeControl",)
    clocks = record.odds or (record.clock,)
    return {name: str(parse_clock(clock) or "-") for name, clock in zip(names, clocks, strict=True)}


def _account_of(ending: Ending) -> str:
    if ending.reason == Reason.TIME and ending.winner is None:
        return "time, against a side that cannot mate"
    return ending.reason.replace("_", " ")


def _escape(value: str) -> str:
    """A tag's value with its escapes."""
    printable = "".join(character if character.isprintable() else " " for character in value)
    return printable.replace("\\", "\\\\").replace('"', '\\"')
