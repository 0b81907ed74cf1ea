"""One process a game: what is fresh in it, how it may fail, and that nothing outlasts it."""

import sys

import psutil
import pytest

from tests.client.running import eventually, is_gone

START_METHODS = pytest.mark.parametrize("method", ["fork", "spawn"])
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, or adoption of orphans")


@linux_only
@START_METHODS
def test_each_game_has_fresh_state_and_its_own_random_numbers(connect, puppet, rival, name, method):
    puppet.on("import", "global numpy, played; import numpy.random; played = []")
    puppet.on("start", "played.append(1); note('state', [played, random.random(), numpy.random.random()])")
    connect(ARENA_START_METHOD=method)
    for _ in range(2):
        assert rival.play_out(rival.challenge(name))["reason"] == "turn_limit"
    first, second = (entry["value"] for entry in puppet.entries("state"))
    assert first[0] == second[0] == [1]
    assert first[1] != second[1]
    assert first[2] != second[2]
    imported_anew = {entry["pid"] == entry["value"] for entry in puppet.entries("start")}
    assert imported_anew == {method == "spawn"}


def test_a_thread_that_the_import_starts_is_there_in_the_game(connect, puppet, rival, name):
    puppet.on("import", "global helper; import threading as t; (helper := t.Timer(300, print)).start()")
    puppet.on("move", "assert helper.is_alive()")
    connect()
    assert rival.play_out(rival.challenge(name))["reason"] == "turn_limit"


@linux_only
def test_a_bot_may_use_pools_and_sees_no_socket_or_password(connect, puppet, rival, name, server):
    puppet.on(
        "start",
        "import multiprocessing, psutil\n"
        "assert 'ARENA_PASSWORD' not in os.environ\n"
        f"assert all(c.raddr.port != {server.port} for c in psutil.Process().net_connections())\n"
        "for method in ('fork', 'spawn'):\n"
        "    with multiprocessing.get_context(method).Pool(1) as pool:\n"
        "        assert pool.map(abs, [-1]) == [1]\n",
    )
    connect()
    assert rival.play_out(rival.challenge(name))["reason"] == "turn_limit"


FAILURES = [
    ("start", "1 / 0", "ZeroDivisionError"),
    ("sense", "answer = 64", "it sensed 64"),
    ("sensed", "sys.exit(3)", "SystemExit: 3"),
    ("move", "import chess; answer = chess.Move.from_uci('e2e5')", "it moved e2e5"),
    ("move", "os._exit(7)", "exited with status 7"),
    ("move", "os.fork() or time.sleep(300); os._exit(8)", "exited with status 8"),
    (
        "moved",
        "import ctypes, resource as r; r.setrlimit(r.RLIMIT_CORE, (0, 0)); ctypes.string_at(0)",
        "Segm",
    ),
    ("move", "raise ValueError('\\x1b[2J')", "ValueError: \\x1b[2J"),
]


@START_METHODS
def test_a_failing_bot_loses_that_game_alone(connect, puppet, rival, name, method):
    client = connect(ARENA_START_METHOD=method)
    bystander = rival.challenge(name)
    rival.wait_for_turn(bystander)
    puppet.wait_for("moved")
    for event, code, complaint in FAILURES if method == "fork" else FAILURES[:1]:
        puppet.on(event, code)
        end = rival.play_out(rival.challenge(name))
        assert (end["reason"], end["score"]) == ("crash", 1)
        client.wait_for(complaint)
        client.wait_for(f"Game {end['game']}: lost as white")
        puppet.on(event, "")
    assert rival.play_out(bystander)["reason"] == "turn_limit"
    assert 'puppet.py", line' in client.output
    assert "arena_client" not in client.output
    assert "Reconnect" not in client.output
    assert "\x1b" not in client.output


def test_a_crash_in_the_end_hook_is_printed_and_changes_no_result(connect, puppet, rival, name):
    puppet.on("end", "1 / 0")
    client = connect()
    rival.play_out(rival.challenge(name))
    client.wait_for("ZeroDivisionError")
    assert "drew as white" in client.output


@pytest.mark.parametrize("event", ["move", "end"])
def test_a_hung_bot_is_killed_before_its_slot_is_used_again(connect, puppet, rival, name, event):
    puppet.on(event, "note('hung'); time.sleep(300)")
    client = connect("--max-games", 1, constants={"play.game.GRACE_SECONDS": 0.3})
    game = rival.challenge(name)
    hung = puppet.wait_for("move")["pid"]
    if event == "move":
        puppet.wait_for("hung")
    rival.resign(game)
    puppet.on("start", f"import psutil; note('overlap', psutil.pid_exists({hung}))")
    rival.challenge(name)
    assert puppet.wait_for("overlap")["value"] is False
    assert "was still busy" in client.output


ENGINES = "start_engine(); start_engine(process_group=0); start_engine(start_new_session=True)"


@linux_only
def test_what_a_bot_starts_goes_with_its_own_game(connect, puppet, rival, name):
    orphan = "os.wait() if os.fork() else (start_engine(start_new_session=True), os._exit(0))"
    puppet.on("start", f"{ENGINES}; {orphan}")
    connect()
    games = []
    for _ in range(2):
        games.append(rival.challenge(name))
        rival.wait_for_turn(games[-1])
    engines = [entry["value"] for entry in puppet.entries("engine")]
    assert len(engines) == 8

    rival.resign(games[0])
    eventually(lambda: all(map(is_gone, engines[:4])))
    assert not any(map(is_gone, engines[4:]))

    puppet.on("opponent_moved", "os._exit(1)")
    assert rival.play_out(games[1])["reason"] == "crash"
    eventually(lambda: all(map(is_gone, engines[4:])))


@START_METHODS
def test_nothing_outlives_a_killed_client(connect, puppet, rival, name, method):
    puppet.on("move", f"{ENGINES}; note('busy'); sum(range(10**12))")  # It never lets go of the GIL.
    client = connect(ARENA_START_METHOD=method)
    rival.challenge(name)
    puppet.wait_for("busy")
    family = [process.pid for process in psutil.Process(client.process.pid).children(recursive=True)]
    assert len(family) == 5
    client.kill()
    eventually(lambda: all(map(is_gone, family)))


@linux_only
def test_an_import_that_hangs_does_not_outlive_the_client(connect, puppet):
    puppet.on("import", "start_engine(); time.sleep(300)")
    client = connect(wait=False)
    entry = puppet.wait_for("engine")
    client.kill()
    eventually(lambda: is_gone(entry["pid"]) and is_gone(entry["value"]))


@linux_only
def test_if_the_launcher_is_killed_the_client_says_so_and_no_game_remains(connect, puppet, rival, name):
    puppet.on("move", "time.sleep(300)")
    client = connect()
    rival.challenge(name)
    thinker = puppet.wait_for("move")["pid"]
    psutil.Process(thinker).parent().kill()
    assert client.exit_status() == 1
    assert "Connect again to resume" in client.output
    eventually(lambda: is_gone(thinker))
