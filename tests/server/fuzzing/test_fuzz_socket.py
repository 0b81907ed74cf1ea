"""Any sequence of messages on the play socket, from a game's players or a stranger."""

import json
from functools import cache
from random import Random

import msgspec
import pytest
from hypothesis import strategies
from hypothesis_jsonschema import from_schema

from arena.web.http.bridge import in_asyncio
from arena.web.play.messages import FROM_CLIENT
from tests.server.api.test_openapi_tour import serving
from tests.server.fuzzing.test_fuzz_kit import ODD_BYTES, SCALE, SEED, examples, mutated, undisturbed
from tests.server.reporters import enrol

ERROR_CODES = {
    *("malformed", "unknown_game", "not_taken", "out_of_turn"),
    *("wrong_number", "illegal_action", "challenge_refused"),
}


@cache
def drawn_messages():
    return examples(from_schema(msgspec.json.schema(FROM_CLIENT.type)) | strategies.binary(), 30 * SCALE)


def hello(random, games):
    return {
        "type": "hello",
        "kind": random.choice(["bot", "bot", "human"]),
        "ranked": random.random() < 0.5,
        "max_games": random.choice([0, 1, 4]),
        "new_version": random.random() < 0.2,
        "since": random.choice([None, 0.0, 1e308]),
        "games": games,
    }


def plausible(socket, random, games, names):
    """Mostly an answer to something that the server said, so that games get going."""
    asked = [each for each in socket.seen if each["type"] in ("offer", "start", "turn")]
    if asked and random.random() < 0.7:
        last = asked[-1]
        if last["type"] == "turn":
            action = random.choice(last["actions"])
            return {"type": "act", "game": last["game"], "number": last["number"], "action": action}
        return {"type": "take" if last["type"] == "offer" else "ready", "game": last["game"]}
    game = random.choice(games)
    return random.choice(
        [
            {"type": "take", "game": game},
            {"type": "ready", "game": game},
            {"type": "act", "game": game, "number": random.randrange(3), "action": "pass"},
            {"type": "resign", "game": game, "crashed": random.random() < 0.5},
            {"type": "mode", "ranked": random.random() < 0.5, "max_games": random.randrange(3)},
            {"type": "challenge", "opponent": random.choice(names), "side": "white", "kind": None},
            hello(random, games),
        ]
    )


async def say(socket, message):
    """And read all that the server has to say to it."""
    data = message if isinstance(message, bytes) else json.dumps(message).encode()
    await in_asyncio(socket.ws.send_bytes(data))
    await socket.send("take", game=10**9 - 2)
    await socket.next("error", game=10**9 - 2)


async def connect(arena, caller, league, random, games):
    socket = await arena.bare_socket(caller, league)
    try:
        await say(
            socket, mutated(hello(random, games), random) if random.random() < 0.3 else hello(random, games)
        )
    except ConnectionError:
        # Unless the server had hung up before the next message went out.
        assert socket.ws.close_code in (None, 1006, 1008)
        await socket.close()
        return await connect(arena, caller, league, random, games)
    return socket


async def begin_game(white, black):
    await white.send("challenge", opponent=black.caller.name, side="white")
    await white.send("ready", game=(await black.join())["game"])
    await white.next("turn")


@pytest.mark.both_databases
async def test_no_messages_break_the_server_or_another_game(database, nursery, caplog):
    nonsense = [*drawn_messages(), *ODD_BYTES]
    random, by_league = Random(SEED), {"rbc": [], "chess": []}
    async with serving(database, nursery) as api, undisturbed(api.arena, caplog) as other_game:
        arena = api.arena
        for bout, league in enumerate([*by_league] * SCALE):
            heard, names = by_league[league], [f"{role}{bout}" for role in ("white", "black", "stranger")]
            callers = await enrol(arena, *names)
            sockets = [await arena.socket(caller, league, max_games=4) for caller in callers]
            await begin_game(*sockets[:2])
            for _ in range(100):
                who = random.randrange(len(sockets))
                socket, dice = sockets[who], random.random()
                games = [other_game, *[each["game"] for each in sockets[0].seen if "ranked" in each][-2:]]
                if dice < 0.03:
                    sockets[who] = await connect(arena, callers[who], league, random, games)
                    heard += socket.seen
                    await socket.close()
                elif dice < 0.15:
                    await say(socket, random.choice(nonsense))
                else:
                    message = plausible(socket, random, games, names)
                    await say(socket, mutated(message, random) if dice < 0.35 else message)
            for socket in sockets:
                await say(socket, {"type": "resign", "game": other_game})
                heard += socket.seen
                await socket.close()
    assert {each["type"] for each in by_league["rbc"] if each.get("game") == other_game} == {"error"}
    heard = by_league["rbc"] + by_league["chess"]
    assert {each["code"] for each in heard if each["type"] == "error"} <= ERROR_CODES
    assert "server_error" not in {each["reason"] for each in heard if each["type"] == "end"}
