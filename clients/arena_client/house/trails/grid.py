"""The grid of Trails, in a form that is quick to search."""

from typing import Any


class Grid:
    """An observation in which a set of cells is a whole number, with a bit for each cell."""

    def __init__(self, observation: Any) -> None:
        # A wall between the rows keeps a move from wrapping around.
        self._width = len(observation["grid"]) + 1
        cells = "#".join(observation["grid"])
        self.free = sum(1 << index for index, cell in enumerate(cells) if cell == ".")
        heads = [1 << (head[1] * self._width + head[0]) if head else 0 for head in observation["heads"]]
        self.my_head: int = heads.pop(observation["you"])
        self.other_heads: list[int] = list(filter(None, heads))

    def safe_moves(self, head: int) -> dict[str, int]:
        """The free cell that each action leads to."""
        width = self._width
        cells = {"up": head >> width, "down": head << width, "left": head >> 1, "right": head << 1}
        return {action: cell for action, cell in cells.items() if cell & self.free}

    def around(self, cells: int, moves: int = 1) -> int:
        """The free cells that are within so many moves of any of these."""
        for _ in range(moves):
            cells |= cells << 1 | cells >> 1 | cells << self._width | cells >> self._width
            cells &= self.free
        return cells

    def reached_first(self, mine: int, theirs: int) -> tuple[int, int]:
        """The cells that each of two sets of heads reaches before the other."""
        left, my_cells, their_cells = self.free & ~mine & ~theirs, 0, 0
        while mine or theirs:
            mine, theirs = self.around(mine) & left, self.around(theirs) & left
            left &= ~(mine | theirs)
            my_cells |= mine & ~theirs
            their_cells |= theirs & ~mine
        return my_cells, their_cells

    def room_in(self, cells: int) -> int:
        """How many of the cells have a way in and another way out."""
        left, right, up, down = cells << 1, cells >> 1, cells << self._width, cells >> self._width
        return (cells & (left & right | up & down | (left | right) & (up | down))).bit_count()
