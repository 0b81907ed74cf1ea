"""Games that are programs, on a server."""

import sys
from pathlib import Path

import pytest

from arena.service.verification.games import check_games

SEALED_BIDS = Path(__file__).parents[3] / "examples" / "game_programs" / "sealed_bids.py"
BIDS = pytest.mark.league(game=f"exec:{sys.executable} {SEALED_BIDS}", players=3, settings={"lots": 2})


async def bid(sockets, game, *actions):
    for socket, action in zip(sockets, actions, strict=True):
        turn = await socket.next("turn", game=game)
        await socket.send("act", game=game, number=turn["number"], action=action)


@BIDS
async def test_a_program_plays_refuses_and_resumes(arena):
    sockets = [await arena.socket(name, ranked=True) for name in ("ada", "bo", "cy")]
    starts = [await socket.join() for socket in sockets]
    game = starts[0]["game"]
    assert SEALED_BIDS.name not in str([sockets[0].seen, await arena.anyone.get("/api/v1/leagues")])
    await bid(sockets, game, "1", "seven", "3")
    await sockets[1].next("error", message="Bid 0 to 20.")
    await bid(sockets[1:2], game, "7")
    await sockets[0].next("result")
    await arena.restart()
    sockets = [await arena.socket(each.caller, since=each.welcome["since"], games=[game]) for each in sockets]
    await bid(sockets, game, "0", "1", "0")
    end = await sockets[1].next("end")
    assert (end["reason"], end["score"], sorted(end["places"])) == ("sold_out", 1, [1, 2, 2])
    frames = (await arena.anyone.get(f"/leagues/rbc/games/{game}/frames"))["frames"]
    assert len(frames) == 3
    assert [checked.problem for checked in check_games(arena.engine, "rbc")] == [None]
