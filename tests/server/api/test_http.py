import pytest
import trio

from tests.server.clients import lose

HANDSHAKE = b"GET /leagues/rbc/live HTTP/1.1\r\nHost: x\r\nConnection: upgrade\r\n"
ODD_REQUESTS = [
    b"GET /static/" + b"a" * 300 + b" HTTP/1.1\r\nHost: x\r\n",
    b"GET /static/..%2Fpages.py HTTP/1.1\r\nHost: x\r\n",
    b"GET /leagues/\xff%ff HTTP/1.1\r\nHost: x\r\n",
    b"GET /api/v1/leagues/rbc/games?limit=%ff&player=%00 HTTP/1.1\r\nHost: x\r\n",
    b"POST /api/users/ HTTP/1.1\r\nHost: x\r\nExpect: \xff\r\n",
    HANDSHAKE + b"Upgrade: \xff\r\n",
    HANDSHAKE + b"Upgrade: websocket\r\nSec-WebSocket-Version: \xff\r\n",
    HANDSHAKE + b"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: \xff\r\n",
]


@pytest.mark.both_databases
async def test_odd_requests_are_the_clients_fault(arena):
    for request in ODD_REQUESTS:
        async with await trio.open_tcp_stream("127.0.0.1", arena.port) as stream:
            await stream.send_all(request + b"\r\n")
            assert (await stream.receive_some()).split()[1].startswith(b"4"), request


@pytest.mark.league(rush_games=3)
@pytest.mark.both_databases
async def test_finished_games_are_listed_and_downloaded_and_no_others(arena):
    ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    await lose(ada, bo)
    await ada.send("resign", game=(await ada.next("offer"))["game"])
    await bo.next("offer")
    await lose(bo, ada)
    await ada.join()
    listed = (await arena.anyone.get("/api/v1/leagues/rbc/games?player=ADA"))["games"]
    assert [(game["number"], game["reason"]) for game in listed] == [(3, "resignation"), (1, "resignation")]
    assert {seat["name"]: seat["score"] for seat in listed[0]["seats"]} == {"ada": 1, "bo": 0}
    assert (await arena.anyone.get("/api/v1/leagues/rbc/games?before=3"))["games"] == listed[1:]
    assert (await arena.anyone.get("/api/v1/leagues/rbc/games/1/file")).get_win_reason().name == "RESIGN"
    for aborted_or_running in (2, 4, 5):
        await arena.anyone.get(f"/api/v1/leagues/rbc/games/{aborted_or_running}/file", 404)
