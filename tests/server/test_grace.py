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
