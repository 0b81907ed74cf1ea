"""The picture of a game of Trails."""

from collections.abc import Collection, Iterator, Sequence

from arena.games.trails.layout import MOVES, Cell
from arena.model import Json

_CELL = 10
"""A cell's width in the picture, so that every number is whole."""


def draw(
    size: int,
    rocks: Sequence[Cell],
    trails: Sequence[Sequence[Cell]],
    headings: Sequence[str],
    moving: Collection[int],
) -> Json:
    width = size * _CELL
    shapes = [{"shape": "rect", "x": 0, "y": 0, "width": width, "height": width, "color": "paper"}]
    for at in range(0, width + 1, _CELL):
        shapes.append({"shape": "line", "points": [[at, 0], [at, width]], "color": "faint"})
        shapes.append({"shape": "line", "points": [[0, at], [width, at]], "color": "faint"})
    for x, y in map(_middle, rocks):
        shapes.append({"shape": "rect", "x": x - 4, "y": y - 4, "width": 8, "height": 8, "color": "muted"})
    for side, trail in enumerate(trails):
        shapes += _walls(side, trail)
    for side, trail in enumerate(trails):
        shapes += _head(side, trail[-1], headings[side], side in moving)
    for side in moving if trails else ():
        shapes += _controls(int(side), trails[side][-1], headings[side], width)
    return {"width": width, "height": width, "shapes": shapes}


def _middle(cell: Cell) -> list[int]:
    return [cell[0] * _CELL + _CELL // 2, cell[1] * _CELL + _CELL // 2]


def _walls(side: int, trail: Sequence[Cell]) -> Iterator[Json]:
    """A line for each straight run, so that a step changes only the last."""
    start = trail[0]
    for cell, after in zip(trail, [*trail[1:], None], strict=True):
        if after is None or (after[0] != start[0] and after[1] != start[1]):
            yield {"shape": "line", "points": [_middle(start), _middle(cell)], "width": 6, "color": side}
            start = cell


def _head(side: int, cell: Cell, heading: str, is_moving: bool) -> Iterator[Json]:
    (x, y), (dx, dy) = _middle(cell), MOVES[heading]
    if is_moving:
        yield {"shape": "circle", "x": x, "y": y, "radius": 5, "color": side, "outline": "ink"}
        yield {"shape": "circle", "x": x + 2 * dx, "y": y + 2 * dy, "radius": 2, "color": "white"}
        return
    x, y = x + 2 * dx, y + 2 * dy
    for slope in (2, -2):
        yield {
            "shape": "line",
            "points": [[x - 2, y - slope], [x + 2, y + slope]],
            "width": 1,
            "color": "ink",
        }


def _controls(side: int, cell: Cell, heading: str, reach: int) -> Iterator[Json]:
    """For the person who steers: an arrow for each way to go, and that quarter of the picture to tap."""
    x, y = _middle(cell)
    yield {"shape": "circle", "x": x, "y": y, "radius": 16, "color": side, "opacity": 0.2, "only": side}
    for action, (dx, dy) in MOVES.items():
        if (-dx, -dy) == MOVES[heading]:
            continue
        arrow, quarter = (
            [[x + ahead * dx - aside * dy, y + ahead * dy + aside * dx] for ahead, aside in corners]
            for corners in (((12, 0), (9, 2), (9, -2)), ((0, 0), (reach, reach), (reach, -reach)))
        )
        yield {"shape": "polygon", "points": arrow, "color": side, "only": side}
        yield {"shape": "polygon", "points": quarter, "action": action, "only": side}
