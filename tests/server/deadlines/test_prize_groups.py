"""Groups that have not met have no prize places until an admin says which of them counts."""

from itertools import combinations

import pytest

from arena.store.schema.tables import CUT_OFFS
from tests.server.admin.test_admin_leagues import results_in
from tests.server.admin_kit import LEAGUE, exported, make_admin
from tests.server.clients import Browser, Caller, lose
from tests.server.reporters import API, SITE, enrol

FAKES = [f"fake{number}" for number in range(4)]
WAITING = "an admin must say which group counts"


async def with_four_fakes(arena):
    """Returns an admin, once the standings are frozen."""
    boss = await make_admin(arena)
    games = [("ada", "bo")] * 12 + list(combinations(FAKES, 2)) * 12
    lines = [
        f"2025-03-01 {n // 60:02}:{n % 60:02},{one},{other},{one}" for n, (one, other) in enumerate(games)
    ]
    rows = results_in("\n".join(["played_at,player1,player2,winner", *lines]).encode())
    await boss.post(f"{API}/import", {"rows": rows, "reason": "past"})
    await boss.post(LEAGUE + "freeze", {"at": "2025-03-02 00:00"})
    return boss


async def verdicts(boss):
    rows = await exported(boss)
    return {row["username"]: row["prize_rank"] or row["why_not"] for row in reversed(rows)}


@pytest.mark.both_databases
@pytest.mark.league(rules="bayeselo")
async def test_four_fakes_that_played_each_other_take_no_prize(arena):
    boss = await with_four_fakes(arena)
    assert await verdicts(boss) == dict.fromkeys(["ada", "bo", *FAKES], WAITING)
    frozen = await arena.anyone.get(f"{API}/frozen")
    assert frozen["needs_group"]
    assert sorted(len(group["entrants"]) for group in frozen["groups"]) == [2, 4]
    assert "No prize places yet" in (await Browser(arena).visit(f"{SITE}/frozen")).text

    await boss.post(LEAGUE + "count-group", {"entrants": ["nobody"]}, 404)
    await boss.post(LEAGUE + "count-group", {"entrants": []}, 400)
    for name in ("fake3", "Bo", "bo"):
        await boss.post(LEAGUE + "count-group", {"entrants": [name]})
    assert await verdicts(boss) == {"ada": "1", "bo": "2"} | dict.fromkeys(
        FAKES, "not in a group that counts"
    )
    assert not (await arena.anyone.get(f"{API}/frozen"))["needs_group"]
    log = (await Browser(arena).visit(f"{SITE}/log")).text
    assert log.count("the group of bo:") == 1


@pytest.mark.league(rules="heroes", games_to_list=1)
async def test_a_rule_set_with_no_fit_asks_too(arena):
    boss = await with_four_fakes(arena)
    assert set((await verdicts(boss)).values()) == {WAITING}
    await boss.post(LEAGUE + "count-group", {"entrants": ["bo"]})
    assert (await verdicts(boss))["ada"] == "1"


@pytest.mark.league(games_to_list=1, clock="none", stall_seconds=9999, take_seconds=9999, rush_games=1)
async def test_a_house_bot_does_not_link_fakes_to_the_rest(arena):
    boss, node = await make_admin(arena), arena.node
    _, token = await node.tokens.issue(await node.accounts.house_account("best"), "")
    callers = {name: await arena.register(name) for name in ("ada", "bo", "fake0", "fake1")}
    callers["house"] = Caller(arena, token)
    for games, pair in enumerate([("bo", "ada"), ("bo", "house"), ("house", "fake1"), ("fake1", "fake0")], 1):
        sockets = [await arena.socket(callers[name], ranked=True) for name in pair]
        await lose(*sockets)
        await arena.table_after(games)
        for socket in sockets:
            await socket.close()
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    assert await verdicts(boss) == dict.fromkeys(callers.keys() - {"house"}, WAITING) | {
        "house-best": "house bot"
    }
    await boss.post(LEAGUE + "count-group", {"entrants": ["ada"]})
    assert {name for name, verdict in (await verdicts(boss)).items() if verdict.isdigit()} == {"ada", "bo"}

    with arena.engine.begin() as connection:
        # As the migration leaves a deadline that had passed.
        connection.execute(CUT_OFFS.update().values(counted_groups=[], has_former_rules=True))
    assert all(row["prize_rank"] for row in await exported(boss) if row["username"] != "house-best")
    await boss.post(LEAGUE + "count-group", {"entrants": ["ada"]}, 409)


@pytest.mark.league(rules="heroes")
async def test_an_admin_with_a_stake_cannot_say_which_group_counts(arena):
    boss, ada = await enrol(arena, "boss", "ada")
    await boss.beat(ada)
    await boss.post(LEAGUE + "count-group", {"entrants": ["boss"]}, 403)
