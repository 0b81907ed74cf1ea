import pytest

from arena.games.chess import Chess
from arena.model import SIDES
from arena.model.time_control import parse_clock
from arena.referee import Referee, Timing


@pytest.mark.parametrize(
    ("text", "seconds", "in_pgn"),
    [
        ("10 + 0.1", 10, "10+0.1"),
        ("40/60", 60, "40/60"),
        ("0+5", 5, "0+5"),
        ("1:00+1", 60, "60+1"),
        ("40/2:30.5+0.25", 150.5, "40/150.5+0.25"),
        ("0:30", 30, "30"),
        ("10000000+0", 1e7, "10000000"),
    ],
)
def test_ways_to_write_a_clock(text, seconds, in_pgn):
    control = parse_clock(text)
    assert (control.seconds, str(control)) == (seconds, in_pgn)


@pytest.mark.parametrize(
    "text", ["0", "0+0", "0:00", "40/0", "40/0+5", "0/60", "1:5", "1:60", "1:100", "+5", ""]
)
def test_what_is_no_clock(text):
    with pytest.raises(ValueError, match="is not a clock"):
        parse_clock(text)


def test_each_side_earns_time_by_its_own_control():
    referee = Referee(Chess(), Timing(), odds=[parse_clock("2/60"), parse_clock("0+5")])
    for side in SIDES:
        referee.take(side, 0)
        referee.declare_ready(side, 0)
    left = []
    for now, move in enumerate(["e2e4", "e7e5", "d2d4", "d7d5", "c2c4"]):
        referee.run_clock(now)
        referee.act(SIDES[now % 2], move, now + 1)
        left.append(referee.clock.seconds_left(SIDES[now % 2], now + 1))
    assert left == [59, 9, 118, 13, 117]
