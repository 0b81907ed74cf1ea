"""Loading one of OpenSpiel's games, if it is of a kind that Arena can host."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from arena.games.openspiel.secrets import LEAKS, SAFELY_NAMED
from arena.model import Json


class Unsuitable(ValueError):
    """Arena cannot host the game. The message is the reason, as a clause."""


@dataclass(frozen=True, slots=True)
class Rules:
    game: Any
    kind: Any
    """OpenSpiel's `GameType`."""
    perfect_information: bool
    names_actions: bool
    leaks: tuple[tuple[str, str], ...]
    is_rbc: bool


@cache
def load_rules(variant: str) -> Rules:
    """Load a variant's rules. One that has not passed its trial can crash the process."""
    import pyspiel

    parts = list(_games_within(pyspiel.game_parameters_from_string(variant)))
    for part in parts:
        _check_parameters(part, pyspiel.registered_names())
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
        kind=kind,
        perfect_information=perfect_information,
        names_actions=perfect_information or kind.short_name in SAFELY_NAMED,
        leaks=tuple(LEAKS[part["name"]] for part in parts if part["name"] in LEAKS),
        is_rbc=any(part["name"] == "rbc" for part in parts),
    )


def _check_parameters(parameters: Json, known: list[str]) -> None:
    name = parameters.get("name", "")
    if name not in known:
        guess = "".join(
            f" (did you mean {near}?)" for near in difflib.get_close_matches(name.lower(), known, 1)
        )
        raise Unsuitable(f"OpenSpiel has no game {name!r}{guess}")
    if name in ("efg_game", "nfg_game") or any("file" in key for key in parameters):
        raise Unsuitable("it loads a file, without which its games could not be replayed")


def _games_within(parameters: Json) -> Iterator[Json]:
    """The parameters of each game in a variant, since a game can take another as a parameter."""
    yield parameters
    for value in parameters.values():
        if isinstance(value, dict):
            yield from _games_within(value)
