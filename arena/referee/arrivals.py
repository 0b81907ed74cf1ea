"""Who has come to a game that has yet to start, and until when the others may."""

import math

from arena.model import Side


class Arrivals:
    """Each side takes the game up, and then says that it is ready."""

    def __init__(self, sides: tuple[Side, ...]) -> None:
        self.taken = [False] * len(sides)
        self.ready = [False] * len(sides)
        self.watching: set[Side] = set()
        """The people who are waiting for the start. It is not logged, so a restart forgets them."""
        self._due = dict.fromkeys(sides, math.inf)
        """Of the sides that are not out."""

    @property
    def deadline(self) -> float:
        is_anyone_ready = self.watching or any(self.ready[side] for side in self._due)
        # A side that is not ready itself cannot win by the others' absence.
        return (max if all(self.taken) and not is_anyone_ready else min)(self._due.values())

    @property
    def lacks_nobody(self) -> bool:
        return all(self.ready[side] or side in self.watching for side in self._due)

    def late(self, now: float) -> list[Side]:
        return [side for side, due in self._due.items() if due <= now]

    def expect(self, side: Side, due: float) -> None:
        if not (self.ready[side] or side in self.watching):
            self._due[side] = due

    def postpone(self, seconds: float) -> None:
        self._due = {side: due + seconds for side, due in self._due.items()}

    def watch(self, side: Side) -> None:
        self.watching.add(side)
        self._due[side] = math.inf

    def mark_ready(self, side: Side) -> None:
        self.ready[side], self._due[side] = True, math.inf

    def excuse(self, side: Side) -> None:
        """Wait no longer for a side that is out."""
        self.taken[side] = self.ready[side] = True
        del self._due[side]
