"""Leagues as they were last served, for commands that start no game."""

from dataclasses import replace

from arena.games import DEFAULT_GAME, game_class, game_names
from arena.leagues.config import parse_leagues
from arena.leagues.league import League
from arena.model import Json, SetupError
from arena.setting_types import file_settings


def stored_league(name: str, config: Json) -> League:
    """A stored league without its files, such as a book: only a new game needs them, and they may be gone."""
    game = config.get("game", DEFAULT_GAME).partition(":")[0]
    try:
        files = file_settings(game_class(game)) if game in game_names() else frozenset()
    except Exception as error:
        raise SetupError(f"The game {game} cannot be loaded: {error}") from error
    settings = {key: config[key] for key in config if key not in files}
    [league] = parse_leagues({"leagues": {name: settings}}, for_play=False, stored=True)
    # This is what gets stored again.
    return replace(league, config=config)
