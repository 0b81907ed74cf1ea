"""Which rule set suits a league's game."""

from arena.games import Game
from arena.games.protocol import WithDefaultRules
from arena.games.unrefereed import Unrefereed
from arena.model import Json
from arena.ratings import DEFAULT_RULES, POINTS_RULES, RuleSet, rule_set_class
from arena.settings.parsing import fields


def default_rules(game: Game, table: Json) -> str:
    """The rules of a new league that names none: the game's, unless a setting is one of `bayeselo`'s own."""
    if isinstance(game, WithDefaultRules):
        chosen = game.default_rules
    else:
        chosen = POINTS_RULES if len(game.side_names) == 1 else DEFAULT_RULES
    if chosen == DEFAULT_RULES:
        return chosen
    own = set(fields(rule_set_class(DEFAULT_RULES))) - set(fields(rule_set_class(POINTS_RULES)))
    return DEFAULT_RULES if own & table.keys() else chosen


def check_rates(rules: str, rule_set: RuleSet, game: Game) -> None:
    """Raises ValueError, with advice, if the rule set cannot rate the game."""
    sides, by_points = len(game.side_names), getattr(rule_set, "by_points", False)
    if by_points and isinstance(game, Unrefereed):
        raise ValueError(
            f"{rules} rates points, and a reported game has none."
            f' Name a game, or use rules = "{DEFAULT_RULES}".'
        )
    if sides == 1 and not by_points:
        raise ValueError(
            f"{rules} rates who beat whom, and {game.title} has one player."
            f' Use rules = "{POINTS_RULES}", which rates points.'
        )
    if sides > (most := getattr(rule_set, "most_sides", 2)):
        raise ValueError(
            f"{rules} cannot rate a refereed game of more than {most} players, and {game.title} has {sides}."
            f' Use rules = "{DEFAULT_RULES}" to rate places, or "{POINTS_RULES}" to rate points.'
        )
