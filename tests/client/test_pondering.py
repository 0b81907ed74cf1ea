"""Thinking on the opponent's time."""

import json
import shlex
import socket
import sys
import threading

import chess
import pytest
from reconchess.bots.random_bot import RandomBot

from arena_client import Bot, ChessBot, RbcBot
from arena_client.bots.loading import load_bot
from arena_client.driver import LoadedBot
from arena_client.processes import game_program
from arena_client.processes.link import Link
from arena_client.rbc.driver import RbcDriver
from arena_client.rbc.player_driver import PlayerDriver
from arena_client.typed.any_game import AnyGameDriver
from arena_client.typed.chess import ChessDriver
from tests import needs
from tests.client.running import PATIENCE, PUPPET, eventually

START = {
    "type": "start",
    "side": "white",
    "username": "ada",
    "opponent": {"name": "bo"},
    "settings": {},
    "clock": {"seconds": 300, "increment": 2},
    "steps": [],
}
# Passes Stockfish's lines on, and writes down what it is sent.
EAVESDROPPER = """
import subprocess, sys
engine = subprocess.Popen(sys.argv[2], stdin=subprocess.PIPE, text=True, bufsize=1)
for line in sys.stdin:
    with open(sys.argv[1], "a") as diary:
        diary.write(line)
    engine.stdin.write(line)
"""
# Is slow to stop, and then answers both times that it was told to.
ANSWERS_EVERY_STOP = """
import sys
stops = 0
for line in sys.stdin:
    words = line.split()
    stops += words == ["stop"]
    if words == ["uci"]:
        print("option name Ponder type check default false", "uciok", sep=chr(10), flush=True)
    elif words == ["isready"]:
        print("readyok", flush=True)
    elif words[0] == "position":
        file = "h" if "h7h6" in words else "abc"[len(words[3:]) // 2]
        best, stops = f"bestmove {file}2{file}3 ponder h7h6", 0
    elif words[0] == "go" and not {"ponder", "depth"} & set(words):
        print(best, flush=True)
    elif words == ["stop"] and stops == 2:
        print(best, best, sep=chr(10), flush=True)
"""


def test_a_bot_thinks_between_its_move_and_its_next_turn(connect, puppet, rival, name, tmp_path):
    bot = tmp_path / "thinker.py"
    bot.write_text(
        f"exec(open({str(PUPPET)!r}).read())\nPuppet.while_we_wait = lambda _: call('while_we_wait')"
    )
    connect(bot=bot)
    game = rival.challenge(name)
    puppet.wait_for("while_we_wait", 3)
    assert rival.play_out(game)["reason"] == "turn_limit"
    events = puppet.events_of(puppet.wait_for("end")["pid"])
    before = {events[at - 1] for at, event in enumerate(events) if event == "while_we_wait"}
    assert before == {"moved", "while_we_wait"}


@pytest.mark.parametrize(("base", "driver"), [(RbcBot, RbcDriver), (RandomBot, PlayerDriver)])
def test_no_thought_comes_between_sensing_and_moving(base, driver):
    bot = type("Thinker", (base,), {"move": None, "while_we_wait": lambda _: "thought"})()
    playing = driver(bot)
    playing.start(START)
    playing.observe({"phase": "sense", "moves": [], "captured": None})
    assert playing.while_we_wait is None
    playing.observe({"phase": "move"})
    assert playing.while_we_wait() == "thought"


@pytest.mark.parametrize(("base", "driver"), [(ChessBot, ChessDriver), (Bot, AnyGameDriver)])
def test_a_crash_while_waiting_is_the_bots(base, driver):
    def think(_, board=None):
        raise ValueError(f"after {board and board.peek()}")

    bot = type("Thinker", (base,), {"move": None, "act": None, "while_we_wait": think})
    ours, its = socket.socketpair()

    def play():
        with pytest.raises(ConnectionError):
            game_program.play(Link(its), lambda: LoadedBot(None, lambda: driver(bot())))

    player = threading.Thread(target=play)
    player.start()
    ours.settimeout(PATIENCE)
    with ours, ours.makefile("rw", 1) as lines:
        print(
            json.dumps(START),
            json.dumps({"type": "result", "action": "e2e4", "result": {}}),
            sep="\n",
            file=lines,
            flush=True,
        )
        replies = [json.loads(lines.readline()) for _ in range(2)]
    player.join()
    its.close()
    assert replies[1]["details"][-1] == f"ValueError: after {'e2e4' if base is ChessBot else None}"


@pytest.mark.parametrize("ponders", [True, False])
def test_stockfish_ponders_if_it_is_told_to(tmp_path, ponders):
    diary = tmp_path / "heard"
    command = shlex.join([sys.executable, "-S", "-c", EAVESDROPPER, str(diary), needs.program("stockfish")])
    bot = load_bot(f"uci:{command}", [f"ponder={ponders}", "go.depth=6", "Hash=1"])
    driver, board = bot.new_driver(), chess.Board()

    def heard(*commands):
        return [line for line in diary.read_text().splitlines() if line.startswith(commands)]

    def answer(*moves):
        for move in moves:
            board.push_uci(move)
        driver.observe({"moves": moves})
        move = driver.choose([move.uci() for move in board.legal_moves], 300, 300)
        board.push_uci(move)
        driver.learn(move, {})

    def expected_reply(count):
        eventually(lambda: len(heard("go ponder")) == count)
        return heard("position")[-1].split()[-1]

    driver.start(START)
    answer()
    if ponders:
        answer(expected_reply(1))
    driver.end({})
    # The next game finds no search running, and no best move unread.
    driver, board = bot.new_driver(), chess.Board()
    driver.start(START | {"clock": None, "side": "black"})
    answer("e2e4")
    driver.end({})
    expected = ["go wtime", "go depth"]
    if ponders:
        # A miss comes last. Whether Stockfish then names a reply depends on how far its stopped search got.
        driver, board = bot.new_driver(), chess.Board()
        driver.start(START)
        answer()
        reply = expected_reply(3)
        answer(next(move.uci() for move in board.legal_moves if move.uci() != reply))
        driver.end({})
        expected[1:1] = ["go ponder", "ponderhit", "go ponder", "stop"]
        expected += ["go wtime", "go ponder", "stop", "go wtime"]
    driver._engine.quit()
    commands = [" ".join(line.split()[:2]) for line in heard("go", "ponderhit", "stop")]
    without_repeats = [each for each, last in zip(commands, [None, *commands], strict=False) if each != last]
    assert without_repeats in (expected, [*expected, "go ponder", "stop"])
    assert len(heard("uci")) - len(heard("ucinewgame")) == 2  # To try it out, and for all the games.


@pytest.mark.parametrize("option", ["Ponder=true", "go.depth=1"])
def test_a_second_answer_to_stop_is_not_taken_for_the_next_move(tmp_path, option):
    (script := tmp_path / "engine.py").write_text(ANSWERS_EVERY_STOP)
    bot = load_bot(f"uci:{shlex.join([sys.executable, '-S', str(script)])}", [option])
    driver = bot.new_driver()
    driver.start(START | {"clock": {"seconds": 300, "increment": 0}})
    for reply, move in [([], "a2a3"), (["b7b6"], "b2b3"), (["c7c6"], "c2c3")]:
        driver.observe({"moves": reply})
        assert driver.choose(["a2a3", "b2b3", "c2c3"], 3, 3) == move
        driver.learn(move, {})
    driver.end({})
    driver._engine.quit()
