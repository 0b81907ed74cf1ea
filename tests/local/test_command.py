"""`arena match` as a process, with real bots."""

import re
import signal
import subprocess
from contextlib import contextmanager

import chess.pgn
import psutil
import pytest

from tests.client.test_uci import Scripted
from tests.processes import command, wait_until

ANY_GAME = "arena_client.house.any_game"
BOT = """
import os, pathlib, subprocess, time
from arena_client import Bot

class Scripted(Bot):
    game = "chess"

    def act(self, observation, actions):
        {}
"""


def write_bot(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(BOT.format("\n        ".join(body.splitlines())))


@contextmanager
def running(folder, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([command("arena"), "match", *arguments], cwd=folder, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def run(folder, *arguments):
    with running(folder, *arguments) as process:
        out, errors = process.communicate(timeout=60)
    return process.returncode, out, errors


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_files_of_one_name_play_each_opening_from_both_sides(tmp_path):
    write_bot(tmp_path / "new/bot.py", "return min(actions)")
    write_bot(tmp_path / "old/bot.py", "return max(actions)")
    (tmp_path / "book.pgn").write_text("1. e4 e5 *\n\n1. d4 d5 *\n")
    options = ["--games", "4", "--book", "book.pgn", "--clock", "600", "--out", "replays"]
    status, out, errors = run(tmp_path, "new/bot.py", "old/bot.py", *options)
    assert status == 0, errors
    folder, points = tmp_path / "replays/match-001", 0
    for number, opening in enumerate(["e2e4", "e2e4", "d2d4", "d2d4"], 1):
        with (folder / f"game-{number}.pgn").open() as file:
            game = chess.pgn.read_game(file)
        a_is_white = number % 2 == 1
        assert game.headers["White"].startswith("A-bot" if a_is_white else "B-bot")
        assert game.next().move.uci() == opening
        after_book = game.next().next()
        legal = [move.uci() for move in after_book.board().legal_moves]
        assert after_book.next().move.uci() == (min if a_is_white else max)(legal)
        for_white = {"1-0": 1, "1/2-1/2": 0.5, "0-1": 0}[game.headers["Result"]]
        points += for_white if a_is_white else 1 - for_white
    assert f"of 4 games ({points / 4:.1%})" in out
    assert "for A (logistic Elo)" in out
    assert out.startswith((folder / "summary.txt").read_text())
    assert errors.startswith("0/4")


def test_failures_are_counted_by_cause_and_the_test_stops_the_match(tmp_path):
    body = """\
number = len(os.listdir("turns"))
pathlib.Path("turns", str(number)).touch()
if number == 0: time.sleep(600)
if number == 1: os._exit(7)
if number == 2: return "nonsense"
raise KeyError("no plan")"""
    write_bot(tmp_path / "bad.py", body)
    (tmp_path / "turns").mkdir()
    options = ["--sprt", "--elo1", "300", "--clock", "1.5", "--parallel", "1"]
    status, out, errors = run(tmp_path, ANY_GAME, "bad.py", *options)
    assert status == 0, errors
    assert "A won 12, drew 0 and lost 0 of 12 games" in out
    assert "B lost by:   crash 11, time 1" in out
    assert "H1 accepted, A is the stronger" in out
    assert "for A (logistic Elo)" in out
    assert "Game 2: B died: its process exited with status 7" in errors
    assert "Game 3: B chose an illegal action" in errors
    assert errors.count('bad.py", line') == errors.count("KeyError: 'no plan'") == 1
    assert (tmp_path / "arena-matches/match-001/failures.txt").read_text().count("KeyError: 'no plan'") == 9


def test_a_bot_that_will_not_load_is_one_line(tmp_path):
    (tmp_path / "broken.py").write_text("import not_installed")
    status, out, errors = run(tmp_path, "broken.py", ANY_GAME)
    assert (status, out) == (1, "")
    [line] = [line for line in errors.splitlines() if not line.startswith("Still loading")]
    assert line.startswith("arena: bot A: Cannot load broken.py: ModuleNotFoundError")
    assert not (tmp_path / "arena-matches").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_leaves_no_process_behind(tmp_path, stop):
    body = """\
if len(list(pathlib.Path().glob("*/*/game-*"))) < 2: raise KeyError
subprocess.Popen(["sleep", "600"])
pathlib.Path("thinking").touch()
time.sleep(600)"""
    write_bot(tmp_path / "bot.py", body)
    with running(tmp_path, "bot.py", "bot.py", "--clock", "none", "--parallel", "1") as process:
        wait_until((tmp_path / "thinking").exists)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        out, _ = process.communicate(timeout=60)
    assert len(family) >= 5
    wait_until(lambda: all(map(is_gone, family)))
    if stop is signal.SIGINT:
        assert process.returncode == 130
        assert "Stopped early.\nScore:       A won 1, drew 0 and lost 1 of 2 games" in out


def test_a_match_in_which_no_game_can_start_gives_up(tmp_path):
    write_bot(tmp_path / "bot.py", "pass")
    with (tmp_path / "bot.py").open("a") as file:
        file.write("    def start(self): time.sleep(600)\n")
    options = ["--sprt", "--set", "ready_seconds=0.1", "--parallel", "10"]
    status, out, errors = run(tmp_path, "bot.py", "bot.py", *options)
    assert status == 1
    assert "No result:   aborted 1" in out
    assert errors.endswith("arena: The first 10 games had no result.\n")


def test_a_match_of_repeats_stops_undecided_once_the_book_is_used_up(tmp_path):
    write_bot(tmp_path / "bot.py", "raise KeyError")
    (tmp_path / "book.pgn").write_text("1. e4 *\n" * 11 + "1. d4 *\n")
    status, out, errors = run(tmp_path, "bot.py", "bot.py", "--sprt", "--book", "book.pgn", "--parallel", "1")
    assert status == 0, errors
    assert "Stopped undecided" in out
    assert "of 24 games" in out
    assert "rest on 4 games" in out
    assert "give --book" in out


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_each_checkout_of_a_package_plays_with_its_own_code_and_data(tmp_path, monkeypatch, start_method):
    for version in ("new", "old"):
        (package := tmp_path / version / "pkg").mkdir(parents=True)
        (package / "__init__.py").write_text(f"VERSION = '{version}'")
        (package.parent / "weights.txt").write_text(version)
        write_bot(package / "bot.py", "import pkg\nraise KeyError(pkg.VERSION, open('weights.txt').read())")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "new"))
    monkeypatch.setenv("ARENA_START_METHOD", start_method)
    status, out, errors = run(tmp_path / "new", "pkg/bot.py", "../old/pkg/bot.py", "--games", "2")
    assert status == 0, errors
    assert "KeyError: ('new', 'new')" in errors
    assert "KeyError: ('old', 'old')" in errors
    assert f"A: pkg/bot.py\nB: ../old/pkg/bot.py, run in {tmp_path / 'old'}\n" in out


def test_a_bot_that_imports_another_version_during_play_is_stopped(tmp_path):
    for name in ("mybot", "mybot_old"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "ver.py").write_text(f"VERSION = '{name}'")
        write_bot(tmp_path / name / "bot.py", "from mybot import ver\nreturn actions[0]")
    _, _, errors = run(tmp_path, "mybot/bot.py", "mybot_old/bot.py", "--games", "1")
    assert f"{tmp_path / 'mybot/ver.py'}, and not its own {tmp_path / 'mybot_old/ver.py'}." in errors


@pytest.mark.parametrize(
    ("options", "clock", "go"),
    [([], "none", "go movetime 5000"), (["--clock", "600"], "600", r"go wtime \d+ .* movetime 5000")],
)
def test_a_search_limit_means_no_clock_unless_one_is_given(tmp_path, options, clock, go):
    engine = Scripted(tmp_path / "heard")
    bot = engine.bot("resign", "Go.MoveTime=5000")
    status, out, errors = run(tmp_path, ANY_GAME, bot, "--games", "1", *options)
    assert status == 0, errors
    assert f"clock {clock}," in out
    assert re.fullmatch(go, engine.heard("go")[0])
