"""Referees the games of `arena-bot submit --check`, which runs the bot and passes its messages on."""

import json
import select
import sys
import time

from arena.hosting.messages import HEARTBEAT_SECONDS
from arena.local.terms import league_for
from arena.model import Account, Json
from arena.referee.check_game import CheckGame, check_sides

_BOT = Account(1, "submission")


def referee_check(game_name: str) -> None:
    """Speak the play protocol on standard input and output. If the bot fails, `failed` is the last word."""
    league = league_for({"game": game_name, "clock": "60+1"}, {})
    for side in check_sides(league.game):
        game = CheckGame(league.name, league.terms, _BOT, side)
        _say(next(game.untold()) | {"username": _BOT.name, "game_name": league.game_name})
        if _answer(league.timing.ready_seconds):
            game.loaded()
        else:
            game.failure = f"was not ready after {league.timing.ready_seconds:.0f} seconds"
        while not game.failure:
            for message in game.untold():
                _say(message)
                asked_at = time.monotonic()
            if game.referee.ending:
                break
            action = _answer(HEARTBEAT_SECONDS).get("action")
            game.thought(len(game.referee.steps[side]), time.monotonic() - asked_at, action)
        if game.failure:
            _say({"type": "failed", "what": game.failure})
            return


def _say(message: Json) -> None:
    print(json.dumps(message), flush=True)


def _answer(seconds: float) -> Json:
    """Empty if none comes in time. Only one is ever owed, so none can wait unseen in the buffer."""
    return json.loads(input()) if select.select([sys.stdin], [], [], seconds)[0] else {}
