"""`arena serve` and `arena demo`, as their users start and stop them."""

import json
import re
import signal
import socket

import psutil
import pytest
import requests

from tests.processes import ArenaServer, wait_until


def refusal(launch, *arguments):
    process = launch("arena", *arguments)
    assert process.wait(60) == 1
    [line] = process.log.read_text().splitlines()
    return line


def address(process):
    return wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+", process.log.read_text()))[0]


def test_a_busy_port(launch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "port is in use" in refusal(launch, "serve", "--port", busy.getsockname()[1])


def test_a_bad_config(launch, tmp_path):
    (tmp_path / "leagues.toml").write_text('[leagues.rbc]\nclock = "soon"')
    assert "leagues.rbc.clock" in refusal(launch, "serve", "--config", "leagues.toml")


def test_a_second_server_on_the_same_data(launch, tmp_path):
    with ArenaServer(tmp_path / "data"):
        assert "Another Arena server" in refusal(launch, "serve", "--data", "data", "--port", 0)


def test_serve_needs_no_config_listens_on_loopback_and_stops_cleanly(launch, tmp_path):
    server = launch("arena", "serve", "--port", 0)
    leagues = requests.get(address(server) + "/api/v1/leagues", timeout=30).json()["leagues"]
    assert leagues == [
        {"name": "rbc", "game": "rbc", "rules": "bayeselo", "clock": "900+5", "bots": "remote"}
    ]
    assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
    server.terminate()
    assert server.wait(30) == 0
    assert (tmp_path / "arena-data" / "arena.sqlite3").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_demo_lists_bots_and_leaves_no_process_behind(launch, tmp_path, ending):
    demo = launch("arena", "demo", "--port", 0, TMPDIR=str(tmp_path))
    url = address(demo)
    standings = f"{url}/api/v1/leagues/rbc/standings"
    wait_until(lambda: len(requests.get(standings, timeout=30).json()["tables"][0]["rows"]) >= 3, 120)
    trails = standings.replace("rbc", "trails")
    wait_until(lambda: len(requests.get(trails, timeout=30).json()["tables"][0]["rows"]) == 4, 120)
    assert f"connect my_bot.py --server {url}" in demo.log.read_text()
    cup = re.search(r"a tournament, at (\S+)", demo.log.read_text())[1]
    assert "house-tracker" in requests.get(cup, timeout=30).text
    children = psutil.Process(demo.pid).children(recursive=True)
    assert len(children) >= 4
    demo.send_signal(ending)
    demo.wait(30)
    wait_until(lambda: not any(is_alive(child) for child in children))
    assert "Traceback" not in demo.log.read_text()
    assert not (tmp_path / "arena-data").exists()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_log_is_json_and_holds_no_secret(launch, tmp_path):
    with ArenaServer(tmp_path / "data", '[leagues.rbc]\nhouse_bots = ["random", "raider"]') as server:
        server.register("ada", "hunter22")
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(b"GET / HTTP/1.1\r\nAuthorization: Bearer hunter22\0\r\n\r\n")
            assert b" 400 " in connection.recv(100)
        wait_until(lambda: "game over" in server.log.read_text())
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert {"league": "rbc", "account": "house-random", "event": "connected"}.items() <= next(
        line for line in lines if line.get("account") == "house-random"
    ).items()
    assert "hunter22" not in str(lines)
    assert "arena_" not in str(lines)
