"""The limit on password guesses, and who gets past a flood. Every client here has the same address."""

import asyncio
import re
from contextlib import asynccontextmanager

import argon2
import chess
import pytest
import trio
from reconchess import RemoteGame
from reconchess.scripts.rc_connect import RBCServer
from structlog.testing import capture_logs

from arena.store.database import locate
from arena.web.http.bridge import in_asyncio, in_trio
from arena.web.http.flood_log import FloodLog
from arena.web.http.passwords import PROOF_COOKIE
from arena.web.http.sockets import open_socket
from arena.web.http.throttle import FREE_FAILURES
from tests.server.admin_kit import ADMIN, make_admin
from tests.server.clients import Browser, Caller
from tests.server.harness import Arena, eventually
from tests.stored_accounts import stored_account

TOKENS = "/api/v1/tokens"
ADA = ("ada", "password")
SIGN_IN = {"username": "ada", "password": "password"}


@pytest.fixture(autouse=True)
def _endless_pause(monkeypatch):
    """Once the limit is reached, whoever has to queue is turned away."""
    monkeypatch.setattr("arena.web.http.throttle.PACE_SECONDS", 3600)
    monkeypatch.setattr("arena.web.http.throttle._PATIENCE_SECONDS", 0.05)


async def guess(arena, count=FREE_FAILURES + 1, name="ada", path=TOKENS):
    for number in range(count):
        await Caller(arena, (name, f"guess {number}")).get(path, 401)


async def hang_up(arena, auth):
    header = Caller(arena, auth).headers["Authorization"]
    async with await trio.open_tcp_stream("127.0.0.1", arena.port) as stream:
        await stream.send_all(f"GET {TOKENS} HTTP/1.1\r\nHost: x\r\nAuthorization: {header}\r\n\r\n".encode())
        await trio.sleep(0.02)


async def stock(call, *arguments):
    """The stock client retries a 503 for ever."""
    with trio.fail_after(20):
        return await trio.to_thread.run_sync(call, *arguments, abandon_on_cancel=True)


async def stock_lobby(arena, auth):
    lobby = RBCServer(arena.url, auth)
    await stock(lobby.get_invitations)
    return lobby


async def stock_pair(arena):
    """Ada's and Bo's sides of a game that the stock client has started."""
    ada, bo = [await stock_lobby(arena, (await arena.register(name)).auth) for name in ("ada", "bo")]
    number = await stock(bo.accept_invitation, await stock(ada.send_invitation, "bo", chess.WHITE))
    games = [RemoteGame(arena.url, number, lobby.session.auth) for lobby in (ada, bo)]
    for game in games[::-1]:  # A person who is ready first would have to poll.
        await stock(game.start)
    return games


async def test_past_the_limit_the_right_password_is_treated_like_a_wrong_one(arena):
    boss, ada = await make_admin(arena), await arena.register("ada")
    await ada.get(TOKENS)
    await guess(arena)

    async def answers(password):
        caller, form = Caller(arena, ("ADA", password)), {"username": " Ada", "password": password}
        replies = [
            await caller.raw("GET", path) for path in (TOKENS, "/api/version", "/api/v1/leagues/rbc/play")
        ]
        replies.append(await Browser(arena).submit("/sign-in", form))
        random_key = re.compile(r'name="form-key" value="[^"]*"')
        return [(each.status_code, random_key.sub("", each.text), each.cookies.keys()) for each in replies]

    wrong = await answers("wrong")
    assert {status for status, _, _ in wrong} == {503}
    assert await answers("password") == wrong
    await boss.post(ADMIN + "suspend", {"username": "ada"})
    await ada.get(TOKENS, 503)


async def test_the_queue_moves_on_after_each_pause(arena, monkeypatch):
    monkeypatch.setattr("arena.web.http.throttle.PACE_SECONDS", 0.05)
    monkeypatch.setattr("arena.web.http.throttle._PATIENCE_SECONDS", 20)
    ada = await arena.register("ada")
    await guess(arena, FREE_FAILURES + 3)
    await ada.get(TOKENS)


async def test_the_owner_signing_in_neither_uses_up_nor_renews_the_guesses(arena):
    ada = await arena.register("ada")
    await arena.restart()
    for _ in range(FREE_FAILURES + 1):
        await ada.get(TOKENS)
        await guess(arena, 1)
    await ada.get(TOKENS, 503)


async def test_hanging_up_escapes_neither_the_limit_nor_the_turn_to_hash(arena, monkeypatch):
    ada, hashed, released = await arena.register("ada"), [], trio.Event()
    verify = arena.node.accounts.verify

    async def slowly(name, password):
        hashed.append(password)
        await released.wait()
        return await verify(name, password)

    monkeypatch.setattr(arena.node.accounts, "verify", slowly)

    async def is_limited():
        await hang_up(arena, ("ada", "guess"))
        return (await ada.raw("GET", TOKENS)).status_code == 503

    await eventually(is_limited)
    assert hashed == ["guess"]
    released.set()


async def test_part_of_a_password_cannot_pose_as_the_name(arena):
    await arena.register("ada", "first:second")
    response = await Browser(arena).submit("/sign-in", {"username": "ada:first", "password": "second"})
    assert response.status_code == 401


async def test_a_known_browser_signs_in_and_changes_its_password_in_a_flood(arena):
    browser, older = await arena.browser("ada"), await arena.browser("ada")
    del older.session.cookies[PROOF_COOKIE]
    await browser.submit("/sign-out")
    await arena.restart()
    await guess(arena)
    assert (await browser.submit("/sign-in", SIGN_IN)).ok
    assert (await older.submit("/account/password", {"current": "password", "new": "brand new"})).ok
    await older.submit("/sign-out")
    assert (await older.submit("/sign-in", {**SIGN_IN, "password": "brand new"})).ok
    assert (await browser.submit("/sign-in", {**SIGN_IN, "password": "brand new"})).status_code == 503


async def test_a_cookie_gives_a_limit_of_its_own_and_nothing_more(arena):
    left_behind, owner, bo = [await arena.browser(name) for name in ("ada", "ada", "bo")]
    change = {"current": "wrong", "new": "brand new"}
    for _ in range(FREE_FAILURES + 1):
        assert (await left_behind.submit("/account/password", change)).status_code == 401
    assert (await left_behind.submit("/sign-in", SIGN_IN)).status_code == 503
    await guess(arena)
    assert (await owner.submit("/sign-in", SIGN_IN)).ok
    assert (await bo.submit("/sign-in", SIGN_IN)).status_code == 503
    proof = owner.session.cookies[PROOF_COOKIE]
    assert (await Browser(arena).visit(TOKENS, cookies={PROOF_COOKIE: proof})).status_code == 401
    for forged in ("0" + proof, proof[:-1], "\xe9"):
        assert (
            await Browser(arena).visit(TOKENS, auth=ADA, cookies={PROOF_COOKIE: forged})
        ).status_code == 503


async def test_a_token_serves_as_a_password_until_it_is_revoked(arena):
    boss, ada = await make_admin(arena), await arena.register("ada")
    first, second = [await ada.post(TOKENS, None, 201) for _ in range(2)]
    bot, other = (Caller(arena, ("Ada", each["token"])) for each in (first, second))
    await Caller(arena, ("boss", first["token"])).get(TOKENS, 401)
    socket = await arena.socket(other)
    await bot.call("DELETE", f"{TOKENS}/{second['id']}")
    assert await socket.close_code() == 4001
    await other.get(TOKENS, 401)
    await guess(arena, FREE_FAILURES)
    await stock_lobby(arena, bot.auth)
    await boss.post(ADMIN + "suspend", {"username": "ada"})
    assert "suspended" in (await bot.get(TOKENS, 401))["message"]


async def test_a_stock_game_rides_out_a_flood_and_a_restart(arena):
    ada, bo = await stock_pair(arena)
    for game, uci in [(ada, "e2e4"), (bo, "e7e5")]:
        await guess(arena, name=game.session.auth[0])
        await stock(game.sense, None)
        assert (await stock(game.move, chess.Move.from_uci(uci)))[1].uci() == uci
        await stock(game.end_turn)
        await arena.restart()
    await guess(arena)
    assert await stock(ada.is_my_turn)


async def test_a_flood_cannot_make_a_stock_bot_miss_its_next_game(arena):
    ada, bo = [await stock_lobby(arena, (await arena.register(name)).auth) for name in ("ada", "bo")]
    await stock(ada.set_max_games, 2)
    earlier = await stock(bo.send_invitation, "ada", chess.WHITE)
    assert await stock(ada.get_invitations) == [earlier]
    await guess(arena)
    number = await stock(bo.send_invitation, "ada", chess.WHITE)
    unchanged, invitation = await stock(ada.get_invitations)
    assert unchanged == earlier
    # As in rc-connect, each of these steps has a new session, and so no cookie.
    game_id = await stock(RBCServer(arena.url, ADA).accept_invitation, invitation)
    assert await stock(RemoteGame(arena.url, game_id, ADA).get_player_color) == chess.BLACK
    await Caller(arena, ("ada", "wrong")).get(f"/api/games/{game_id}/color", 401)
    for guessed in (number, f"{number}-{'0' * 32}"):
        await Caller(arena, ADA).get(f"/api/games/{guessed}/color", 503)


async def test_a_first_flood_just_after_an_accept_aborts_the_game_and_costs_no_loss(arena):
    ada = await arena.stock("ada", ranked=True, max_games=1)
    session = await stock_lobby(arena, ada.auth)
    bo = await arena.socket("bo", ranked=True)
    game = await stock(session.accept_invitation, *await stock(session.get_invitations))
    await bo.join()
    await guess(arena)
    end = await bo.next("end", game=game)
    assert (end["reason"], end["score"]) == ("aborted", None)


async def test_a_socket_that_has_had_its_turn_does_not_queue_again(arena, monkeypatch):
    ada = await arena.register("ada")

    @asynccontextmanager
    async def open_in_a_flood(request):
        await in_trio(arena.node.timekeeper.nursery, guess, arena)
        async with open_socket(request) as socket:
            yield socket

    monkeypatch.setattr("arena.web.api.play.open_socket", open_in_a_flood)
    await arena.socket(ada)


async def test_the_limit_and_the_cookie_hold_through_a_relay_and_a_takeover(postgres, nursery):
    location = locate(None, postgres.new_database())
    owner, standby = nodes = [Arena(location, nursery, {"rbc": {}}) for _ in range(2)]
    for node in nodes:
        await node.start()
    try:
        ada, _ = await stock_pair(standby)
        assert "rbc" in owner.node.owned
        await guess(standby, path="/api/version")
        for node in nodes:
            await Caller(node, ADA).get("/api/version", 503)
        assert await stock(ada.is_my_turn)
        await guess(standby)
        await nodes.pop(0).stop()
        assert await stock(ada.is_my_turn)
        await Caller(standby, ADA).get("/api/version", 503)
    finally:
        with trio.CancelScope(shield=True):
            for node in reversed(nodes):
                await node.stop()


async def test_a_flood_is_logged_but_a_few_mistakes_are_not(arena):
    await arena.register("ada")
    with capture_logs() as logs:
        await guess(arena, 1, "typed in the wrong field")
        await guess(arena, FREE_FAILURES - 1)
        assert not logs
        await guess(arena, 2)
        for _ in range(5):
            await hang_up(arena, ("ada", "guess"))
    [line] = logs
    assert (line["event"], line["addresses"]) == ("password flood", {"127.0.0.1": FREE_FAILURES + 1})
    assert "wrong field" not in str(line)


async def test_a_floods_totals_are_logged_at_the_end_of_each_period(monkeypatch):
    monkeypatch.setattr("arena.web.http.flood_log.PERIOD_SECONDS", 0)
    flood_log = FloodLog(tolerated=10)
    with capture_logs() as logs:
        for attempts in (5000, 3, 20):
            for _ in range(attempts):
                flood_log.note_failure("192.0.2.1", "ada")
            await in_asyncio(asyncio.sleep(0.01))
    assert [line["accounts"] for line in logs] == [{"ada": count} for count in (11, 5000, 11, 20)]


async def test_a_short_password_keeps_working_but_cannot_be_set(arena):
    stored_account(arena.engine, "ada", password_hash=argon2.PasswordHasher().hash("short"))
    await Caller(arena, ("ada", "short")).get("/api/version")
    browser, boss = Browser(arena), await make_admin(arena)
    assert (await browser.submit("/sign-in", {"username": "ada", "password": "short"})).ok
    link = await boss.post(ADMIN + "reset-password", {"username": "ada"})
    form = {"username": "bo", "password": "1234567", "current": "short", "new": "1234567"}
    replies = [await browser.submit(path, form) for path in ("/sign-up", "/account/password", link["path"])]
    replies += [await browser.submit(path, json=form) for path in ("/api/v1/accounts", "/api/users/")]
    assert {(each.status_code, "8 to 256" in each.text) for each in replies} == {(400, True)}
