"""The rules of Trails."""

from collections.abc import Mapping, Sequence

from arena.games.protocol import IllegalActions, Prompt
from arena.games.trails.drawing import draw
from arena.games.trails.layout import MOVES, Cell, draw_layout, grid_size
from arena.model import Ending, Json, Side, sides_of

FREE, ROCK = ".", "#"
_ACTIONS = {
    "up": ("up", "left", "right"),
    "right": ("right", "up", "down"),
    "down": ("down", "right", "left"),
    "left": ("left", "down", "up"),
}
"""By heading. Straight on is first, so a side that is out does nothing surprising, and soon hits a wall."""


class TrailsState:
    def __init__(self, players: int) -> None:
        self._players = players
        self._size = grid_size(players)
        self._rows = [FREE * self._size] * self._size
        self._rocks: list[Cell] = []
        self._trails: list[list[Cell]] = []
        self._headings: list[str] = []
        self._moving = sides_of(players)
        self._view: Json = {}
        self.ending: Ending | None = None

    @property
    def needs_seed(self) -> bool:
        return not self._trails

    def chance(self) -> Mapping[str, float]:
        return {}

    def deal(self, action: str) -> None:
        starts, self._headings, self._rocks = draw_layout(self._players, int(action))
        self._trails = [[start] for start in starts]
        for rock in self._rocks:
            self._fill(rock, ROCK)
        for side, start in enumerate(starts):
            self._fill(start, str(side))
        self._update_view()

    @property
    def acting(self) -> Sequence[Side]:
        return self._moving

    def prompt_for(self, side: Side) -> Prompt:
        return Prompt({"you": int(side), **self._view}, _ACTIONS[self._headings[side]])

    def step(self, actions: Mapping[Side, str]) -> Mapping[Side, Json]:
        refused, targets = {}, {}
        for side in self._moving:
            action, allowed = actions[side], _ACTIONS[self._headings[side]]
            if action in allowed:
                (x, y), (dx, dy) = self._trails[side][-1], MOVES[action]
                targets[side] = (x + dx, y + dy)
            else:
                refused[side] = "Go {}, {} or {}.".format(*allowed)
        if refused:
            raise IllegalActions(refused)

        wanted = list(targets.values())
        self._moving = tuple(
            side for side, cell in targets.items() if self._is_free(cell) and wanted.count(cell) == 1
        )
        for side in targets:
            self._headings[side] = actions[side]
        for side in self._moving:
            self._trails[side].append(targets[side])
            self._fill(targets[side], str(int(side)))
        self._update_view()
        if len(self._moving) < 2:
            self.ending = Ending("last_one_moving" if self._moving else "collision", points=self.points())
        return {
            side: {} if side in self._moving else {"hit": "a head" if self._is_free(cell) else "a wall"}
            for side, cell in targets.items()
        }

    def points(self) -> Sequence[float]:
        """The moves that each side has survived."""
        return [len(trail) - 1 for trail in self._trails] or [0] * self._players

    def render(self) -> str:
        """The grid, with a side's number for its wall and `@` for its head while it moves."""
        rows = [list(row) for row in self._rows]
        for x, y in filter(None, self._view.get("heads", ())):
            rows[y][x] = "@"
        return "\n".join(map(" ".join, rows))

    def picture(self) -> Json:
        return draw(self._size, self._rocks, self._trails, self._headings, self._moving)

    def _is_free(self, cell: Cell) -> bool:
        x, y = cell
        return 0 <= x < self._size and 0 <= y < self._size and self._rows[y][x] == FREE

    def _fill(self, cell: Cell, mark: str) -> None:
        x, y = cell
        self._rows[y] = self._rows[y][:x] + mark + self._rows[y][x + 1 :]

    def _update_view(self) -> None:
        """Builds what every side sees, once for a step."""
        heads = [list(trail[-1]) if side in self._moving else None for side, trail in enumerate(self._trails)]
        self._view = {"grid": self._rows.copy(), "heads": heads}
