"""Referees the games of `arena-bot submit --check`, which runs the bot and passes its messages on."""

import json
import select
import sys
import time
from functools import partial

from arena.games.programs import ProgramGame
from arena.hosting.messages import HEARTBEAT_SECONDS
from arena.leagues.config import needs_operator
from arena.leagues.league import League
from arena.local.terms import league_for
from arena.model import Account, Json, SetupError, Side
from arena.programs.launching import ProgramError
from arena.programs.session import ProgramSession
from arena.referee.check_game import CheckGame, check_sides

_BOT = Account(1, "submission")


def referee_check(game_name: str) -> None:
    """Speak the play protocol on standard input and output. If the bot fails, `failed` is the last word."""
    settings = {"game": game_name, "clock": "60+1"}
    league = league_for(settings, {})
    if needs_operator(settings):  # The name comes from a server or a bot, so nothing is run on its word.
        raise SetupError("The league's game is a program on its server, which will check the bot's play.")
    if isinstance(league.game, ProgramGame):
        league = league_for(settings, {}, for_play=True)
    for side in check_sides(league.game):
        game = CheckGame(league.name, league.terms, _BOT, side)
        program = ProgramSession(league.program, league.timing.step_seconds) if league.program else None
        try:
            _play(league, game, side, program)
        except ProgramError as error:
            raise SetupError(f"The game's program {error}.") from error
        finally:
            if program:
                program.close()
        if game.failure:
            _say({"type": "failed", "what": game.failure})
            return


def _play(league: League, game: CheckGame, side: Side, program: ProgramSession | None) -> None:
    _say(next(game.untold()) | {"username": _BOT.name, "game_name": league.game_name})
    if _answer(league.timing.ready_seconds):
        game.loaded()
    else:
        game.failure = f"was not ready after {league.timing.ready_seconds:.0f} seconds"
    while not game.failure:
        if program and (question := game.referee.question):
            game.hear_program(partial(game.referee.answer, program.answer(question)))
            continue
        for message in game.untold():
            _say(message)
            asked_at = time.monotonic()
        if game.referee.ending:
            return
        action = _answer(HEARTBEAT_SECONDS).get("action")
        game.thought(len(game.referee.steps[side]), time.monotonic() - asked_at, action)


def _say(message: Json) -> None:
    print(json.dumps(message), flush=True)


def _answer(seconds: float) -> Json:
    """Empty if none comes in time. Only one is ever owed, so none can wait unseen in the buffer."""
    return json.loads(input()) if select.select([sys.stdin], [], [], seconds)[0] else {}
