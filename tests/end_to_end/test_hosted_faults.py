"""A hosted bot pays neither for a failed runner or server, nor for a busy machine."""

import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from arena_client.sandbox.host import usable_cores
from tests import needs
from tests.hosted import NO_RUNNER, ArenaRunner, busy, runner_token, submit
from tests.processes import ArenaServer, command, wait_until

CONFIG = '[leagues.rbc]\ngame = "chess"\nbots = "hosted"\nrush_games = 1\nclock = "2+0"'
# It cannot take up a game in the middle, and it needs 1 s of its 2.
PLANNER = """
import time
import chess
from arena_client import ChessBot

class Planner(ChessBot):
    def start(self):
        self.plan = ["f2f3", "g2g4"] if self.color else ["e7e5", "d8h4"]

    def move(self, board):
        if self.plan:
            until = time.thread_time() + 0.5
            while time.thread_time() < until:
                pass
            if (move := chess.Move.from_uci(self.plan.pop(0))) in board.legal_moves:
                return move
        return next(iter(board.legal_moves))
"""


@pytest.fixture
def server(tmp_path):
    needs.program("bwrap")
    with ArenaServer(tmp_path / "data", CONFIG, options=NO_RUNNER) as server:
        yield server


@pytest.fixture
def runner(server, tmp_path):
    """Its first game is about to begin."""
    with ArenaRunner(tmp_path / "runner", server.url, runner_token(server), slots=2) as runner:
        for name in ("ada", "bo"):
            server.register(name, "password")
            submit(server, (name, "password"), f"{PLANNER}# {name}")
        wait_until(lambda: server.log.read_text().count("submission checked") == 2)
        yield runner


def endings(server):
    return [
        re.search(r"reason\W+(\w+)", line)[1]
        for line in server.log.read_text().splitlines()
        if "game over" in line
    ]


def wait_for_a_move(server, number):
    def has_moved():
        with closing(sqlite3.connect(server.data_dir / "arena.sqlite3")) as database:
            query = "SELECT 1 FROM events WHERE match_number = ? AND action IS NOT NULL"
            return database.execute(query, [number]).fetchone()

    wait_until(has_moved)


def assert_verified(server):
    verify = [command("arena"), "verify", "--data", server.data_dir]
    assert "No differences." in subprocess.check_output(verify, text=True)


def test_a_game_is_played_again_after_its_runner_is_killed_and_after_a_restart(server, runner):
    wait_for_a_move(server, 1)
    runner.kill()
    runner.start()
    wait_for_a_move(server, 2)
    server.kill()
    server.start()
    wait_until(lambda: len(endings(server)) == 3)
    assert endings(server) == ["server_error", "server_error", "checkmate"]
    assert_verified(server)


@pytest.mark.usefixtures("runner")
def test_a_bot_that_needs_half_its_time_does_not_lose_on_a_busy_machine(server):
    with busy(usable_cores(), 4):
        wait_until(lambda: endings(server))
    assert endings(server) == ["checkmate"]
    assert_verified(server)
