"""An admin deletes a league."""

from contextlib import AsyncExitStack

import pytest

from tests.server.admin_kit import ADMIN, make_admin
from tests.server.harness import eventually
from tests.server.leaving.kit import dump, tables_with
from tests.server.members_kit import serving
from tests.server.submission_kit import submit, unzipped
from tests.server.tournament_kit import LATER

DELETE = ADMIN + "delete-league"
CUP = "/api/v1/leagues/spring/"
NEW = {"name": "spring", "settings": {"game": "chess", "bots": "both", "house_bots": []}}


@pytest.mark.both_databases
async def test_a_league_goes_amid_a_game_and_a_new_one_starts_empty(database, nursery):
    async with AsyncExitStack() as stack:
        nodes = [await stack.enter_async_context(serving(database, nursery, rbc={"bots": "both"}))]
        if nodes[0].node.is_shared:
            nodes.append(await stack.enter_async_context(serving(database, nursery, rbc={"bots": "both"})))
        arena = nodes[0]
        boss, ann = await make_admin(arena), await arena.register("ann")
        await submit(ann, "# the same code")
        await arena.register("bob"), await arena.register("cy")
        before = dump(arena)
        await boss.post(ADMIN + "leagues", NEW)

        async def is_open():
            return all([(await each.anyone.raw("GET", CUP + "standings")).ok for each in nodes])

        await eventually(is_open)
        await ann.post(CUP + "submissions?filename=bot.py", b"# the same code", 201)
        await boss.post(CUP + "admin/tournaments", {"name": "cup", "system": "swiss", "start": LATER})
        sockets = [
            await arena.socket(type(ann)(arena, (name, "password")), "spring", ranked=True)
            for name in ("bob", "cy")
        ]
        for socket in sockets:
            await socket.send("take", game=(await socket.next("offer"))["game"])
        await sockets[0].next("start")

        counts = (await boss.post(DELETE + "/preview", {"name": "spring"}))["counts"]
        assert counts["running games"] >= counts["submissions, with their code"] == counts["tournaments"] == 1
        await boss.post(DELETE, {"name": "spring", "confirm": "rbc"}, 400)
        await boss.post(DELETE, {"name": "spring", "confirm": "spring"})
        await boss.post(DELETE, {"name": "spring", "confirm": "spring"}, 404)

        assert tables_with(arena, "spring") - {"nodes"} == {"acts", "deleted_leagues"}
        changed = {name for name, rows in dump(arena).items() if rows != before[name]}
        assert changed - {"nodes", "leagues"} == {"acts", "deleted_leagues"}
        code = await ann.raw("GET", "/api/v1/leagues/rbc/submissions/1/code")
        assert unzipped(code.content)["bot.py"] == b"# the same code"
        await boss.post(ADMIN + "leagues", {"name": "spring", "settings": {"rules": "opleague"}})
        await eventually(is_open)
        assert not any(dump(arena)[table] for table in ("matches", "events", "scheduled_tournaments"))
        for each in nodes:
            assert (await each.anyone.get(CUP.rstrip("/")))["rules"] == "opleague"


async def test_a_league_of_the_config_file_must_first_be_taken_out(arena):
    boss, request = await make_admin(arena), {"name": "rbc", "confirm": "rbc"}
    assert "[leagues.rbc]" in (await boss.post(DELETE, request, 409))["message"]
    arena.leagues = {"other": {}}
    await arena.restart()
    assert "not served" in (await (await arena.browser("boss")).visit("/admin")).text
    await boss.post(DELETE, request)
    assert len(dump(arena)["leagues"]) == 1


async def test_an_admin_cannot_delete_a_league_that_they_play_in(arena):
    boss = await make_admin(arena)
    await boss.post(ADMIN + "leagues", NEW)
    await boss.post(CUP + "submissions?filename=bot.py", b"# a bot", 201)
    assert "stake" in (await boss.post(DELETE, {"name": "spring", "confirm": "spring"}, 403))["message"]
