"""One check that any game keeps the promises of `protocol.py`. docs/adding-a-game.md shows its use."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice

import msgspec

from arena.games import public_settings
from arena.games.protocol import Dealt, Game, IllegalAction, Prompt, State, opening_of
from arena.games.record import Played, Record, write_file
from arena.model import SIDES, Account, Ending, Entrant, Json, Kind, Origin, ScheduledGame, Side

_RUBBISH = ("", " ", "no such action", "-1", "9" * 5000, "\0", "é\n")
_SCHEDULED = ScheduledGame(
    "trial", 1, Origin.CHALLENGE, 0.0, tuple(Entrant(Account(side, side.name), Kind.BOT) for side in SIDES)
)
_ACTIONS_SHOWN = 12
_START_UP_ACTIONS = 60
_THOROUGH_ACTIONS = 10
"""Until a game has this many actions all the rubbish is tried before each, and afterwards one piece."""

_Snapshot = dict[str, object]


class ConformanceError(AssertionError):
    """A game broke a promise. The message says which, and after which actions."""


def check_game(game: Game, *, games: int = 20, seed: int = 0, max_actions: int = 20_000) -> None:
    """Play that many games at random, and raise ConformanceError at the first broken promise."""
    with _reporting("before play", []):
        _check_side_names(game)
        _check_constants(game)
        # The server stores only this, and builds the game from it to replay a log.
        restored = msgspec.json.decode(msgspec.json.encode(public_settings(game)), type=type(game))
    for number in range(games):
        trial = _Trial(random.Random(f"{seed} {number}"))
        with _reporting(f"game {number}, seed {seed}", trial.log):
            ending = trial.play(game, number, max_actions)
        replayed: list[Played] = []
        with _reporting(f"replay of game {number}, seed {seed}", replayed):
            trial.replay(restored, replayed)
        with _reporting(f"file of game {number}, seed {seed}", trial.log):
            file = write_file(restored, Record(_SCHEDULED, "900+5", trial.log, ending))
            _require(isinstance(file.text, str) and file.text, "write_file must return text")


def check_sides(game: Game) -> None:
    """Raise ValueError unless the game names two sides, and only those act early in a random game."""
    try:
        _check_side_names(game)
        state, opening = game.new_state(), opening_of(game, 0)
        actions = random_play(state, opening, random.Random(0))
        for played, _ in islice(actions, len(opening) + _START_UP_ACTIONS):
            played.apply_to(state)
    except ConformanceError as fault:
        raise ValueError(f"{fault}.") from fault
    except Exception:
        return  # Any other fault ends only the games that meet it, so it is no reason to refuse a league.


def random_play(
    state: State, opening: Sequence[str], dice: random.Random
) -> Iterator[tuple[Played, Prompt | None]]:
    """Each action of a random game, with its prompt unless it is dealt. The caller applies it to `state`."""
    for action in opening:
        yield Played(None, action, 0.0), None
    dealt = state if isinstance(state, Dealt) else None
    while state.ending is None:
        if dealt and (odds := dealt.chance()):
            yield Played(None, dice.choices(list(odds), list(odds.values()))[0], 0.0), None
        else:
            _check_to_act(state)
            prompt = state.prompt()
            yield Played(state.to_act, dice.choice(prompt.actions), 0.0), prompt


@contextmanager
def _reporting(stage: str, log: Sequence[Played]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        problem = error if isinstance(error, ConformanceError) else f"the game raised {error!r}"
        latest = [played.action for played in log[-_ACTIONS_SHOWN:]]
        history = f", after {len(log)} actions ending in {latest}" if log else ""
        raise ConformanceError(f"{problem} ({stage}{history})") from error


class _Trial:
    """One game, and all that was seen of it."""

    def __init__(self, dice: random.Random) -> None:
        self.log: list[Played] = []
        self._dice = dice
        self._snapshots: list[_Snapshot] = []
        self._results: list[bytes] = []
        self._messages: list[tuple[Json, bytes]] = []

    def play(self, game: Game, number: int, max_actions: int) -> Ending:
        state, opening = game.new_state(), opening_of(game, number)
        self._snapshots.append(_snapshot(state))
        if opening:
            _require(isinstance(state, Dealt), "a game with openings needs states with chance() and deal()")
        for played, prompt in random_play(state, opening, self._dice):
            _require(len(self.log) < max_actions, f"random play did not end within {max_actions} actions")
            if prompt:
                self._hand_out(prompt.observation, "an observation")
                self._try_illegal_actions(state, prompt.actions)
            self.log.append(played)
            self._results.append(self._hand_out(played.apply_to(state), "a result"))
            self._snapshots.append(_snapshot(state))
        _require(len(self.log) > len(opening), "the game is over before it starts")
        for message, encoded in self._messages:
            _require(
                msgspec.json.encode(message) == encoded,
                "an observation or result changed after it was returned; return a copy",
            )
        assert state.ending is not None
        return state.ending

    def replay(self, game: Game, replayed: list[Played]) -> None:
        problem = "the log does not replay to the same state, or an illegal action left a trace"
        state = game.new_state()
        _require_same(self._snapshots[0], _snapshot(state), "two new states differ")
        for played, result, snapshot in zip(self.log, self._results, self._snapshots[1:], strict=True):
            replayed.append(played)
            again = _encode(played.apply_to(state), "a result")
            _require_same({"result": result, **snapshot}, {"result": again, **_snapshot(state)}, problem)

    def _hand_out(self, message: Json, what: str) -> bytes:
        encoded = _encode(message, what)
        self._messages.append((message, encoded))
        return encoded

    def _try_illegal_actions(self, state: State, offered: Sequence[str]) -> None:
        tried = [*_RUBBISH] if len(self.log) < _THOROUGH_ACTIONS else [self._dice.choice(_RUBBISH)]
        if self.log:
            earlier = self._dice.choice(self.log).action
            # A game may take the start of an action as short for it.
            if not any(offer.startswith(earlier) for offer in offered):
                tried.append(earlier)
        for action in tried:
            if action not in offered:
                _require_refusal(state, action)
                _require_same(self._snapshots[-1], _snapshot(state), "an illegal action changed the state")


def _require_refusal(state: State, action: str) -> None:
    try:
        state.apply(action)
    except IllegalAction:
        return
    except Exception as error:
        raise ConformanceError(f"{action[:20]!r} raised {error!r:.100} in place of IllegalAction") from error
    raise ConformanceError(f"{action[:20]!r} was accepted, though it was not on offer")


def _check_side_names(game: Game) -> None:
    names = game.side_names
    _require(
        len(names) == 2 and _are_distinct_strings(names),
        f"a game needs exactly two sides, so side_names must be two different strings, not {names!r:.100}",
    )


def _check_to_act(state: State) -> None:
    problem = "a game needs exactly two sides, so to_act must be a Side"
    try:
        side = state.to_act
    except Exception as error:
        raise ConformanceError(f"{problem}, but it raised {error!r:.100}") from error
    _require(isinstance(side, Side), f"{problem}, not {side!r:.100}")


def _check_constants(game: Game) -> None:
    _require(isinstance(game.title, str) and game.title, "title must be text")
    _require(isinstance(game.perfect_information, bool), "perfect_information must be True or False")
    _require(math.isfinite(game.advantage), "advantage must be a finite number")
    _require(0 < game.drawelo < math.inf, "drawelo must be above 0")
    _require(isinstance(game.house_bots, Mapping), "house_bots must be a mapping")


def _snapshot(state: State) -> _Snapshot:
    """All that the protocol shows of a state, checked on the way."""
    text, ending = state.render(), state.ending
    _require(isinstance(text, str), "render() must return text")
    if ending is not None:
        _require(
            isinstance(ending, Ending) and ending.is_result and isinstance(ending.winner, Side | None),
            f"{ending!r} must be an Ending with a reason of the game's own, won by a Side or None",
        )
        return {"render()": text, "ending": ending}
    # isinstance is slow with a protocol, and this runs several times an action.
    if hasattr(state, "chance") and (odds := state.chance()):
        _require(
            _are_distinct_strings(list(odds))
            and min(odds.values()) >= 0
            and math.isclose(sum(odds.values()), 1, abs_tol=1e-6),
            "chance() must map strings to probabilities that add up to 1",
        )
        return {"render()": text, "ending": None, "chance()": dict(odds)}
    _check_to_act(state)
    prompt = state.prompt()
    _require(prompt.actions, "no action is on offer, yet the game has no ending")
    _require(
        isinstance(prompt.actions, list | tuple) and _are_distinct_strings(prompt.actions),
        "the actions on offer must be a list or tuple of different strings",
    )
    return {
        "render()": text,
        "ending": None,
        "to_act": state.to_act,
        "observation": _encode(prompt.observation, "an observation"),
        "actions": tuple(prompt.actions),
    }


def _encode(message: object, what: str) -> bytes:
    _require(isinstance(message, dict), f"{what} must be a dict, not {type(message).__name__}")
    try:
        return msgspec.json.encode(message)
    except (TypeError, ValueError) as error:
        raise ConformanceError(f"{what} is not JSON: {error}") from error


def _are_distinct_strings(values: Sequence[object]) -> bool:
    return all(isinstance(value, str) for value in values) and len(set(values)) == len(values)


def _require_same(before: _Snapshot, after: _Snapshot, problem: str) -> None:
    for key in before | after:
        if before.get(key) != after.get(key):
            raise ConformanceError(
                f"{problem}: {key} was {before.get(key)!r:.200} and is {after.get(key)!r:.200}"
            )


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ConformanceError(problem)
