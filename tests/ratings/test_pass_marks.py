"""The sequential rule for pass marks."""

from random import Random

import pytest

from arena.ratings.pass_marks import PassMark, margin
from benchmarks.pass_marks import chances


@pytest.mark.parametrize("mark", [0.5, 0.7, 0.9])
def test_five_points_from_the_mark_is_graded_rightly_and_a_clear_case_soon(mark):
    rule = PassMark(mark)
    assert chances(rule, mark + 0.05).passes >= 0.95
    assert chances(rule, mark - 0.05).passes <= 0.05
    assert chances(rule, mark - 0.3).within_40 >= 0.95
    assert rule.progress([1] * 40).has_passed


@pytest.mark.parametrize("sides", [2, 3, 16])
def test_playing_what_is_needed_wastes_no_game_and_ends_with_level_sides(sides):
    dice = Random(sides)
    for _ in range(20):
        rule, scores = PassMark(dice.choice([0.01, 0.5, 0.6, 1]), sides), []
        while (progress := rule.progress(scores)).has_passed is None:
            scores += dice.choices([0, 0.5, 1], k=progress.needs - len(scores))
        assert progress.games == len(scores) <= 400
        assert len(scores) % sides == 0


def test_the_margin_is_near_the_usual_one_and_never_nothing():
    assert margin([1] * 64 + [0] * 36) == pytest.approx(0.094, abs=0.003)
    assert margin([1] * 10) > 0.1
