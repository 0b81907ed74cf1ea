"""What a game is, in a sentence or two for a newcomer."""

from arena.games.protocol import Game, WithIntroduction, WithSummary


def summary_of(game: Game) -> str:
    if isinstance(game, WithSummary):
        return game.summary
    if isinstance(game, WithIntroduction) and game.introduction:
        return game.introduction.splitlines()[0]
    return f"{game.title} is {kind_of(game)}."


def kind_of(game: Game) -> str:
    """What can be said of any game."""
    sides = len(game.side_names)
    players = "one player" if sides == 1 else f"{sides} players"
    view = "nothing is hidden" if game.perfect_information else "a player is shown only their own view"
    return f"a game for {players} in which {view}"
