"""`challenge`, `status` and `download`."""

import http.server
import json
import os
import pty
import subprocess
import sys
import threading
from functools import partial

import chess.pgn
import pytest
import requests
from reconchess import GameHistory

from arena.model import SetupError
from arena.review.debugging import debug_game
from arena_client import download
from arena_client.logins import Login, LoginFile
from tests.client.commands import arena_bot, assert_refused, run
from tests.client.rival import Rival
from tests.client.running import PASSWORD, PATIENCE
from tests.processes import command


@pytest.fixture
def seat(server, name, cleanup):
    """The account's own bot, moved by hand."""

    def connect(league):
        own = Rival(server.url, name, PASSWORD, league)
        cleanup.callback(own.close)
        return own

    return connect


def lose(own, rival, *, crashed=False):
    game = own.challenge(rival.name, side="white")
    rival.accept()
    turn = own.expect("turn", game=game)
    own.send("act", game=game, number=0, action=turn["actions"][0])
    own.send("resign", game=game, crashed=crashed)
    own.expect("end", game=game)
    return game


def test_a_series_alternates_sides_and_leaves_the_connected_bot_alone(connect, rival, name, seat):
    connected = seat("rbc")
    client = connect("--games", 4, challenging=rival.name)
    starts = []
    for number in range(4):
        starts.append(rival.accept())
        (rival.play_out if number else rival.resign)(starts[-1]["game"])
    assert client.exit_status() == 0
    sides = [start["side"] for start in starts]
    assert sides in (["white", "black"] * 2, ["black", "white"] * 2)
    assert not any(start["ranked"] for start in starts)
    assert client.output.endswith(f"Against {rival.name}: 2.5 out of 4 (1 won, 3 drawn, 0 lost).\n")
    game = rival.challenge(name)
    assert connected.expect("offer", "replaced")["game"] == game
    rival.resign(game)


def test_a_challenge_to_nobody(connect):
    client = connect(challenging="nobody", wait=False)
    assert client.exit_status() == 1
    assert client.output.endswith("Error: 'nobody' is not connected to this league.\n")


def test_status_counts_losses_by_cause(server, name, seat, rival):
    assert run("login", server.url, name).exit_code == 0
    assert arena_bot("status").output.count("Not connected.") == 3
    own = seat("rbc")
    first, second, third = (lose(own, rival, crashed=crashed) for crashed in (True, False, True))
    # The password is for some other server, so it must not be sent to this one.
    assert arena_bot("status", password="another server's").output.splitlines() == [
        f"{name} in the league rbc",
        "  No rating yet; listed after 1 game.",
        "  Not in ranked mode, so only challenges and tournaments are played.",
        "  Last 3 games: 0 won, 0 drawn, 3 lost.",
        f"    2 lost by crash: games {third}, {first}",
        f"    1 lost by resignation: game {second}",
    ]
    assert_refused(arena_bot("status", "--league", "nowhere"), "no league nowhere")


def test_the_account_is_taken_from_the_only_saved_login_that_fits(server, name):
    assert_refused(arena_bot("status"), "No saved login fits. Give --server and --username")
    run("login", server.url, name)
    LoginFile(server.url, "other").write(Login(1, "token"))
    assert_refused(
        arena_bot("download", "--server", server.url), f"{name} on {server.url}. Choose one with --username"
    )
    assert arena_bot("download", "--username", name.upper()).output == f"{name} has no finished games.\n"


def test_downloads_load_and_are_not_fetched_twice(
    server, name, seat, new_rival, tmp_path, monkeypatch, cleanup
):
    monkeypatch.setattr(download, "PAGE_SIZE", 2)
    own, rival = seat("rbc"), new_rival("rbc")
    for _ in range(3):
        lose(own, rival)
    lose(seat("rapid"), new_rival("rapid"))
    folder = tmp_path / "saved" / "games"
    assert run("download", server.url, name, folder).output == f"Downloaded 4 games to {folder}.\n"
    pgn, *histories = sorted(folder.iterdir())
    assert [GameHistory.from_file(file).get_white_player_name() for file in histories] == [name] * 3
    with pgn.open() as text:
        assert chess.pgn.read_game(text).headers["Result"] == "0-1"

    pgn.write_text("annotated")
    histories[0].unlink()
    screen, terminal = pty.openpty()
    cleanup.callback(os.close, screen)
    arguments = [command("arena-bot"), "download", folder, "--server", server.url, "--username", name]
    said = subprocess.check_output(arguments, stderr=terminal, text=True, timeout=PATIENCE)
    assert b"/1" in os.read(screen, 4096)
    os.close(terminal)
    assert said == f"Downloaded 1 game to {folder}. It had 3 already.\n"
    assert pgn.read_text() == "annotated"
    assert_refused(run("download", server.url, name, pgn), "Cannot write")


def test_a_servers_game_is_fed_to_a_bot_by_its_address(server, name, seat, new_rival, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    lose(seat("rbc"), new_rival("rbc"))
    games = f"{server.url}/leagues/rbc/games"
    [game] = requests.get(games.replace("/leagues", "/api/v1/leagues"), {"player": name}, timeout=30).json()[
        "games"
    ]
    debug = partial(debug_game, "arena_client.house.random", settings={}, side_name=None, break_at=None)
    assert debug(f"{games}/{game['number']}#step=1", post_mortem=False)
    assert f"takes the place of {name}, which played white" in capsys.readouterr().out
    with pytest.raises(SetupError, match="No finished game"):
        debug(f"{games}/999999", post_mortem=False)


def test_a_download_trusts_no_name_and_keeps_no_part_of_a_file(tmp_path, cleanup):
    missing_bytes = 5

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            leagues = [{"name": "../up", "game": "chess"}]
            game = {
                "number": 1,
                "ended_at": "2026-01-02T03:04:05Z",
                "source": "refereed",
                "state": "confirmed",
            }
            body = json.dumps({"leagues": leagues, "games": [game]})
            self.send_response(200)
            self.send_header("Content-Length", len(body) + missing_bytes * self.path.endswith("file"))
            self.send_header("Content-Disposition", 'attachment; filename="../../outside.pgn"')
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    other = cleanup.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
    cleanup.callback(other.shutdown)
    url, folder = f"http://127.0.0.1:{other.server_port}", tmp_path / "a" / "b"
    assert_refused(run("download", url, "ada", folder), "Cannot reach")
    assert not list(folder.iterdir())
    missing_bytes = 0
    assert run("download", url, "ada", folder).exit_code == 0
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [
        folder / "___up-1-20260102T030405.pgn"
    ]
