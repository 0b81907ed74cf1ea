"""Decides which of a server's leagues a command is about."""

from arena_client.errors import ClientError


def choose_league(league_games: dict[str, str], wanted: str | None, game: str | None) -> str:
    """The league to play in, given each league's game and the bot's own, if it has one."""
    suitable = [name for name in leagues_meant(league_games, wanted) if game in (None, league_games[name])]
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
