"""What Kaggle's games do not say of themselves."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from arena.programs.libraries.kaggle_pictures import COMPASS, connectx_picture, geese_picture
else:
    from kaggle_pictures import COMPASS, connectx_picture, geese_picture

Json = dict[str, Any]


class Traits(NamedTuple):
    """The defaults are safe for a game that is not known here."""

    is_public: bool = False
    can_take_back: bool = False
    """Whether a step changes nothing but the environment's state and `random`."""
    players: int | None = None
    """As in Kaggle's competition, if that is not the fewest."""
    fewest_players: int = 1
    has_partners: bool = False
    side_names: Callable[[Any, Any], list[str]] | None = None
    """For a game whose viewer does not name the players."""
    actions: Callable[[Any, Any], Iterable[object]] | None = None
    """Lists the legal ones, from the first seat's observation and the configuration."""
    problem_with: Callable[[Any], str | None] = lambda _: None
    """Finds what the rules would let through, though they should not."""
    has_text: bool = False
    """Whether its renderer draws the present state. Some write out the whole game so far."""
    picture: Callable[[Any, Any], Json] | None = None
    has_viewer: bool = True
    """Whether its viewer works without the network."""
    seed_bits: int = 63
    """A seed of 31 bits could be found by trying them all, so it may decide only a map that all see."""


def _open_columns(observation: Any, configuration: Any) -> list[int]:
    return [column for column in range(configuration.columns) if not observation.board[column]]


def _starting_places(observation: Any, configuration: Any) -> list[str]:
    size, names = configuration.size, []
    for _, shipyards, ships in observation.players:
        [(cell, *_)] = (ships or shipyards).values()
        row, column = (2 * (each > size // 2) + (each == size // 2) for each in divmod(cell, size))
        names.append(f"{('top', '', 'bottom')[row]} {('left', 'centre', 'right')[column]}".strip())
    return names


def _negative_ships(orders: Json) -> str | None:
    # Spawning fewer than none would earn kore.
    return "a number of ships is negative" if any("-" in str(order) for order in orders.values()) else None


def _not_commands(commands: object) -> str | None:
    is_fine = isinstance(commands, list) and all(isinstance(command, str) for command in commands)
    return None if is_fine else "it is not a list of strings"


_OPEN = Traits(is_public=True, can_take_back=True)

TRAITS = {
    "connectx": _OPEN._replace(actions=_open_columns, picture=connectx_picture),
    "hungry_geese": _OPEN._replace(
        players=4, fewest_players=2, actions=lambda *_: COMPASS, picture=geese_picture
    ),
    "rps": _OPEN._replace(actions=lambda _, configuration: range(min(configuration.signs, 5))),
    "halite": _OPEN._replace(players=4, side_names=_starting_places, has_text=True, seed_bits=31),
    "kore_fleets": _OPEN._replace(
        problem_with=_negative_ships, side_names=_starting_places, has_text=True, seed_bits=31
    ),
    "planet_wars": _OPEN._replace(has_text=True),
    "orbit_wars": _OPEN._replace(has_text=True),
    "lux_ai_2021": Traits(is_public=True, problem_with=_not_commands, has_viewer=False, seed_bits=31),
    "mab": Traits(actions=lambda _, configuration: range(configuration.banditCount)),
    "word_art": Traits(has_partners=True),
}

_FORFEITS = "its rules end the game over a bad action without saying so"
UNFIT = {
    "cabt": "it has no default action, for a side that is out",
    "lux_ai_s2": "its rules end the game on the default action, which a side that is out plays",
    "lux_ai_s3": "its rules play on after they have failed",
    "reinforce_tactics": _FORFEITS,
    "word_association": _FORFEITS,
}
