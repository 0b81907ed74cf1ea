"""Tells games that repeat by chance, which are evidence, from games that could go no other way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from arena.games import Played
from arena.local.openings import Opening
from arena.model import Side


@dataclass(frozen=True, slots=True)
class Course:
    """How a game went."""

    opening: Opening
    play: str
    """The actions after the opening, a line each."""
    has_chance: bool = False

    @classmethod
    def of(cls, opening: Opening, actions: Sequence[Played]) -> Self:
        rest = actions[len(opening) :]
        play = "".join(f"{played.action}\n" for played in rest)
        return cls(opening, play, any(played.side is None for played in rest))


class Variety:
    """Whether an opening and colours have ever been seen to leave the game open.

    Chance does that even for bots that never vary: each deal is a fresh draw, however often it has come up.
    """

    def __init__(self) -> None:
        self.is_seen = False
        self._longest: dict[tuple[Opening, Side], str] = {}

    def add(self, course: Course, side_of_a: Side) -> None:
        if self.is_seen:
            return
        start = course.opening, side_of_a
        shorter, longer = sorted([course.play, self._longest.get(start, "")], key=len)
        self._longest[start] = longer
        # A game that a crash or the clock cut short has not differed.
        self.is_seen = course.has_chance or not longer.startswith(shorter)
