"""The referee with one to sixteen sides, sealed and free-form actions, and sides that go out."""

import math
from dataclasses import dataclass, replace
from random import Random

import pytest

from arena.games import IllegalAction
from arena.games.rbc import ReconBlindChess
from arena.games.trails import Trails
from arena.model import MAX_ACTION_BYTES, Ending, Refusal, Side, sides_of
from arena.model.time_control import parse_clock
from arena.referee import Event, Referee, RulesError, Timing, Verb
from arena.store.packing import pack, unpack
from tests.games.tiny import Bidding, HighCard, SealedBids, Solo

A, B, C, D = sides_of(4)


def started(game, clock="10", *, by_points=False, seed=0, **timing):
    referee = Referee(game, Timing(clock, **timing), by_points, Random(seed))
    for side in referee.sides:
        referee.take(side, 0)
        referee.declare_ready(side, 0)
    referee.run_clock(0)
    return referee


def bid(referee, now, *actions):
    for side, action in zip(referee.sides, actions, strict=True):
        if action is not None:
            referee.act(side, action, now)
            referee.run_clock(now)


def bidding_with(**methods):
    @dataclass(frozen=True)
    class Changed(SealedBids):
        def new_state(self):
            return type("Changed", (Bidding,), methods)(self.players, self.lots)

    return Changed()


@pytest.mark.parametrize(
    ("points", "places", "scores", "winner"),
    [
        ([4, 0, 2.5, -1], (1, 3, 2, 4), [1, 1 / 3, 2 / 3, 0], A),
        ([1, 7, 7], (3, 1, 1), [0, 0.75, 0.75], None),
        ([3, 3], (1, 1), [0.5, 0.5], None),
        ([-2], (1,), [1], None),
    ],
)
def test_places_and_scores_follow_from_points(points, places, scores, winner):
    ending = Ending("over", points=points)
    assert (ending.places, ending.winner) == (places, winner)
    assert [ending.score(side) for side in sides_of(len(points))] == scores


def test_a_winner_alone_will_do_for_any_number_of_sides_and_points_must_be_numbers():
    assert Ending("won", C).among(4).places == (2, 2, 1, 2)
    assert list(Side) == [A, B]
    with pytest.raises(ValueError, match="finite"):
        Ending("over", points=[math.nan, 1])
    with pytest.raises(ValueError, match="for 3 sides"):
        Ending("over", points=[1, 2, 3]).among(4)


def test_a_sealed_action_is_shown_only_with_its_step_and_cannot_be_changed():
    referee = started(SealedBids())
    bid(referee, 1, "5", None, "3")
    assert (referee.actions, len(referee.steps[A]), referee.clock.running) == ([], 0, (B,))
    referee.act(A, "5", 2)
    with pytest.raises(Refusal, match="not your turn"):
        referee.act(A, "6", 2)
    bid(referee, 4, None, "1", None)
    assert referee.actions == [(A, "5", 1), (B, "1", 4), (C, "3", 1)]
    assert [referee.clock.seconds_left(side, 5) for side in referee.sides] == [8, 5, 8]


def test_a_refused_action_is_asked_for_again_on_the_same_clock_and_the_third_puts_the_side_out():
    referee = started(SealedBids(), "10d2")
    bid(referee, 1, "5", "seven", "x")
    assert referee.refusals == {B: ["Bid a number from 0 to 9."], C: ["Bid a number from 0 to 9."]}
    bid(referee, 3, None, "7", "y")
    assert (referee.actions, referee.clock.seconds_left(B, 3)) == ([], 9)
    bid(referee, 3, None, None, "z")
    assert (referee.out, referee.at_fault) == ({C: "illegal_action"}, (C,))
    assert [played.action for played in referee.actions] == ["5", "7", "0"]
    assert (referee.refusals, referee.clock.running) == ({}, (A, B))


@pytest.mark.parametrize("action", ["1" * (MAX_ACTION_BYTES + 1), "é" * MAX_ACTION_BYTES, "1\0"])
def test_an_action_that_cannot_be_stored_is_refused_and_the_clock_runs_on(action):
    referee = started(SealedBids())
    referee.act(A, action, 2)
    assert "at most 65,536 bytes" in referee.refusals[A][0]
    assert (referee.has_sealed(A), referee.clock.seconds_left(A, 3)) == (False, 7)


def test_a_side_that_fills_the_log_with_long_actions_goes_out_and_the_game_goes_on():
    game = bidding_with(step=lambda state, bids: Bidding.step(state, dict.fromkeys(bids, "0")))
    referee = started(replace(game, lots=999))
    while not referee.out:
        for side in referee.clock.running:
            referee.act(side, " " * MAX_ACTION_BYTES if side is A else "0", 0)
    assert (referee.out, referee.ending, referee.state.lots) == ({A: "illegal_action"}, None, 999 - 130)


def test_rules_that_would_take_a_long_action_for_a_listed_one_are_not_asked():
    referee = started(Solo())
    referee.state.apply = lambda _: {}
    with pytest.raises(Refusal, match="on offer"):
        referee.act(A, "take" + " " * MAX_ACTION_BYTES, 0)


def test_a_delay_is_free_each_turn_and_is_not_saved_up():
    assert str(parse_clock("1:00 d1.5")) == "60d1.5"
    referee = started(SealedBids(players=2), "10d1")
    bid(referee, 0.25, "1", None)
    bid(referee, 3, None, "1")
    assert [referee.clock.seconds_left(side, 4) for side in (A, B)] == [10, 8]
    assert referee.deadline == 12


def test_a_turn_of_two_actions_has_one_delay():
    referee = started(ReconBlindChess(), "10d1")
    for now, action in ((0.75, "e7"), (1.5, "e2e4")):
        referee.act(A, action, now)
        referee.run_clock(now)
    assert referee.clock.seconds_left(A, 2) == 9.5


def test_sides_that_are_out_are_placed_last_by_when_they_left_whatever_their_points():
    referee = started(SealedBids(players=4, lots=2))
    bid(referee, 1, "9", "1", "0", "0")
    referee.resign(A, 2)
    assert referee.score_when_out(A) == 0
    referee.resign(B, 3, crashed=True)
    bid(referee, 4, None, None, "0", "1")
    assert (referee.ending.points, referee.ending.places) == ((1, 0, 0, 1), (4, 3, 2, 1))
    assert referee.ending.out == {A: "resignation", B: "crash"}


def test_flags_that_fall_together_share_a_place_and_one_side_left_ends_the_game():
    referee = started(SealedBids())
    bid(referee, 1, None, "2", None)
    referee.check(10)
    assert (referee.ending.reason, referee.ending.places, referee.actions) == ("time", (2, 1, 2), [])
    both = started(SealedBids(players=2))
    both.check(10)
    assert both.ending == Ending("time")


def test_a_side_is_charged_no_more_than_it_had_whatever_its_runner_reports():
    referee = started(SealedBids(), "10d1")
    referee.charge(A, 1e308, 0)
    assert unpack(pack(referee.log))[-1][:4] == (Verb.OUT, A, "time", 11)


def test_a_game_rated_by_points_is_played_to_its_end():
    referee = started(HighCard(), by_points=True)
    for side in (A, C):
        referee.resign(side, 1)
    assert referee.may_act(B)
    referee.act(B, "stay", 2)
    assert (referee.ending.reason, referee.ending.points, referee.ending.places) == (
        "shown",
        (-1, 2, -1),
        (3, 1, 2),
    )
    solo = started(Solo(), by_points=True)
    solo.resign(A, 1)
    assert (solo.ending.points, solo.ending.score(A), solo.ending.winner) == ((0,), 0, None)


def test_a_side_pays_nothing_for_the_time_in_which_the_referee_plays_for_others():
    acting = property(lambda state: (A, B) if state.lots > 1 else (C,))
    game = bidding_with(acting=acting, step=lambda state, _: vars(state).update(lots=state.lots - 1) or {})
    referee, now = started(replace(game, lots=70), by_points=True), 0
    for side in (A, B):
        referee.resign(side, now)
    while referee.deadline <= now:
        referee.run_clock(now)
        referee.check(now := now + 60)
    referee.run_clock(now)
    assert now > 0
    assert (referee.clock.running, referee.clock.seconds_left(C, now)) == ((C,), 10)


def test_the_game_begins_without_a_side_that_does_not_show():
    referee = Referee(SealedBids(), Timing())
    for side in referee.sides:
        referee.take(side, 0)
    for side in (A, C):
        referee.declare_ready(side, 1)
    referee.check(120)
    assert (referee.out, referee.clock.running) == ({B: "no_show"}, (A, C))


@pytest.mark.parametrize("failing", ["step", "prompt_for", "hang"])
def test_an_action_on_which_the_rules_fail_is_refused_and_voids_nothing(failing):
    def step(self, actions):
        result = Bidding.step(self, actions)
        while failing == "hang" and "8" in actions.values():
            pass
        assert failing != "step" or "8" not in actions.values()
        return result

    def prompt_for(self, side):
        assert failing != "prompt_for" or self.coins[side] != 1
        return Bidding.prompt_for(self, side)

    referee = started(bidding_with(step=step, prompt_for=prompt_for), step_seconds=0.2)
    bid(referee, 1, "8", "2", "8")
    assert (set(referee.refusals), referee.state.coins) == ({A, C}, [9, 9, 9])
    bid(referee, 2, "3", None, "4")
    assert referee.state.coins == [6, 7, 5]
    restored = Referee(referee.game, referee.timing)
    restored.restore(referee.log)
    assert restored.digest == referee.digest


@pytest.mark.parametrize("error", [ValueError, IllegalAction])
def test_a_side_that_keeps_having_the_whole_game_replayed_goes_out(error):
    def refuse(*_):
        raise error("Somebody's bid is not a number.")

    referee = started(replace(bidding_with(refuse=refuse), lots=99))
    while not (referee.out or referee.ending):
        for side in referee.clock.running:
            referee.act(side, "x" if side is B and side not in referee.refusals else "0", 0)
    assert (referee.out, referee.state.lots) == ({B: "illegal_action"}, 99 - 10)


def test_a_step_that_fails_only_once_costs_nobody_a_refusal():
    stalls = [TimeoutError]

    def step(self, actions):
        result = Bidding.step(self, actions)
        if stalls:
            raise stalls.pop()
        return result

    referee = started(bidding_with(step=step))
    bid(referee, 1, "1", "2", "3")
    assert (referee.refusals, referee.state.coins) == ({}, [8, 7, 6])


def test_rules_that_fail_on_every_action_put_nobody_out():
    referee = started(bidding_with(step=lambda *_: 1 / 0))
    with pytest.raises(RulesError):
        bid(referee, 1, "1", "2", "0")
    assert (referee.refusals, referee.out) == ({}, {})


def test_a_game_that_never_ends_is_ended_as_it_stands():
    referee = started(SealedBids(lots=99), max_steps=2)
    for now in (1, 2):
        bid(referee, now, "0", "1", "0")
    assert (referee.ending.reason, referee.ending.points) == ("move_limit", (0, 2, 0))


def test_stalling_to_the_limit_earns_no_points_where_they_are_rated():
    referee = started(HighCard(), by_points=True, max_steps=4)
    referee.act(A, "stay", 1)
    assert (referee.ending.reason, referee.ending.points) == ("move_limit", (0, 0, 0))


def outlook(referee):
    clocks = [referee.clock.seconds_left(side, 0) for side in referee.sides]
    return referee.ending, referee.out, referee.actions, referee.digest, referee.at_fault, clocks


@pytest.mark.parametrize("seed", range(150))
def test_every_game_ends_and_replays_though_sides_leave_stall_and_babble(seed):
    dice = Random(seed)
    game = dice.choice([SealedBids(dice.randint(1, 16), 5), Trails(dice.randint(2, 8)), HighCard(), Solo()])
    referee, now = started(game, "8+1d1", by_points=dice.random() < 0.5, seed=seed), 0
    for _ in range(5000):
        if referee.ending:
            break
        now += dice.choice([0] * 20 + [0.25] * 5 + [6])
        if not referee.clock.running:
            referee.check(now)
            referee.run_clock(now)
            continue
        side, luck = dice.choice(referee.clock.running), dice.random()
        if luck < 0.02:
            referee.resign(dice.choice(referee.sides), now)
        else:
            referee.act(side, dice.choice(referee.prompt(side).actions or ["0", "1", "junk"]), now)
        referee.run_clock(now)
        assert len([each for each in referee.actions if each.side is not None]) == sum(
            map(len, referee.steps)
        )
    ending, stayed = referee.ending, [side for side in referee.sides if side not in referee.out]
    assert all(ending.places[gone] > ending.places[side] for gone in referee.out for side in stayed)
    order = [ending.places[side] for side in referee.out]
    assert order == sorted(order, reverse=True)
    if len(referee.sides) > 1:
        assert sum(map(ending.score, referee.sides)) == pytest.approx(len(referee.sides) / 2)

    restored = Referee(game, referee.timing, referee.by_points)
    restored.restore(unpack(pack(referee.log)))
    assert outlook(restored)[:-1] == outlook(referee)[:-1]
    from_record = Referee(game, referee.timing)
    readies = [Event(Verb.READY, side) for side in referee.sides]
    from_record.review(
        [
            *readies,
            *(Event(Verb.ACT if each.side is not None else Verb.DEAL, *each) for each in referee.actions),
        ],
        ending,
    )
    assert from_record.digest == referee.digest
