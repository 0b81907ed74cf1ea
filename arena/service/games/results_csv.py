"""The columns and rows of `results.csv`, which is a results file that `arena standings` can read."""

from collections.abc import Callable

from arena.model import Json, Kind
from arena.model.times import as_iso
from arena.ratings import Finish, Seat, Source, State
from arena.store.games import Finished
from bayeselo.formulas import spreadsheet_text

_COLUMNS = (
    *("number", "played_at", "player1", "player2", "result", "bot1", "bot2", "version1", "version2"),
    *("faction1", "faction2", "category", "tournament", "game", "genre", "official", "practice", "replay"),
    *("ending", "players", "reason", "source", "state"),
)
_OF_PLAYERS: dict[str, Callable[[Seat], object]] = {
    "player": lambda seat: seat.entrant.account.name,
    "bot": lambda seat: _yes_or_no(seat.entrant.kind is Kind.BOT),
    "version": lambda seat: seat.entrant.version or "",
    "faction": lambda seat: seat.faction,
}
_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
# A results file has no column for the state, and must not count what the league does not.
_ENDINGS = {
    State.AWAITING: "disputed",
    State.DISPUTED: "disputed",
    State.VOIDED: "void",
    State.WITHDRAWN: "void",
}


def columns(sides: int, *, has_points: bool, has_code: bool) -> list[str]:
    """Those that not every league needs come last, since a spreadsheet refers to columns by position."""
    of_all = ["code"] * has_code + ["place", "points", "out"] * (has_points or sides != 2)
    return [
        *_COLUMNS,
        *(f"{name}{number}" for name in _OF_PLAYERS for number in range(3, sides + 1)),
        *(f"{name}{number}" for name in of_all for number in range(1, sides + 1)),
    ]


def row_of(game: Finished, tournament: str, *, is_rated: bool) -> Json:
    result, details = game.result, game.result.details
    sides = [[seat] for seat in result.seats]
    if len(sides) > 2 and not result.is_ranking:
        best = max(seat.score for seat in result.seats)
        sides = [[seat for seat in result.seats if (seat.score == best) is won] for won in (True, False)]
    row: Json = {
        "number": result.number,
        "played_at": as_iso(result.played_at),
        "result": _RESULTS[sides[0][0].score] if len(sides) == 2 else "",
        "category": details.category,
        "tournament": tournament or details.tournament,
        "game": details.game,
        "genre": details.genre,
        "official": _yes_or_no(details.official),
        "practice": _yes_or_no(details.practice or not is_rated),
        "replay": "yes" if details.has_replay or result.source is Source.REFEREED else "",
        "ending": _ENDINGS.get(result.state, "" if details.finish is Finish.PLAYED else details.finish),
        "players": len(result.seats),
        "reason": game.reason,
        "source": result.source,
        "state": result.state,
    }
    for number, seats in enumerate(sides, 1):
        cells: Json = {name: "; ".join(map(str, map(read, seats))) for name, read in _OF_PLAYERS.items()}
        cells |= {"place": seats[0].place, "points": seats[0].points, "out": seats[0].out}
        cells["code"] = game.code.get(number - 1)
        row |= {f"{name}{number}": cell for name, cell in cells.items()}
    return {name: spreadsheet_text(cell) if isinstance(cell, str) else cell for name, cell in row.items()}


def _yes_or_no(is_so: bool) -> str:
    return "yes" if is_so else "no"
