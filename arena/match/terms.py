"""What is played, from the command line's settings and the bots."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec

from arena.config import parse_leagues
from arena.games import game_names
from arena.league import League
from arena.model import Json, SetupError

_NAME = "game"
"""Replays are named after their league."""
# A league's default clock would take hours. Bots that have to infer the position need longer than engines.
_OPEN_GAME_CLOCK = "10+0.1"
_HIDDEN_GAME_CLOCK = "60+1"


def league_for(settings: Json, plays: Mapping[str, str | None]) -> League:
    """`plays` gives each bot's game by its letter, or None if it plays any."""
    known = {letter: game for letter, game in plays.items() if game is not None}
    if len(set(known.values())) > 1:
        raise SetupError(", but ".join(f"{letter} plays {game}" for letter, game in known.items()) + ".")
    if not known and "game" not in settings:
        raise SetupError(f"These bots do not say what they play. Add --game: {', '.join(game_names())}.")
    try:
        [league] = parse_leagues({"leagues": {_NAME: {"game": next(iter(known.values()), None), **settings}}})
    except SetupError as error:
        raise SetupError(str(error).removeprefix(f"leagues.{_NAME}").lstrip(".: ")) from None
    if not league.is_refereed:
        raise SetupError(f"Bots cannot play {league.game_name}. Give --game: {', '.join(game_names())}.")
    for letter, game in known.items():
        if game != league.game_name:
            raise SetupError(f"{letter} plays {game}, not {league.game_name}.")
    if "clock" in settings:
        return league
    clock = _OPEN_GAME_CLOCK if league.game.perfect_information else _HIDDEN_GAME_CLOCK
    return replace(league, timing=msgspec.structs.replace(league.timing, clock=clock))
