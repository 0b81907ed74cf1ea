import random
from collections import Counter
from itertools import pairwise

import msgspec
import pytest

from arena.games import IllegalActions, Side
from arena.games.picture import checked_picture
from arena.games.trails import Trails
from arena.games.trails.layout import MOVES, Layout, draw_layout, grid_size
from benchmarks.trails import HOUSE, mean_scores


def started(monkeypatch, *heads, rocks=()):
    layout = Layout([(x, y) for x, y, _ in heads], [heading for *_, heading in heads], list(rocks))
    monkeypatch.setattr("arena.games.trails.state.draw_layout", lambda *_: layout)
    state = Trails(players=len(heads)).new_state()
    state.deal("0")
    return state


def straight_on(state):
    return state.step({side: state.prompt_for(side).actions[0] for side in state.acting})


def test_the_edge_a_rock_and_a_wall_each_stop_a_side_and_points_count_its_moves(monkeypatch):
    state = started(
        monkeypatch, (0, 0, "up"), (5, 5, "left"), (8, 3, "down"), (8, 6, "right"), rocks=[(3, 5)]
    )
    assert straight_on(state) == {0: {"hit": "a wall"}, 1: {}, 2: {}, 3: {}}
    seen = state.prompt_for(Side(2)).observation
    assert (seen["you"], seen["heads"]) == (2, [None, [4, 5], [8, 4], [9, 6]])
    assert seen["grid"][5].startswith("...#11....")
    while not state.ending:
        straight_on(state)
    assert (state.ending.reason, state.ending.points, state.ending.winner) == (
        "last_one_moving",
        (0, 1, 2, 3),
        3,
    )
    assert seen["grid"][5].startswith("...#11...."), "a stored observation must not change"


@pytest.mark.parametrize(("column", "hit"), [(3, "a wall"), (4, "a head")])
def test_two_that_meet_head_on_share_a_place(monkeypatch, column, hit):
    state = started(monkeypatch, (2, 2, "right"), (column, 2, "left"))
    assert straight_on(state) == {0: {"hit": hit}, 1: {"hit": hit}}
    assert (state.ending.reason, state.ending.places) == ("collision", (1, 1))


def test_turning_back_is_refused_and_changes_nothing(monkeypatch):
    state = started(monkeypatch, (2, 2, "right"), (9, 9, "up"))
    before = state.render()
    with pytest.raises(IllegalActions) as refusal:
        state.step({Side(0): "up", Side(1): "down"})
    assert refusal.value.reasons == {1: "Go up, left or right."}
    assert state.render() == before


@pytest.mark.parametrize("players", range(2, 9))
def test_starts_vary_leave_room_and_favour_no_side(players):
    layouts = [draw_layout(players, seed) for seed in range(300)]
    assert len({repr(layout) for layout in layouts}) == len(layouts)
    for starts, _, rocks in layouts:
        for x, y in starts:
            assert 2 <= min(x, y) <= max(x, y) < grid_size(players) - 2
            assert sorted(abs(x - column) + abs(y - row) for column, row in [*starts, *rocks])[1] > 2
    for side in range(players):
        headings = Counter(layout.headings[side] for layout in layouts)
        assert all(45 < headings[heading] < 105 for heading in MOVES)


@pytest.mark.parametrize(("players", "quarters"), [(2, 2), (4, 1)])
def test_two_or_four_sides_start_exactly_alike(players, quarters):
    last, turn = grid_size(players) - 1, dict(zip(MOVES, [*MOVES][1:] + [*MOVES][:1], strict=True))
    for seed in range(100):
        starts, headings, rocks = draw_layout(players, seed)
        things = turned = {*zip(starts, headings, strict=True), *((rock, None) for rock in rocks)}
        for _ in range(quarters):
            turned = {((last - y, x), turn.get(heading)) for (x, y), heading in turned}
        assert turned == things


@pytest.mark.parametrize("players", [2, 8])
def test_every_picture_is_valid_and_offers_each_side_its_actions(players):
    state, dice = Trails(players=players).new_state(), random.Random(players)
    state.deal("7")
    while not state.ending:
        shapes, actions = checked_picture(state.picture())["shapes"], {}
        for side in state.acting:
            offered = [shape["action"] for shape in shapes if shape.get("only") == side and "action" in shape]
            assert sorted(offered) == sorted(state.prompt_for(side).actions)
            actions[side] = dice.choice(offered)
        state.step(actions)


def test_each_house_bot_scores_well_above_the_one_below():
    scores = mean_scores(HOUSE, 40)
    assert all(better - worse > 0.1 for worse, better in pairwise(scores))


def test_a_decoded_side_is_the_same_object_as_the_games_own():
    assert all(msgspec.json.decode(b"%d" % side, type=Side) is side for side in Trails(8).new_state().acting)
