"""A side's clock, and how it is written: `10+0.1`, `40/60`, `1:00+1`, `0+5`, `60d1` or `none`."""

import re
from functools import lru_cache
from typing import NamedTuple

_FRACTION = r"(?:\.[0-9]{1,6})?"
_MOVES = r"(?:([1-9][0-9]{0,3})/(?=[0-9.:]*[1-9]))?"
_TIME = rf"(?:([0-9]{{1,6}}):(?=[0-5][0-9](?![0-9])))?([0-9]{{1,8}}{_FRACTION})"
_SECONDS = rf"([0-9]{{1,8}}{_FRACTION})"
PATTERN = rf"^(?:none|(?=.*[1-9]){_MOVES}{_TIME}(?: ?\+ ?{_SECONDS})?(?: ?d ?{_SECONDS})?)$"
ALLOWED = (
    'seconds plus an increment, in quotes, such as "900+5", "1:30+1" or "0+5", '
    'moves in so many seconds, such as "40/60", seconds and a delay, such as "60d1", or "none"'
)


class TimeControl(NamedTuple):
    base: float
    increment: float
    moves: int = 0
    """The number of turns after which `base` is added again, or 0 if it never is."""
    delay: float = 0.0
    """The free time of each turn, which is not saved up."""

    @property
    def seconds(self) -> float:
        """The time at the start. A clock of increments alone gives the first one in advance."""
        return self.base or self.increment

    def earned_by(self, turn: int) -> float:
        """What is added after a side's turn of that number, counted from 1."""
        return self.increment + (self.base if self.moves and turn % self.moves == 0 else 0.0)

    def __str__(self) -> str:
        """As in the PGN standard, which counts only in seconds."""
        base, increment, delay = (
            f"{seconds:f}".rstrip("0").rstrip(".") for seconds in (self.base, self.increment, self.delay)
        )
        extras = (f"+{increment}" if self.increment else "") + (f"d{delay}" if self.delay else "")
        return f"{f'{self.moves}/' if self.moves else ''}{base}{extras}"


@lru_cache(maxsize=256)
def parse_clock(text: str) -> TimeControl | None:
    """None for `none`. Raises ValueError if the text is no clock."""
    if (found := re.match(PATTERN, text)) is None:
        raise ValueError(f"{text[:40]!r} is not a clock; allowed: {ALLOWED}.")
    moves, minutes, seconds, increment, delay = found.groups()
    if seconds is None:
        return None
    base = 60 * int(minutes or 0) + float(seconds)
    return TimeControl(base, float(increment or 0), int(moves or 0), float(delay or 0))
