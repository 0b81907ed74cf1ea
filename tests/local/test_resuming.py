"""A match's seed, its bots' output, and resuming it."""

import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from arena.local.output import Spool, Transcript, read_transcript
from arena.local.seeds import Chance
from tests.games.counting import CHANGEABLE, install_counting
from tests.local.commands import SHORT, arena, bot, journal_games, started
from tests.processes import wait_until

BOOK = "".join(f"1. {file}3 {file}6 *\n\n" for file in "abcdefgh")
RANDOM = """\
import numpy
played = len([*pathlib.Path().glob("stopped/*/game-*")])
while os.path.exists("hold") and played >= os.path.getsize("hold"):
    pathlib.Path("held").touch(); time.sleep(1)
print("\\x1b[2Jturn", self.turns, flush=True); print("careful", file=sys.stderr)
return [random.choice(list(set(actions))), numpy.random.choice(actions).item()][self.turns % 2]"""


def test_a_seeded_match_that_is_stopped_twice_ends_as_one_that_was_not(tmp_path):
    (tmp_path / "a.py").write_text("import helper\n" + bot(RANDOM))
    (tmp_path / "helper.py").write_text("")
    (tmp_path / "book.pgn").write_text(BOOK)
    match = ["match", "a.py", "arena_client.house.any_game", *SHORT, "--games", "6", "--seed", "7"]
    match += ["--book", "book.pgn", "--book-order", "random"]
    _, errors = arena(tmp_path, *match, "--out", "whole")
    assert "[A, game 2] \\x1b[2Jturn 3\n" in errors
    assert "\x1b" not in errors
    saved = (tmp_path / "whole/match-001/output/2-second.log").read_text()
    assert read_transcript(saved) == {str(n): [f"\\x1b[2Jturn {n}", "careful"] for n in (1, 2, 3)}

    match += ["--out", "stopped", "--parallel", "1", "--allow-changed", "hold"]
    for games, stop, more in [(1, signal.SIGINT, []), (3, signal.SIGKILL, ["--resume"])]:
        (tmp_path / "hold").write_text("x" * games)
        with started(tmp_path, *match, *more) as process:
            wait_until((tmp_path / "held").exists)
            process.send_signal(stop)
            process.communicate(timeout=60)
        (tmp_path / "held").unlink()
    (tmp_path / "hold").unlink()
    # As if the kill had come between a game's files and the end of its line.
    folder = tmp_path / "stopped/match-001"
    (folder / "journal.jsonl").write_bytes((folder / "journal.jsonl").read_bytes()[:-20])

    (tmp_path / "helper.py").write_text("changed = True")
    _, errors = arena(tmp_path, *match, "--resume", "--clock", "5", status=1)
    assert "the setting clock was 600, and is now 5" in errors
    assert "helper.py has changed" in errors
    (tmp_path / "helper.py").write_text("")
    out, _ = arena(tmp_path, *match, "--resume")
    assert "after 2 games" in out
    assert "of 6 games" in out
    whole, resumed = (
        sorted((game["number"], [action for _, action, _ in game["actions"]]) for game in journal_games(each))
        for each in (tmp_path / "whole/match-001", folder)
    )
    assert resumed == whole
    assert len({tuple(actions) for _, actions in whole}) == 6
    assert [actions[0] for _, actions in whole[::2]] != ["a2a3", "b2b3", "c2c3"]
    assert folder.with_suffix(".pgn").read_text().count("[Event") == 6


USES_FILES = """\
import late, sqlite3
open("weights.bin").read()
print("thinking", file=open("bot.log", "a")); open("bot.log").read()
open("draft", "w").write(str(time.time())); os.replace("draft", "learned"); open("learned").read()
sqlite3.connect("log.db", isolation_level=None).execute(f"create table t{time.time_ns()} (a)")
[path.read_bytes() for path in pathlib.Path("out").rglob("*") if path.is_file()]"""


@pytest.mark.parametrize("kind", ["match", "tournament"])
def test_resuming_notices_data_and_late_imports_but_not_what_a_bot_writes(tmp_path, kind):
    inputs = {"late.py": "", "weights.bin": "1"}
    for name, text in {"a.py": bot(USES_FILES), "b.py": bot(), **inputs}.items():
        (tmp_path / name).write_text(text)
    command = [kind, "a.py", "b.py", *SHORT, "--games", "2", "--parallel", "1", "--out", "out"]
    arena(tmp_path, *command)
    for name in ("late.py", "weights.bin", "bot.log", "learned", "unrelated.txt"):
        (tmp_path / name).write_text("changed = True")
    _, errors = arena(tmp_path, *command, "--resume", status=1)
    assert errors.count("has changed") == 2
    for name, text in inputs.items():
        assert f"{name} has changed" in errors
        (tmp_path / name).write_text(text)
    assert "after 2 games" in "".join(arena(tmp_path, *command, "--resume"))


def test_a_file_that_changes_during_play_is_not_taken_for_a_log_until_the_user_says_so(tmp_path):
    files = {"bot.py": "open('bot.log', 'a').write('x')", "weights.bin": "1", "bot.log": "", "b.py": bot()}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = ["match", f"exec:{sys.executable} bot.py", "b.py", *SHORT, "--games", "2", "--out", "."]
    arena(tmp_path, *command)
    _, errors = arena(tmp_path, *command, "--resume", status=1)
    assert "bot.log has changed. If a file does not affect play, name it with --allow-changed" in errors
    command += ["--resume", "--allow-changed", "*.log"]
    assert "after 2 games" in arena(tmp_path, *command)[0]
    (tmp_path / "weights.bin").write_text("2")
    assert "weights.bin has changed." in arena(tmp_path, *command, status=1)[1]


def test_resuming_notices_a_file_that_a_c_library_opens_but_not_another_bots_code(tmp_path):
    files = {"a.py": bot("import ctypes; ctypes.CDLL(None).fopen(b'net', b'r')"), "net": "1", "c.py": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = ["match", "a.py", "a.py", *SHORT, "--games", "1"]
    arena(tmp_path, *command)
    for name in ("net", "c.py"):
        (tmp_path / name).write_text("2")
    _, errors = arena(tmp_path, *command, "--resume", status=1)
    assert ("net has changed" in errors, "c.py" in errors) == (True, False)
    assert "after 1 game" in arena(tmp_path, *command, "--resume", "--allow-changed", "./net")[0]


@pytest.mark.parametrize("kind", ["match", "tournament"])
def test_a_journal_from_an_earlier_release_is_resumed(tmp_path, kind):
    """Each was written by commit 8ba40a6, and cut short after two games."""
    released = Path(__file__).with_name("released")
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_bytes((released / "bot.txt").read_bytes())
    (out := tmp_path / "out").mkdir()
    (out / "journal.jsonl").write_text(
        (released / f"{kind}.jsonl").read_text().replace("FOLDER", str(tmp_path))
    )
    earlier = journal_games(out)
    arena(tmp_path, kind, "a.py", "b.py", *SHORT, "--games", "4", "--out", "out", "--resume")
    games = journal_games(out)
    assert (games[:2], sorted(game["number"] for game in games)) == (earlier, [1, 2, 3, 4])


def test_games_under_other_rules_are_neither_resumed_nor_viewed(tmp_path, monkeypatch):
    game = ["--game", install_counting(tmp_path, monkeypatch, CHANGEABLE)]
    command = ["match", *["arena_client.house.any_game"] * 2, *game, "--games", "1"]
    arena(tmp_path, *command)
    file = tmp_path / "arena-matches/match-001/game-1.json"
    (tmp_path / "copy.json").write_bytes(file.read_bytes())
    monkeypatch.setenv("NEW_RULES", "1")
    for refused in ([*command, "--resume"], ["view", str(file)], ["view", "copy.json", *game]):
        assert "rules no longer give the game that was played" in arena(tmp_path, *refused, status=1)[1]


def test_a_shutdown_that_reaches_a_bot_first_is_no_loss(tmp_path):
    (tmp_path / "a.py").write_text(bot("os.mkdir(f'pid-{os.getpid()}'); time.sleep(600)"))
    with started(tmp_path, "match", "a.py", "a.py", *SHORT, "--games", "1") as process:
        wait_until(lambda: any(tmp_path.glob("pid-*")))
        player = psutil.Process(int(next(tmp_path.glob("pid-*")).name.removeprefix("pid-")))
        player.terminate()
        player.wait(60)
        time.sleep(0.2)  # For the match to hear of it.
        process.terminate()
        process.communicate(timeout=60)
    assert (process.returncode, journal_games(tmp_path / "arena-matches/match-001")) == (130, [])


def test_only_a_given_seed_repeats():
    lots = [Chance.of(seed).number("lot") for seed in (1, 1, 2, None, None)]
    assert lots[0] == lots[1]
    assert len(set(lots)) == 4


@pytest.mark.parametrize("flood", [b"line\n" * 300_000, b"x" * 1_500_000], ids=["lines", "no line end"])
def test_a_flood_of_output_keeps_its_start_and_its_end(flood):
    shown, spool = [], Spool()
    transcript = Transcript(1000, shown.extend)
    spool.writer.write(b"first\xff\x1e1\n" + flood + b"\x1e2\nlast")
    spool.empty_into(transcript)
    spool.close()
    lines = read_transcript(text := transcript.text())
    assert (lines["start"], lines["2"][-1]) == (["first\ufffd"], "last")
    assert "left out" in text
    assert max(len(text), len("".join(shown))) < 40_000
