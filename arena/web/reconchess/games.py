"""The calls under /games/N/.

The client retries a call whose reply it lost, and forfeits on any status but 200. So a repeat gets its first
reply again, and a call in a game that has just ended gets a harmless one.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import chess
from aiohttp import web
from msgspec import Meta, Struct

from arena.games.rbc import RbcState, encoding
from arena.games.rbc.state import PASS
from arena.model import Ending, Json, Refusal, Side
from arena.referee import Step
from arena.service.play.live_game import LiveGame
from arena.service.play.players import Slot
from arena.web.http.bridge import wait_for
from arena.web.http.requests import read_body, reply
from arena.web.reconchess.access import GAME_ID, enter, until_stored

routes = web.RouteTableDef()

_GAME = f"/games/{GAME_ID}"
HOLD_SECONDS = 0.5
_SENSE, _MOVE = 0, 1
_SLOT: web.RequestKey[Slot | None] = web.RequestKey("slot")


class Sense(Struct):
    square: Annotated[int, Meta(ge=0, le=63)] | None


class Uci(Struct):
    type: Literal["Move"]
    value: Annotated[str, Meta(pattern=r"^[a-h][1-8][a-h][1-8][a-z]?$")]


class Move(Struct):
    requested_move: Uci | None


async def _visit(request: web.Request) -> tuple[LiveGame, Side | None]:
    """The game, as it is on disk, and the caller's side in it."""
    visit = await enter(request)
    game = await visit.stored_game()
    if game is None:
        raise Refusal("not_found", "There is no such game.")
    side = game.side_of(visit.account)
    if side is not None:
        player = visit.players.behind(game.entrant(side))
        visit.presence.call_about(player, game.number)
        request[_SLOT] = player.slots.get(game.number)
        game.attend(side)
    return game, side


async def _as_player(request: web.Request) -> tuple[LiveGame, Side]:
    game, side = await _visit(request)
    if side is None:
        raise Refusal("unauthorized", "You are not a player in this game.")
    if not _may_know_players(game, side):
        raise Refusal("not_taken", "Accept the invitation first.")
    return game, side


def _may_know_players(game: LiveGame, side: Side | None) -> bool:
    ending = game.referee.ending
    return (ending is not None and ending.is_result) or (side is not None and game.is_shown_to(side))


def _call(method: str, name: str, body: type | None = None) -> Callable[[Callable[..., Json]], None]:
    """Route a player's call to a function that never waits, so that two requests cannot pass one check."""

    def add_route(function: Callable[..., Json]) -> None:
        @routes.route(method, f"{_GAME}/{name}")
        async def handler(request: web.Request) -> web.Response:
            game, side = await _as_player(request)
            arguments: list[Any] = [await read_body(request, body)] if body else []
            await until_stored(game)
            answer = function(game, side, *arguments)
            await until_stored(game)
            return reply(answer)

    return add_route


def _require_turn(game: LiveGame, side: Side) -> None:
    if not (game.referee.ending or game.referee.has_turn(side)):
        raise Refusal("out_of_turn", "It is not your turn.")


def _play(game: LiveGame, side: Side, phase: int, action: str) -> Step | None:
    """Sense or move, or find that this was done already. None if the game is over."""
    _require_turn(game, side)
    steps = game.referee.steps_this_turn(side)
    if len(steps) == phase:
        game.act(side, action, hold=True)
    if len(steps) == phase + 1 and steps[phase].action == action:
        return steps[phase]
    if game.referee.ending:
        return None
    problems = [
        "Sense before you move.",
        "You have already sensed this turn.",
        "You have already moved this turn.",
    ]
    raise Refusal("out_of_turn", problems[len(steps)])


_FACTS: dict[str, Callable[[LiveGame, Side], Json]] = {
    "color": lambda _, side: {"color": encoding.color(side)},
    "starting_board": lambda *_: {"board": encoding.typed("Board", chess.STARTING_FEN)},
    "opponent_name": lambda game, side: {"opponent_name": game.entrant(side.other).account.name},
    "sense_actions": lambda *_: {"sense_actions": chess.SQUARES},
    "seconds_left": lambda game, side: {"seconds_left": game.seconds_left(side)},
}
for _name, _fact in _FACTS.items():
    _call("GET", _name)(_fact)


@_call("POST", "ready")
def ready(game: LiveGame, side: Side) -> Json:
    game.declare_ready(side)
    game.look_away(side)  # A person is ready only at the moment of a call, since they may quit unnoticed.
    return {}


@_call("GET", "move_actions")
def move_actions(game: LiveGame, side: Side) -> Json:
    referee = game.referee
    if not (referee.ending or referee.may_act(side)):
        raise Refusal("out_of_turn", "It is not your turn to move.")
    assert isinstance(referee.state, RbcState)
    return {"move_actions": [encoding.move(move) for move in referee.state.offered_moves(side)]}


@_call("GET", "opponent_move_results")
def opponent_move_results(game: LiveGame, side: Side) -> Json:
    _require_turn(game, side)
    steps = game.referee.steps[side.other]
    # Only in a game that ended on the opponent's turn is its last step a sense, which captures nothing.
    return {"opponent_move_results": encoding.square(steps[-1].result.get("captured")) if steps else None}


@_call("POST", "sense", Sense)
def sense(game: LiveGame, side: Side, body: Sense) -> Json:
    action = PASS if body.square is None else chess.SQUARE_NAMES[body.square]
    step = _play(game, side, _SENSE, action)
    return {"sense_result": encoding.sense_result(step.result) if step else []}


@_call("POST", "move", Move)
def move(game: LiveGame, side: Side, body: Move) -> Json:
    action = body.requested_move.value if body.requested_move else PASS
    step = _play(game, side, _MOVE, action)
    result = step.result if step else {"taken": None, "captured": None}
    return {"move_result": encoding.move_result(action, result)}


@_call("POST", "end_turn")
def end_turn(game: LiveGame, side: Side) -> Json:
    # Until it senses again, this can only be a repeat, even if the opponent has replied meanwhile.
    is_repeat = game.referee.steps[side] and not game.referee.steps_this_turn(side)
    if not is_repeat:
        game.press(side)
    return {}


@_call("POST", "resign")
def resign(game: LiveGame, side: Side) -> Json:
    _require_turn(game, side)
    game.resign(side)
    return {}


@_call("POST", "error_resign")
def error_resign(game: LiveGame, side: Side) -> Json:
    game.resign(side, crashed=True)
    return {}


def _status(game: LiveGame, side: Side | None) -> Json:
    return {
        "is_over": game.referee.ending is not None,
        "is_my_turn": side is not None and game.referee.has_turn(side),
    }


@routes.get(f"{_GAME}/{{field:game_status|is_over|is_my_turn}}")
async def game_status(request: web.Request) -> web.Response:
    """The client sleeps half a second between polls, on its own clock, so the first of each wait is held.

    Later ones are answered at once, because some bots think between polls.
    """
    (game, side), field = await _visit(request), request.match_info["field"]
    if side in game.referee.people and game.referee.taken[side] and not game.referee.started:
        game.declare_ready(side)
        game.look_away(side)
        await until_stored(game)
    if field != "game_status":
        return reply({field: _status(game, side)[field]})
    if side is not None and (slot := request[_SLOT]) and not any(_status(game, side).values()):
        steps = len(game.referee.steps[side])
        if slot.held_poll != steps:
            slot.held_poll = steps
            await wait_for(request, game.until_turn, side, HOLD_SECONDS)
            await until_stored(game)
    return reply(_status(game, side))


def _ending(game: LiveGame) -> Ending:
    if game.referee.ending is None:
        raise Refusal("not_over", "The game is not over.")
    return game.referee.ending


@routes.get(f"{_GAME}/winner_color")
async def winner_color(request: web.Request) -> web.Response:
    game, _ = await _visit(request)
    return reply({"winner_color": encoding.color(_ending(game).winner)})


@routes.get(f"{_GAME}/win_reason")
async def win_reason(request: web.Request) -> web.Response:
    game, _ = await _visit(request)
    ending = _ending(game)
    return reply({"win_reason": encoding.win_reason(ending), "ending": ending.reason})


@routes.get(f"{_GAME}/game_history")
async def game_history(request: web.Request) -> web.Response:
    game, side = await _visit(request)
    _ending(game)
    if not _may_know_players(game, side):
        raise Refusal("not_taken", "The game was never played.")
    return reply({"game_history": encoding.game_history(game.record())})
