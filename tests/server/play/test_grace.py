import pytest

from arena.service.play.clock_saver import ClockSaver
from tests.server.clients import stock_game


async def test_after_a_restart_the_clock_waits_for_the_second_side_too_but_only_once(arena):
    white, black = await stock_game(arena)
    await arena.restart()
    await white.turn("e2e4")
    await arena.wait(50)
    assert await black.get("seconds_left") > 880
    await black.turn("e7e5")
    await white.turn("g1f3")
    await arena.wait(50)
    assert await black.get("seconds_left") <= 855


@pytest.mark.both_databases
async def test_a_clean_stop_hands_back_none_of_the_current_move(arena):
    white, black = await stock_game(arena)
    await arena.wait(30)
    for _ in range(2):
        # Less than is ever stored on the way.
        await arena.wait(0.9)
        before = await white.get("seconds_left")
        await arena.restart(downtime=500)
        assert before - 5 < await white.get("seconds_left") <= before
    await white.turn("e2e4")
    await arena.restart()
    assert await white.get("seconds_left") <= before + 5
    assert await black.get("seconds_left") > 895


async def test_a_crash_hands_back_at_most_five_seconds(arena, monkeypatch):
    monkeypatch.setattr(ClockSaver, "stop_and_save", lambda _: None)
    white, _ = await stock_game(arena)
    for seconds in (3, 4, 5, 6):
        for _ in range(seconds):
            await arena.wait(1)
        before = await white.get("seconds_left")
        await arena.restart()
        assert await white.get("seconds_left") <= before + 5
    assert before < 890
