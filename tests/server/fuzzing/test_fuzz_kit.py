"""What the fuzz tests share. FUZZ_SCALE multiplies their length, and FUZZ_SEED varies them."""

import logging
import os
from contextlib import asynccontextmanager

import pytest
import structlog
import trio
from hypothesis import HealthCheck, Phase, given, seed, settings
from structlog.testing import capture_logs

from arena.model import Side
from tests.server.api.test_openapi_tour import serving
from tests.server.reporters import enrol

SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
SEED = int(os.environ.get("FUZZ_SEED", "0"))

ODD_NUMBERS = [0, -1, 1, 2, 10**9 - 1, 2**31 - 1, 2**31, 2**63, -(2**63) - 1, 10**400, 0.5, 1e308, -1e10]
ODD_TEXTS = [
    *("", " ", "\0", "a\0b", "\r\n", "%", "'\"<\\", "{0}", "ß", "İ", "٣", "²", "\u202e", "\uffff", "😀"),
    *(
        "x" * 41,
        "é" * 300,
        "x" * 5000,
        "9" * 5000,
        "nan",
        "inf",
        "1e999",
        "null",
        "../..",
        "//[",
        "idna",
        "hex",
    ),
    *("0001-01-01", "0001-01-01T00:00+23:00", "9999-12-31 23:59:59", "9999-12-31T23:59-23:00", "1969-01-01"),
]
ODD_BYTES = [b"\xff\xfe", b"\xed\xa0\x80", b"a\xc3", b"\0", b"[" * 5000, b'"\\ud800"', b"PK\x03\x04"]
ODD_JSON = [*ODD_NUMBERS, *ODD_TEXTS, "\ud800", None, True, [], {}, [[]], {"\0": "\0"}]


def examples(strategy, count):
    """Draw them before a server starts, or it would stall. It remembers, so a failure cannot be shrunk."""
    drawn = []

    @seed(SEED)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(example):
        drawn.append(example)

    collect()
    return drawn


def mutated(value, random):
    """With one part, at any depth, made odd, dropped or repeated."""
    if not (value and isinstance(value, dict | list)) or random.random() < 0.05:
        alike = (
            ODD_TEXTS if isinstance(value, str) else ODD_NUMBERS if type(value) in (int, float) else ODD_JSON
        )
        return random.choice(alike if random.random() < 0.8 else ODD_JSON)
    if isinstance(value, list) and random.random() < 0.15:
        return value * random.choice([2, 20])
    copy, key = value.copy(), random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if random.random() < 0.1:
        del copy[key]
    else:
        copy[key] = mutated(value[key], random)
    return copy


@asynccontextmanager
async def undisturbed(arena, caplog):
    """Fails if an error is logged meanwhile, or a running game's players hear anything. Yields its number."""
    sockets = [await arena.socket(each) for each in await enrol(arena, "bystander1", "bystander2")]
    await sockets[0].send("challenge", opponent="bystander2", side="white")
    number = (await sockets[1].join())["game"]
    await sockets[0].send("ready", game=number)
    await sockets[0].next("turn")

    async def heard():
        for socket in sockets:
            await socket.unread("turn")
        return [
            [each for each in socket.seen if each["type"] not in ("status", "notices", "error")]
            for socket in sockets
        ]

    async def answer_pings():
        while not done.is_set():
            with trio.move_on_after(2):
                await done.wait()
            await heard()

    before, done = await heard(), trio.Event()
    with capture_logs() as logs:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(answer_pings)
            yield number
            done.set()
        await arena.wait(0)
    errors = [each for each in logs if each["log_level"] in ("error", "critical")]
    errors += [each for each in caplog.records if each.levelno >= logging.ERROR]
    assert not errors, "An error was logged"
    assert await heard() == before, "The game was disturbed"
    await sockets[0].send("act", game=number, number=0, action="e7")
    assert (await sockets[0].next("result"))["result"]["seen"]["e8"] == "k"
    await sockets[0].act(number, "e2e4")
    await sockets[1].next("turn", number=0)


async def log_an_error(arena, number):
    structlog.get_logger().error("broken")


async def end_the_game(arena, number):
    arena.node.owned["rbc"].games.at_hand(number).resign(Side.FIRST, crashed=False)


@pytest.mark.parametrize(("harm", "complaint"), [(log_an_error, "logged"), (end_the_game, "disturbed")])
async def test_harm_is_noticed(database, nursery, caplog, harm, complaint):
    async with serving(database, nursery) as api:
        with pytest.raises(AssertionError, match=complaint):
            async with undisturbed(api.arena, caplog) as number:
                await harm(api.arena, number)
