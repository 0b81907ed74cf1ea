import pytest

from arena.games.rbc import RbcState, ReconBlindChess
from arena.model import SIDES, Ending, Refusal
from arena.referee import Referee, RulesError, Timing
from arena.referee.log import Step, Steps

WHITE, BLACK = SIDES


def started(clock="10+2", **rules):
    referee = Referee(ReconBlindChess(**rules), Timing(clock))
    for side in SIDES:
        referee.take(side, 0)
        referee.declare_ready(side, 0)
    referee.run_clock(0)
    return referee


def play(referee, side, action, now, **options):
    referee.act(side, action, now, **options)
    referee.run_clock(now)


def test_the_increment_comes_once_a_turn():
    referee = started()
    play(referee, WHITE, "e7", 1)
    play(referee, WHITE, "e2e4", 4)
    assert [referee.clock.seconds_left(side, 5) for side in SIDES] == [8, 9]


def test_a_held_clock_runs_until_it_is_pressed():
    referee = started()
    play(referee, WHITE, "e7", 1, hold=True)
    play(referee, WHITE, "e2e4", 2, hold=True)
    with pytest.raises(Refusal, match="not your turn"):
        referee.act(BLACK, "e2", 3)
    referee.press(WHITE, 7)
    assert referee.clock.seconds_left(WHITE, 7) == 5
    assert referee.may_act(BLACK)


def test_zero_loses_and_a_late_move_does_not_revive_the_game():
    referee = started()
    play(referee, WHITE, "e7", 9.999)
    referee.act(WHITE, "e2e4", 10)
    referee.press(WHITE, 10)
    referee.resign(BLACK, 11)
    assert referee.ending == Ending("time", BLACK)
    assert len(referee.actions) == 1


def test_a_refused_action_does_not_stop_the_clock():
    referee = started()
    with pytest.raises(Refusal):
        referee.act(WHITE, "z9", 5)
    assert referee.deadline == 10


def test_resignation_is_charged_to_whoever_resigns():
    referee = started()
    referee.resign(BLACK, 1)
    assert (referee.ending, referee.at_fault) == (Ending("resignation", WHITE), ())


def test_without_a_clock_only_a_stall_loses():
    referee = started("none")
    for minute, side in enumerate([WHITE, WHITE, BLACK, BLACK], 1):
        play(referee, side, "pass", minute * 3000)
    referee.check(15_599)
    assert referee.ending is None
    referee.check(15_600)
    assert referee.ending == Ending("time", BLACK)


def test_a_draw_scores_a_half_and_an_abort_nothing():
    referee = started(move_limit=1)
    play(referee, WHITE, "pass", 1)
    play(referee, WHITE, "pass", 2)
    assert [referee.ending.score(side) for side in SIDES] == [0.5, 0.5]
    assert Ending("aborted").score(WHITE) is None


def test_the_log_restores_the_game_and_the_clocks():
    referee = started()
    for now, (side, action) in enumerate([(WHITE, "e7"), (WHITE, "e2e4"), (BLACK, "e3")], 1):
        play(referee, side, action, now)
    restored = Referee(referee.game, referee.timing)
    for event in referee.log:
        restored.replay(event)
    assert list(map(list, restored.steps)) == list(map(list, referee.steps))
    assert restored.prompt(BLACK) == referee.prompt(BLACK)
    assert [restored.clock.seconds_left(side, 999) for side in SIDES] == [10, 9]


def test_steps_read_back_the_same_however_long_ago():
    steps, kept = Steps(), [Step(number, {"seen": [number]}, "pass", {}) for number in range(50)]
    for step in kept:
        steps.append(step)
        assert (len(steps), steps[-1]) == (step.number + 1, step)
    assert [steps[number] for number in range(50)] == kept
    assert all(list(steps.since(number)) == kept[number:] for number in range(51))


def test_a_third_side_is_a_fault_of_the_game_and_takes_nobodys_time(monkeypatch):
    referee = started()
    monkeypatch.setattr(RbcState, "apply", lambda state, _: setattr(state, "to_act", 2))
    with pytest.raises(RulesError) as failure:
        referee.act(WHITE, "e2e4", 2)
    assert "not sides of this game" in str(failure.value.__context__)


def test_running_out_of_time_is_stalling_even_if_the_game_is_drawn(monkeypatch):
    monkeypatch.setattr(RbcState, "can_win", lambda state, side: False, raising=False)
    referee = started()
    referee.check(11)
    assert (referee.ending, referee.stallers) == (Ending("time"), (WHITE,))
