"""An exception in a listener ends no game. One in the game's own code does."""

import pytest
from structlog.testing import capture_logs

from arena.games.chess.state import ChessState
from arena.referee import messages
from tests.server.clients import socket_game


@pytest.fixture(autouse=True)
def _no_tracebacks():
    """Rendering them with their locals takes longer than all the rest."""
    with capture_logs():
        yield


def fail(*_):
    raise ZeroDivisionError


async def test_a_game_is_played_out_and_rated_whatever_listens_to_it(arena):
    white, black, game = await socket_game(arena)
    service = arena.node.owned["rbc"]
    table = service.games.running[game]
    table.watchers.insert(0, fail)
    service.publisher.spectators.add(fail)
    service.statuses.listeners[fail] = next(iter(service.players))
    with arena.disk_stalled():
        await white.send("act", game=game, number=0, action="pass")
        await white.unread("result")
        table.when_stored(fail)
    await white.next("result", number=0)
    await white.send("resign", game=game)
    assert (await black.next("end"))["score"] == 1
    assert await black.next("status", games=1)


async def test_a_player_who_could_not_be_told_of_its_turn_is_made_to_reconnect(arena, monkeypatch):
    white, _, game = await socket_game(arena)
    await white.next("turn")
    with monkeypatch.context() as patch:
        patch.setattr(messages, "turn_message", fail)
        await white.send("act", game=game, number=0, action="pass")
        assert await white.close_code() == 1011
    white = await arena.socket(white.caller, games=[game])
    assert (await white.act(game, "e2e4"))["number"] == 1


@pytest.mark.league(game="chess")
@pytest.mark.parametrize("render", [fail, lambda _: object()])
async def test_a_game_that_cannot_say_where_it_stands_is_nobodys_loss(arena, monkeypatch, render):
    monkeypatch.setattr(ChessState, "render", render)
    human, bot = await arena.socket("ada", kind="human", ranked=True), await arena.socket("bo", ranked=True)
    await human.take_up()
    await bot.join()
    end = await bot.next("end")
    assert (end["reason"], end["score"]) == ("server_error", None)
