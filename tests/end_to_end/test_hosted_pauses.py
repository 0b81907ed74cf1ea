"""No hosted bot can hold up a league: a real runner of two slots pauses it for checks and tournaments."""

import json
import sys

import psutil
import pytest
import requests

from tests import needs
from tests.hosted import NO_RUNNER, ArenaRunner, admin, runner_token, submit
from tests.processes import ArenaServer, wait_until
from tests.server.submission_kit import zipped

CONFIG = '[leagues.rbc]\ngame = "chess"\nbots = "hosted"\nrush_games = 1\nclock = "10+0"'
QUICK_TURNS = """
from arena.matchmaking import allocation
allocation.TURN_SECONDS = 0.5
from arena.cli.main import main
main()
"""
# A check asks for only six moves. The bot leaves its mark in its process's name.
BOT = """
import ctypes, time
from arena_client import ChessBot

class Pusher(ChessBot):
    def move(self, board):
        if {hangs} and board.fullmove_number == 7:
            ctypes.CDLL(None).prctl(15, b"hung")  # PR_SET_NAME
            time.sleep(999)
        assert board.fullmove_number < 9
        return min(board.legal_moves, key=lambda move: board.piece_type_at(move.from_square))
"""


class QuickServer(ArenaServer):
    program = (sys.executable, "-c", QUICK_TURNS)


@pytest.fixture
def server(tmp_path):
    needs.program("bwrap")
    with QuickServer(tmp_path / "data", CONFIG, options=NO_RUNNER) as server:
        for name in ("ada", "bo", "cy", "di", "boss"):
            server.register(name, "password")
        admin(server, "make-admin", "boss")
        yield server


@pytest.fixture
def runner(server, tmp_path):
    with ArenaRunner(tmp_path / "runner", server.url, runner_token(server), slots=2) as runner:
        yield runner


def logged(server, event):
    return [json.loads(line) for line in server.log.read_text().splitlines() if f'"event": "{event}"' in line]


def hand_in(server, name, *, hangs=False):
    submit(server, (name, "password"), f"{BOT.format(hangs=hangs)}# {name}")
    [check] = wait_until(
        lambda: [each for each in logged(server, "submission checked") if each["bot"] == name]
    )
    assert check["passed"]


def processes(runner, name):
    family = {each.pid for each in psutil.Process(runner.process.pid).children(recursive=True)}
    return [
        each for each in psutil.process_iter(["name"]) if each.pid in family and each.info["name"] == name
    ]


def play_final(server, entrants, stopped):
    """The processes have to be stopped for it."""
    league = f"{server.url}/api/v1/leagues/rbc"
    final = {"name": "final", "system": "round-robin", "start": "now", "entrants": entrants}
    requests.post(
        f"{league}/admin/tournaments", json=final, auth=("boss", "password"), timeout=30
    ).raise_for_status()
    wait_until(lambda: all(each.status() == psutil.STATUS_STOPPED for each in stopped))
    wait_until(lambda: requests.get(f"{league}/tournaments/final", timeout=30).json()["state"] == "finished")


def endings(server):
    return [each["reason"] for each in logged(server, "game over")]


def test_a_check_and_a_final_pass_a_bot_that_hangs_which_later_loses_on_time(server, runner):
    hand_in(server, "ada", hangs=True)
    hand_in(server, "bo")
    hung = wait_until(lambda: processes(runner, "hung"))
    hand_in(server, "cy")
    assert endings(server) == []
    play_final(server, ["bo", "cy"], hung)
    assert endings(server) == ["crash", "crash"]
    wait_until(lambda: len(endings(server)) > 2)
    assert endings(server)[2] == "time"


def test_builds_that_never_end_pause_for_a_tournament_and_then_go_on(server, runner):
    for name in ("ada", "bo"):
        hand_in(server, name)
    for name in ("cy", "di"):
        url = f"{server.url}/api/v1/leagues/rbc/submissions?filename=bot.zip"
        code = zipped({"name": name, "arena-bot.toml": 'build = "sleep 500"\nrun = "exec:./bot"'})
        requests.post(url, data=code, auth=(name, "password"), timeout=60).raise_for_status()
    # Beside another test's runner, both slots are on one core, which takes one check.
    [started] = logged(runner, "runner started")
    wait_until(lambda: len(processes(runner, "sleep")) == len(started["cores"]))
    builds = processes(runner, "sleep")
    play_final(server, ["ada", "bo"], builds)
    wait_until(lambda: all(each.status() == psutil.STATUS_SLEEPING for each in builds))
    assert set(endings(server)) == {"crash"}


def test_a_server_that_is_stopped_in_a_game_does_not_blame_its_own_runner(tmp_path):
    needs.program("bwrap")
    with ArenaServer(tmp_path / "data", CONFIG, options=["--runner-slots", "2"]) as server:
        for name in ("ada", "bo"):
            server.register(name, "password")
            hand_in(server, name, hangs=name == "bo")
        wait_until(lambda: processes(server, "hung"))
        server.process.terminate()
        assert server.process.wait(30) == 0
        assert logged(server, "a runner failed") == []
