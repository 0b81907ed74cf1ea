import asyncio
from contextlib import suppress
from ipaddress import ip_network
from unittest.mock import Mock

import aiohttp
import pytest
import trio
from aiohttp.test_utils import make_mocked_request

from arena.web.http.addresses import PROXIES, client_network
from arena.web.http.bridge import NODE, in_asyncio
from tests.server.clients import socket_game


async def test_nesting_is_limited_but_brackets_in_text_are_not(arena):
    deep = b'{"username": "a", "password": "b", "x": ' + b"[" * 32 + b"]" * 32 + b"}"
    assert "32 deep" in (await arena.anyone.post("/api/v1/accounts", deep, 400))["message"]
    await arena.register("ada", '\\"' + "[" * 200)


async def test_a_class_behind_one_address_registers_at_once_but_not_without_end(arena, monkeypatch):
    monkeypatch.setattr("arena.web.http.registration_limit.AN_HOUR", 20)
    # However long the queue is by the standard of signing in.
    monkeypatch.setattr("arena.web.http.throttle._PATIENCE_SECONDS", 0)
    async with trio.open_nursery() as nursery:
        for number in range(20):
            nursery.start_soon(arena.register, f"student{number}")
    await arena.anyone.post("/api/users/", {"username": "late", "password": "password"}, 429)


async def test_sockets_are_limited_by_account_and_by_address(arena, monkeypatch):
    monkeypatch.setattr("arena.web.api.play.MAX_SOCKETS_AN_ACCOUNT", 2)
    monkeypatch.setattr("arena.web.http.sockets.MAX_SOCKETS_AN_ADDRESS", 3)
    ada = await arena.register("ada")
    for caller in (ada, ada, "bo"):
        last = await arena.socket(caller)
    assert "2 sockets" in (await ada.get("/api/v1/leagues/rbc/play", 429))["message"]
    assert "3 sockets" in (await last.caller.get("/api/v1/leagues/rbc/play", 503))["message"]


async def test_a_flood_of_refused_messages_closes_the_socket(arena, monkeypatch):
    monkeypatch.setattr("arena.web.play.session.CHATTER_BURST", 5)
    socket = await arena.socket("ada")

    async def flood():
        for _ in range(500):
            await socket.ws.send_str("{")

    await in_asyncio(flood())
    assert await socket.next("error", code="too_many")


async def test_a_reader_that_stops_is_cut_off_and_delays_nobody(arena, monkeypatch):
    monkeypatch.setattr("arena.web.http.sockets.MAX_WAITING_MESSAGES", 50)
    white, black, game = await socket_game(arena)
    await white.act(game, "e7")
    await white.act(game, "e2e4")

    async def ask_for_a_result_again_and_again():
        for count in range(500_000):
            await white.ws.send_json({"type": "act", "game": game, "number": 0, "action": "e7"})
            if count % 20 == 0:
                await asyncio.sleep(0)

    with pytest.raises(ConnectionError):
        await in_asyncio(ask_for_a_result_again_and_again())
    assert (await black.act(game, "e2"))["number"] == 0


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        (b"GET / HTTP/1.1\r\nHo", b""),
        (b"POST /api/users/ HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{", b" 408 "),
    ],
)
async def test_a_slow_sender_is_dropped(arena, monkeypatch, sent, answer):
    monkeypatch.setattr("arena.web.server.IDLE_SECONDS", 1)
    monkeypatch.setattr("arena.web.http.requests._BODY_SECONDS", 0.1)
    await arena.restart()
    async with await trio.open_tcp_stream("127.0.0.1", arena.port) as stream:
        await stream.send_all(sent)
        with trio.fail_after(8), suppress(trio.BrokenResourceError):
            assert answer in await stream.receive_some()


@pytest.mark.parametrize(
    ("proxies", "forwarded", "counted"),
    [
        ([], "192.0.2.1", "127.0.0.1"),
        (["127.0.0.1"], "192.0.2.9, 192.0.2.1", "192.0.2.1"),
        (["127.0.0.0/8"], "192.0.2.1, 127.0.0.2", "192.0.2.1"),
        (["127.0.0.1"], "2001:db8::1", "2001:db8::/64"),
        (["127.0.0.1"], "nonsense", "127.0.0.1"),
    ],
)
def test_forwarded_addresses_count_only_from_a_configured_proxy(proxies, forwarded, counted):
    app = aiohttp.web.Application()
    app[NODE], app[PROXIES] = Mock(cluster=None), [ip_network(proxy) for proxy in proxies]
    request = make_mocked_request(
        "GET", "/", {"X-Forwarded-For": forwarded, "X-Arena-Relay": "x 192.0.2.7"}, app=app
    )
    assert client_network(request.clone(remote="127.0.0.1")) == counted


async def test_metrics_need_their_token_even_from_this_machine(arena, monkeypatch):
    white, _, game = await socket_game(arena)
    await white.act(game, "e7")
    browser = await arena.browser("cy")
    assert (await browser.visit("/metrics")).status_code == 403
    for token in ("", "for the scraper"):
        monkeypatch.setenv("ARENA_METRICS_TOKEN", token)
        assert (await arena.anyone.raw("GET", "/metrics")).status_code == 401
        for guess in ("Bearer", "Bearer for the", "Bearer é"):
            assert (await browser.visit("/metrics", headers={"Authorization": guess})).status_code == 401
    scraper = {"Authorization": "Bearer for the scraper"}
    assert (await browser.visit("/api/v1/tokens", headers=scraper)).status_code == 401
    text = (await browser.visit("/metrics", headers=scraper)).text
    assert 'arena_running_games{league="rbc"} 1.0' in text
    for name in ("wait", "action", "commit", "refit"):
        assert f'arena_{name}_seconds_count{{league="rbc"}} 0.0' not in text
        assert f'arena_{name}_seconds_count{{league="rbc"}}' in text
