"""Chess, OpenSpiel's games and an organiser's own, over the play socket."""

import io
import json

import chess
import chess.pgn
import pytest

from tests.games.own_game import expose_example
from tests.server.harness import Arena


@pytest.fixture
async def serve(tmp_path, nursery):
    """Starts a server whose one league, `x`, has the given settings."""
    arena = Arena(tmp_path / "arena.sqlite3", nursery, {})

    async def start(**settings):
        arena.leagues["x"] = settings
        await arena.start()
        return arena

    yield start
    if arena.port:
        await arena.stop()


async def connect(arena):
    return [await arena.socket(name, "x", ranked=True) for name in ("ada", "bo")]


async def next_game(sockets, first_side):
    """The first side's socket, the second's, and the game's number."""
    starts = [await socket.join() for socket in sockets]
    return *(sockets if starts[0]["side"] == first_side else sockets[::-1]), starts[0]["game"]


async def come_back(arena, socket, game):
    return await arena.socket(socket.caller, "x", since=socket.welcome["since"], games=[game])


async def download(arena, game):
    response = await arena.anyone.raw("GET", f"/api/v1/leagues/x/games/{game}/file")
    assert response.status_code == 200
    return response.text


def latest(socket, kind):
    return [message for message in socket.seen if message["type"] == kind][-1]


async def test_each_opening_is_played_from_both_sides_and_comes_back_as_pgn(serve, tmp_path):
    book, endgame = tmp_path / "book.pgn", "7k/8/6K1/8/8/8/8/R7 w - - 0 1"
    book.write_text(f'1. f3 e5 *\n\n[FEN "{endgame}"]\n*')
    arena = await serve(game="chess", book=str(book), clock="60+1")
    sockets, played = await connect(arena), []
    for number in range(4):
        white, black, game = await next_game(sockets, "white")
        assert latest(white, "start")["settings"] == {}
        turn = await white.next("turn", game=game)
        if number == 3:
            book.unlink()
            del arena.leagues["x"]["book"]
            await arena.restart()
            white, black = [await come_back(arena, socket, game) for socket in (white, black)]
        start = turn["observation"]["start"]
        await white.send("act", game=game, number=0, action="a1a8" if start == endgame else "g2g4")
        if start != endgame:
            await black.act(game, "d8h4")
            assert latest(black, "turn")["observation"]["moves"] == ["f2f3", "e7e5", "g2g4"]
        assert (await black.next("end", game=game))["reason"] == "checkmate"
        pgn = chess.pgn.read_game(io.StringIO(await download(arena, game)))
        assert (pgn.board().fen(), pgn.headers["White"]) == (start, white.caller.name)
        assert 0 < pgn.end().clock() <= 61
        moves = " ".join(node.san() for node in pgn.mainline())
        played.append((moves, pgn.headers["Result"], white.caller.name))
    games = [("Ra8#", "1-0"), ("f3 e5 g4 Qh4#", "0-1")]
    assert sorted(played) == [(*game, name) for game in games for name in ("ada", "bo")]
    assert played[0][0] == played[1][0]


async def test_a_dealt_card_reaches_only_its_holder_even_across_a_restart(serve):
    pyspiel = pytest.importorskip("pyspiel")
    arena = await serve(game="openspiel:leduc_poker", clock="none")
    *before, game = await next_game(await connect(arena), "player0")
    await before[0].act(game, "Call")
    await before[1].act(game, "Raise")
    open_turn = await before[0].next("turn", game=game)

    await arena.restart()
    after = [await come_back(arena, socket, game) for socket in before]
    assert (await after[0].next("turn"))["observation"] == open_turn["observation"]
    assert (await arena.anyone.raw("GET", f"/api/v1/leagues/x/games/{game}/file")).status_code == 404
    await after[0].send("act", game=game, number=1, action="Chance outcome:0")
    assert (await after[0].next("error"))["code"] == "illegal_action"
    await after[0].send("act", game=game, number=1, action="Fold")
    assert [(await socket.next("end"))["score"] for socket in after] == [0, 1]

    log = json.loads(await download(arena, game))["actions"]
    cards = [int(entry["action"].rpartition(":")[2]) for entry in log if entry["side"] is None]
    assert len(cards) == 2
    for player in (0, 1):
        seen = before[player].seen + after[player].seen
        assert f"[Private: {cards[player]}]" in json.dumps(seen)
        assert f"[Private: {cards[1 - player]}]" not in json.dumps(seen)
        assert latest(after[player], "end")["actions"] == [
            ["player0", "Call"],
            ["player1", "Raise"],
            ["player0", "Fold"],
        ]
        # Every observation is just what it would be if the opponent held some other card.
        other_cards = [min(set(range(6)) - set(cards))] * 2
        other_cards[player] = cards[player]
        twin, expected, results = pyspiel.load_game("leduc_poker").new_initial_state(), [], []
        for number in [*other_cards, 1, 2, 0]:
            if twin.current_player() == player:
                expected.append(
                    {
                        "action_ids": twin.legal_actions(),
                        "text": twin.observation_string(player),
                        "information_state": twin.information_state_string(player),
                    }
                )
                results.append({"text": twin.child(number).observation_string(player)})
            twin.apply_action(number)
        steps = [step for message in seen for step in (message, *message.get("steps", ()))]
        assert all(step["observation"] == expected[step["number"]] for step in steps if "observation" in step)
        assert all(step["result"] == results[step["number"]] for step in steps if "result" in step)


async def test_an_organisers_game_is_found_by_its_entry_point_and_played(serve, tmp_path, monkeypatch):
    expose_example(tmp_path, monkeypatch)
    arena = await serve(game="pig", goal=2)
    *sockets, game = await next_game(await connect(arena), "first")
    assert latest(sockets[0], "start")["settings"] == {"goal": 2}
    # Any roll but a 1 wins.
    rolls = 0
    while not await sockets[0].unread("end"):
        await sockets[rolls % 2].act(game, "roll")
        await arena.wait(0)
        rolls += 1
    log = json.loads(await download(arena, game))
    assert (log["reason"], log["winner"]) == ("goal_reached", "first" if rolls % 2 else "second")
    faces = [entry["action"] for entry in log["actions"] if entry["side"] is None]
    assert [face == "1" for face in faces] == [True] * (rolls - 1) + [False]
