"""Where readers put the games they find."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from bayeselo.errors import UnreadableInput
from bayeselo.readers.text import decoded, quoted, tidied
from bayeselo.results import Results, Seating, Tally

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A dict that works each value out once. A look-up takes half the time of `functools.cache`."""

    def __init__(self, work_out: Callable[[Key], Value]) -> None:
        self._work_out = work_out

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._work_out(key)
        return value


class Collector:
    """Numbers the players and counts the games of all the files."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.rankings: Results[str] = Results.from_games([])
        """The games of files with a place for each player, which `results` leaves out."""
        self.seating = Seating.COLOURS
        self.mirroring = 0
        """The strictest `Mirroring` of any file, since each player's games may be in a file of their own."""
        self._numbers: dict[str, int] = {}
        self._spellings: dict[str, str] = {}

    def number(self, written: bytes) -> int | None:
        """The player's number, or None if the name is blank. Raises `UnreadableInput` if two names merge."""
        written = b" ".join(written.split())
        text = decoded(written)
        if not (name := tidied(text)):
            return None
        # Outside UTF-8, what was tidied away as a no-break space may be a letter: it is one in cp866.
        spelling = name if text.encode(errors="replace") == written else text
        if self._spellings.setdefault(name, spelling) != spelling:
            raise UnreadableInput(
                f"two spellings of {quoted(name)} may be two players: "
                "name the file's encoding, such as --encoding cp866 or --encoding cp1252"
            )
        return self._numbers.setdefault(name, len(self._numbers))

    def results(self) -> Results[str]:
        return replace(self.tally.results(tuple(self._numbers)), seating=self.seating)
