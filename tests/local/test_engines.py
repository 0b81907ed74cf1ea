"""`arena match` between UCI engines, which it speaks to itself."""

import re
import shutil
import signal
import sys

import chess.pgn
import psutil
import pytest

from tests import needs
from tests.client.test_uci import ENGINE, Scripted
from tests.local.test_command import is_gone, run, running
from tests.processes import wait_until


def read_games(path):
    with path.open() as file:
        return sorted(iter(lambda: chess.pgn.read_game(file), None), key=lambda game: game.headers["Round"])


def stockfish(*settings):
    return " ".join([f"uci:{needs.program('stockfish')} Hash=1", *settings])


def test_stockfish_plays_a_book_at_odds_into_one_pgn(tmp_path):
    (tmp_path / "book.pgn").write_text("1. e4 e5 2. Nf3 Nc6 *\n1. g4 e6 2. f4 Qh4# *\n1. d4 d5 2. c4 *")
    options = ["--games", "4", "--parallel", "1", "--book", "book.pgn", "--max-moves", "3", "--out", "."]
    options += ["--name-a", "New 2.0", "--clock-a", "2/1:00", "--clock-b", "0+50"]
    options += ["--elo-model", "normalised", "--elo1", "5"]
    status, out, errors = run(tmp_path, stockfish("go.depth=2"), stockfish("go.depth=1"), *options)
    assert status == 0, errors
    assert errors.count("Passed over line 2 of book.pgn: the game is already over (checkmate).") == 1
    assert "clock 2/1:00 against 0+50" in out
    assert "leads by 0 normalised Elo" in out
    assert "Drawn by:    move limit 4" in out
    games = read_games(tmp_path / "match-001.pgn")
    assert [(game.next().san(), game.end().ply()) for game in games] == [("e4", 10)] * 2 + [("d4", 9)] * 2
    tags = games[0].headers
    assert (tags["White"], tags["WhiteTimeControl"], tags["BlackTimeControl"]) == ("New 2.0", "2/60", "0+50")
    assert tags["Termination"] == "adjudication"
    played = list(games[0].mainline())[4:]
    for node, depth, most in zip(played, [2, 1] * 3, [60, 100, 120, 150, 120, 200], strict=True):
        assert re.match(rf"[-+]\d\.\d\d/{depth} \d+\.\d{{3}}s \[%clk", node.comment)
        assert most - 30 < node.clock() <= most


def test_stockfish_castles_in_chess960_and_resigns_a_lost_game(tmp_path):
    # Castling mates, and nothing else does.
    mate, lost = "2rkr3/2p1p3/8/8/8/8/8/1RK5 w B - 0 1", "4k3/8/8/8/8/8/QQ6/4K3 b - - 0 1"
    (tmp_path / "book.epd").write_text(f"{mate}\n{lost}\n")
    options = ["--games", "3", "--parallel", "1", "--book", "book.epd", "--set", "chess960=true"]
    bots = stockfish("go.depth=3"), stockfish("go.depth=3", "Ponder=true")
    status, _, errors = run(tmp_path, *bots, *options, "--resign", "score=500", "--out", ".")
    assert status == 0, errors
    games = read_games(tmp_path / "match-001.pgn")
    assert {game.headers["Variant"] for game in games} == {"Chess960"}
    assert [(game.headers["Result"], len(list(game.mainline()))) for game in games] == [("1-0", 1)] * 3
    for game in games[:2]:
        assert (game.next().san(), game.next().comment[:5]) == ("O-O-O#", "+M1/3")
    assert games[2].end().comment.endswith("adjudication")


def test_each_side_has_its_own_folder_and_environment_and_a_dead_engine_is_replaced(tmp_path):
    for name in ("new", "elsewhere"):
        (tmp_path / name).mkdir()
    shutil.copy(ENGINE, tmp_path / "new/engine.py")
    bot = f"uci:{sys.executable} -S new/engine.py heard die"
    options = ["--games", "4", "--parallel", "1", "--env-a", "WHO=a=1", "--folder-b", "elsewhere"]
    status, out, errors = run(tmp_path, bot, bot, *options)
    assert status == 0, errors
    assert f"A exited with status 3:\nIt said: ERROR: no net in {tmp_path / 'new'} a=1\n" in errors
    assert f"B exited with status 3:\nIt said: ERROR: no net in {tmp_path / 'elsewhere'} None\n" in errors
    assert "A won 2, drew 0 and lost 2" in out
    # A dies in games 1 and 3. It is kept from game 2 to game 3.
    heard = (tmp_path / "new/heard").read_text().split()
    assert (heard.count("uci"), heard.count("ucinewgame"), heard.count("quit")) == (3, 5, 1)


def test_other_bots_take_a_folder_and_an_environment_too(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "bot.py").write_text(
        "import os\nfrom arena_client import ChessBot\nclass Mine(ChessBot):\n"
        "    def move(self, board): raise KeyError(os.getcwd(), os.environ['WHO'], self.opponent)"
    )
    (tmp_path / "bot.sh").write_text('read line; echo \'{"type": "ready"}\'; read line; echo "$WHO" "$PWD"')
    options = ["--folder-a", "data", "--folder-b", "data", "--env-a", "WHO=a", "--env-b", "WHO=b"]
    _, _, errors = run(tmp_path, "bot.py", "exec:sh bot.sh", "--games", "2", "--name-b", "old", *options)
    assert f"KeyError: ('{tmp_path / 'data'}', 'a', 'old')" in errors
    assert "B printed 'b /" in errors


def test_a_hung_engine_loses_and_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_NO_CLOCK_SECONDS", "0.2")
    hung, other = Scripted(tmp_path / "a"), Scripted(tmp_path / "b")
    options = ["--games", "2", "--parallel", "1", "--clock-a", "0.2", "--clock-b", "none"]
    status, out, errors = run(tmp_path, hung.bot("hang"), other.bot("hang"), *options)
    assert status == 0, errors
    assert "A lost by:   time 1" in out
    assert "Game 2: B did not answer within 0.2 s" in errors
    assert [each.diary.read_text().split().count("uci") for each in (hung, other)] == [2, 1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_leaves_no_hung_engine_behind(tmp_path, stop):
    engine = Scripted(tmp_path / "heard")
    with running(tmp_path, engine.bot("hang"), engine.bot("hang"), "--clock", "600") as process:
        wait_until(lambda: engine.diary.exists() and engine.heard("go"))
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        process.communicate(timeout=60)
    assert len(family) >= 3
    wait_until(lambda: all(map(is_gone, family)))


def test_stockfish_says_why_it_died_in_a_match_that_does_not_wait_for_numpy(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    bot = stockfish("go.nodes=1", "EvalFile=missing.nnue")
    status, _, errors = run(tmp_path, bot, bot, "--games", "2", "--parallel", "1")
    assert status == 0, errors
    assert " chess\n" in errors
    assert " numpy\n" not in errors
    assert re.search("It said: ERROR: .*missing.nnue", errors)


def test_with_no_clock_a_talking_engine_is_waited_for_and_a_capped_one_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_NO_CLOCK_SECONDS", "0.6")
    engine = f"uci:{sys.executable} -S {ENGINE.with_name('literal_engine.py')}"
    bots = f"{engine} go.depth=18", f"{engine} go.nodes=9999 go.movetime=50"
    _, _, errors = run(tmp_path, *bots, "--games", "1")
    assert "Game 1: B chose an illegal action: its best move was 'h2h3'" in errors
