"""All that a state shows at one moment, checked against `protocol.py` on the way."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from arena.games.picture import checked_picture
from arena.games.protocol import Prompt
from arena.games.steps import Playback
from arena.model import MAX_ACTION_BYTES, Ending, Json, Side

Snapshot = dict[str, object]
"""Each thing shown, by the words that a failure has for it."""


class ConformanceError(AssertionError):
    """A game broke a promise. The message says which, and after which actions."""


def take_snapshot(playback: Playback, sides: int, with_picture: bool = True) -> Snapshot:
    """Raises ConformanceError if the state shows something that it may not."""
    # isinstance is slow with a protocol, and this runs several times an action.
    state: Any = playback.state
    text, ending = state.render(), state.ending
    require(isinstance(text, str), "render() must return text")
    shown: Snapshot = {"render()": text, "ending": ending}
    if (with_picture or ending) and hasattr(state, "picture") and (picture := state.picture()) is not None:
        shown["picture()"] = _checked_picture(picture)
    if ending is not None:
        _check_ending(ending, sides)
    elif not playback.awaits_chance:
        # Some games keep their points in a plain attribute, which Arena does not read.
        if callable(getattr(state, "points", None)):
            shown["points()"] = _checked_points(state.points(), sides)
        shown["who acts"] = acting = checked_acting(playback, sides)
        for side in acting:
            prompt = playback.steps.prompt_for(side)
            _check_prompt(prompt)
            shown[f"observation of side {side:d}"] = encode(prompt.observation, "an observation")
            shown[f"actions of side {side:d}"] = tuple(prompt.known_actions)
    elif odds := state.chance():
        require(
            are_distinct_strings(list(odds))
            and min(odds.values()) >= 0
            and math.isclose(sum(odds.values()), 1, abs_tol=1e-6),
            "chance() must map strings to probabilities that add up to 1",
        )
        shown["chance()"] = dict(odds)
    return shown


def checked_acting(playback: Playback, sides: int) -> tuple[Side, ...]:
    """Who acts next. Raises ConformanceError unless they are sides of the game."""
    name = "each of acting" if playback.steps is playback.state else "to_act"
    problem = f"{name} must be a Side from 0 to {sides - 1}, one for each of side_names"
    try:
        acting = tuple(playback.steps.acting)
    except Exception as error:
        raise ConformanceError(f"{problem}, but it raised {error!r:.100}") from error
    require(acting, "no side is to act, yet the game has no ending")
    for side in acting:
        require(isinstance(side, Side) and side < sides, f"{problem}, not {side!r:.100}")
    require(len(set(acting)) == len(acting), "acting names a side twice")
    return acting


def _check_ending(ending: Ending, sides: int) -> None:
    require(
        isinstance(ending, Ending) and ending.is_result,
        f"{ending!r} must be an Ending with a reason of the game's own",
    )
    try:
        ending.among(sides)
    except ValueError as error:
        raise ConformanceError(str(error)) from error


def _checked_picture(picture: object) -> Json:
    try:
        return checked_picture(picture)
    except ValueError as error:
        raise ConformanceError(str(error)) from error


def _checked_points(points: Sequence[float], sides: int) -> tuple[float, ...]:
    require(
        len(points) == sides and all(map(math.isfinite, points)),
        f"points() must give a finite number for each of the {sides} sides, not {points!r:.100}",
    )
    return tuple(points)


def _check_prompt(prompt: Prompt) -> None:
    if prompt.actions is None:
        require(prompt.default is not None, "a turn with no list of actions needs a default")
    else:
        require(prompt.actions, "no action is on offer, yet the game has no ending")
        require(
            isinstance(prompt.actions, list | tuple) and are_distinct_strings(prompt.actions),
            "the actions on offer must be a list or tuple of different strings",
        )
    require(isinstance(prompt.default, str | None), "a turn's default must be a string")
    require(
        max(map(len, map(str.encode, prompt.known_actions))) <= MAX_ACTION_BYTES,
        f"an action on offer is longer than the limit of {MAX_ACTION_BYTES} bytes",
    )


def encode(message: object, what: str) -> bytes:
    """A message as JSON. Raises ConformanceError unless it is a JSON object."""
    require(isinstance(message, dict), f"{what} must be a dict, not {type(message).__name__}")
    try:
        return msgspec.json.encode(message)
    except (TypeError, ValueError) as error:
        raise ConformanceError(f"{what} is not JSON: {error}") from error


def are_distinct_strings(values: Sequence[object]) -> bool:
    return all(isinstance(value, str) for value in values) and len(set(values)) == len(values)


def require_same(before: Mapping[str, object], after: Mapping[str, object], problem: str) -> None:
    for key in {**before, **after}:
        if before.get(key) != after.get(key):
            raise ConformanceError(
                f"{problem}: {key} was {before.get(key)!r:.200} and is {after.get(key)!r:.200}"
            )


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ConformanceError(problem)
