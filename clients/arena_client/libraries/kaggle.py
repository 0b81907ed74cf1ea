"""Calls a bot as Kaggle does: with an observation and a configuration, whose keys are also attributes."""

import json
import math
import time
from contextlib import suppress
from typing import Any

from arena_client.driver import Json
from arena_client.libraries import AgentBot

_CATCHING_UP_SECONDS = 5


class Fields(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class Adapter(AgentBot):
    def start(self) -> None:
        self._configuration: Json = {}
        self._unanswered: Json | None = None
        self._catching_up = 0.0

    def observe(self, observation: Json) -> None:
        if "configuration" in observation:  # Only a side's first observation has it.
            self._configuration = observation["configuration"] | {"__raw_path__": str(self.path)}
            if self.delay:
                self._configuration["actTimeout"] = int(self.delay) if self.delay % 1 == 0 else self.delay
        self._unanswered = observation

    def act(self, observation: Json, actions: list[str] | None) -> str | None:
        action = self._call_with(observation)
        if action is None:
            return self.default
        if isinstance(action, float) and action.is_integer():
            action = int(action)
        return (
            action if isinstance(action, str) else json.dumps(action, separators=(",", ":"), default=_plain)
        )

    def acted(self, action: str, result: Any) -> None:
        """In a resumed game, shows the agent its earlier turns, from which many set themselves up."""
        if self._unanswered is not None and self._catching_up < _CATCHING_UP_SECONDS:
            began = time.monotonic()
            with suppress(Exception):  # It may trip over a past in which it would have played otherwise.
                self._call_with(self._unanswered)
            self._catching_up += time.monotonic() - began

    def _call_with(self, observation: Json) -> Any:
        self._unanswered = None
        seen = _copy(observation)
        seen.pop("configuration", None)
        if math.isfinite(self.seconds_left):
            seen.remainingOverageTime = self.seconds_left
        return self.ask(seen, _copy(self._configuration))


def _copy(data: Any) -> Any:
    """A copy that the agent may change."""
    if isinstance(data, dict):
        return Fields({key: _copy(value) for key, value in data.items()})
    return (
        [_copy(each) if isinstance(each, list | dict) else each for each in data]
        if isinstance(data, list)
        else data
    )


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's numbers and arrays, as Python's."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"an action cannot hold a {type(value).__name__}")
    return value.tolist()
