"""What a last-minute submission gets at a deadline or a final, and what it cannot do."""

import csv
import io
from collections import Counter

import pytest

from arena.matchmaking import Ties
from arena.matchmaking.deadline_quota import DeadlineQuota
from arena.model import Account, Entrant, Kind
from tests.server.harness import eventually
from tests.server.reporters import API, enrol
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


@pytest.mark.both_databases
async def test_a_last_minute_version_is_rated_by_its_own_code_whatever_is_submitted_later(arena):
    boss, token = await ladder_of_three(arena)
    in_time = await hand_in(arena, "a")
    await arena.wait(2)
    await boss.post(API + "/admin/freeze", {"at": "now"})
    await arena.wait(2)
    await check(arena, "a")
    for name in "ab":
        await hand_in(arena, name, accepted=True)

    async def exported():
        rows = csv.DictReader(io.StringIO((await boss.raw("GET", API + "/admin/frozen.csv")).text))
        columns = "username", "version", "prize_rank", "games", "games_left"
        return [tuple(row[column] for column in columns) for row in rows]

    async def is_final():
        await arena.wait(1)
        return (await exported())[0][-1] == "0"

    assert (await exported())[-1] == ("a", "2", "", "0", "4")
    assert "hosted bots were short of" in (await arena.anyone.raw("GET", "/leagues/rbc/frozen")).text
    await arena.restart()
    runner = await ScriptedRunner(arena, token, plays).connect()
    await eventually(is_final)
    final = [("a", "2", "1", "4", "0"), ("b", "1", "2", "6", "0"), ("c", "1", "3", "6", "0")]
    assert await exported() == final
    starts = [job.last("start") for job in runner.jobs if job.order["code"] == in_time]
    assert len({(each["side"], each["opponent"]["name"]) for each in starts}) == len(starts) == 4
    await arena.table_after(16)
    assert await exported() == final


def test_the_owed_games_are_spread_over_opponents_and_colours_and_skip_teammates():
    bots = [Entrant(Account(number, str(number)), Kind.BOT, 1) for number in range(30)]
    team = frozenset(bot.account for bot in bots[:2])
    quota = DeadlineQuota(dict.fromkeys(bots, 0), 20, Ties(dict.fromkeys(team, team)))
    assert (quota.least_left(bots), quota.least_left(bots[:2])) == (300, 0)
    games = list(quota.plan(bots))
    assert len(set(games)) == len(games) < 330
    assert not any({bot.account for bot in game} == team for game in games)
    first, second = (Counter(game[side] for game in games) for side in (0, 1))
    assert all(first[bot] + second[bot] >= 20 and abs(first[bot] - second[bot]) <= 2 for bot in bots)
    assert not quota.admit(games[0])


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
