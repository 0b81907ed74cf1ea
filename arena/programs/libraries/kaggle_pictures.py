"""Pictures of Kaggle's games, for spectators of a running game and for people who play."""

from typing import Any

COMPASS = {"NORTH": (0, -1), "EAST": (1, 0), "SOUTH": (0, 1), "WEST": (-1, 0)}

_Shape = dict[str, Any]


def connectx_picture(state: Any, configuration: Any) -> dict[str, Any]:
    width, height, board = configuration.columns, configuration.rows, state[0].observation.board
    shapes = [_rect(0, 0, width, height, color="navy")]
    shapes += [
        _disc(cell, width, 0.41, color=mark - 1 if mark else "paper") for cell, mark in enumerate(board)
    ]
    shapes += [_rect(x, 0, 1, height, action=str(x), label=f"Column {x}") for x in range(width)]
    return {"width": width, "height": height, "side_colors": ["red", "yellow"], "shapes": shapes}


def geese_picture(state: Any, configuration: Any) -> dict[str, Any]:
    width, height, seen = configuration.columns, configuration.rows, state[0].observation
    shapes = [_rect(0, 0, width, height, color="faint")]
    shapes += [_rect(x, 0, 1, height, outline="paper") for x in range(0, width, 2)]
    shapes += [_rect(0, y, width, 1, outline="paper") for y in range(0, height, 2)]
    shapes += [_disc(cell, width, 0.2, color="ink", label="Food") for cell in seen["food"]]
    taps = []
    for side, goose in enumerate(seen["geese"]):
        if not goose:
            continue
        shapes += [
            _rect(cell % width + 0.15, cell // width + 0.15, 0.7, 0.7, color=side) for cell in goose[1:]
        ]
        shapes.append(_disc(goose[0], width, 0.46, color=side, outline="ink"))
        for action, (across, down) in COMPASS.items():
            # To turn back is legal, and kills the goose.
            if COMPASS.get(state[side].action) != (-across, -down) or not seen["step"]:
                x, y = (goose[0] + across) % width, (goose[0] // width + down) % height
                taps.append(_rect(x, y, 1, 1, action=action, only=side))
    return {"width": width, "height": height, "shapes": shapes + taps}


def _rect(x: float, y: float, width: float, height: float, **style: object) -> _Shape:
    return {"shape": "rect", "x": x, "y": y, "width": width, "height": height, **style}


def _disc(cell: int, width: int, radius: float, **style: object) -> _Shape:
    return {"shape": "circle", "x": cell % width + 0.5, "y": cell // width + 0.5, "radius": radius, **style}
