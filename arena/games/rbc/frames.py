"""A sense or a move of RBC, as a spectator is shown it once the game is over."""

from arena.games.protocol import Frame
from arena.games.rbc.encoding import PASS
from arena.games.record import Played
from arena.model import Json, Side


def frame_after(played: Played, result: Json, fen: str) -> Frame:
    label, deed = _sense(played.action) if "seen" in result else _move(played.action, result)
    name = "White" if played.side is Side.FIRST else "Black"
    picture = {"fen": fen, "action": played.action, "result": result}
    return Frame(picture, played.side, label, f"{name} {deed}.")


def _sense(square: str) -> tuple[str, str]:
    return ("◎ –", "does not sense") if square == PASS else (f"◎ {square}", f"senses around {square}")


def _move(requested: str, result: Json) -> tuple[str, str]:
    taken, captured = result["taken"], result["captured"]
    if requested == PASS:
        return PASS, "passes"
    if taken is None:
        return f"{requested} → none", f"asks for {requested}, and nothing moves"
    mark, capture = ("×", f", capturing on {captured}") if captured else ("", "")
    if taken.startswith(requested):
        return taken + mark, f"plays {taken}{capture}"
    return f"{requested} → {taken}{mark}", f"asks for {requested} and gets {taken}{capture}"
