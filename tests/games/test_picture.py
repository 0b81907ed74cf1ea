import base64
import json
import math
import re
from pathlib import Path
from typing import get_args

import pytest

import arena
from arena.games.picture import MAX_SHAPES, NeutralColor, SideColor, checked_picture

DOT = {"shape": "circle", "x": 1, "y": 1, "radius": 1}


def picture_of(*shapes):
    return {"width": 3, "height": 3, "shapes": list(shapes)}


def test_unknown_fields_are_dropped():
    assert checked_picture(picture_of({**DOT, "color": 15, "onclick": "x"})) == picture_of(
        {**DOT, "color": 15}
    )


@pytest.mark.parametrize(
    "fault",
    [
        {"shape": "script"},
        {"color": "url(#x)"},
        {"outline": 16},
        {"x": "1"},
        {"x": math.nan},
        {"radius": math.inf},
        {"radius": 0},
        {"label": "x" * 201},
    ],
    ids=str,
)
def test_a_fault_is_refused_with_its_place(fault):
    with pytest.raises(ValueError, match=rf"shapes\[1\]\.{next(iter(fault))}"):
        checked_picture(picture_of(DOT, DOT | fault))


def test_an_image_is_only_png_or_webp_data():
    def image(data):
        return picture_of({"shape": "image", "x": 0, "y": 0, "width": 3, "height": 3, "data": data})

    png, webp, svg = (
        base64.b64encode(start).decode() for start in (b"\x89PNG\r\n\x1a\n", b"RIFF\n\0\0\0WEBP", b"<svg/>")
    )
    for data in (png, webp):
        assert checked_picture(image(data)) == image(data)
    for data in (svg, "", "/static/icon.svg", f"data:image/png;base64,{png}", f'{png}"'):
        with pytest.raises(ValueError, match=r"shapes\[0\]"):
            checked_picture(image(data))


def test_the_viewer_knows_the_same_colours():
    viewer = Path(arena.__file__).parent / "web" / "static" / "games"
    assert json.dumps(" ".join(get_args(SideColor))) in (viewer / "colors.js").read_text()
    styled = re.findall(r"--color-(\w+):", (viewer / "colors.css").read_text())
    assert styled == [*get_args(SideColor), *get_args(NeutralColor)]


def test_a_picture_has_limits():
    with pytest.raises(ValueError, match=str(MAX_SHAPES)):
        checked_picture(picture_of(*[DOT] * (MAX_SHAPES + 1)))
    with pytest.raises(ValueError, match="bytes"):
        checked_picture(picture_of(*[DOT | {"label": "x" * 200}] * MAX_SHAPES))
