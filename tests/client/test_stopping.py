import os
import signal
import subprocess

from tests.client.rival import Rival
from tests.client.running import PASSWORD, PATIENCE, eventually, is_gone
from tests.processes import command


def test_ctrl_c_with_no_games_exits_though_the_reader_of_the_output_has_gone(server, name, cleanup):
    account = ["--server", server.url, "--username", name]
    client = subprocess.Popen(
        [command("arena-bot"), "connect", "arena_client.house.random", *account],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "ARENA_PASSWORD": PASSWORD, "PYTHONUNBUFFERED": "1"},
    )
    cleanup.enter_context(client)
    cleanup.callback(client.kill)
    assert b"Connected" in client.stdout.readline()
    client.stdout.close()
    client.send_signal(signal.SIGINT)
    assert client.wait(PATIENCE) == 0
    assert client.stderr.read() == b""


def test_the_first_ctrl_c_finishes_the_games_and_spares_their_engines(connect, puppet, rival, name):
    puppet.on("start", "start_engine()")
    client = connect()
    game = rival.challenge(name)
    rival.wait_for_turn(game)
    client.press_ctrl_c()
    client.wait_for("Finishing 1 game")
    engine = puppet.wait_for("engine")["value"]
    assert not is_gone(engine)
    assert rival.play_out(game)["reason"] == "turn_limit"
    assert client.exit_status() == 0
    assert puppet.entries("end")
    assert is_gone(engine)


def test_the_second_signal_resigns(connect, puppet, rival, name):
    puppet.on("move", "time.sleep(300)")
    client = connect()
    game = rival.challenge(name)
    thinker = puppet.wait_for("move")["pid"]
    client.process.send_signal(signal.SIGTERM)
    client.wait_for("Finishing")
    client.press_ctrl_c()
    assert rival.play_out(game)["reason"] == "resignation"
    assert client.exit_status() == 0
    assert is_gone(thinker)


def test_the_second_ctrl_c_exits_while_disconnected(connect, puppet, rival, relay, name):
    client = connect(url=relay.url, constants={"play.connected_bot._RESIGN_SECONDS": 0.2})
    rival.challenge(name)
    player = puppet.wait_for("moved")["pid"]
    relay.refusing = True
    relay.cut()
    client.wait_for("Lost the connection")
    client.press_ctrl_c()
    client.wait_for("Finishing")
    client.press_ctrl_c()
    assert client.exit_status() == 0
    assert "did not confirm" in client.output
    assert is_gone(player)


def test_a_replaced_client_finishes_its_games_and_leaves(connect, puppet, rival, name):
    old = connect()
    old_game = rival.challenge(name)
    rival.wait_for_turn(old_game)
    new = connect()
    old.wait_for("taken over")
    new_game = rival.challenge(name)
    for game in (old_game, new_game):
        assert rival.play_out(game)["reason"] == "turn_limit"
    assert old.exit_status() == 0
    assert f"Game {old_game}: drew" in old.output
    new.wait_for(f"Game {new_game}: drew")


def test_a_moved_game_is_dropped_without_resigning(connect, puppet, rival, server, name, cleanup):
    client = connect()
    game = rival.challenge(name)
    player = puppet.wait_for("moved")["pid"]
    heir = Rival(server.url, name, PASSWORD, max_games=0, games=[game])
    cleanup.callback(heir.close)
    client.wait_for(f"Game {game}: dropped")
    eventually(lambda: is_gone(player))
    assert rival.resign(game)["score"] == 0


def test_a_supervised_client_is_silent_and_leaves_its_games_to_resume(connect, puppet, rival):
    def play_ranked():
        return connect("--supervised", "--ranked", "--max-games", 1, wait=False)

    rival.send("mode", ranked=True, max_games=1)
    client = play_ranked()
    game = rival.accept()["game"]
    rival.send("mode", ranked=False, max_games=0)
    player = puppet.wait_for("start")["pid"]
    client.process.stdin.close()
    assert client.exit_status() == 0
    eventually(lambda: is_gone(player))
    successor = play_ranked()
    assert rival.play_out(game)["reason"] == "turn_limit"
    puppet.wait_for("end")
    assert client.output == successor.output == ""


def test_it_stops_after_so_many_games_and_is_offered_no_more(connect, new_rival, name, server):
    rival = new_rival("rbc")
    client = connect("--games", "2", "--note", "two games")
    rival.send("challenge", opponent=name)
    rival.send("challenge", opponent=name)
    rival.send("challenge", opponent=name)
    games = [rival.expect("start")["game"] for _ in range(2)]
    for game in games:
        rival.send("ready", game=game)
    assert [rival.play_out(game)["reason"] for game in games] == ["turn_limit"] * 2
    assert client.exit_status() == 0
    assert client.output.count("Game ") == 2
    assert "Stopping after 2 games." in client.output
    assert "The note of version 1 is now: two games" in client.output
