"""Decides which of a server's leagues a command is about."""

from arena_client.errors import ClientError

LIBRARIES = ("kaggle", "pettingzoo", "textarena")
LIBRARY_GAMES = "a library's game"
"""What a plain callable plays, in place of one game's name."""
PROGRAMS_ADVICE = "A program is run as exec:COMMAND, and a chess engine as uci:COMMAND."


def can_play(own_game: str | None, game: str) -> bool:
    """Whether a bot that says it plays `own_game` can play the game."""
    return game.partition(":")[0] in LIBRARIES if own_game == LIBRARY_GAMES else own_game in (None, game)


def named_game(own_game: str | None) -> str | None:
    """The one game that a bot plays, or None if it plays several."""
    return None if own_game == LIBRARY_GAMES else own_game


def no_bot(name: str) -> str:
    return (
        f"{name} holds no bot: no subclass of arena_client's RbcBot, ChessBot or Bot, "
        "or of reconchess.Player. A plain function or callable plays only the games of Kaggle, PettingZoo "
        f"and TextArena. {PROGRAMS_ADVICE}"
    )


def choose_league(league_games: dict[str, str], wanted: str | None, game: str | None) -> str:
    """The league to play in, given each league's game and the bot's own, if it has one."""
    suitable = [name for name in leagues_meant(league_games, wanted) if can_play(game, league_games[name])]
    if game == LIBRARY_GAMES and not suitable:
        raise ClientError(no_bot("The file"))
    if game == LIBRARY_GAMES and len(suitable) > 1:
        league_games, game = {name: league_games[name] for name in suitable}, None
    if wanted is not None and not suitable:
        raise ClientError(f"The league {wanted} plays {league_games[wanted]}, but this bot plays {game}.")
    if game is None and len(suitable) != 1:
        raise ClientError(f"This bot names no game. Choose a league with --league: {_listed(league_games)}.")
    if not suitable:
        raise ClientError(f"No league on the server plays {game}. It has: {_listed(league_games)}.")
    if len(suitable) > 1:
        raise ClientError(f"Several leagues play {game}. Choose one with --league: {', '.join(suitable)}.")
    return suitable[0]


def leagues_meant(league_games: dict[str, str], wanted: str | None) -> list[str]:
    """The league that was named, or else all."""
    if wanted is not None and wanted not in league_games:
        raise ClientError(f"The server has no league {wanted}. It has: {_listed(league_games)}.")
    return list(league_games) if wanted is None else [wanted]


def _listed(league_games: dict[str, str]) -> str:
    return ", ".join(f"{name} ({game})" for name, game in league_games.items()) or "none"
