"""Loading one of OpenSpiel's games, if it is of a kind that Arena can host."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from arena.model import Json

# OpenSpiel names an action by looking at the true state, so a name can hold a secret: Dark Chess marks a
# check on a king that the player cannot see. In these games an action's name is the same in every state.
SAFELY_NAMED = frozenset(
    {
        "coordinated_mp",
        "dark_hex",
        "dark_hex_ir",
        "gin_rummy",
        "kuhn_poker",
        "latent_ttt",
        "leduc_poker",
        "liars_dice",
        "liars_dice_ir",
        "phantom_go",
        "phantom_ttt",
        "phantom_ttt_ir",
        "repeated_leduc_poker",
    }
)


class Unsuitable(ValueError):
    """The reason, as a clause."""


@dataclass(frozen=True, slots=True)
class Rules:
    game: Any
    title: str
    perfect_information: bool
    has_observation: bool
    has_information_state: bool
    names_actions: bool


@cache
def load_rules(variant: str) -> Rules:
    """A variant that has not passed its trial can crash the process."""
    import pyspiel

    _check_parameters(pyspiel.game_parameters_from_string(variant), pyspiel.registered_names())
    game = pyspiel.load_game(variant)
    kind = game.get_type()
    perfect_information = kind.information == kind.Information.PERFECT_INFORMATION
    if game.num_players() != 2:
        raise Unsuitable(f"it needs two players and has {game.num_players()}")
    if kind.dynamics != kind.Dynamics.SEQUENTIAL:
        raise Unsuitable("its players move simultaneously, not in turn")
    if kind.utility != kind.Utility.ZERO_SUM:
        raise Unsuitable("it is not zero-sum")
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC:
        raise Unsuitable("it samples chance by itself, so its games cannot be logged and replayed")
    if not (
        perfect_information or kind.provides_observation_string or kind.provides_information_state_string
    ):
        raise Unsuitable("it has hidden information, and no text for what one player sees")
    return Rules(
        game=game,
        title=kind.long_name,
        perfect_information=perfect_information,
        has_observation=kind.provides_observation_string,
        has_information_state=kind.provides_information_state_string,
        names_actions=perfect_information or kind.short_name in SAFELY_NAMED,
    )


def _check_parameters(parameters: Json, known: list[str]) -> None:
    for game in _games_within(parameters):
        name = game.get("name", "")
        if name not in known:
            guesses = difflib.get_close_matches(name.lower(), known, 1)
            raise Unsuitable(
                f"OpenSpiel has no game {name!r}" + "".join(f" (did you mean {near}?)" for near in guesses)
            )
        if name in ("efg_game", "nfg_game") or any("file" in key for key in game):
            raise Unsuitable("it loads a file, without which its games could not be replayed")


def _games_within(parameters: Json) -> Iterator[Json]:
    """A game can take another as a parameter."""
    yield parameters
    for value in parameters.values():
        if isinstance(value, dict):
            yield from _games_within(value)
