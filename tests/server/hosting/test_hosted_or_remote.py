"""No remote program plays in a hosted league, or as a hosted version."""

import pytest

from tests.server.clients import StockClient
from tests.server.reporters import enrol
from tests.server.submission_kit import check, host, submit


async def refusal(arena, caller, **hello):
    socket = await arena.bare_socket(caller)
    await socket.send("hello", **hello)
    error = await socket.next("error")
    assert error["code"] == "hosted"
    return error["message"]


@pytest.mark.league(bots="hosted")
async def test_a_hosted_league_refuses_remote_bots_in_words_and_lets_people_play(arena):
    ada, bo = await enrol(arena, "ada", "bo")
    for hello in ({"ranked": True}, {"new_version": True}, {"max_games": 0}, {"since": 1.0}):
        assert "arena-bot submit" in await refusal(arena, ada, **hello)
    stock = StockClient(arena, ada.auth)
    await stock.get("/api/version")
    for path, body in (("version", None), ("ranked", {"ranked": False})):
        assert "arena-bot submit" in (await stock.post("/api/users/me/" + path, body, 401))["message"]
    await stock.get("/api/invitations/", 401)
    assert (await ada.status())["version"] == 0

    person = await arena.socket(bo, kind="human")
    game = await stock.invite("bo")
    await game.post("ready")
    assert (await person.join())["game"] == game.number


@pytest.mark.league(bots="both")
async def test_each_version_is_hosted_or_remote_and_never_both(arena):
    ada, bo = await enrol(arena, "ada", "bo")
    own, other = await arena.socket(ada, ranked=True), await arena.socket(bo, ranked=True)
    game = (await own.join())["game"]
    await other.join()
    await submit(ada, "# a bot")
    assert "has yet to be accepted" in await refusal(arena, ada, new_version=True)
    await check(arena, "ada")
    await own.next("replaced")
    for kind, fields in (("mode", {"ranked": True, "max_games": 1}), ("challenge", {"opponent": "bo"})):
        await own.send(kind, **fields)
        await own.next("error", code="hosted")
    assert "Version 2 of ada is hosted" in await refusal(arena, ada)

    # It may come back to finish the game of version 1, and gets no other.
    again = await arena.socket(ada, since=own.welcome["since"], games=[game], ranked=True, max_games=4)
    await again.send("resign", game=game)
    await again.next("end", game=game)
    await arena.wait(1)
    assert not await again.unread("offer")

    assert (await arena.socket(ada, new_version=True)).welcome["version"] == 3
    assert (await ada.get("/api/v1/leagues/rbc/submissions"))["playing"] is None
    await host(ada)
    stock = StockClient(arena, ada.auth)
    await stock.get("/api/invitations/", 401)
    assert (await stock.post("/api/users/me/version"))["version"] == 5
    await stock.connect(ranked=False, max_games=1)

    await host(ada)
    arena.leagues["rbc"]["bots"] = "remote"
    await arena.restart()
    assert (await arena.socket(ada)).welcome["version"] == 7
