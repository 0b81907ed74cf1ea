"""Plays a game of kaggle-environments as a program. The library's own `step` applies the rules."""

import hashlib
import importlib
import json
import math
import random
import shutil
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cached_property, partial
from io import StringIO
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arena.programs.libraries.kaggle_traits import TRAITS, UNFIT, Json, Traits
    from arena.programs.libraries.serving import Maker, Unplayable
else:
    from kaggle_traits import TRAITS, UNFIT, Json, Traits
    from serving import Maker, Unplayable

_PLAYING_ON = ("ACTIVE", "INACTIVE", "DONE")
_OVERAGE = "remainingOverageTime"
_VIEWERS_INPUT = Path(__file__).with_name("kaggle_viewer.html")


def load(name: str) -> Maker:
    choice = f"Choose one such as {', '.join(TRAITS)}"
    if name.startswith("open_spiel"):
        raise Unplayable("Arena plays OpenSpiel's games itself. Name this one as openspiel:NAME")
    if name in UNFIT:
        raise Unplayable(f"{name} cannot be refereed, since {UNFIT[name]}. {choice}")
    if name == "lux_ai_2021" and not shutil.which("node"):
        raise Unplayable("the rules of lux_ai_2021 run in Node.js. Install it")
    try:
        with redirect_stdout(StringIO()) as printed:
            library = importlib.import_module("kaggle_environments")
    except ImportError as error:
        raise Unplayable(
            f"kaggle-environments cannot be imported ({error}). Run `pip install kaggle-environments`, "
            "or set `python` to a Python that has it"
        ) from None
    for line in printed.getvalue().splitlines():
        if line.startswith(f"Loading environment {name} failed"):
            raise Unplayable(f"{line}. Install what it lacks")
    if name not in library.environments:
        try:
            library.make(name)  # Some are imported only now.
        except library.errors.InvalidArgument:
            raise Unplayable(f"Kaggle has no game {name}. {choice}") from None
        except ImportError as error:
            raise Unplayable(f"{name} cannot be imported ({error}). Install what it lacks") from None
    _check_schemas_once(library)
    make = partial(KaggleGame, library, name)
    if TRAITS.get(name, Traits()).can_take_back:
        make(
            0, None, {}
        ).first_reply()  # What is imported or cached on first use is then there for every fork.
    return make


def _check_schemas_once(library: Any) -> None:
    """At each step the library builds its schemas anew and checks them, which takes most of its time."""
    jsonschema = importlib.import_module("jsonschema")

    def validate(data: object, schema: Json) -> None:
        try:
            jsonschema.Draft7Validator(schema).validate(data)
        except jsonschema.ValidationError as error:
            raise ValueError(f"{error.message[:200]}{''.join(f' in {key}' for key in error.path)}") from None

    library.utils.jsonschema = SimpleNamespace(validate=validate)
    environment, name = library.core.Environment, "_Environment__state_schema"
    if isinstance(built_anew := getattr(environment, name, None), property) and built_anew.fget:
        setattr(environment, name, kept := cached_property(built_anew.fget))
        kept.__set_name__(environment, name)


def derived_seed(seed: int, purpose: str, bits: int) -> int:
    """A seed from which neither ours nor that for another purpose follows."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {seed}".encode()).digest(), "big") >> (256 - bits)


def seeded_environment(library: Any, name: str, seed: int, settings: Json) -> Any:
    """An environment whose next `reset` starts the game of that seed."""
    import numpy as np

    rules = library.environments[name]
    known = rules["specification"].get("configuration", {})
    bits = TRAITS.get(name, Traits()).seed_bits
    seeds = {key: derived_seed(seed, "configuration", bits) for key in known if _is_seed(key)}
    try:
        environment = library.make(name, settings | seeds)
    except library.errors.InvalidArgument as error:
        raise Unplayable(f"its settings will not do: {str(error).splitlines()[0]}") from None
    except ImportError as error:
        raise Unplayable(f"{name} cannot be imported ({error}). Install what it lacks") from None
    random.seed(derived_seed(seed, "random", 256))
    np.random.seed(np.frombuffer(derived_seed(seed, "numpy", 256).to_bytes(32, "big"), "<u4"))
    module = sys.modules[rules["interpreter"].__module__]
    if isinstance(getattr(module, "random", None), random.Random):
        vars(module)["random"] = random.Random(derived_seed(seed, "own", 256))
    return environment


class KaggleGame:
    def __init__(self, library: Any, name: str, seed: int, players: int | None, settings: Json) -> None:
        self._library, self._seed = library, seed
        self._traits = traits = TRAITS.get(name, Traits())
        self._env = env = seeded_environment(library, name, seed, settings)
        allowed = [key for key in env.specification.configuration if not _is_seed(key)]
        if unknown := sorted(settings.keys() - allowed):
            raise Unplayable(f"{name} takes no setting {unknown[0]}. It has {', '.join(allowed)}")
        counts = [count for count in env.specification.agents if count >= traits.fewest_players]
        players = players or traits.players or min(counts, key=lambda count: (count < 2, count))
        if players not in counts:
            raise Unplayable(f"{name} is for {' or '.join(map(str, counts))} players, not {players}")
        env.reset(players)
        fields = env.specification.observation
        self._shared = [key for key, field in fields.items() if field.get("shared")]
        self._hidden = {key for key, field in fields.items() if field.get("hidden")}
        self._schema = library.utils.schemas.state.properties.action | env.specification.action
        default = library.utils.default_schema(self._schema, None)
        self._default = default if isinstance(default, str) else json.dumps(default)
        self._has_played: set[int] = set()
        folder = Path(sys.modules[env.interpreter.__module__].__file__ or "").parent
        page = folder / "visualizer" / "default" / "dist" / "index.html"
        self._viewer = [str(page), str(_VIEWERS_INPUT)] if traits.has_viewer and page.is_file() else []

    def first_reply(self) -> Json:
        env, specification = self._env, self._env.specification
        sides = [f"player {number + 1}" for number in range(len(env.state))]
        if name_sides := self._traits.side_names:
            sides = name_sides(env.state[0].observation, env.configuration)
        reply: Json = self._reply() | {
            "title": specification.get("title") or env.name,
            "sides": sides,
            "public": self._traits.is_public,
            "rules": "average" if self._traits.has_partners else None,
            "clock": f"{env.state[0].observation[_OVERAGE]:g}d{env.configuration.actTimeout:g}",
            "viewer": self._viewer,
        }
        if self._viewer:
            reply["view"]["game"] = {"name": env.name, "configuration": self._configuration()}
        return reply

    def act(self, actions: dict[int, str]) -> Json:
        values, refused = {}, {}
        for side, action in actions.items():
            try:
                values[side] = self._value_of(action)
            except (ValueError, RecursionError) as error:
                refused[side] = f"That is not an action of this game: {str(error)[:300]}."
        refused = refused or self._step_or_refuse(values)
        return {"refused": refused} if refused else self._reply()

    def _value_of(self, action: str) -> Any:
        """An action is JSON, but for a string, which needs no quotes."""
        kinds = self._schema["type"]
        try:
            value = json.loads(action, parse_constant=_finite, parse_float=_finite)
        except json.JSONDecodeError:
            if "string" not in kinds:
                raise ValueError("it is not JSON") from None
            value = action
        if "string" in kinds and not isinstance(value, dict | list):
            value = action
        problem, value = self._library.utils.process_schema(self._schema, value)
        if problem := problem or self._traits.problem_with(value):
            raise ValueError(problem)
        return value

    def _step_or_refuse(self, values: dict[int, Any]) -> dict[int, str]:
        """The library would end the game over an action that breaks a rule. It is taken back instead."""
        take_back = self._bookmark()
        if not (problem := self._step(values)):
            return {}
        if not self._traits.can_take_back:
            raise Unplayable(problem)  # Arena finds whose action it was, in a new process.
        take_back()
        defaults, refused = {side: self._value_of(self._turn(side)["default"]) for side in values}, {}
        if self._step(defaults):
            raise Unplayable(problem)
        for side in values:
            take_back()
            if own_problem := self._step(defaults | {side: values[side]}):
                refused[side] = own_problem
        take_back()
        return refused or dict.fromkeys(values, problem)

    def _step(self, values: dict[int, Any]) -> str | None:
        """Returns what is wrong with the actions, if anything is."""
        try:
            state = self._env.step([values.get(side) for side in range(len(self._env.state))])
        except Exception as error:
            return f"The rules fail on that action ({type(error).__name__}: {str(error)[:200]})."
        return None if all(seat.status in _PLAYING_ON for seat in state) else "The rules forbid that action."

    def _bookmark(self) -> Callable[[], None]:
        env, state, steps, dice = self._env, self._env.state, len(self._env.steps), random.getstate()

        def take_back() -> None:
            env.state = state  # The library gives its rules a copy.
            del env.steps[steps:]
            random.setstate(dice)

        return take_back

    def _reply(self) -> Json:
        env, state = self._env, self._env.state
        turns = {side: self._turn(side) for side, seat in enumerate(state) if seat.status == "ACTIVE"}
        reply: Json = {"turns": turns, "points": [seat.reward or 0 for seat in state]}
        if self._viewer:
            reply["view"] = self._view(next((turn["observation"] for turn in turns.values()), {}))
        for side in turns.keys() - self._has_played:
            turns[side]["observation"]["configuration"] = self._configuration()
        self._has_played |= turns.keys()
        if draw := self._traits.picture:
            reply["picture"] = draw(state, env.configuration)
        points = ", ".join(f"{points:g}" for points in reply["points"])
        board = env.render(mode="ansi") if self._traits.has_text else ""
        reply["text"] = f"Step {state[0].observation.step}. Rewards: {points}\n{board}".rstrip()
        if self._traits.can_take_back and len(env.steps) > 3:
            env.steps[-3] = None  # These rules look only at the first step and the last.
        return reply

    def _turn(self, side: int) -> Json:
        env, first = self._env, self._env.state[0].observation
        seen = dict(env.state[side].observation) | {key: first[key] for key in self._shared if key in first}
        turn: Json = {"observation": {key: seen[key] for key in seen if key not in self._hidden}}
        turn["default"] = self._default
        if listed := self._traits.actions:
            turn["actions"] = actions = [*map(str, listed(first, env.configuration))]
            turn["default"] = self._default if self._default in actions else actions[0]
        return turn

    def _configuration(self) -> Json:
        """As players see it. A bot may read a seed, so it gets one that the game does not use."""
        decoy = derived_seed(self._seed, "players", 31)
        return {key: decoy if _is_seed(key) else value for key, value in self._env.configuration.items()}

    def _view(self, stored: Json) -> Json:
        """Each seat's status and reward, and where its observation differs from one that is stored anyway."""
        seats = []
        for seat in self._env.state:
            own = {key: value for key, value in seat.observation.items() if stored.get(key, ...) != value}
            seats.append([seat.status, seat.reward, own])
            stored = stored if len(seats) > 1 else stored | own
        return {"seats": seats}


def _is_seed(key: str) -> bool:
    return key.lower() in ("seed", "randomseed")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number
