"""A short fault run, and proof that its comparison notices a loss."""

from copy import deepcopy
from dataclasses import replace

import pytest

from arena.model import Ending, Origin, Reason, Side
from benchmarks.faults.run import Plan, run
from tests import needs

# The clock is long because the machine may be busy. The full run is the test of time.
PLAN = Plan(
    ["kill", "kill", "outage", "kill runner", "hang runner"],
    bots=6,
    hosted_bots=2,
    runners=1,
    tournaments=1,
    clock="300+0",
    turn_limit=4,
    think=0.1,
    slack_seconds=60,
    calm_seconds=1,
    poll_seconds=0.3,
)


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    needs.program("bwrap")
    return run(PLAN, tmp_path_factory.mktemp("faults"))


def test_nothing_that_a_client_was_told_is_lost(evidence):
    assert evidence.problems == []
    assert len(evidence.takeovers["kill"]) == 2
    assert evidence.cuts > 0
    assert all(diary.outcomes for diary in evidence.diaries if diary.has_actions or diary.code)
    assert evidence.bots_struck > 0


def test_the_comparison_notices_each_kind_of_loss(evidence):
    diary = evidence.diaries[0]
    played = (game for game in evidence.games if game.ending.is_result)
    game = next(game for game in played if diary.actions.get(game.scheduled.number))
    others = [other for other in evidence.games if other is not game]

    def found(**changes):
        return "\n".join(replace(evidence, **changes).problems)

    def stored(**changes):
        return found(games=[*others, replace(game, **changes)])

    assert "was acknowledged and is lost" in stored(events=game.events[:4])
    assert "no such game is stored" in found(games=others)
    assert "never ended" in stored(ending=None)
    assert "it was told Outcome" in stored(
        ending=Ending(game.ending.reason, None if game.ending.winner else Side.FIRST)
    )
    for reason in (Reason.TIME, Reason.NO_SHOW, Reason.CRASH, Reason.SERVER_ERROR):
        assert f"ended by {reason}" in stored(ending=Ending(reason, Side.FIRST))
    assert "the standings count" in found(
        counted={**evidence.counted, diary.name: evidence.counted[diary.name] + 1}
    )

    misled, number = deepcopy(diary), game.scheduled.number
    misled.outcomes[number] *= 2
    misled.actions[number][0] = misled.actions[number][0]._replace(result={})
    problems = found(diaries=[misled, *evidence.diaries[1:]])
    assert "told the result 2 times" in problems
    assert "it was told Acknowledged" in problems


def test_the_comparison_notices_a_wrong_to_a_hosted_bot_or_a_tournament(evidence):
    cup_games = (game for game in evidence.games if game.scheduled.origin is Origin.TOURNAMENT)
    game = next(game for game in cup_games if all(game.scheduled.code) and game.ending.is_result)
    others = [other for other in evidence.games if other is not game]

    def found(*games):
        return "\n".join(replace(evidence, games=[*others, *games]).problems)

    for code in ((None, None), game.scheduled.code[::-1]):
        assert "its seat has the hash" in found(replace(game, scheduled=replace(game.scheduled, code=code)))
    slow = [
        event._replace(seconds=61) if at == len(game.events) - 1 else event
        for at, event in enumerate(game.events)
    ]
    assert "it was charged 61.0 s" in found(replace(game, events=slow))
    assert "2 times, not 1" in found(game, game)
    assert "0 times, not 1" in found()
