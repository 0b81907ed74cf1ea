"""Makes a PettingZoo environment's frames into pictures."""

import base64
import io
import math
import sys
from itertools import product
from typing import Any

import numpy as np

Json = dict[str, Any]
_LONGEST_EDGE = 512
_TILE = 128
"""A tile that stays the same is encoded once, sent to a replay once, and packs to little in the log."""
_COLOR_STEP = 17
"""Sixteen levels from 0 to 255. Unlike a palette chosen for each frame, they keep unchanged tiles equal."""
_GRIDS = {"connect_four": (7, 1, 0.04), "tictactoe": (3, 3, 0.0)}
"""Columns, rows, and the share of the width that is left at each side."""
_SIDE_COLORS = {
    "chess": ["white", "black"],
    "connect_four": ["red", "black"],
    "go": ["black", "white"],
    "tictactoe": ["blue", "red"],
}


class Frames:
    def __init__(self, env: Any, classic: str) -> None:
        """`classic` is the name of a classic game, or empty."""
        self._env, self._classic = env, classic
        self._is_drawn = getattr(env.unwrapped, "render_mode", None) not in (None, "human")
        self._tiles: dict[tuple[int, int], tuple[Any, Json]] = {}

    def draw(self) -> Json:
        """A reply's `picture` or `text`. After one failure the game goes on with neither."""
        try:
            frame = self._env.render() if self._is_drawn else None
            if frame is None:
                return {}
            return {"text": frame} if isinstance(frame, str) else {"picture": self._picture(frame)}
        except Exception as error:
            self._is_drawn = False
            print(f"This game has no more frames, since drawing one raised {error!r}.", file=sys.stderr)
            return {}

    def _picture(self, frame: Any) -> Json:
        from PIL import Image  # Without Pillow, only the frames are lost.

        image = Image.fromarray(np.asarray(frame, np.uint8)).convert("RGB")
        image = image.reduce(math.ceil(max(image.size) / _LONGEST_EDGE))
        pixels = np.asarray(image.point(lambda level: round(level / _COLOR_STEP) * _COLOR_STEP))
        tiles = {}
        for x, y in product(range(0, image.width, _TILE), range(0, image.height, _TILE)):
            # Tiles overlap, or a browser would show seams between them.
            tile = pixels[y : y + _TILE + 2, x : x + _TILE + 2]
            if (x, y) in self._tiles and np.array_equal(self._tiles[x, y][0], tile):
                tiles[x, y] = self._tiles[x, y]
                continue
            Image.fromarray(tile).save(file := io.BytesIO(), "WEBP", lossless=True, quality=20, method=1)
            place = {"x": x, "y": y, "width": tile.shape[1], "height": tile.shape[0]}
            tiles[x, y] = (
                tile,
                {"shape": "image", **place, "data": base64.b64encode(file.getvalue()).decode()},
            )
        self._tiles = tiles
        shapes = [shape for _, shape in tiles.values()] + self._places_to_tap(*image.size)
        colors = _SIDE_COLORS.get(self._classic, [])
        return {"width": image.width, "height": image.height, "shapes": shapes, "side_colors": colors}

    def _places_to_tap(self, width: int, height: int) -> list[Json]:
        """The actions of these games are their cells, column by column."""
        columns, rows, margin = _GRIDS.get(self._classic, (0, 0, 0))
        return [
            {
                "shape": "rect",
                "x": round(width * (margin + (1 - 2 * margin) * column / columns)),
                "y": height * row // rows,
                "width": round(width * (1 - 2 * margin) / columns),
                "height": height // rows,
                "action": str(action),
            }
            for action, (column, row) in enumerate(product(range(columns), range(rows)))
        ]
