"""The pictures of OpenSpiel's board games agree with their states, and can be played by tapping."""

import itertools
import random

import numpy
import pytest

from arena.games.openspiel import OpenSpielState
from arena.games.openspiel.loading import load_rules
from arena.games.picture import checked_picture

pytest.importorskip("pyspiel")

VARIANTS = [
    "tic_tac_toe",
    "mnk(m=5,n=4,k=4)",
    "connect_four",
    "connect_four(rows=5,columns=12)",
    "othello",
    "go(board_size=5)",
    "go(board_size=11)",
    "hex(board_size=4,swap=True)",
    "hex(num_rows=3,num_cols=5)",
    "checkers",
    "checkers(rows=10,columns=10)",
]


def pieces(picture, side):
    return {
        (each["x"], each["y"])
        for each in picture["shapes"]
        if each["shape"] in ("circle", "text") and each.get("text") != "K" and each["color"] == side
    }


def middle(shape):
    if shape["shape"] == "polygon":
        return numpy.mean(shape["points"], axis=0)
    return shape["x"] + shape["width"] / 2, shape["y"] + shape["height"] / 2


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_tap_puts_the_sides_piece_where_it_was_tapped(variant):
    state, dice = OpenSpielState(load_rules(variant)), random.Random(0)
    picture = checked_picture(state.picture())
    for _ in itertools.takewhile(lambda _: not state.ending, range(70)):
        side, actions = state.to_act, state.prompt().actions
        places = {each["action"]: each for each in picture["shapes"] if each.get("action") in actions}
        assert all(action.lower().endswith(("pass", "swap")) for action in actions if action not in places)
        action = dice.choice(actions)
        state.apply(action)
        before, picture = picture, checked_picture(state.picture())
        if action in places:
            x, y = middle(places[action])
            new = pieces(picture, side) - pieces(before, side)
            # In Connect Four the piece falls from where it was tapped.
            assert any(abs(x - px) < 0.01 and (abs(y - py) < 0.01 or "four" in variant) for px, py in new)
        diagram = state.render().partition("\n")[2] if variant.startswith(("go", "oth")) else state.render()
        if "checkers" in variant:
            diagram = "".join(
                line.lstrip()[-10 if "10" in variant else -8 :] for line in diagram.splitlines()
            )
        counts = [sum(map(diagram.count, marks)) for marks in load_rules(variant).board.marks]
        assert [len(pieces(picture, each)) for each in range(2)] == counts


@pytest.mark.parametrize("variant", ["hex(string_rep=explicit)", "mnk(m=50,n=50)", "kuhn_poker"])
def test_what_cannot_be_drawn_is_left_to_the_text(variant):
    assert OpenSpielState(load_rules(variant)).picture() is None
