"""Each way of failing in the sandbox ends with what to do."""

import shutil
import sys
from pathlib import Path

import pytest

from arena_client.errors import ClientError
from arena_client.programs.command_line import parse_command
from arena_client.sandbox.check import check_here
from tests import needs

BOT = "from arena_client import ChessBot\nclass Mine(ChessBot):\n    def move(self, board): {}\n"
ENGINE = {"arena-bot.toml": "run = 'uci:./engine'"}


def in_a_move(code):
    return {"bot.py": BOT.format(code)}


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"bot.py": "import absent"}, "absent is missing.*requirements.txt.*hosting.packages"),
        ({"main.py": "import csv; csv.reader", "csv.py": ""}, "csv.py has the name of the module csv"),
        (in_a_move("open('/opt/absent/book')"), "cannot see /opt/absent/book.*hosting.mounts"),
        (in_a_move("open('book.txt')") | {"Book.txt": ""}, r"Write \./Book.txt"),
        (in_a_move("open('C:/fish.exe')"), "on your own machine"),
        (in_a_move("open('/usr/log', 'w')"), "can write only in its own folder"),
        (in_a_move("bytearray(1 << 40)"), "1,024 MB of memory. Use less memory.*hosting.memory_mb"),
        (ENGINE | {"engine": "#!/bin/sh\r\n"}, "engine has Windows line endings"),
        (ENGINE | {"engine": b"\xcf\xfa\xed\xfe" + bytes(60)}, "engine was built for macOS"),
        (ENGINE | {"engine": b"MZ" + bytes(60)}, "engine was built for Windows"),
        (ENGINE | {"engine": b"\x7fELF" + bytes(14) + b"\xf3\0" + bytes(60)}, "built for Linux on riscv64"),
        ({"arena-bot.toml": "run = 'a.py'\nbuild = 'absentc a'"}, "has no absentc.*hosting.mounts"),
    ],
)
def test_a_rejection_ends_with_what_to_do(tmp_path, files, advice):
    needs.program("bwrap")
    for name, content in files.items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(ClientError, match=advice):
        check_here(tmp_path, "chess")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere these may be the system's own programs")
@pytest.mark.parametrize(("start", "helps"), [(b"\xcf\xfa\xed\xfe", False), (b"MZ", False), (b"#!", True)])
def test_chmod_is_not_advised_for_another_systems_program(tmp_path, start, helps):
    (engine := tmp_path / "engine").write_bytes(start)
    with pytest.raises(ClientError, match="is not executable") as caught:
        parse_command(str(engine))
    assert ("chmod +x" in str(caught.value)) == helps


def test_a_traceback_survives_any_bytes_in_it(tmp_path):
    needs.program("bwrap")
    (tmp_path / "bot.py").write_text(BOT.format(r"raise ValueError('\udce9\0' + '\U0001f600' * 10**6)"))
    said = []
    with pytest.raises(ClientError, match="Mend the fault"):
        check_here(tmp_path, "chess", said.append)
    assert any(line.startswith(r"ValueError: \udce9?") for line in said)
    assert any('bot.py", line 3' in line for line in said)


def test_a_bot_that_brings_an_early_reconchess_is_played(tmp_path):
    needs.program("bwrap")
    library = Path(pytest.importorskip("reconchess").__file__).parent
    copy = shutil.copytree(library, tmp_path / "reconchess", ignore=shutil.ignore_patterns("scripts", "res"))
    with (copy / "__init__.py").open("a") as file:
        file.write(
            "\nfrom . import utilities\n"
            "LocalGame._revise_move = lambda self, move, f=utilities.revise_move: f(self.board, move)\n"
            "del utilities.revise_move, GameHistory.store_players, GameHistory.store_results\n"
            "Player.handle_game_start = lambda self, color, board: None\n"
        )
    (tmp_path / "mine.py").write_text(
        "from reconchess.bots import random_bot\nclass Mine(random_bot.RandomBot):\n"
        "    def handle_game_start(self, color, board): pass"
    )
    assert check_here(tmp_path, "rbc")
