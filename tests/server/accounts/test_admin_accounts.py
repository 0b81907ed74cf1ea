"""Registration, password links and suspension."""

import re

import pytest
import trio
from sqlalchemy import text

from arena.store.database import locate
from arena.web.server import ROUTES
from tests.server.admin_kit import ADMIN, acts, make_admin
from tests.server.clients import Browser, Caller, socket_game, stock_game
from tests.server.harness import Arena, eventually
from tests.stored_accounts import stored_account


async def test_every_control_is_for_admins_only(arena):
    ada, browser = await arena.register("ada"), await arena.browser("ada")
    guarded = [route for route in ROUTES if re.search("/admin|/organise", route.path)]
    assert len(guarded) > 25
    for route in guarded:
        path = re.sub(r"{action:([\w-]+)[^}]*}", r"\1", re.sub(r"{(league|name)[^}]*}", "rbc", route.path))
        path = re.sub(r"{(number|id|username)}", "1", path)
        if "/api/" in path:
            assert (await arena.anyone.raw(route.method, path)).status_code == 401, path
            assert (await ada.raw(route.method, path)).status_code == 403, path
        else:
            assert (await browser.visit(path, route.method)).status_code == 403, path
    assert 'href="/admin"' not in (await browser.visit("/account")).text
    await make_admin(arena)
    assert 'href="/admin"' in (await (await arena.browser("boss")).visit("/account")).text


@pytest.mark.both_databases
async def test_registration_is_governed_on_all_three_ways_in(arena):
    boss = await make_admin(arena)

    async def statuses(prefix, **fields):
        form = {"password": "password", **fields}
        site = await Browser(arena).submit("/sign-up", {"username": prefix + "1", **form})
        answers = [site.status_code]
        for path in ("/api/v1/accounts", "/api/users/"):
            body = {"username": f"{prefix}{len(path)}", **form}
            answers.append((await Browser(arena).visit(path, "POST", json=body)).status_code)
        return answers

    code = (await boss.post(ADMIN + "registration", {"mode": "invite"}))["code"]
    assert 'name="invite"' in (await Browser(arena).visit("/sign-up")).text
    assert await statuses("a") == await statuses("a", invite="é") == [403] * 3
    assert await statuses("b", invite=f" {code.upper()}") == [200, 201, 200]
    assert await statuses("c", affiliation=f"Team C, {code}") == [200, 201, 200]
    with arena.engine.connect() as connection:
        assert set(connection.scalars(text("SELECT affiliation FROM accounts"))) == {"", "Team C"}
    newer = (await boss.post(ADMIN + "registration", {"mode": "invite", "new_code": True}))["code"]
    assert await statuses("d", invite=code) == [403] * 3
    await boss.post(ADMIN + "registration", {"mode": "closed"})
    assert await statuses("d", invite=newer) == [403] * 3
    link = await boss.post(ADMIN + "accounts", {"username": "late"}, 201)
    assert (await Browser(arena).submit(link["path"], {"password": "mine alone"})).url.endswith("/account")
    assert [subject for _, subject in await acts(boss)] == [
        *["invite, with a new code"] * 2,
        "closed",
        "late",
    ]


@pytest.mark.both_databases
async def test_a_reset_link_works_once_and_ends_all_that_went_before(arena):
    boss, ada, browser = await make_admin(arena), await arena.register("ada"), await arena.browser("ada")
    token = Caller(arena, (await ada.post("/api/v1/tokens", None, 201))["token"])
    sockets = [await arena.socket(caller) for caller in (ada, token)]
    replaced, path = [(await boss.post(ADMIN + "reset-password", {"username": "ADA"}))["path"] for _ in "12"]
    assert (await Browser(arena).visit(replaced)).status_code == 404
    assert (await Browser(arena).visit(path)).status_code == 200
    assert (await Browser(arena).submit(path, {"password": "€uro €uro"})).status_code == 400
    await ada.get("/api/v1/tokens")
    assert (await Browser(arena).submit(path, {"password": "brand new"})).url.endswith("/account")
    assert [await socket.close_code() for socket in sockets] == [4002, 4001]
    for old in (ada, token):
        await old.get("/api/v1/tokens", 401)
    assert "/sign-in" in (await browser.visit("/account")).url
    assert (await Browser(arena).submit(path, {"password": "once again"})).status_code == 404
    await Caller(arena, ("ada", "brand new")).get("/api/v1/tokens")


async def test_a_link_hands_over_an_imported_account_unless_it_has_expired(arena):
    boss = await make_admin(arena)
    stored_account(arena.engine, "Ада")
    stale = (await boss.post(ADMIN + "reset-password", {"username": "Ада"}))["path"]
    await arena.wait(48 * 3600 + 1)
    assert (await Browser(arena).submit(stale, {"password": "mine alone"})).status_code == 404
    path = (await boss.post(ADMIN + "reset-password", {"username": "Ада"}))["path"]
    assert "Make a token" in (await Browser(arena).visit(path)).text
    await Browser(arena).submit(path, {"password": "mine alone"})
    form = {"username": "Ада", "password": "mine alone"}
    assert "<h1>Ада</h1>" in (await Browser(arena).submit("/sign-in?next=/account", form)).text


async def test_house_bots_the_command_line_and_admins_are_out_of_an_admins_reach(arena):
    boss = await make_admin(arena)
    await make_admin(arena, "other")
    await arena.node.accounts.house_account("random")
    stored_account(arena.engine, "admin:command-line")
    for act in ("reset-password", "suspend"):
        for name in ("House-random", "admin:command-line", "other"):
            await boss.post(ADMIN + act, {"username": name}, 403)
        await boss.post(ADMIN + act, {"username": "no\0body"}, 404)
    assert await acts(boss) == []


async def test_changing_a_password_closes_only_the_sockets_that_used_it(arena):
    ada, browser = await arena.register("ada"), await arena.browser("ada")
    by_token = await arena.socket(Caller(arena, (await ada.post("/api/v1/tokens", None, 201))["token"]))
    by_password = await arena.socket(ada)
    await browser.submit("/account/password", {"current": "password", "new": "brand new"})
    assert await by_password.close_code() == 4002
    assert await by_token.unread("error") == []


async def test_a_suspension_shuts_every_way_in_and_loses_the_running_game(arena):
    boss = await make_admin(arena)
    white, black, game = await socket_game(arena)
    cheat = white.caller
    token = Caller(arena, (await cheat.post("/api/v1/tokens", None, 201))["token"])
    browser = await arena.browser(cheat.name)
    await boss.post(ADMIN + "suspend", {"username": cheat.name, "reason": "copied"})
    assert "suspended" in (await white.next("error"))["message"]
    assert await white.close_code() == 4003
    assert (await black.next("end", game=game))["winner"] == "black"
    for caller in (cheat, token):
        assert "suspended" in (await caller.get("/api/v1/tokens", 401))["message"]
    for path in ("/account", "/api/v1/tokens"):
        assert "is suspended" in (await browser.visit(path)).text
    assert "Wrong" in (await Caller(arena, (cheat.name, "guess")).get("/api/v1/tokens", 401))["message"]
    link = await boss.post(ADMIN + "reset-password", {"username": cheat.name})
    assert (await Browser(arena).submit(link["path"], {"password": "whatever"})).status_code == 401
    await arena.restart()
    await cheat.get("/api/v1/tokens", 401)
    assert (await arena.table())["games"] == 1
    await boss.post(ADMIN + "reinstate", {"username": cheat.name})
    await arena.socket(black.caller, ranked=True)
    await (await arena.socket(token, ranked=True)).next("offer")
    assert [act for act, _ in await acts(boss)] == ["suspended", "made a password link", "reinstated"]


async def test_a_suspended_client_that_polls_gets_no_more_games(arena):
    boss = await make_admin(arena)
    white, black = await stock_game(arena, ranked=True)
    await boss.post(ADMIN + "suspend", {"username": white.client.name})
    assert await black.outcome() == (False, "resignation")
    await black.finish()
    rival = await arena.socket("cy", ranked=True, max_games=4)
    await rival.send("challenge", opponent=white.client.name)
    await rival.next("error", code="challenge_refused")
    running = arena.node.owned["rbc"].games.running.values()
    assert {each.account.name for table in running for each in table.scheduled.entrants} == {
        "cy",
        black.client.name,
    }


async def test_another_node_acts_on_a_suspension_and_a_reset(postgres, nursery):
    location = locate(None, postgres.new_database())
    owner, standby = nodes = [Arena(location, nursery, {"rbc": {}}) for _ in range(2)]
    for node in nodes:
        await node.start()
    try:
        boss = await make_admin(standby)
        white, black, game = await socket_game(owner)
        assert "rbc" in owner.node.owned
        await boss.post(ADMIN + "suspend", {"username": white.caller.name})
        assert await white.close_code() == 4003
        assert (await black.next("end", game=game))["winner"] == "black"
        await white.caller.get("/api/v1/tokens", 401)
        link = await boss.post(ADMIN + "reset-password", {"username": black.caller.name})
        await Browser(standby).submit(link["path"], {"password": "brand new"})
        assert await black.close_code() == 4002
        await black.caller.get("/api/v1/tokens", 401)
        await boss.post(ADMIN + "reinstate", {"username": white.caller.name})

        async def is_back():
            return (await white.caller.raw("GET", "/api/v1/tokens")).ok

        await eventually(is_back)
    finally:
        with trio.CancelScope(shield=True):
            for node in reversed(nodes):
                await node.stop()
