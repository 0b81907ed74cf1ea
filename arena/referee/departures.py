"""The sides that have left a game, and the places that follow from that."""

from collections.abc import Sequence

from arena.model import Ending, Side, places_by, score_of


class Departures:
    """A side that is out is placed below all who stayed, and below those who went out later."""

    def __init__(self, sides: tuple[Side, ...]) -> None:
        self.reasons: dict[Side, str] = {}
        self._sides = sides
        self._moments: dict[Side, int] = {}
        self._moment = 0

    @property
    def left(self) -> list[Side]:
        """The sides that are still in the game."""
        return [side for side in self._sides if side not in self.reasons]

    def add(self, side: Side, reason: str, *, with_next: bool) -> None:
        """`with_next` says that another goes out at the same moment, and shares its place."""
        self.reasons[side], self._moments[side] = reason, self._moment
        self._moment += not with_next

    def ending(self, reason: str, points: Sequence[float] = ()) -> Ending:
        """A game that is cut short has no points of its own, so each side's are its score."""
        places = places_by(
            [
                (False, self._moments[side])
                if side in self.reasons
                else (True, points[side] if points else 0)
                for side in self._sides
            ]
        )
        points = points or [score_of(place, places) for place in places]
        return Ending(reason, points=points, places=places, out=dict(self.reasons))
