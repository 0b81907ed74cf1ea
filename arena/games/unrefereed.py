"""The game of a league whose players report their own results."""

from collections.abc import Mapping
from typing import ClassVar

from msgspec import Struct

from arena.games.protocol import State

NAME = "none"


class Unrefereed(Struct, frozen=True):
    title: ClassVar[str] = "Reported games"
    summary: ClassVar[str] = (
        "The players of this league play their games elsewhere, and report the results here. "
        "The server keeps the record and the ratings."
    )
    side_names: ClassVar[tuple[str, str]] = ("first", "second")
    perfect_information: ClassVar[bool] = False
    advantage: ClassVar[float] = 0
    drawelo: ClassVar[float] = 0.01
    house_bots: ClassVar[Mapping[str, str]] = {}

    def new_state(self) -> State:
        raise TypeError("the server referees no game in this league")
