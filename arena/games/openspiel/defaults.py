"""What OpenSpiel does not say of its games: how to rate each, and what to play for a side that is out."""

from typing import Any

# Their bounds mislead: the first two are simply won or lost, and Skat scales its card points to within 1.
_BY_POINTS = {"battleship": False, "maedn": False, "skat": True}

# By game, a pattern for the name of the action. Elsewhere, and where none matches, the first listed is sound.
DEFAULT_ACTIONS = {
    # The first would give chips away.
    "colored_trails": r"Pass|No Deal",
    # The first would play a card unseen, which can lose the whole team's points.
    "hanabi": r"Discard|Reveal",
    # The first would bid Nil, at the partner's cost.
    "spades": r"^3$",
}


def rates_by_points(game: Any) -> bool:
    """Whether a game's margin matters. It does unless sides play against each other and a loss is just -1."""
    kind = game.get_type()
    is_won_or_lost = kind.utility == kind.Utility.ZERO_SUM and game.min_utility() == -1
    return _BY_POINTS.get(kind.short_name, game.num_players() == 1 or not is_won_or_lost)
