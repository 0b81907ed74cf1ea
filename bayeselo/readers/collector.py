"""Where readers put the games they find."""

from collections.abc import Callable
from typing import TypeVar

from bayeselo.readers.text import tidied
from bayeselo.results import Results, Tally

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """Works each value out once. A look-up takes half the time of a call through `functools.cache`."""

    def __init__(self, work_out: Callable[[Key], Value]) -> None:
        self._work_out = work_out

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._work_out(key)
        return value


class Collector:
    def __init__(self) -> None:
        self.tally = Tally()
        self._numbers: dict[str, int] = {}

    def number(self, name: str) -> int | None:
        """The player's number, or None if the name is blank."""
        name = tidied(name)
        return self._numbers.setdefault(name, len(self._numbers)) if name else None

    def results(self) -> Results[str]:
        return self.tally.results(tuple(self._numbers))
