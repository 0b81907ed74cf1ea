"""Loading one of OpenSpiel's games, if it is of a kind that Arena can host."""

import copy
import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from arena.games.openspiel.defaults import DEFAULT_ACTIONS, rates_by_points
from arena.games.openspiel.drawing import BOARDS, Board
from arena.games.openspiel.secrets import LEAKS, SAFELY_NAMED
from arena.model import MAX_SIDES, Json

_PLAYERS_PARAMETERS = ("players", "num_players", "numPlayers")
_SEED = "rng_seed"
_SEEDS = 2**31
"""As many as OpenSpiel's parameter holds."""


class Unsuitable(ValueError):
    """Arena cannot host the game. The message is the reason, as a clause."""


@dataclass(frozen=True, slots=True)
class Rules:
    game: Any
    kind: Any
    """OpenSpiel's `GameType`."""
    parameters: Json
    perfect_information: bool
    needs_seed: bool
    by_points: bool
    names_actions: bool
    default_action: str | None
    """A pattern for its name."""
    leaks: tuple[tuple[str, str], ...]
    is_rbc: bool
    board: Board | None

    def seeded_game(self, seed: int) -> Any:
        """A fresh load, since such a game keeps one generator for all its states."""
        import pyspiel

        parameters = copy.deepcopy(self.parameters)
        for part in _taking(_SEED, parameters):
            part[_SEED] = seed % _SEEDS
        return pyspiel.load_game(pyspiel.game_parameters_to_string(parameters))


@cache
def load_rules(variant: str, players: int | None = None) -> Rules:
    """Load a variant's rules. One that has not passed its trial can crash the process."""
    import pyspiel

    parameters = pyspiel.game_parameters_from_string(variant)
    parts = list(_games_within(parameters))
    for part in parts:
        _check_parameters(part)
    if players is not None:
        _set_players(parts[-1], players)
    for part in _taking("num_redeals", parameters):
        part.setdefault(
            "num_redeals", 1
        )  # To solve OpenSpiel's ten deals would hold up the server for seconds.
    # Writing the parameters out rounds their numbers, so a variant that needs no change is loaded as given.
    is_changed = parameters != pyspiel.game_parameters_from_string(variant)
    game = pyspiel.load_game(pyspiel.game_parameters_to_string(parameters) if is_changed else variant)
    kind = game.get_type()
    needs_seed = bool(_taking(_SEED, parameters))
    # Whoever saw a seed would know the future, so it is kept from spectators like any other secret.
    perfect_information = kind.information != kind.Information.IMPERFECT_INFORMATION and not needs_seed
    if players not in (None, game.num_players()):
        raise Unsuitable(f"it is a game for {game.num_players()}, and players is {players}")
    if game.num_players() > MAX_SIDES:
        raise Unsuitable(f"it has {game.num_players()} players, and the limit is {MAX_SIDES}")
    if not (
        perfect_information or kind.provides_observation_string or kind.provides_information_state_string
    ):
        raise Unsuitable("it has hidden information, and no text for what one player sees")
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC and not needs_seed:
        raise Unsuitable("it samples chance by itself with no seed, so its games cannot be replayed")
    return Rules(
        game=game,
        kind=kind,
        parameters=parameters,
        perfect_information=perfect_information,
        needs_seed=needs_seed,
        by_points=rates_by_points(game),
        names_actions=perfect_information or kind.short_name in SAFELY_NAMED,
        default_action=DEFAULT_ACTIONS.get(parts[-1]["name"]),
        leaks=tuple(LEAKS[part["name"]] for part in parts if part["name"] in LEAKS),
        is_rbc=any(part["name"] == "rbc" for part in parts),
        # With string_rep, Hex has another diagram.
        board=BOARDS.get(kind.short_name) if parameters.get("string_rep") != "explicit" else None,
    )


@cache
def _kinds() -> dict[str, Any]:
    import pyspiel

    return {kind.short_name: kind for kind in pyspiel.registered_games()}


def _check_parameters(parameters: Json) -> None:
    name = parameters.get("name", "")
    if (kind := _kinds().get(name)) is None:
        guess = "".join(
            f" (did you mean {near}?)" for near in difflib.get_close_matches(name.lower(), _kinds(), 1)
        )
        raise Unsuitable(f"OpenSpiel has no game {name!r}{guess}")
    if name in ("efg_game", "nfg_game") or any("file" in key for key in parameters):
        raise Unsuitable("it loads a file, without which its games could not be replayed")
    if kind.dynamics == kind.Dynamics.MEAN_FIELD:
        raise Unsuitable("it is a mean-field game, which models a crowd and has no single players")
    if getattr(kind, "action_structs_only", False):
        raise Unsuitable("it does not list its actions")
    if _SEED in parameters:
        raise Unsuitable(f"Arena draws a secret {_SEED} for each game, so leave it out")
    if parameters.get("random_start_player"):
        raise Unsuitable("with random_start_player it draws by itself, so its games could not be replayed")


def _set_players(parameters: Json, players: int) -> None:
    kind = _kinds()[parameters["name"]]
    fewest, most = kind.min_num_players, kind.max_num_players
    if not fewest <= players <= most:
        choice = fewest if fewest == most else f"{fewest} to {most}"
        raise Unsuitable(f"it is a game for {choice}, and players is {players}")
    for key in _PLAYERS_PARAMETERS:
        if key in kind.parameter_specification:
            parameters.setdefault(key, players)
    if kind.short_name == "universal_poker":
        # These have an entry for each player, and OpenSpiel's defaults are for two.
        for key in ("blind", "stack"):
            parameters.setdefault(key, " ".join(kind.parameter_specification[key].split()[:1] * players))


def _taking(key: str, parameters: Json) -> list[Json]:
    """The parameters of each game in a variant that takes this one."""
    return [
        part for part in _games_within(parameters) if key in _kinds()[part["name"]].parameter_specification
    ]


def _games_within(parameters: Json) -> Iterator[Json]:
    """The parameters of each game in a variant, since a game can take another as a parameter."""
    yield parameters
    for value in parameters.values():
        if isinstance(value, dict):
            yield from _games_within(value)
