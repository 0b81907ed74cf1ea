"""Pictures of OpenSpiel's best-known board games, read from its diagrams."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from arena.model import Json

_MOST_CELLS = 40 * 40
"""A larger board would have too many shapes for a picture, and is shown as text."""
_HEX_ROW = 0.866
"""The distance between rows of hexagons that are 1 wide."""
_HEXAGON = ((0, -0.577), (0.5, -0.289), (0.5, 0.289), (0, 0.577), (-0.5, 0.289), (-0.5, -0.289))


@dataclass(frozen=True, slots=True)
class Board:
    """How to read one game's diagram, and how to draw it."""

    row: str
    """A pattern for a line of the diagram, whose group holds a character for each cell."""
    marks: tuple[str, str]
    """Each side's piece, and then its king if it has one."""
    colors: tuple[str, str]
    grid: Literal["squares", "chequered", "crossings", "hexagons"] = "squares"
    taps: Literal["cell", "cell from below", "column", "destination"] = "cell"
    """What an action's number counts. A destination is read from its name, such as `a3b4`."""
    has_letters: bool = False
    """Whether a piece is drawn as its mark, and not as a disc."""


BOARDS = {
    "checkers": Board(r" ?\d+?([.o+8*]+)", ("o8", "+*"), ("white", "black"), "chequered", "destination"),
    "connect_four": Board(r"([.xo]+)", ("x", "o"), ("red", "yellow"), taps="column"),
    "go": Board(r" ?\d+ ([+XO]+)", ("X", "O"), ("black", "white"), "crossings", "cell from below"),
    "hex": Board(r"([.xo ]+)", ("x", "o"), ("red", "blue"), "hexagons"),
    "mnk": Board(r"([.xo]+)", ("x", "o"), ("red", "blue"), has_letters=True),
    "othello": Board(r"\d ([-xo ]+) \d", ("x", "o"), ("black", "white")),
    "tic_tac_toe": Board(r"([.xo]+)", ("x", "o"), ("red", "blue"), has_letters=True),
}


def draw(board: Board, diagram: str, actions: Mapping[str, int]) -> Json | None:
    """The picture, with a place to tap for each action on the board. None if it cannot be drawn."""
    lines = (re.fullmatch(board.row, line) for line in diagram.splitlines())
    rows = [line[1].replace(" ", "") for line in lines if line]
    columns = min(map(len, rows), default=0)
    if not 0 < len(rows) * columns <= _MOST_CELLS:
        return None
    layout = _Layout(board, len(rows), columns)
    shapes = [*layout.background()]
    for row, cells in enumerate(rows):
        # In checkers an 8 is a king, and can also end a row's label.
        for column, mark in enumerate(cells[-columns:]):
            shapes += layout.piece(row, column, mark)
    for action, number in actions.items():
        if place := layout.place_to_tap(action, number):
            shapes.append(place | {"action": action})
    width, height = layout.size
    return {"width": width, "height": height, "shapes": shapes, "side_colors": [*board.colors]}


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where things are on a board of this size, whose cells are 1 wide."""

    board: Board
    rows: int
    columns: int

    @property
    def size(self) -> tuple[float, float]:
        if self.board.grid == "hexagons":
            return self.columns + self.rows / 2 + 1.3, round((self.rows - 1) * _HEX_ROW + 2, 3)
        return self.columns, self.rows

    def centre(self, row: float, column: float) -> tuple[float, float]:
        if self.board.grid == "hexagons":
            return round(column + row / 2 + 1.4, 3), round(row * _HEX_ROW + 1, 3)
        return column + 0.5, row + 0.5

    def cell(self, row: int, column: int) -> Json:
        if self.board.grid == "hexagons":
            x, y = self.centre(row, column)
            return {
                "shape": "polygon",
                "points": [[round(x + dx, 3), round(y + dy, 3)] for dx, dy in _HEXAGON],
            }
        return _rectangle(column, row, 1, 1)

    def background(self) -> Iterator[Json]:
        rows, columns, grid = self.rows, self.columns, self.board.grid
        cells = [(row, column) for row in range(rows) for column in range(columns)]
        if grid == "hexagons":
            # The first side joins the top to the bottom, and the second the left to the right.
            top, bottom, left, right = -0.85, rows - 0.15, -0.85, columns - 0.15
            corners = [
                self.centre(*each) for each in ((top, left), (top, right), (bottom, right), (bottom, left))
            ]
            middle = self.centre((rows - 1) / 2, (columns - 1) / 2)
            for edge in range(4):
                points = [corners[edge], corners[(edge + 1) % 4], middle]
                yield {"shape": "polygon", "points": points, "color": edge % 2}
            yield from (self.cell(*each) | {"color": "faint", "outline": "muted"} for each in cells)
            return
        is_wooden = "black" in self.board.colors
        yield _rectangle(0, 0, columns, rows) | {"color": "wood" if is_wooden else "faint"}
        if grid == "chequered":
            dark = (each for each in cells if (rows - each[0] + each[1]) % 2)
            yield from (self.cell(*each) | {"color": "black", "opacity": 0.3} for each in dark)
            return
        inset = 0.5 if grid == "crossings" else 0
        lines = [[(inset, y + inset), (columns - inset, y + inset)] for y in range(rows + (not inset))]
        lines += [[(x + inset, inset), (x + inset, rows - inset)] for x in range(columns + (not inset))]
        for points in lines:
            yield {"shape": "line", "points": points, "color": "black" if is_wooden else "muted"}

    def piece(self, row: int, column: int, mark: str) -> Iterator[Json]:
        x, y = self.centre(row, column)
        for side, marks in enumerate(self.board.marks):
            if mark in marks and self.board.has_letters:
                yield {"shape": "text", "x": x, "y": y, "text": mark.upper(), "size": 0.8, "color": side}
            elif mark in marks:
                yield {"shape": "circle", "x": x, "y": y, "radius": 0.42, "color": side}
            if mark in marks[1:]:
                yield {"shape": "text", "x": x, "y": y, "text": "K", "size": 0.5, "color": 1 - side}

    def place_to_tap(self, action: str, number: int) -> Json | None:
        """None for an action that is not on the board, such as a pass."""
        taps = self.board.taps
        if taps == "column":
            return _rectangle(number, 0, 1, self.rows)
        if taps == "destination":
            letter, rank = re.findall(r"(\D)(\d+)", action)[-1]
            return self.cell(self.rows - int(rank), ord(letter) - ord("a"))
        row, column = divmod(number, self.columns)
        if row >= self.rows:
            return None
        return self.cell(self.rows - 1 - row if taps == "cell from below" else row, column)


def _rectangle(x: float, y: float, width: float, height: float) -> Json:
    return {"shape": "rect", "x": x, "y": y, "width": width, "height": height}
