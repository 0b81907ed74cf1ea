"""What a last-minute submission gets at a deadline or a final, and what it cannot do."""

import pytest

from tests.server.harness import eventually
from tests.server.reporters import enrol
from tests.server.runner_kit import ScriptedRunner, hand_in, plays
from tests.server.submission_kit import check
from tests.server.tournament_kit import schedule, until

pytestmark = pytest.mark.league(
    bots="hosted", rush_games=2, games_to_list=2, rematch_seconds=10**7, faults_to_pause=999
)


async def ladder_of_three(arena):
    """Each pair has played twice, and the runner has gone. Returns the admin and the runner's token."""
    boss, *_ = await enrol(arena, "boss", *"abc")
    for name in "abc":
        await hand_in(arena, name, accepted=True)
    token = (await boss.post("/api/v1/admin/runner-tokens", {"name": "lab"}, 201))["token"]
    runner = await ScriptedRunner(arena, token, plays).connect()
    await arena.table_after(6)
    await runner.die()
    return boss, token


async def test_a_last_minute_submission_keeps_its_place_in_a_final_and_many_cannot_hold_it_up(arena):
    boss, _ = await ladder_of_three(arena)
    codes = [await hand_in(arena, "a") for _ in range(6)]
    await schedule(boss, top=2)
    assert "No runner is connected" in (await until(arena, state="upcoming"))["note"]
    await arena.wait(1)
    for _ in range(3):
        await hand_in(arena, "a")
    await check(arena, "a", 5)

    async def has_left_the_ladder():
        await arena.wait(1)
        return [row["name"] for row in (await arena.table())["rows"]] == ["b", "c"]

    await eventually(has_left_the_ladder)
    for number in (6, 7):
        await check(arena, "a", number, passed=False)
    entrants = (await until(arena, state="running"))["entrants"]
    assert ([each["name"] for each in entrants], entrants[0]["code"]) == (["a", "b"], codes[3])
