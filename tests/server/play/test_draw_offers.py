"""Two people agree to a draw, and nobody gains anything else by offering one."""

import chess
import pytest
import trio

from arena.referee import Event, Verb
from arena.service.play.clock_saver import ClockSaver
from arena.service.verification.games import _replay, check_games
from arena.store.leagues import read_game

pytestmark = pytest.mark.league(game="chess", clock="600")
# Pawn moves only, so that no position is repeated.
MOVES = [
    f"{file}{ranks[0]}{file}{ranks[1]}"
    for pair in ("23 76", "34 65")
    for file in chess.FILE_NAMES
    for ranks in pair.split()
]


class TwoPlayers:
    def __init__(self, arena, sockets, game):
        self.arena, self.sockets, self.game, self.plies = arena, sockets, game, 0

    async def play(self, plies):
        for _ in range(plies):
            await self.sockets[self.plies % 2].act(self.game, MOVES[self.plies])
            self.plies += 1

    async def say(self, side, verb):
        """Returns the refusal, if there is one."""
        socket = self.sockets[side]
        await socket.send("draw", game=self.game, verb=verb)
        await socket.unread("error")
        await self.arena.wait(0)
        return (await socket.next("error"))["message"] if await socket.unread("error") else None

    async def offer_seen_by(self, side):
        return (await self.sockets[side].unread("draw"))[-1]["offered_by"]

    async def come_back(self, side):
        self.sockets[side] = await self.arena.socket(self.sockets[side].caller, kind="human")
        await self.sockets[side].next("start")


async def sit_down(arena, *, ranked=False, second="human"):
    sockets = [
        await arena.socket(name, kind=kind, ranked=ranked)
        for name, kind in [("ada", "human"), ("bo", second)]
    ]
    if ranked:
        await sockets[0].take_up()
    else:
        await sockets[0].send("challenge", opponent="bo", side="white")
        await sockets[0].send("ready", game=(await sockets[0].next("start"))["game"])
    start = await sockets[1].join()
    return TwoPlayers(arena, sockets if start["side"] == "black" else sockets[::-1], start["game"])


@pytest.mark.both_databases
async def test_an_offer_outlasts_a_crash_gains_no_time_and_is_replayed_and_verified(arena, monkeypatch):
    monkeypatch.setattr(ClockSaver, "_save", lambda *_: None)
    players = await sit_down(arena)
    await players.play(2)
    await arena.wait(100)
    assert [await players.say(0, "offer") for _ in range(2)] == [None, None]
    await arena.restart()
    for side in (0, 1):
        await players.come_back(side)
    assert (await players.sockets[0].next("turn"))["seconds_left"] <= 500
    assert await players.offer_seen_by(1) == "white"
    assert await players.say(0, "accept") == "No draw is on offer to you."
    assert [await players.say(1, "accept") for _ in range(2)] == [None, None]
    end = await players.sockets[0].next("end")
    assert (end["score"], end["reason"], len(end["actions"])) == (0.5, "agreement", 2)

    await arena.restart()
    closing = (await arena.anyone.get("/leagues/rbc/games/1/frames"))["closing"]
    assert closing["caption"] == "White offers a draw. The game is drawn by agreement."
    assert 480 < closing["clocks"][0] <= 500
    assert '[Result "1/2-1/2"]' in (await arena.anyone.raw("GET", "/api/v1/leagues/rbc/games/1/file")).text
    assert await trio.to_thread.run_sync(lambda: list(check_games(arena.engine, "rbc"))) == [(1, None)]
    stored = await trio.to_thread.run_sync(read_game, arena.engine, "rbc", 1)
    assert [event.verb for event in stored.events[-3:]] == [Verb.ACT, Verb.OFFER_DRAW, Verb.ACCEPT_DRAW]
    stored.events[-1] = Event(Verb.ACCEPT_DRAW, stored.events[-2].side)
    assert "out of turn" in _replay(stored)
    del stored.events[-1]
    assert "does not lead to" in _replay(stored)


async def test_an_offer_lapses_with_the_opponents_move_and_cannot_be_repeated_at_once(arena):
    players = await sit_down(arena)
    await players.play(2)
    await players.say(0, "offer")
    await players.play(1)
    assert await players.offer_seen_by(1) == "white"
    await players.play(1)
    assert await players.offer_seen_by(0) is None
    assert await players.say(1, "accept") == "No draw is on offer to you."
    assert await players.say(0, "offer") == "You can offer a draw after 9 more moves."
    await players.say(1, "offer")
    assert [await players.say(0, "decline") for _ in range(2)] == [None, None]
    assert (await players.sockets[1].unread("draw"))[-1]["declined_by"] == "white"
    assert await players.say(1, "offer") == "You can offer a draw after 10 more moves."


async def test_a_ranked_game_must_be_played_first_and_offers_that_cross_agree(arena):
    players = await sit_down(arena, ranked=True)
    await players.play(18)
    assert await players.say(0, "offer") == "You can offer a draw after 1 more move."
    await players.sockets[0].send("withdraw", game=players.game)
    await players.play(1)
    assert [await players.say(side, "offer") for side in (0, 1)] == [None, None]
    assert (await players.sockets[0].next("end"))["reason"] == "agreement"


@pytest.mark.league(game="chess", clock="none", stall_seconds=100)
async def test_an_offer_neither_renews_the_time_for_a_move_nor_saves_a_fallen_flag(arena):
    players = await sit_down(arena)
    await players.play(2)
    await arena.wait(60)
    await players.say(1, "offer")
    await arena.wait(41)
    await players.say(0, "accept")
    assert (await players.sockets[0].next("end"))["reason"] == "time"


async def test_a_bot_neither_hears_nor_makes_an_offer(arena):
    players = await sit_down(arena, second="bot")
    await players.play(2)
    assert {await players.say(side, "offer") for side in (0, 1)} == {"Bots do not take draw offers."}
    assert await players.sockets[1].unread("draw") == []


@pytest.mark.league(game="rbc")
async def test_a_game_that_does_not_declare_offers_has_none(arena):
    players = await sit_down(arena)
    assert await players.say(0, "offer") == "This game has no draw offers."
    assert await players.sockets[0].unread("draw") == []


async def test_the_waiting_side_is_told_when_the_clock_stands_and_when_it_runs_again(arena):
    players = await sit_down(arena)
    await players.play(1)
    await arena.restart()
    await players.come_back(0)
    await players.sockets[0].next("pause")
    await arena.wait(40)
    await players.come_back(1)
    assert (await players.sockets[0].next("clocks"))["opponent_seconds_left"] > 580
    arena.node.owned["rbc"].stall()
    for socket in players.sockets:
        await socket.next("pause")
        await socket.next("clocks")
    await arena.wait(600)
    assert (await players.sockets[0].next("end"))["opponent_seconds_left"] == 0
    closing = (await arena.anyone.get("/leagues/rbc/games/1/frames"))["closing"]
    assert (closing["caption"], closing["clocks"][1]) == ("Black runs out of time. White wins.", 0)
